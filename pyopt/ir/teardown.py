"""Freeing IR that is no longer needed, at half the cost of the cycle collector."""

from __future__ import annotations

from pyopt.ir.core import ERASED, Operation


class FreeingErased:
    """The ops erased within it are torn down at its end, unless an exception may still refer to them."""

    def __enter__(self) -> None:
        ERASED.append([])

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        ops = ERASED.pop()
        while ops and error is None:
            tear_down(ops.pop())


def tear_down(op: Operation) -> None:
    """Cut the links that make `op` and all in it a cycle. Nothing outside may use any of it."""
    use = op.first_operand
    op.first_operand = None
    while use is not None:
        use.next_use = None
        use.previous_use = None
        use = use.next_operand
    for result in op.results:
        result.producer = None
        result.first_use = None
    for region in op.regions:
        region.owner = None
        for block in region.blocks:
            child = block.first_op
            block.first_op = None
            block.last_op = None
            block.region = None
            for arg in block.args:
                arg.first_use = None
            block.args.clear()
            block.branches.clear()
            while child is not None:
                following = child.next_op
                child.next_op = None
                child.previous_op = None
                tear_down(child)
                child = following
