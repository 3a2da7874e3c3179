"""Which of two ops in a block comes first. Ops are numbered only when that is asked."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from pyopt.ir.core import Operation

UNORDERED: Final = -1
_ORDER_GAP: Final = 1 << 24


def is_before(first: Operation, second: Operation) -> bool:
    if first.order == UNORDERED:
        _assign_order(first)
    if second.order == UNORDERED:
        _assign_order(second)
    return first.order < second.order


def _assign_order(op: Operation) -> None:
    """Number the run of new ops around `op` in the gap it fills, widening the run if that is full."""
    first = last = op
    count = 1
    needed = 1
    while True:
        before, after = first.previous_op, last.next_op
        if before is not None and before.order == UNORDERED:
            first = before
        elif after is not None and after.order == UNORDERED:
            last = after
        else:
            low = 0 if before is None else before.order
            step = _ORDER_GAP if after is None else (after.order - low) // (count + 1)
            if after is None or step >= needed:
                break
            last = after
            needed = min(count, _ORDER_GAP)
        count += 1
    current: Operation | None = first
    while current is not None and current is not after:
        low += step
        current.order = low
        current = current.next_op
