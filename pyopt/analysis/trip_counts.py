"""How many times an affine.for runs."""

from __future__ import annotations

from math import gcd

from pyopt.dialects.affine.applied import Applied, lower_bound_of, step_of, upper_bound_of
from pyopt.dialects.affine.composition import difference
from pyopt.ir.affine_expr import CONSTANT
from pyopt.ir.core import Operation


class TripCount:
    """The least result of `formula`, or 0 if that is negative.

    There is no formula for a loop with several lower bounds. `constant` is None unless the count is
    known, and the formula is a multiple of `divisor`.
    """

    def __init__(self, loop: Operation) -> None:
        lower, upper, step = lower_bound_of(loop), upper_bound_of(loop), step_of(loop)
        self.formula: Applied | None = None
        self.constant: int | None = None
        self.divisor = 1
        start, end = lower.map.single_constant, upper.map.single_constant
        if start is not None and end is not None:
            self.constant = self.divisor = max(0, -((start - end) // step))
            self.formula = Applied.of(self.divisor)
        elif len(lower.map.results) == 1:
            spans = difference(upper, lower)
            counts = [span.ceildiv(step) for span in spans.map.results]
            self.formula = spans.with_results(counts)
            self.divisor = gcd(*[count.divisor for count in counts])
            if all(count.kind == CONSTANT for count in counts):
                self.constant = max(0, min([count.value for count in counts]))


def constant_trip_count(loop: Operation) -> int | None:
    return TripCount(loop).constant
