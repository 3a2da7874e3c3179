"""What may touch an element between two accesses to it."""

from collections.abc import Iterator

from pyopt.analysis.accesses import Access, Nest
from pyopt.analysis.aliasing import ALLOCATION, ARGUMENT
from pyopt.analysis.dependences import common_depth, dependence, runs_before
from pyopt.analysis.known_bounds import never_runs
from pyopt.analysis.touches import BUFFER, Memory
from pyopt.dialects import affine
from pyopt.ir import Block, Operation, Value
from pyopt.ir.traits import NO_EFFECTS, RECURSIVE_EFFECTS
from pyopt.passes.affine.affine_scalrep.block_index import BlockIndex
from pyopt.passes.affine.affine_scalrep.locations import Locations
from pyopt.spec.effects import own_effects


def _scope_block(op: Operation) -> Block:
    """The nearest block around `op` that is not in an affine loop or condition."""
    while isinstance(op.parent, affine.For | affine.If | affine.Parallel):
        op = op.parent
    assert op.block is not None
    return op.block


def _ops_between(start: Operation, end: Operation) -> Iterator[Operation]:
    """Those that may run after `start` and before `end`, which it dominates. One around `end` counts."""
    around = [op for op in end.ancestors() if op.region is start.region][:1]
    yield from around
    pending: list[tuple[Block | None, Operation | None]] = []
    last = around[0] if around else end
    pending.append((last.block, last.previous_op))
    seen: set[Block] = set()
    while pending:
        block, op = pending.pop()
        while op is not None and op is not start:
            yield op
            op = op.previous_op
        if op is None and block is not None:
            sources = [source for source in block.predecessors if source not in seen]
            seen.update(sources)
            pending += [(source, source.last_op) for source in sources]


class Interference:
    """Like mlir-opt, takes any op with unknown effects to touch every buffer."""

    def __init__(self, locations: Locations) -> None:
        self.locations = locations
        self.memory = Memory(distinct_arguments=False)
        self._nests: dict[Block, tuple[Nest, dict[Operation, Access]]] = {}
        self._indexes: dict[Block, BlockIndex] = {}
        self._dead_blocks: dict[Block | None, bool] = {}
        self._aliases: dict[tuple[Value, Value], bool] = {}

    def is_analysable(self, store: affine.Access, load: affine.Access) -> bool:
        """Whether mlir-opt compares them: in the nests of one block, affine, and the load may run."""
        if _scope_block(store) is not _scope_block(load):
            return False
        if load.block not in self._dead_blocks:
            self._dead_blocks[load.block] = never_runs(load)
        subscripts = self.locations.subscripts(load)
        return not self._dead_blocks[load.block] and all(expr.is_pure for expr in subscripts)

    def between(self, start: affine.Access, end: affine.Access) -> Operation | None:
        """An op between the two that may write what `end` reads, or read what it writes."""
        for op in self._suspects(start, end):
            found = self._interfering(op, start, end)
            if found is not None:
                return found
        return None

    def _suspects(self, start: affine.Access, end: affine.Access) -> Iterator[Operation]:
        block = start.block
        if block is not end.block or block is None:
            return _ops_between(start, end)
        if block not in self._indexes:
            self._indexes[block] = BlockIndex(block, self.locations)
        return self._indexes[block].suspects(start, end, self._may_alias)

    def _interfering(
        self, op: Operation, start: affine.Access, end: affine.Access
    ) -> Operation | None:
        if op.info.traits & NO_EFFECTS:
            return None
        if isinstance(op, affine.Access):
            is_rival = isinstance(op, affine.Write) != isinstance(end, affine.Write)
            return op if is_rival and not op.erased and self._may_reach(op, start, end) else None
        if own_effects(op) is None:
            return op
        for touch in self.memory.touches(op):
            if touch.is_write != isinstance(end, affine.Write):
                if touch.reach != BUFFER or self._may_alias(touch.memref or end.memref, end.memref):
                    return op
        for region in op.regions if op.info.traits & RECURSIVE_EFFECTS else ():
            for child in [child for block in region.blocks for child in block.ops]:
                found = self._interfering(child, start, end)
                if found is not None:
                    return found
        return None

    def _may_alias(self, first: Value, second: Value) -> bool:
        """Only an allocation is told apart from another, or from an argument, as in mlir-opt."""
        known = self._aliases.get((first, second))
        if known is None:
            origins = self.memory.aliases.origins
            known = self._aliases[first, second] = any(
                one is other or {one.kind, other.kind} - {ARGUMENT} != {ALLOCATION}
                for one in origins(first)
                for other in origins(second)
            )
        return known

    def _may_reach(self, op: affine.Access, start: affine.Access, end: affine.Access) -> bool:
        if op.memref is not end.memref:
            return self._may_alias(op.memref, end.memref)
        scope = _scope_block(end)
        if _scope_block(op) is not scope or _scope_block(start) is not scope:
            return True
        if scope not in self._nests:
            nest = Nest(scope.ops, self.memory)
            self._nests[scope] = nest, {access.op: access for access in nest.accesses}
        nest, accesses = self._nests[scope]
        source, target = accesses[op], accesses[end]
        order = runs_before(source, target, common_depth(accesses[start], target))
        return nest.is_too_deep or dependence(nest, source, target, order) is not None
