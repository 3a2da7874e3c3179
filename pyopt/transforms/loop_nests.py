"""Finding nests of loops."""

from typing import TypeVar

from pyopt.ir import Operation

LoopT = TypeVar("LoopT", bound=Operation)


def perfect_nest(outermost: LoopT) -> list[LoopT]:
    """It, and each loop of its kind that is all the body of the one before, but for the terminator."""
    nest = [outermost]
    while True:
        body = nest[-1].regions[0].entry
        inner = body.first_op
        if not isinstance(inner, type(outermost)) or inner.next_op is not body.last_op:
            return nest
        nest.append(inner)
