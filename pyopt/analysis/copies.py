"""Whether a program would notice being given a copy of a buffer in place of the buffer."""

from __future__ import annotations

from collections.abc import Collection
from itertools import permutations

from pyopt.analysis.aliasing import ALLOCATION, ARGUMENT, GLOBAL, Aliases, Origin
from pyopt.analysis.buffer_uses import BufferUses, buffers_among, is_stored, later_names
from pyopt.ir import Block, Operation, SymbolRefAttr, SymbolTables, Use, Value, traits
from pyopt.ir.dominance import post_order
from pyopt.spec.effects import READ, WRITE, own_effects
from pyopt.spec.functions import FunctionLike
from pyopt.spec.interfaces import Call, Loop


def may_run_after(later: Operation, earlier: Operation, home: Block) -> bool:
    """Within one run of the region that holds `home`."""
    for op in earlier, *earlier.ancestors():
        block = op.block
        if block is None or block.region is None:
            break
        if op is not earlier and isinstance(op, Loop) and op.contains(later):
            return True
        peer = block.ancestor_of(later)
        if peer is not None and op.is_before(peer):
            return True
        if any(other.ancestor_of(later) for other in post_order(list(block.successors))):
            return True
        if block.region is home.region:
            break
    return False


def returned_buffers(function: Operation) -> list[list[Value]]:
    """What each of its returns gives."""
    ends = [block.last_op for block in function.regions[0].blocks]
    return [buffers_among(op.operands) for op in ends if op and op.has(traits.RETURN_LIKE)]


class Copies:
    """Distinct arguments of a function are taken to be distinct buffers."""

    def __init__(self) -> None:
        self._aliases = Aliases()
        self._tables = SymbolTables()
        self._written: dict[Value, bool] = {}
        self._borrowed: dict[Operation, list[Origin]] = {}

    def is_noticed(self, source: Value, copy: Value, at: Operation, cut: Collection[Use]) -> bool:
        """Whether one of the two is written after `at` and the other read. `cut` joins them now."""
        of_copy = BufferUses(copy).uses
        of_source = [
            use
            for origin in self._aliases.origins(source)
            for use in BufferUses(origin.value, cut).uses
            if may_run_after(use.op, at, origin.value.block)
        ]
        return any(
            any(map(self._writes, one)) and any(map(self._reads, other))
            for one, other in ((of_copy, of_source), (of_source, of_copy))
        )

    def sharing_functions(self, root: Operation, each_result: bool = False) -> list[Operation]:
        """Those whose callers would notice a copy of a returned buffer that is not new.

        With `each_result`, new buffers are copied too, once for each time that they are returned.
        """
        found: dict[Operation, None] = {}
        for call in root.walk():
            callee = self.callee(call) if buffers_among(call.results) else None
            if callee is not None and callee not in found and root.contains(callee):
                if self._notices(call, callee, each_result):
                    found[callee] = None
        functions = list(found)
        for function in functions:
            for origin in self._returned_origins(function):
                callee = self.callee(origin.value.producer)
                if callee is not None and callee not in found and self._borrowed_by(callee):
                    found[callee] = None
                    functions.append(callee)
        return functions

    def callee(self, op: Operation | None) -> FunctionLike | None:
        """The function with a body that `op` calls by name."""
        target = op.call_target if isinstance(op, Call) else None
        if op is None or not isinstance(target, SymbolRefAttr):
            return None
        found = self._tables.lookup(op, target)
        return found if isinstance(found, FunctionLike) and not found.is_declaration else None

    def _notices(self, call: Operation, callee: Operation, each_result: bool) -> bool:
        borrowed = self._borrowed_by(callee)
        if any(origin.kind != ARGUMENT for origin in borrowed):
            return True
        results = buffers_among(call.results)
        pairs = [(call.operands[o.value.index], result) for o in borrowed for result in results]
        if borrowed or each_result:
            for returned in returned_buffers(callee):
                for one, other in permutations(range(len(returned)), 2):
                    origins = self._aliases.origins(returned[one])
                    if not set(origins).isdisjoint(self._aliases.origins(returned[other])):
                        pairs.append((results[one], results[other]))
        cut = call.operand_uses
        return any(self.is_noticed(source, copy, call, cut) for source, copy in pairs)

    def _returned_origins(self, function: Operation) -> list[Origin]:
        buffers = [buffer for returned in returned_buffers(function) for buffer in returned]
        return list(dict.fromkeys([o for buffer in buffers for o in self._aliases.origins(buffer)]))

    def _borrowed_by(self, function: Operation) -> list[Origin]:
        """The buffers that it may return, which others can reach and write."""
        if function not in self._borrowed:
            self._borrowed[function] = []
            self._borrowed[function] = self._borrowed_among(self._returned_origins(function))
        return self._borrowed[function]

    def _borrowed_among(self, origins: list[Origin]) -> list[Origin]:
        found: list[Origin] = []
        for origin in origins:
            op = origin.value.producer
            if origin.kind == ARGUMENT:
                found.append(origin)
            elif op is None or origin.kind == ALLOCATION or op.has(traits.UNREGISTERED):
                continue
            elif origin.kind == GLOBAL:
                name = op.attrs["name"]
                symbol = self._tables.lookup(op, name) if isinstance(name, SymbolRefAttr) else None
                found += [] if symbol is not None and "constant" in symbol.attrs else [origin]
            elif isinstance(op, Call):
                callee = self.callee(op)
                for inner in self._borrowed_by(callee) if callee else []:
                    is_passed = inner.kind == ARGUMENT
                    passed = (
                        self._aliases.origins(op.operands[inner.value.index]) if is_passed else []
                    )
                    found += self._borrowed_among(passed) if is_passed else [inner]
            elif op.has(traits.NO_EFFECTS):
                viewed = [o for v in buffers_among(op.operands) for o in self._aliases.origins(v)]
                found += self._borrowed_among(viewed)
            else:
                found.append(origin)
        return list(dict.fromkeys(found))

    def _writes(self, use: Use) -> bool:
        callee = self.callee(use.op)
        if callee is None:
            return not _is_printing(use.op) and _has_access(use, WRITE)
        arg = callee.body.args[use.index]
        if arg not in self._written:
            self._written[arg] = True  # the answer for a recursive call
            self._written[arg] = any(map(self._writes, BufferUses(arg).uses))
        return self._written[arg]

    def _reads(self, use: Use) -> bool:
        """The caller may read what is returned."""
        is_returned = use.op.has(traits.RETURN_LIKE) and not later_names(use)
        return is_returned or _has_access(use, READ)


def _is_printing(op: Operation) -> bool:
    """A call to one of the runner library's functions, which only read."""
    target = op.call_target if isinstance(op, Call) else None
    return isinstance(target, SymbolRefAttr) and target.root.startswith("printMemref")


def _has_access(use: Use, kind: int) -> bool:
    effects = own_effects(use.op)
    if effects is None:
        return not use.op.has(traits.UNREGISTERED)
    return is_stored(use) or any(e.kind == kind and e.value is use.value for e in effects)
