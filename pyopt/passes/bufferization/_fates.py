"""What becomes of each buffer, summed up once for all the buffers that flow together."""

from __future__ import annotations

from pyopt.analysis.buffer_uses import Step, escape_reason
from pyopt.analysis.calls import callees_first
from pyopt.analysis.loans import Loans
from pyopt.ir import Block, Operation, Use, Value, traits
from pyopt.ir.dominance import Dominance
from pyopt.spec.interfaces import is_exit


class Fate:
    """Of a buffer, under all the names that it takes from some value on."""

    def __init__(self, block: Block) -> None:
        self.block: Block | None = block
        """The nearest that dominates each name and each use."""
        self.escapes: list[Use] = []
        """One of them at most."""
        self.frees: list[Operation] = []
        """The ops that free the value itself."""
        self.is_freed_later = False
        self.scopes_left: set[Operation] = set()
        """The allocation scopes that yield or return it."""

    @property
    def is_freed(self) -> bool:
        return self.is_freed_later or bool(self.frees)

    def obstacle_to_moving(self) -> str:
        return escape_reason(self.escapes) or ("it is freed" if self.is_freed else "")


class Fates:
    """Its answers hold while only allocations and their frees move."""

    def __init__(self) -> None:
        self.dominance = Dominance()
        self._loans = Loans()
        self._known: dict[Value, Fate] = {}

    def of(self, buffer: Value) -> Fate:
        steps: dict[Value, list[Step]] = {}
        later: dict[Value, list[Value]] = {}
        pending = [buffer]
        while pending:
            value = pending.pop()
            if value not in steps:
                steps[value] = [] if value in self._known else list(map(Step, value.uses))
                later[value] = [name for step in steps[value] for name in step.later]
                pending += later[value]
        for cycle in callees_first(later):
            if cycle[0] not in self._known:
                fate = Fate(cycle[0].block)
                for value in cycle:
                    self._add_uses(fate, value, steps[value])
                self._known.update(dict.fromkeys(cycle, fate))
                for name in [name for value in cycle for name in later[value]]:
                    self._add_later(fate, self._known[name])
        return self._known[buffer]

    def _add_block(self, fate: Fate, block: Block | None) -> None:
        if fate.block is not None:
            fate.block = block and self.dominance.common_dominator(fate.block, block)

    def _add_uses(self, fate: Fate, value: Value, steps: list[Step]) -> None:
        self._add_block(fate, value.block)
        for use, step in zip(value.uses, steps, strict=True):
            op, owner = use.op, use.op.parent
            self._add_block(fate, op.block)
            if step.frees:
                fate.frees.append(op)
            if step.escapes and not fate.escapes and self._loans.end(use) is None:
                fate.escapes = [use]
            if is_exit(op) and owner is not None and owner.has(traits.ALLOCATION_SCOPE):
                fate.scopes_left.add(owner)

    def _add_later(self, fate: Fate, later: Fate) -> None:
        self._add_block(fate, later.block)
        fate.escapes = fate.escapes or later.escapes
        fate.is_freed_later |= later.is_freed
        fate.scopes_left |= later.scopes_left
