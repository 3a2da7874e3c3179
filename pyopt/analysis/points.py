"""Answers about short loops by visiting each iteration, which is quicker than asking isl.

It needs no theory of quotients and remainders, so it decides much of what projection cannot.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from pyopt.analysis.conditions import (
    ALL,
    NON_NEGATIVE,
    ZERO,
    Condition,
    linear_form,
    positions_in,
    variables_in,
)
from pyopt.ir.affine_expr import (
    ADD,
    CONSTANT,
    DIM,
    FLOORDIV,
    MOD,
    MUL,
    SYMBOL,
    AffineExpr,
    affine_dim,
    affine_symbol,
)

_MOST_LISTED: Final = 1 << 10
_MOST_SEARCHED: Final = 1 << 14

Point = tuple[int, ...]


def all_points(condition: Condition, exprs: Sequence[AffineExpr]) -> list[Point] | None:
    """The values of `exprs` at each solution. None unless there are plainly few."""
    return _Walk(condition, exprs, False).run(_MOST_LISTED)


def first_point(condition: Condition, exprs: Sequence[AffineExpr]) -> list[Point] | None:
    """As `all_points`, but with one at most."""
    return _Walk(condition, exprs, True).run(_MOST_SEARCHED)


def symbols_in(mask: int) -> tuple[AffineExpr, ...]:
    return tuple([affine_symbol(k) for k in positions_in(mask)])


class _Level:
    """A variable, and the parts of a condition in which it is the last to get a value."""

    def __init__(self, variable: AffineExpr) -> None:
        self.variable = variable
        self.lower: list[tuple[AffineExpr, int]] = []  # expr >= 0, and the variable's factor in it
        self.upper: list[tuple[AffineExpr, int]] = []
        self.tests: list[Condition] = []

    def add(self, part: Condition) -> None:
        variable, terms = self.variable, linear_form(part.expr).terms
        uses = [t for t in terms if t.dims & variable.dims or t.symbols & variable.symbols]
        if uses != [variable]:
            self.tests.append(part)
            return
        factor = terms[variable]
        if factor > 0 or part.is_equality:
            self.lower.append((part.expr, factor))
        if factor < 0 or part.is_equality:
            self.upper.append((part.expr, factor))


class _Walk:
    """Symbols vary slowest, and then dimensions in order, as a loop's bounds use those before it."""

    def __init__(self, condition: Condition, exprs: Sequence[AffineExpr], stops: bool) -> None:
        dims, symbols = variables_in(condition, exprs)
        self.exprs = list(exprs)
        self.stops = stops
        self.dims = [0] * dims.bit_length()
        self.symbols = [0] * symbols.bit_length()
        self.found: list[Point] = []
        counters = [affine_dim(k) for k in positions_in(dims)]
        levels = {variable: _Level(variable) for variable in (*symbols_in(symbols), *counters)}
        self.levels = list(levels.values())
        self.is_possible = True
        for part in condition.conjuncts():
            if part.dims:
                levels[affine_dim(part.dims.bit_length() - 1)].add(part)
            elif part.symbols:
                levels[affine_symbol(part.symbols.bit_length() - 1)].add(part)
            elif not self._holds(part):
                self.is_possible = False

    def run(self, most: int) -> list[Point] | None:
        if not self.is_possible:
            return []
        is_bounded = all(level.lower and level.upper for level in self.levels)
        return self.found if is_bounded and self._visit(0, most) else None

    def _visit(self, depth: int, most: int) -> bool:
        """Each value gets an equal share of `most`, so a long loop is given up at once."""
        if depth == len(self.levels):
            self.found.append(tuple([self._value(expr) for expr in self.exprs]))
            return True
        level = self.levels[depth]
        values = self.dims if level.variable.dims else self.symbols
        position = level.variable.value
        values[position] = 0
        low = max([-(self._value(expr) // factor) for expr, factor in level.lower])
        high = min([self._value(expr) // -factor for expr, factor in level.upper])
        if high - low >= most:
            return False
        for value in range(low, high + 1):
            values[position] = value
            if self._all_hold(level.tests):
                if not self._visit(depth + 1, most // (high - low + 1)):
                    return False
                if self.stops and self.found:
                    break
        return True

    def _all_hold(self, conditions: list[Condition]) -> bool:
        return all(self._holds(condition) for condition in conditions)

    def _holds(self, condition: Condition) -> bool:
        if condition.kind == NON_NEGATIVE:
            return self._value(condition.expr) >= 0
        if condition.kind == ZERO:
            return self._value(condition.expr) == 0
        if condition.kind == ALL:
            return all(self._holds(part) for part in condition.parts)
        return any(self._holds(part) for part in condition.parts)

    def _value(self, expr: AffineExpr) -> int:
        kind = expr.kind
        if kind == CONSTANT:
            return expr.value
        if kind == DIM:
            return self.dims[expr.value]
        if kind == SYMBOL:
            return self.symbols[expr.value]
        lhs, rhs = self._value(expr.lhs), self._value(expr.rhs)
        if kind == ADD:
            return lhs + rhs
        if kind == MUL:
            return lhs * rhs
        if kind == MOD:
            return lhs % rhs
        return lhs // rhs if kind == FLOORDIV else -(-lhs // rhs)
