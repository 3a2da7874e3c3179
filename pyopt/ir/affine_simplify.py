"""Flattening affine expressions into sums of terms, and simplifying them by way of that."""

from __future__ import annotations

from math import gcd
from typing import Final

from pyopt.ir.affine_expr import (
    ADD,
    CEILDIV,
    CONSTANT,
    DIM,
    MOD,
    MUL,
    SYMBOL,
    AffineExpr,
    affine_binary,
    affine_constant,
)
from pyopt.ir.affine_map import AffineMap


class Linear:
    """`constant` plus a non-zero multiple of each term: a dimension, a symbol or a local variable."""

    def __init__(self, terms: dict[AffineExpr, int], constant: int) -> None:
        self.terms = terms
        self.constant = constant

    def plus(self, other: Linear, factor: int = 1) -> Linear:
        """self + other * factor"""
        terms = self.terms.copy()
        for term, coefficient in other.terms.items():
            total = terms.pop(term, 0) + coefficient * factor
            if total:
                terms[term] = total
        return Linear(terms, self.constant + other.constant * factor)

    def divided(self, divisor: int) -> Linear:
        terms = {term: coefficient // divisor for term, coefficient in self.terms.items()}
        return Linear(terms, self.constant // divisor)

    def common_factor(self) -> int:
        return gcd(self.constant, *self.terms.values())


class Local:
    """A local variable: `dividend floordiv divisor`, or a semi-affine term if `divisor` is 0."""

    def __init__(self, position: int, dividend: Linear, divisor: int) -> None:
        self.position = position
        self.dividend = dividend
        self.divisor = divisor


_ZERO: Final = Linear({}, 0)


class Flattener:
    """Flattens expressions over shared local variables, each named by the expression it stands for.

    `d0 mod 4` becomes `d0 - q * 4`, where q is the local variable `d0 floordiv 4`.
    """

    def __init__(self) -> None:
        self.locals: dict[AffineExpr, Local] = {}  # each after those that it is made from

    @property
    def is_semi_affine(self) -> bool:
        return any(local.divisor == 0 for local in self.locals.values())

    def flatten(self, expr: AffineExpr) -> Linear | None:
        """None if it divides by a constant that is not positive, or overflows 64 bits."""
        if expr.kind == CONSTANT:
            return Linear({}, expr.value)
        if not expr.is_binary:
            return Linear({expr: 1}, 0)
        lhs, rhs = self.flatten(expr.lhs), self.flatten(expr.rhs)
        if lhs is None or rhs is None:
            return None
        if expr.kind == ADD:
            return _unless_overflowed(lhs.plus(rhs))
        if expr.rhs.kind != CONSTANT:
            term = affine_binary(expr.kind, self.expression(lhs), self.expression(rhs))
            return self._local(term, _ZERO, 0)
        if expr.kind == MUL:
            return _unless_overflowed(_ZERO.plus(lhs, rhs.constant))
        if rhs.constant <= 0:
            return None
        quotient = self._quotient(lhs, rhs.constant, expr.kind == CEILDIV)
        return (
            _unless_overflowed(lhs.plus(quotient, -rhs.constant)) if expr.kind == MOD else quotient
        )

    def _quotient(self, dividend: Linear, divisor: int, rounds_up: bool) -> Linear:
        common = gcd(divisor, dividend.common_factor())
        dividend, divisor = dividend.divided(common), divisor // common
        if divisor == 1:
            return dividend
        if rounds_up:
            term = self.expression(dividend).ceildiv(divisor)
            return self._local(term, dividend.plus(Linear({}, divisor - 1)), divisor)
        return self._local(self.expression(dividend) // divisor, dividend, divisor)

    def _local(self, term: AffineExpr, dividend: Linear, divisor: int) -> Linear:
        if not term.is_binary:
            return Linear({}, term.value) if term.kind == CONSTANT else Linear({term: 1}, 0)
        if term not in self.locals:
            self.locals[term] = Local(len(self.locals), dividend, divisor)
        return Linear({term: 1}, 0)

    def ordered_terms(self, linear: Linear) -> list[AffineExpr]:
        """Dimensions, then symbols, then local variables."""
        return sorted(linear.terms, key=self._rank)

    def _rank(self, term: AffineExpr) -> tuple[int, int]:
        return (
            (SYMBOL + 1, self.locals[term].position) if term.is_binary else (term.kind, term.value)
        )

    def expression(self, linear: Linear) -> AffineExpr:
        return _sum(self.ordered_terms(linear), linear)


def _unless_overflowed(linear: Linear) -> Linear | None:
    numbers = [linear.constant, *linear.terms.values()]
    return linear if min(numbers) >= -(1 << 63) and max(numbers) < 1 << 63 else None


def _sum(terms: list[AffineExpr], linear: Linear) -> AffineExpr:
    total = affine_constant(0)
    for term in terms:
        total = total + term * linear.terms[term]
    return total + linear.constant


def _semi_affine_order(terms: list[AffineExpr]) -> list[AffineExpr]:
    """Groups terms by the position of their first input: d0 + d0 * s0 + s0 + d1 + d1 * s0 + s1."""
    simple: list[tuple[int, int, int, int]] = []
    compound: list[AffineExpr] = []
    for number, term in enumerate(terms):
        if not term.is_binary:
            simple.append((term.value, 0 if term.kind == DIM else 3, 0, number))
        elif term.lhs.is_binary or term.lhs.kind == CONSTANT or term.rhs.is_binary:
            compound.append(term)
        elif term.lhs.kind == SYMBOL:
            simple.append((term.lhs.value, 4, 0, number))
        elif term.rhs.kind == CONSTANT:
            simple.append((term.lhs.value, 1, -number, number))
        else:
            simple.append((term.lhs.value, 2, term.rhs.value, number))
    return [terms[rank[3]] for rank in sorted(simple)] + compound


def _exact_quotient(expr: AffineExpr, symbol: AffineExpr) -> AffineExpr | None:
    """expr / symbol, where that plainly leaves no remainder."""
    if not expr.is_binary:
        return (
            affine_constant(1) if expr is symbol else expr if expr is affine_constant(0) else None
        )
    lhs, rhs = _exact_quotient(expr.lhs, symbol), _exact_quotient(expr.rhs, symbol)
    if expr.kind == MUL:
        return lhs * expr.rhs if lhs is not None else None if rhs is None else expr.lhs * rhs
    if expr.kind in (ADD, MOD) and lhs is not None and rhs is not None:
        return affine_binary(expr.kind, lhs, rhs)
    return None


def _quotient(kind: int, expr: AffineExpr, symbol: AffineExpr) -> AffineExpr | None:
    """((s * x) floordiv y) floordiv s = x floordiv y, and likewise for ceildiv."""
    exact = _exact_quotient(expr, symbol)
    if exact is not None or kind == MOD:
        return exact
    if expr.kind == kind:
        inner = _quotient(kind, expr.lhs, symbol)
        return None if inner is None else affine_binary(kind, inner, expr.rhs)
    if expr.kind != ADD:
        return None
    # Only one side of a sum may be rounded: two remainders could add up to a whole.
    lhs, rhs = _exact_quotient(expr.lhs, symbol), _exact_quotient(expr.rhs, symbol)
    if lhs is not None:
        rhs = _quotient(kind, expr.rhs, symbol)
    elif rhs is not None:
        lhs = _quotient(kind, expr.lhs, symbol)
    return None if lhs is None or rhs is None else lhs + rhs


def _is_rounded_down(expr: AffineExpr, divisor: AffineExpr) -> bool:
    """Whether it is x - x mod divisor."""
    flattener = Flattener()
    linear = flattener.flatten(expr)
    if linear is None:
        return False
    for term, factor in linear.terms.items():
        if factor == -1 and term.kind == MOD and term.rhs is divisor:
            rest = flattener.flatten(expr + term - term.lhs)
            if rest is not None and not rest.terms and not rest.constant:
                return True
    return False


def _cancel_divisors(expr: AffineExpr) -> AffineExpr:
    """(d0 * s0) floordiv s0 = d0"""
    if not expr.is_binary:
        return expr
    kind, lhs, rhs = expr.kind, _cancel_divisors(expr.lhs), _cancel_divisors(expr.rhs)
    if kind == MOD and rhs.kind != CONSTANT and _is_rounded_down(lhs, rhs):
        return affine_constant(0)
    if kind not in (ADD, MUL) and expr.rhs.kind == SYMBOL and _quotient(kind, expr.lhs, rhs):
        quotient = _quotient(kind, lhs, rhs)
        if quotient is not None:
            return affine_constant(0) if kind == MOD else quotient
    return affine_binary(kind, lhs, rhs)


_SIMPLIFIED: Final[dict[AffineExpr, AffineExpr]] = {}
_SIMPLIFIED_MAPS: Final[dict[AffineMap, AffineMap]] = {}


def simplify_expr(expr: AffineExpr) -> AffineExpr:
    """d0 + (d1 - d0) * 2 = -d0 + d1 * 2"""
    known = _SIMPLIFIED.get(expr)
    if known is None:
        known = _SIMPLIFIED[expr] = _simplify(expr if expr.is_pure else _cancel_divisors(expr))
    return known


def _simplify(expr: AffineExpr) -> AffineExpr:
    flattener = Flattener()
    linear = flattener.flatten(expr)
    if linear is None:
        return expr
    terms = flattener.ordered_terms(linear)
    plain = _sum(terms, linear)
    return plain if expr.is_pure or plain is expr else _sum(_semi_affine_order(terms), linear)


def simplify_map(map: AffineMap) -> AffineMap:
    known = _SIMPLIFIED_MAPS.get(map)
    if known is None:
        known = _SIMPLIFIED_MAPS[map] = map.with_results([simplify_expr(r) for r in map.results])
    return known
