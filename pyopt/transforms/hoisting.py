"""Moving pure, loop-invariant ops out of loops."""

from collections import deque
from collections.abc import Callable

from pyopt.ir import Operation, Value, traits
from pyopt.spec.effects import is_pure
from pyopt.spec.interfaces import Loop


def _is_any_from(values: list[Value], loop: Loop) -> bool:
    for value in values:
        if value.block.parent is loop:
            return True
    return False


def _is_invariant(op: Operation, loop: Loop) -> bool:
    """The test that walks no region comes first."""
    if _is_any_from(op.operands, loop) or not is_pure(op):
        return False
    return not any(_is_any_from(region.captured_values(), loop) for region in op.regions)


def hoist_invariant_ops(loop: Loop, may_move: Callable[[Operation], bool] = bool) -> None:
    """for { %a = pure(%outer); use(%a) }  =>  %a = pure(%outer); for { use(%a) }"""
    for region in loop.loop_regions:
        pending = deque(op for block in region.blocks for op in block.ops)
        while pending:
            op = pending.popleft()
            if op.region is not region or op.has(traits.TERMINATOR):
                continue
            if _is_invariant(op, loop) and may_move(op):
                op.move_before(loop)
                pending += op.users
