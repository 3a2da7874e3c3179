"""Proving that affine constraints contradict each other, by eliminating one variable at a time.

This misses some contradictions that isl finds, but it is quick and needs no library.
"""

from __future__ import annotations

from math import gcd
from typing import Final

from pyopt.analysis.rows import cancelled, strongest
from pyopt.ir.affine_expr import AffineExpr, affine_constant
from pyopt.ir.affine_map import IntegerSet
from pyopt.ir.affine_simplify import Flattener, Linear

_MAX_NEW_ROWS: Final = 400
_ANSWERS: Final[dict[object, bool]] = {}


def are_contradictory(
    non_negative: tuple[AffineExpr, ...], zero: tuple[AffineExpr, ...] = ()
) -> bool:
    """True only if no integers make all of `non_negative` >= 0 and all of `zero` == 0."""
    key = (non_negative, zero)
    answer = _ANSWERS.get(key)
    if answer is None:
        answer = _ANSWERS[key] = _System(non_negative, zero, Flattener()).is_infeasible()
    return answer


def simplified_set(tested: IntegerSet) -> IntegerSet:
    """`1 == 0` if it is plainly empty; else in lowest terms, without plainly redundant constraints."""
    pairs = list(zip(tested.map.results, tested.equalities, strict=True))
    if not all(expr.is_pure for expr, _ in pairs):
        return tested
    non_negative = tuple([expr for expr, is_equality in pairs if not is_equality])
    zero = tuple([expr for expr, is_equality in pairs if is_equality])
    if are_contradictory(non_negative, zero):
        return IntegerSet.get(tested.map.with_results([affine_constant(1)]), [True])
    flattener = Flattener()
    if any(flattener.flatten(expr) is None for expr, _ in pairs):
        return tested
    system = _System(non_negative, zero, flattener)
    equations = [row.divided(row.common_factor() or 1) for row in system.equations]
    rows = strongest([row for row in system.rows if row.terms])
    floors: dict[AffineExpr, AffineExpr] = {}  # x ceildiv 4 is spelled (x + 3) floordiv 4
    for term, local in flattener.locals.items():
        floors[term] = _spelled(flattener, local.dividend, floors) // local.divisor
    results = [_spelled(flattener, row, floors) for row in equations + rows] or [affine_constant(0)]
    equalities = [position < len(results) - len(rows) for position in range(len(results))]
    return IntegerSet.get(tested.map.with_results(results), equalities)


def _spelled(flattener: Flattener, row: Linear, names: dict[AffineExpr, AffineExpr]) -> AffineExpr:
    total = affine_constant(0)
    for term in flattener.ordered_terms(row):
        total = total + names.get(term, term) * row.terms[term]
    return total + row.constant


class _System:
    def __init__(
        self,
        non_negative: tuple[AffineExpr, ...],
        zero: tuple[AffineExpr, ...],
        flattener: Flattener,
    ) -> None:
        self.rows = _flattened(flattener, non_negative)
        self.equations = _flattened(flattener, zero)
        for quotient, local in flattener.locals.items():
            if local.divisor:
                remainder = local.dividend.plus(Linear({quotient: 1}, 0), -local.divisor)
                self.rows += [Linear({}, local.divisor - 1).plus(remainder, -1), remainder]

    def is_infeasible(self) -> bool:
        while self.equations:
            if not all(_has_integer_solution(equation) for equation in self.equations):
                return True
            self._substitute(self.equations.pop())
        while True:
            if any(not row.terms and row.constant < 0 for row in self.rows):
                return True
            self.rows = strongest([row for row in self.rows if row.terms])
            if not self.rows or not self._eliminate_cheapest():
                return False

    def _substitute(self, equation: Linear) -> None:
        if equation.terms:
            term = min(equation.terms, key=lambda term: abs(equation.terms[term]))
            self.equations = [cancelled(term, row, equation) for row in self.equations]
            self.rows = [cancelled(term, row, equation) for row in self.rows]

    def _eliminate_cheapest(self) -> bool:
        below: dict[AffineExpr, list[Linear]] = {}
        above: dict[AffineExpr, list[Linear]] = {}
        for row in self.rows:
            for term, factor in row.terms.items():
                below.setdefault(term, [])
                above.setdefault(term, [])
                (below if factor > 0 else above)[term].append(row)
        term = min(below, key=lambda term: len(below[term]) * len(above[term]))
        if len(below[term]) * len(above[term]) > _MAX_NEW_ROWS:
            return False
        self.rows = [row for row in self.rows if term not in row.terms]
        self.rows += [cancelled(term, low, high) for low in below[term] for high in above[term]]
        return True


def _flattened(flattener: Flattener, exprs: tuple[AffineExpr, ...]) -> list[Linear]:
    rows = [flattener.flatten(expr) for expr in exprs]
    return [row for row in rows if row is not None]


def _has_integer_solution(equation: Linear) -> bool:
    common = gcd(*equation.terms.values())
    return equation.constant % common == 0 if common else equation.constant == 0
