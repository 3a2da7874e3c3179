"""Which buffers an op reads and writes. A call does what the body of its callee does."""

from __future__ import annotations

from typing import Final

from pyopt.analysis.aliasing import ALLOCATION, ARGUMENT, GLOBAL, Aliases
from pyopt.ir import MemRefType, Operation, TensorType, Value
from pyopt.ir.traits import NO_EFFECTS, UNREGISTERED
from pyopt.spec.effects import ALLOCATE, READ, own_effects
from pyopt.spec.functions import FunctionLike
from pyopt.spec.interfaces import Call

BUFFER: Final = 0
"""The memref that the touch names."""
OUTPUT: Final = 1
"""What the program prints, and no memory."""
ESCAPED: Final = 2
"""The output, and any buffer that is not local."""
EVERYTHING: Final = 3

# How a pass treats an op of an unregistered dialect, which is as mlir-opt's pass does.
IGNORE_UNREGISTERED: Final = 0
UNREGISTERED_TOUCH_OPERANDS: Final = 1
UNREGISTERED_TOUCH_ANYTHING: Final = 2

_PRINTS: Final = ("vector.print", "gpu.printf", "cf.assert")
_HINTS: Final = ("affine.prefetch", "memref.prefetch")
_WAITS: Final = {"affine.dma_wait": "affine.dma_start", "memref.dma_wait": "memref.dma_start"}


class Touch:
    def __init__(self, reach: int, memref: Value | None, is_write: bool) -> None:
        self.reach = reach
        self.memref = memref
        self.is_write = is_write

    @property
    def key(self) -> object:
        """The same for touches that do the same."""
        return self.reach, self.memref, self.is_write


class Memory:
    """The aliasing and the effects in one function. Make one each time that a pass runs."""

    def __init__(
        self, unregistered: int = UNREGISTERED_TOUCH_ANYTHING, distinct_arguments: bool = True
    ) -> None:
        self.aliases = Aliases(distinct_arguments)
        self.unregistered = unregistered
        self._summaries: dict[Operation, list[Touch] | None] = {}

    def touches(self, op: Operation) -> list[Touch]:
        """Leaving aside the ops inside it. Freeing a buffer counts as writing it."""
        name = op.info.name
        if op.info.traits & NO_EFFECTS or name in _HINTS:
            return []
        if name in _PRINTS:
            return [Touch(OUTPUT, None, True)]
        if name in _WAITS:
            return self._wait_touches(op)
        if isinstance(op, Call):
            return self._call_touches(op)
        if op.info.traits & UNREGISTERED and self.unregistered != UNREGISTERED_TOUCH_ANYTHING:
            return [] if self.unregistered == IGNORE_UNREGISTERED else _operand_touches(op)
        effects = own_effects(op)
        if effects is None:
            return [Touch(EVERYTHING, None, True)]
        touches = []
        for effect in effects:
            value, is_write = effect.value, effect.kind != READ
            if effect.kind == ALLOCATE or (value and isinstance(value.type, TensorType)):
                continue
            if value is not None and isinstance(value.type, MemRefType):
                touches.append(Touch(BUFFER, value, is_write))
            else:
                touches.append(Touch(EVERYTHING if value is None else ESCAPED, None, is_write))
        return touches

    def all_touches(self, op: Operation) -> list[Touch]:
        """Including those of the ops inside it."""
        return [touch for inner in op.walk() for touch in self.touches(inner)]

    def may_overlap(self, first: Touch, second: Touch) -> bool:
        """Except that a read of a constant meets nothing: no valid program writes there."""
        if first.memref is not None and first.memref is second.memref:
            return True
        return self._may_share(first, second) and not (
            self._is_idle(first) or self._is_idle(second)
        )

    def _is_idle(self, touch: Touch) -> bool:
        memref = touch.memref
        return memref is not None and not touch.is_write and self.aliases.is_constant(memref)

    def _may_share(self, first: Touch, second: Touch) -> bool:
        if first.reach > second.reach:
            first, second = second, first
        if first.memref is None or second.reach == EVERYTHING:
            return True
        if second.memref is not None:
            return self.aliases.may_alias(first.memref, second.memref)
        return second.reach == ESCAPED and not self.aliases.is_local(first.memref)

    def may_conflict(self, first: Touch, second: Touch) -> bool:
        """Whether their order may matter."""
        return (first.is_write or second.is_write) and self.may_overlap(first, second)

    def _wait_touches(self, wait: Operation) -> list[Touch]:
        """A transfer may use its buffers at any time until the wait for its tag."""
        tag = wait.operands[0]
        touches = [Touch(BUFFER, tag, True)]
        starts = [user for user in tag.users if user.info.name == _WAITS[wait.info.name]]
        for start in starts:
            touches += self.touches(start)
        return touches if starts else [*touches, Touch(ESCAPED, None, True)]

    def _call_touches(self, call: Call) -> list[Touch]:
        callee = self.aliases.callee(call)
        summary = None if callee is None else self._summary(callee)
        if callee is None or summary is None:
            return [*_operand_touches(call), Touch(ESCAPED, None, True)]
        passed = dict(zip(callee.regions[0].args, call.call_operands, strict=False))
        return [
            Touch(t.reach, t.memref and passed.get(t.memref, t.memref), t.is_write) for t in summary
        ]

    def _summary(self, callee: FunctionLike) -> list[Touch] | None:
        """In terms of its arguments and of globals. None within recursion."""
        if callee not in self._summaries:
            self._summaries[callee] = None
            found: dict[object, Touch] = {}
            for op in callee.body.walk():
                for touch in self.touches(op):
                    for seen in self._seen_by_caller(touch, callee):
                        found[seen.key] = seen
            self._summaries[callee] = list(found.values())
        return self._summaries[callee]

    def _seen_by_caller(self, touch: Touch, callee: FunctionLike) -> list[Touch]:
        if touch.memref is None:
            return [Touch(min(touch.reach, ESCAPED), None, touch.is_write)]
        seen = []
        for origin in self.aliases.origins(touch.memref):
            is_argument = origin.kind == ARGUMENT and origin.value.block is callee.body.entry
            if is_argument or origin.kind == GLOBAL:
                seen.append(Touch(BUFFER, origin.value, touch.is_write))
            elif origin.kind != ALLOCATION:
                seen.append(Touch(ESCAPED, None, touch.is_write))
        return seen


def _operand_touches(op: Operation) -> list[Touch]:
    memrefs = [value for value in op.operands if isinstance(value.type, MemRefType)]
    return [Touch(BUFFER, memref, is_write) for memref in memrefs for is_write in (False, True)]
