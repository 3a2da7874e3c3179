"""Whether a program would notice being given a copy of a buffer in place of the buffer."""

from __future__ import annotations

from collections.abc import Collection
from itertools import permutations

from pyopt.analysis.aliasing import ALLOCATION, ARGUMENT, GLOBAL, Aliases, Origin
from pyopt.analysis.buffer_uses import (
    BufferUses,
    buffers_among,
    is_printing,
    is_stored,
    later_names,
)
from pyopt.analysis.cycles import Cycles
from pyopt.ir import Block, Operation, Use, Value, traits
from pyopt.ir.dominance import post_order
from pyopt.spec.effects import READ, WRITE, own_effects
from pyopt.spec.functions import FunctionLike
from pyopt.spec.interfaces import Call, Loop

_USES_PER_QUESTION = 100
"""On average. Past that the answer is the safe one, which keeps the time linear."""


class _Afterwards:
    """What may run after `start` starts."""

    def __init__(self, start: Operation, cycles: Cycles) -> None:
        self.start = start
        self.cycles = cycles
        self.reached: dict[Block, set[Block]] = {}

    def includes(self, later: Operation, home: Block) -> bool:
        """Within one run of the region that holds `home`."""
        start = self.start
        if later is not start and start.contains(later):
            return True
        for op in start, *start.ancestors():
            block = op.block
            if block is None or block.region is None:
                break
            if op is not start and isinstance(op, Loop) and op.contains(later):
                return True
            peer = block.ancestor_of(later)
            if self._leads_to(block, later) if peer is None else op.is_before(peer):
                return True
            if peer is not None and block in self.cycles:
                return True
            if block.region is home.region:
                break
        return False

    def _leads_to(self, block: Block, later: Operation) -> bool:
        if block not in self.reached:
            self.reached[block] = set(post_order(list(block.successors)))
        return any(op.block in self.reached[block] for op in (later, *later.ancestors()))


def returned_buffers(function: Operation) -> list[list[Value]]:
    """What each of its returns gives."""
    ends = [block.last_op for block in function.regions[0].blocks]
    return [buffers_among(op.operands) for op in ends if op and op.has(traits.RETURN_LIKE)]


class Copies:
    """Distinct arguments of a function are taken to be distinct buffers."""

    def __init__(self) -> None:
        self._aliases = Aliases()
        self._cycles = Cycles()
        self._allowance = 200 * _USES_PER_QUESTION
        self._written: dict[Value, bool] = {}
        self._borrowed: dict[Operation, list[Origin]] = {}

    def is_noticed(self, source: Value, copy: Value, at: Operation, cut: Collection[Use]) -> bool:
        """Whether one of the two is written after `at` and the other read. `cut` joins them now."""
        self._allowance += _USES_PER_QUESTION
        if self._allowance < 0:
            return True
        roots = self._roots(self._aliases.origins(source))
        outer = [origin for origin in roots if self._is_borrowed(origin)]
        afterwards = _Afterwards(at, self._cycles)
        of_source = [
            use
            for origin in roots
            for use in self._uses(origin.value, cut)
            if afterwards.includes(use.op, origin.value.block)
        ]
        is_read = bool(outer) or any(map(self._reads, of_source))
        is_written = any(o.kind != ARGUMENT for o in outer) or any(map(self.writes, of_source))
        of_copy = self._uses(copy, ()) if is_read or is_written else []
        if self._allowance < 0 or (is_read and any(map(self.writes, of_copy))):
            return True
        return is_written and any(map(self._reads, of_copy))

    def _uses(self, buffer: Value, cut: Collection[Use]) -> list[Use]:
        uses = BufferUses(buffer, cut).uses if self._allowance >= 0 else []
        self._allowance -= len(uses)
        return uses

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
            for origin in self._roots(self._returned_origins(function)):
                callee = self.callee(origin.value.producer)
                if callee is not None and callee not in found and self._borrowed_by(callee):
                    found[callee] = None
                    functions.append(callee)
        return functions

    def callee(self, op: Operation | None) -> FunctionLike | None:
        """The function with a body that `op` calls by name."""
        return self._aliases.callee(op) if isinstance(op, Call) else None

    def _notices(self, call: Operation, callee: Operation, each_result: bool) -> bool:
        borrowed = self._borrowed_by(callee)
        if any(origin.kind != ARGUMENT for origin in borrowed):
            return True
        results = buffers_among(call.results)
        pairs = [(call.operands[o.value.index], result) for o in borrowed for result in results]
        if borrowed or each_result:
            for returned in returned_buffers(callee):
                roots = [set(self._roots(self._aliases.origins(buffer))) for buffer in returned]
                for one, other in permutations(range(len(returned)), 2):
                    if not roots[one].isdisjoint(roots[other]):
                        pairs.append((results[one], results[other]))
        cut = call.operand_uses
        return any(self.is_noticed(source, copy, call, cut) for source, copy in pairs)

    def _returned_origins(self, function: Operation) -> list[Origin]:
        buffers = [buffer for returned in returned_buffers(function) for buffer in returned]
        return list(dict.fromkeys([o for buffer in buffers for o in self._aliases.origins(buffer)]))

    def _borrowed_by(self, function: Operation) -> list[Origin]:
        """The buffers that it may return, which others can reach and write."""
        if function not in self._borrowed:
            args = buffers_among(function.regions[0].args)  # the answer for a recursive call
            self._borrowed[function] = [o for arg in args for o in self._aliases.origins(arg)]
            roots = self._roots(self._returned_origins(function))
            self._borrowed[function] = [origin for origin in roots if self._is_borrowed(origin)]
        return self._borrowed[function]

    def _roots(self, origins: list[Origin]) -> list[Origin]:
        """With the origins behind those that are results of calls, or of ops such as a transpose."""
        found, seen = list(origins), set(origins)
        for origin in found:
            for earlier in self._behind(origin.value.producer):
                if earlier not in seen:
                    seen.add(earlier)
                    found.append(earlier)
        return found

    def _behind(self, op: Operation | None) -> list[Origin]:
        if op is None:
            return []
        callee = self.callee(op)
        borrowed = [] if callee is None else self._borrowed_by(callee)
        sources = [op.operands[o.value.index] for o in borrowed if o.kind == ARGUMENT]
        if op.has(traits.NO_EFFECTS):
            sources = buffers_among(op.operands)
        passed = [origin for source in sources for origin in self._aliases.origins(source)]
        return passed + [origin for origin in borrowed if origin.kind != ARGUMENT]

    def _is_borrowed(self, origin: Origin) -> bool:
        """An argument, a writable global, or a buffer loaded from memory."""
        op = origin.value.producer
        if op is None:
            return origin.kind == ARGUMENT
        if origin.kind == GLOBAL:
            return not self._aliases.is_constant(origin.value)
        is_followed = isinstance(op, Call) or op.has(traits.NO_EFFECTS | traits.UNREGISTERED)
        return origin.kind != ALLOCATION and not is_followed

    def writes(self, use: Use) -> bool:
        callee = self.callee(use.op)
        if callee is None:
            return not is_printing(use.op) and _has_access(use, WRITE)
        arg = callee.body.args[use.index]
        if arg not in self._written:
            self._written[arg] = True  # the answer for a recursive call
            self._written[arg] = any(map(self.writes, BufferUses(arg).uses))
        return self._written[arg]

    def _reads(self, use: Use) -> bool:
        """The caller may read what is returned."""
        is_returned = use.op.has(traits.RETURN_LIKE) and not later_names(use)
        return is_returned or _has_access(use, READ)


def _has_access(use: Use, kind: int) -> bool:
    effects = own_effects(use.op)
    if effects is None:
        return not use.op.has(traits.UNREGISTERED)
    return is_stored(use) or any(e.kind == kind and e.value is use.value for e in effects)
