from collections import defaultdict
from collections.abc import Iterator

from pyopt.analysis.aliasing import ALLOCATION, Aliases, Origin, escaping_uses
from pyopt.dialects import gpu
from pyopt.ir import Block, MemRefType, Operation, Value, traits
from pyopt.ir.reports import place_of, remark_missed, remark_passed
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.spec.effects import ALLOCATE, READ, own_effects
from pyopt.spec.functions import FunctionLike
from pyopt.spec.op_table import OpTable

_WHOLE_KERNEL = "__parallel_region_boundary_for_test"
_RUN_AT_MOST_ONCE = ("scf.if", "memref.alloca_scope")


@define_pass(on="func.func")
def gpu_eliminate_barriers(function: Operation) -> None:
    """Remove each gpu.barrier that no conflict crosses.

        load %a; gpu.barrier; load %a; gpu.barrier; store %a
    =>
        load %a; load %a; gpu.barrier; store %a

    A conflict is two accesses that may reach one buffer, of which one writes. Outside a gpu.launch,
    the function's callers may access anything, unless the function has the attribute
    `__parallel_region_boundary_for_test`, which says that it is a whole kernel.
    """
    apply_greedily(function, OpTable())
    barriers = _Barriers()
    if function.find_all(gpu.Barrier):
        barriers.prune_regions(function, 0, 0)
    if barriers.removed:
        apply_greedily(function, OpTable())


def _members(accesses: int) -> Iterator[int]:
    while accesses:
        lowest = accesses & -accesses
        yield lowest.bit_length() - 1
        accesses ^= lowest


class _Barriers:
    """An access is a buffer, or None for any, and whether it writes. A set of them is a bit mask."""

    def __init__(self) -> None:
        self.aliases = Aliases()
        self.bits: dict[tuple[Value | None, bool], int] = {}
        self.accesses: list[tuple[Value | None, bool, Operation]] = []
        self.of_ops: dict[Operation, int] = {}
        self.writes = 0
        self.of_origins: defaultdict[Origin | None, int] = defaultdict(int)
        self.removed = False

    def _access(self, buffer: Value | None, is_write: bool, op: Operation) -> int:
        if buffer is not None and not isinstance(buffer.type, MemRefType):
            buffer = None
        if (buffer, is_write) not in self.bits:
            self.bits[buffer, is_write] = 1 << len(self.accesses)
            self.writes |= is_write << len(self.accesses)
            self.of_origins[self._separate_origin(buffer)] |= self.bits[buffer, is_write]
            self.accesses.append((buffer, is_write, op))
        return self.bits[buffer, is_write]

    def _separate_origin(self, buffer: Value | None) -> Origin | None:
        origin = None if buffer is None else self.aliases.separate_origin(buffer)
        return origin if origin is not None and origin.value.producer is not None else None

    def _near(self, accesses: int) -> int:
        """All accesses, less some that plainly touch other buffers than these do."""
        found = self.of_origins[None]
        for member in _members(accesses):
            origin = self._separate_origin(self.accesses[member][0])
            if origin is None:
                return -1
            found |= self.of_origins[origin]
        return found

    def _accesses_of(self, op: Operation) -> int:
        """Including those inside it."""
        if op not in self.of_ops:
            effects = [] if isinstance(op, gpu.Barrier) else own_effects(op)
            found = self._access(None, True, op) if effects is None else 0
            for effect in effects or ():
                if effect.kind != ALLOCATE:
                    found |= self._access(effect.value, effect.kind != READ, op)
            for block in [block for region in op.regions for block in region.blocks]:
                for inner in block.ops:
                    found |= self._accesses_of(inner)
            self.of_ops[op] = found
        return self.of_ops[op]

    def prune_regions(self, op: Operation, before: int, after: int) -> None:
        """`before` and `after` may run around `op`, with no barrier between."""
        is_structured = all(len(region.blocks) <= 1 for region in op.regions)
        if isinstance(op, gpu.Launch | gpu.Func) or _WHOLE_KERNEL in op.attrs:
            before = after = 0 if is_structured else self._accesses_of(op)
        elif op.has(traits.ISOLATED | traits.UNREGISTERED):
            before = after = self._access(None, True, op)
        elif op.name != "scf.for" and op.name not in _RUN_AT_MOST_ONCE:
            before, after = before | self._accesses_of(op), after | self._accesses_of(op)
        for region in reversed(op.regions):
            for block in reversed(region.blocks):
                self._prune_block(block, before, after, repeats=op.name == "scf.for")

    def _prune_block(self, block: Block, before: int, after: int, repeats: bool) -> None:
        """Last barrier first. In a loop, the block's tail runs before its head."""
        ops = block.ops
        since_barrier = [0]
        for op in ops:
            is_barrier = isinstance(op, gpu.Barrier)
            since_barrier.append(0 if is_barrier else since_barrier[-1] | self._accesses_of(op))
        first = next((n for n, op in enumerate(ops) if isinstance(op, gpu.Barrier)), len(ops))
        head, tail = since_barrier[first], None
        until_barrier = 0
        for position, op in reversed(list(enumerate(ops))):
            earlier, later = before | since_barrier[position], after | until_barrier
            if repeats:
                earlier |= until_barrier | self._accesses_of(op) if tail is None else tail
                later |= head
            if not isinstance(op, gpu.Barrier):
                if op.regions:
                    self.prune_regions(op, earlier, later)
                until_barrier |= self._accesses_of(op)
            elif self._is_needed(op, earlier, later):
                tail = until_barrier if tail is None else tail
                until_barrier = 0
            else:
                remark_passed(op, "removed: no conflict crosses it")
                op.erase()
                self.removed = True

    def _is_needed(self, barrier: Operation, earlier: int, later: int) -> bool:
        near = self._near(min(earlier, later, key=int.bit_count))
        earlier, later = earlier & near, later & near
        for writes, others in (earlier & self.writes, later), (later & self.writes, earlier):
            for write in _members(writes):
                buffer, _, writer = self.accesses[write]
                for other in _members(others):
                    if self._may_alias(buffer, self.accesses[other][0]):
                        what = "any memory" if buffer is None else "a buffer"
                        shared = f"the {writer.name} at {place_of(writer)} may write {what}"
                        remark_missed(barrier, f"kept: {shared} that is used across it")
                        return True
        return False

    def _may_alias(self, first: Value | None, second: Value | None) -> bool:
        if first is None or second is None:
            return True
        return any(
            self._may_overlap(one, other)
            for one in self.aliases.origins(first)
            for other in self.aliases.origins(second)
        )

    def _may_overlap(self, one: Origin, other: Origin) -> bool:
        """As in mlir-opt, a launch's own buffers are not told from allocations that are passed on."""
        for own, rival in (one, other), (other, one):
            if own.value.producer is None and isinstance(own.value.block.parent, gpu.Launch):
                if rival.kind == ALLOCATION:
                    return self.aliases.escapes(rival.value) and not _is_only_returned(rival.value)
        are_apart = one is not other and _is_noalias(one.value) and _is_noalias(other.value)
        return not are_apart and self.aliases.may_overlap(one, other)


def _is_only_returned(value: Value) -> bool:
    return all(use.op.has(traits.RETURN_LIKE) for use in escaping_uses(value))


def _is_noalias(value: Value) -> bool:
    function = value.block.parent
    if value.producer or not isinstance(function, FunctionLike) or not value.block.is_entry:
        return False
    return "llvm.noalias" in function.input_attrs[value.index]
