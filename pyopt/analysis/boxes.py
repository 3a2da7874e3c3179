"""Reading bounds off a polyhedron: the box that some variables lie in, in terms of the others."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from pyopt.analysis.polyhedron import Polyhedron, strongest
from pyopt.ir.affine_expr import DIM, AffineExpr, affine_constant, affine_dim
from pyopt.ir.affine_simplify import Linear, simplify_expr

Known = dict[AffineExpr, AffineExpr]
"""What each variable equals."""

CACHED_BOXES: Final = 1 << 9
"""A box keeps its whole system, at about 5 kB."""


class Span:
    """An axis stays within `size` consecutive values, from where `lower` to where `upper` is 0."""

    def __init__(self, size: int, lower: Linear, upper: Linear, start: AffineExpr) -> None:
        self.size = size
        self.start = start
        self.lower = lower
        self.upper = upper


class Box:
    """Where the `axes` lie, given the `parameters`. In its answers, parameter k is dimension k."""

    def __init__(
        self, system: Polyhedron, axes: tuple[AffineExpr, ...], parameters: tuple[AffineExpr, ...]
    ) -> None:
        self.system = system
        self.axes = axes
        self.parameters = parameters
        self._known: Known | None = None

    def _parameter_values(self) -> Known:
        return {parameter: affine_dim(k) for k, parameter in enumerate(self.parameters)}

    def _solved(self) -> Known:
        """The parameters, and the quotients that are functions of them."""
        if self._known is None:
            self._known = self._parameter_values()
            _solve(self.system, self._known, self.system.quotients, self._known_order(), False)
        return self._known

    def _known_order(self) -> list[AffineExpr]:
        return [*self.axes, *self.parameters, *self.system.quotients]

    def _rest(self, row: Linear, axis: AffineExpr) -> AffineExpr | None:
        return _rest(row, axis, self._solved(), self._known_order())

    def expression(self, row: Linear) -> AffineExpr | None:
        """None if it needs more than the parameters."""
        return self._rest(row, affine_constant(0))

    def span(self, axis: AffineExpr, may_round: bool = True) -> Span | None:
        """The shortest that two constraints give. Unless it `may_round`, its size must be exact."""
        for equation in self.system.equations:
            factor = equation.terms.get(axis, 0)
            rest = self._rest(equation, axis) if abs(factor) == 1 else None
            if rest is not None:
                lower = Linear({}, 0).plus(equation, factor)
                return Span(1, lower, Linear({}, 0).plus(lower, -1), simplify_expr(rest * -factor))
        best = None
        for upper in self.system.bounds_on(axis, -1):
            for lower in self.system.bounds_on(axis, 1):
                gap = upper.plus(lower)
                rest = None if gap.terms else self._rest(lower, axis)
                if rest is not None:
                    start = (-rest + (lower.terms[axis] - 1)) // lower.terms[axis]
                    size = max(0, -(-(gap.constant + 1) // lower.terms[axis]))
                    is_allowed = may_round or (gap.constant + 1) % lower.terms[axis] == 0
                    if is_allowed and (best is None or size < best.size):
                        best = Span(size, lower, upper, start)
        return best

    def start(self, row: Linear, axis: AffineExpr) -> AffineExpr | None:
        """The least value that a lower bound allows."""
        rest, factor = self._rest(Linear({}, 0).plus(row, -1), axis), row.terms[axis]
        return None if rest is None else (rest + (factor - 1)) // factor

    def end(self, row: Linear, axis: AffineExpr) -> AffineExpr | None:
        """One more than the greatest value that an upper bound allows."""
        rest = self._rest(row, axis)
        return None if rest is None else rest // -row.terms[axis] + 1

    def limits(self, axis: AffineExpr) -> tuple[list[AffineExpr], list[AffineExpr]]:
        """The lower and upper bounds of a loop over the axis."""
        lower, upper = self.system.bounds_on(axis, 1), self.system.bounds_on(axis, -1)
        for equation in self.system.equations:
            if axis in equation.terms:
                sign = 1 if equation.terms[axis] > 0 else -1
                lower.append(Linear({}, 0).plus(equation, sign))
                upper.append(Linear({}, 0).plus(equation, -sign))
        starts = [self.start(row, axis) for row in lower]
        ends = [self.end(row, axis) for row in upper]
        return [e for e in starts if e is not None], [e for e in ends if e is not None]

    def loop_ranges(self) -> list[tuple[list[AffineExpr], list[AffineExpr]]]:
        """For each axis its one value, if the parameters decide that; or one lower and upper bound."""
        known = self._parameter_values()
        _solve(self.system, known, [*self.axes, *self.system.quotients], self._known_order(), True)
        plain: Box | None = None
        ranges = []
        for axis in self.axes:
            if axis in known:
                value = simplify_expr(known[axis])
                ranges.append(([value], [value + 1]))
                continue
            starts: list[AffineExpr] = []
            ends: list[AffineExpr] = []
            if not self.system.quotients:
                plain = plain or Box(self.system.irredundant(), self.axes, self.parameters)
                starts, ends = plain.limits(axis)
            least, greatest = self.system.constant_range(axis)
            if len(starts) != 1 and least is not None:
                starts = [affine_constant(least)]
            if len(ends) != 1 and greatest is not None:
                ends = [affine_constant(greatest + 1)]
            ranges.append((starts, ends))
        return ranges


def _rest(
    row: Linear, variable: AffineExpr, known: Known, order: Sequence[AffineExpr]
) -> AffineExpr | None:
    """`row` without its term in `variable`; None unless all the others are known."""
    if any(term is not variable and term not in known for term in row.terms):
        return None
    total = affine_constant(0)
    for term in order:
        if term is not variable and term in row.terms:
            total = total + known[term] * row.terms[term]
    return total + row.constant


def _solve(
    system: Polyhedron,
    known: Known,
    unknowns: Sequence[AffineExpr],
    order: Sequence[AffineExpr],
    by_range: bool,
) -> None:
    """Adds to `known` each unknown that has one value. `by_range` also tries constants and digits."""
    count = -1
    while count != len(known):
        count = len(known)
        for variable in unknowns:
            if variable in known or (by_range and _solve_by_range(system, known, variable, order)):
                continue
            value = _as_quotient(system, known, variable, order)
            if value is not None:
                known[variable] = value


def _solve_by_range(
    system: Polyhedron, known: Known, variable: AffineExpr, order: Sequence[AffineExpr]
) -> bool:
    """x = 4 * q + r, with 0 <= r < 4, gives r = x mod 4 and q = x floordiv 4."""
    least, greatest = system.constant_range(variable)
    if least is not None and least == greatest:
        known[variable] = affine_constant(least)
        return True
    if least != 0 or greatest is None or greatest < 1:
        return False
    base = greatest + 1
    for equation in system.equations:
        factor = equation.terms.get(variable, 0)
        if not factor or any(term in system.quotients for term in equation.terms):
            continue
        higher = [term for term, n in equation.terms.items() if n % (base * factor) == 0]
        low_terms = {term: n for term, n in equation.terms.items() if term not in higher}
        rest = _rest(Linear(low_terms, 0), variable, known, order)
        if rest is None or not higher or equation.constant % (base * factor):
            continue
        whole = simplify_expr(-rest // factor if factor > 0 else rest // -factor)
        if whole.kind != DIM:
            continue
        source = next(term for term, value in known.items() if value is whole)
        most = system.constant_range(source)[1]
        known[variable] = whole if most is not None and most < base else whole % base
        if (
            len(higher) == 1
            and equation.terms[higher[0]] == base * factor
            and not equation.constant
        ):
            known.setdefault(higher[0], whole // base)
        return True
    return False


def _as_quotient(
    system: Polyhedron, known: Known, variable: AffineExpr, order: Sequence[AffineExpr]
) -> AffineExpr | None:
    """4 * q <= x <= 4 * q + 3, or 4 * q = x, gives q = x floordiv 4."""
    for upper in system.bounds_on(variable, -1):
        for lower in system.bounds_on(variable, 1):
            gap, divisor = upper.plus(lower), lower.terms[variable]
            if not gap.terms and 0 <= gap.constant < divisor:
                dividend = _rest(upper, variable, known, order)
                if dividend is not None:
                    return dividend // divisor
    equation = system.equation_with(variable)
    rest = None if equation is None else _rest(equation, variable, known, order)
    if equation is None or rest is None:
        return None
    factor = equation.terms[variable]
    return (-rest if factor > 0 else rest) // abs(factor)


@lru_cache(CACHED_BOXES)
def union(first: Box, second: Box) -> Box | None:
    """A box around both, which have the same axes and no quotients. None if an axis has no span."""
    rows: list[Linear] = []
    for axis in first.axes:
        one, other = first.span(axis), second.span(axis)
        if one is None or other is None or one.lower.terms[axis] != other.lower.terms[axis]:
            return None
        for side, (own, others) in enumerate([(one.lower, other.lower), (one.upper, other.upper)]):
            if own.terms == others.terms:
                rows.append(own if own.constant >= others.constant else others)
                continue
            a, b = first.system.constant_range(axis)[side], second.system.constant_range(axis)[side]
            if a is None or b is None:
                return None
            rows.append(Linear({axis: -1}, max(a, b)) if side else Linear({axis: 1}, -min(a, b)))
    rows += _shared(first.system.rows, second.system.rows)
    system = Polyhedron(
        _shared(first.system.equations, second.system.equations), strongest(rows), []
    )
    return Box(system, first.axes, tuple(dict.fromkeys(first.parameters + second.parameters)))


def _shared(rows: list[Linear], others: list[Linear]) -> list[Linear]:
    return [
        row
        for row in rows
        if any(row.constant == other.constant and row.terms == other.terms for other in others)
    ]
