"""Simplifying maps by what the constant bounds and steps of loops say about their operands."""

from __future__ import annotations

from math import gcd

from pyopt.dialects.affine.applied import Applied, map_of, step_of
from pyopt.dialects.affine.validity import loop_of
from pyopt.ir.affine_expr import (
    ADD,
    CEILDIV,
    CONSTANT,
    DIM,
    FLOORDIV,
    MOD,
    MUL,
    AffineExpr,
    affine_binary,
    affine_constant,
)
from pyopt.ir.affine_simplify import Flattener
from pyopt.ir.core import Value


class Interval:
    """The least and the greatest value, where known."""

    def __init__(self, low: int | None = None, high: int | None = None) -> None:
        self.low = low
        self.high = high

    @property
    def only_value(self) -> int | None:
        return self.low if self.low == self.high else None

    def is_within(self, size: int) -> bool:
        return self.low is not None and self.high is not None and self.low >= 0 and self.high < size

    def divided(self, divisor: int, rounds_up: bool) -> Interval:
        extra = divisor - 1 if rounds_up else 0
        low = None if self.low is None else (self.low + extra) // divisor
        return Interval(low, None if self.high is None else (self.high + extra) // divisor)


def _counter_interval(value: Value) -> Interval:
    loop = loop_of(value)
    if loop is None or loop.info.name != "affine.for":
        return Interval()
    low = map_of(loop, "lowerBoundMap").single_constant
    end = map_of(loop, "upperBoundMap").single_constant
    if end is None:
        return Interval(low)
    return Interval(low, end - 1 - (0 if low is None else (end - 1 - low) % step_of(loop)))


class _Operands:
    def __init__(self, applied: Applied) -> None:
        self.values = applied.operands
        self.dim_count = applied.map.dim_count

    def interval(self, expr: AffineExpr) -> Interval:
        if expr.kind in (MOD, FLOORDIV, CEILDIV):
            by = expr.rhs.value
            if expr.rhs.kind != CONSTANT or by < 1:
                return Interval()
            dividend = self.interval(expr.lhs)
            quotient = dividend.divided(by, expr.kind == CEILDIV)
            if expr.kind != MOD:
                return quotient
            if dividend.low is None or dividend.high is None or quotient.only_value is None:
                return Interval(0, by - 1)
            return Interval(dividend.low % by, dividend.high % by)
        flattener = Flattener()
        linear = flattener.flatten(expr)
        if linear is None or flattener.locals:
            return Interval()
        total = Interval(linear.constant, linear.constant)
        for term, factor in linear.terms.items():
            own = _counter_interval(self.values[term.value + (0 if term.dims else self.dim_count)])
            low, high = (own.low, own.high) if factor > 0 else (own.high, own.low)
            total.low = None if low is None or total.low is None else total.low + low * factor
            total.high = None if high is None or total.high is None else total.high + high * factor
        return total

    def divisor(self, expr: AffineExpr) -> int:
        loop = loop_of(self.values[expr.value]) if expr.kind == DIM else None
        if loop is None or loop.info.name != "affine.for":
            return expr.divisor
        starts = map_of(loop, "lowerBoundMap").results
        return gcd(step_of(loop), *[start.divisor for start in starts])

    def is_leaf_within(self, expr: AffineExpr, size: int) -> bool:
        return expr.kind in (CONSTANT, DIM) and self.interval(expr).is_within(size)

    def simplify(self, expr: AffineExpr) -> AffineExpr:
        if not expr.is_binary:
            return expr
        expr = affine_binary(expr.kind, self.simplify(expr.lhs), self.simplify(expr.rhs))
        divides = expr.is_binary and expr.kind not in (ADD, MUL)
        if divides and expr.rhs.kind == CONSTANT and expr.rhs.value > 0:
            return self._by_interval(expr) or self._by_divisor(expr) or expr
        return expr

    def _by_interval(self, expr: AffineExpr) -> AffineExpr | None:
        """i floordiv 8 = 0 and i mod 8 = i, where 0 <= i < 8"""
        dividend, by = self.interval(expr.lhs), expr.rhs.value
        if expr.kind == MOD:
            return expr.lhs if dividend.is_within(by) else None
        if expr.kind == FLOORDIV and dividend.is_within(by):  # also in a loop that never runs
            return affine_constant(0)
        quotient = dividend.divided(by, expr.kind == CEILDIV).only_value
        return None if quotient is None else affine_constant(quotient)

    def _by_divisor(self, expr: AffineExpr) -> AffineExpr | None:
        """(t + i) floordiv 8 = t floordiv 8 and (t + i) mod 8 = i mod 8, where 8 | t, 0 <= i < 8"""
        dividend, by = expr.lhs, expr.rhs.value
        if dividend.kind == ADD:
            for multiple, rest in ((dividend.lhs, dividend.rhs), (dividend.rhs, dividend.lhs)):
                divisor = self.divisor(multiple)
                if self.is_leaf_within(rest, divisor):
                    if expr.kind == FLOORDIV and by % divisor == 0:
                        return multiple // by
                    return rest % by if expr.kind == MOD and divisor % by == 0 else None
        is_exact = expr.kind == MOD and self.divisor(dividend) % by == 0
        return affine_constant(0) if is_exact else None


def simplified_in_range(applied: Applied) -> Applied:
    operands = _Operands(applied)
    return applied.with_results([operands.simplify(result) for result in applied.map.results])


def without_redundant_bounds(applied: Applied, is_max: bool) -> Applied:
    """Drops the results that can never be the greatest, or the least: min(i + 8, 64) for i < 32."""
    if not applied.operands:
        return applied
    results = applied.map.results
    operands = _Operands(applied)
    intervals = [operands.interval(result) for result in results]
    kept: list[AffineExpr] = []
    for position, own in enumerate(intervals):
        value = own.only_value
        for rival, other in enumerate(intervals):
            is_later_twin = value is not None and value == other.only_value and rival > position
            low, high = (other.low, own.high) if is_max else (own.low, other.high)
            if rival != position and not is_later_twin and low is not None and high is not None:
                if low >= high:
                    break
        else:
            kept.append(results[position] if value is None else affine_constant(value))
    # In a loop that never runs the intervals are empty, and every result may seem redundant.
    return applied.with_results(kept) if kept else applied
