"""Moving pure, loop-invariant ops out of loops."""

from collections import deque
from collections.abc import Callable

from pyopt.ir import Operation, Region, traits
from pyopt.spec.effects import is_pure
from pyopt.spec.interfaces import Loop


def _is_invariant(op: Operation, loop: Loop) -> bool:
    if any(value.block.parent is loop for value in op.operands):
        return False
    captured = (value for region in op.regions for value in region.captured_values())
    return not any(value.block.parent is loop for value in captured)


def hoist_invariant_ops(loop: Loop, may_move: Callable[[Operation], bool] = bool) -> int:
    """for { %a = pure(%outer); use(%a) }  =>  %a = pure(%outer); for { use(%a) }

    Returns how many moved.
    """
    return sum(_hoist_from(region, loop, may_move) for region in loop.loop_regions)


def _hoist_from(region: Region, loop: Loop, may_move: Callable[[Operation], bool]) -> int:
    moved = 0
    pending = deque(op for block in region.blocks for op in block.ops)
    while pending:
        op = pending.popleft()
        if op.region is not region or op.has(traits.TERMINATOR):
            continue
        if is_pure(op) and _is_invariant(op, loop) and may_move(op):
            op.move_before(loop)
            moved += 1
            pending += op.users
    return moved
