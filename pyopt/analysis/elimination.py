"""Quick proofs that affine constraints contradict each other, and the simplest form of a set of them.

They miss some contradictions that isl finds, but need no library, and take semi-affine terms too.
"""

from __future__ import annotations

from typing import Final

from pyopt.analysis.polyhedron import Polyhedron, quotient_rows, strongest
from pyopt.ir.affine_expr import AffineExpr, affine_constant
from pyopt.ir.affine_map import IntegerSet
from pyopt.ir.affine_simplify import Flattener, Linear

_ANSWERS: Final[dict[object, bool]] = {}


def are_contradictory(
    non_negative: tuple[AffineExpr, ...], zero: tuple[AffineExpr, ...] = ()
) -> bool:
    """True only if no integers make all of `non_negative` >= 0 and all of `zero` == 0."""
    key = (non_negative, zero)
    answer = _ANSWERS.get(key)
    if answer is None:
        answer = _ANSWERS[key] = _system(non_negative, zero, Flattener()).is_empty()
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
    system = _system(non_negative, zero, flattener)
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


def _system(
    non_negative: tuple[AffineExpr, ...], zero: tuple[AffineExpr, ...], flattener: Flattener
) -> Polyhedron:
    """A product or a quotient of variables is a variable of its own, with no constraints."""
    rows, equations = _flattened(flattener, non_negative), _flattened(flattener, zero)
    quotients = [term for term, local in flattener.locals.items() if local.divisor]
    for quotient in quotients:
        rows += quotient_rows(flattener, quotient)[::-1]
    return Polyhedron(equations, rows, quotients)


def _flattened(flattener: Flattener, exprs: tuple[AffineExpr, ...]) -> list[Linear]:
    rows = [flattener.flatten(expr) for expr in exprs]
    return [row for row in rows if row is not None]
