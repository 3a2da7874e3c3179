"""Exact answers about simple conditions, so that most jobs never wait for isl to load.

Removing a variable loses nothing over the integers if an equation gives its value, or if all of its
lower bounds or all of its upper bounds have the factor 1. Anything else is answered with None.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from pyopt.analysis.conditions import (
    ALL,
    ANY,
    Condition,
    all_of,
    any_of,
    at_least,
    equal,
    linear_expr,
    linked_groups,
)
from pyopt.analysis.polyhedron import Polyhedron
from pyopt.ir.affine_expr import DIM, SYMBOL, AffineExpr

_MAX_CASES: Final = 24
_MAX_BRANCHES: Final = 400
_MAX_NEW_ROWS: Final = 24
_ANSWERS: Final[dict[Condition, bool | None]] = {}

Decide = Callable[[Condition], bool | None]


def has_solution(condition: Condition, decide_hard: Decide | None = None) -> bool | None:
    """Whether some integers meet it. `decide_hard` gets the conjunctions that are not simple."""
    return _Search(decide_hard).run([], condition, [])


class _Search:
    """Tries the branches of each disjunction in turn.

    On a branch, the comparisons fall into groups that share no variable, often one for each loop.
    Those recur in other branches and other nests, so few have to be solved.
    """

    def __init__(self, decide_hard: Decide | None) -> None:
        self.decide_hard = decide_hard
        self.branches_left = _MAX_BRANCHES

    def run(
        self, groups: list[Condition], added: Condition, choices: list[Condition]
    ) -> bool | None:
        self.branches_left -= 1
        parts = added.conjuncts()
        choices = [part for part in parts if part.kind == ANY] + choices
        groups = _grouped(groups + [part for part in parts if part.kind != ANY])
        hard = []
        for group in groups:
            answer = _solve_simply(group)
            if answer is None:
                hard.append(group)
            elif not answer:
                return False
        if not choices:
            answers = [self.decide_hard(group) if self.decide_hard else None for group in hard]
            if None in answers:  # and other branches would be as slow to fail
                self.branches_left = 0
            return False if False in answers else None if None in answers else True
        is_refuted = True
        for branch in choices[0].parts:
            answer = self.run(groups, branch, choices[1:]) if self.branches_left > 0 else None
            if answer:
                return True
            is_refuted = is_refuted and answer is not None
        return False if is_refuted else None


def _grouped(parts: list[Condition]) -> list[Condition]:
    groups = linked_groups([part.dims | part.symbols for part in parts])
    return [all_of([parts[position] for position in group]) for group in groups]


def _solve_simply(conjunction: Condition) -> bool | None:
    if conjunction not in _ANSWERS:
        system = Polyhedron.of(conjunction.conjuncts())
        rest = None if system is None else _without_exactly(system, system.variables)
        _ANSWERS[conjunction] = None if rest is None else not rest.is_plainly_empty()
    return _ANSWERS[conjunction]


def without_dims(condition: Condition, count: int) -> Condition | None:
    """What holds of the other variables if some values of the first `count` dimensions meet it."""
    cases = _cases(condition)
    if cases is None:
        return None
    ways = []
    for case in cases:
        system = Polyhedron.of(case)
        if system is None:
            return None
        hidden = [v for v in system.variables if not _is_kept(v, count)]
        rest = _without_exactly(system, hidden)
        if rest is None:
            return None
        if not rest.is_plainly_empty():
            equations = [equal(linear_expr(row), 0) for row in rest.equations]
            ways.append(all_of(equations + [at_least(linear_expr(row), 0) for row in rest.rows]))
    return any_of(ways)


def _is_kept(variable: AffineExpr, count: int) -> bool:
    return variable.kind == SYMBOL or (variable.kind == DIM and variable.value >= count)


def _cases(condition: Condition) -> list[list[Condition]] | None:
    """It holds if all the comparisons of any one case do."""
    if condition.kind < ALL:
        return [[condition]]
    cases: list[list[Condition]] = [[]] if condition.kind == ALL else []
    for part in condition.parts:
        inner = _cases(part)
        if inner is None:
            return None
        if condition.kind == ALL:
            cases = [case + more for case in cases for more in inner]
        else:
            cases += inner
        if len(cases) > _MAX_CASES:
            return None
    return cases


def _without_exactly(system: Polyhedron, variables: list[AffineExpr]) -> Polyhedron | None:
    """It stops early, with variables left, at a system that is plainly empty."""
    while variables and not system.is_plainly_empty():
        for variable in variables:
            if _goes_exactly(system, variable):
                system = system.without(variable)
                variables.remove(variable)
                break
        else:
            return None
    return system


def _goes_exactly(system: Polyhedron, variable: AffineExpr) -> bool:
    equation = system.equation_with(variable)
    if equation is not None:
        return abs(equation.terms[variable]) == 1
    lower, upper = system.bounds_on(variable, 1), system.bounds_on(variable, -1)
    return len(lower) * len(upper) <= _MAX_NEW_ROWS and (
        all(row.terms[variable] == 1 for row in lower)
        or all(row.terms[variable] == -1 for row in upper)
    )
