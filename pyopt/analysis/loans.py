"""For how long an op that takes a buffer needs it."""

from __future__ import annotations

from pyopt.analysis.aliasing import Aliases
from pyopt.analysis.asynchrony import Waits, late_user
from pyopt.analysis.buffer_uses import BufferUses, Step, is_printing
from pyopt.ir import Operation, Use, Value
from pyopt.spec.interfaces import Call


class Loans:
    def __init__(self) -> None:
        self._aliases = Aliases()
        self._waits = Waits()
        self._borrowed: dict[Value, bool] = {}

    def end(self, use: Use) -> Operation | None:
        """The user, or the op that waits for it. None if the buffer may be needed after that."""
        if Step(use).is_kept and not self._is_lent_to_callee(use):
            return None
        late = late_user(use)
        return use.op if late is None else self._waits.after(late, use.value.block)

    def _is_lent_to_callee(self, use: Use) -> bool:
        """Whether a call neither frees it nor keeps it, other than by returning it."""
        callee = self._aliases.callee(use.op) if isinstance(use.op, Call) else None
        if callee is None:
            return is_printing(use.op)
        argument = callee.body.args[use.index]
        if argument not in self._borrowed:
            self._borrowed[argument] = False  # the answer for a recursive call
            uses = BufferUses(argument)
            self._borrowed[argument] = not uses.frees and all(map(self.end, uses.escapes))
        return self._borrowed[argument]
