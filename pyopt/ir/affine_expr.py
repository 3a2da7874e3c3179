"""Affine expressions: interned trees, lightly simplified as they are built.

`+`, `-`, `*`, `//` (floordiv), `%` and `ceildiv` take expressions or ints. The local rules decide
how a map is printed, so they give the forms that mlir-opt gives.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd
from typing import Final

ADD: Final = 0
MUL: Final = 1
MOD: Final = 2
FLOORDIV: Final = 3
CEILDIV: Final = 4
CONSTANT: Final = 5
DIM: Final = 6
SYMBOL: Final = 7

OPERATOR_NAMES: Final = ("+", "*", "mod", "floordiv", "ceildiv")


class AffineExpr:
    """A leaf has a `value` (the constant, or the position); an operator has `lhs` and `rhs`."""

    lhs: AffineExpr
    rhs: AffineExpr

    def __init__(self, kind: int, value: int) -> None:
        self.kind = kind
        self.value = value
        self.depth = 1
        self.dims = 1 << value if kind == DIM else 0  # a bit for each dimension used
        self.symbols = 1 << value if kind == SYMBOL else 0
        self.divisor = abs(value) if kind == CONSTANT else 1  # the largest known
        self.is_pure = True  # multiplies and divides by constants only

    @property
    def is_binary(self) -> bool:
        return self.kind < CONSTANT

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        return _add(self, _expr(other))

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return _add(self, -_expr(other))

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        return _mul(self, _expr(other))

    def __neg__(self) -> AffineExpr:
        return _mul(self, affine_constant(-1))

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        return _divide(FLOORDIV, self, _expr(other))

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        return _mod(self, _expr(other))

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        return _divide(CEILDIV, self, _expr(other))

    def substitute(self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr]) -> AffineExpr:
        """Replace each dimension and symbol; those past the end of their list stay."""
        if self.kind == DIM:
            return dims[self.value] if self.value < len(dims) else self
        if self.kind == SYMBOL:
            return symbols[self.value] if self.value < len(symbols) else self
        if self.kind == CONSTANT:
            return self
        return self.rebuilt(self.lhs.substitute(dims, symbols), self.rhs.substitute(dims, symbols))

    def replace(self, replacements: dict[AffineExpr, AffineExpr]) -> AffineExpr:
        """Replace whole subexpressions."""
        found = replacements.get(self)
        if found is not None or self.kind >= CONSTANT:
            return found or self
        return self.rebuilt(self.lhs.replace(replacements), self.rhs.replace(replacements))

    def rebuilt(self, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        return self if lhs is self.lhs and rhs is self.rhs else affine_binary(self.kind, lhs, rhs)

    def format(self, dims: Sequence[str] = (), symbols: Sequence[str] = ()) -> str:
        """The text, with the given names in place of d0.. and s0..."""
        return _format(self, False, dims, symbols)

    def __repr__(self) -> str:
        return self.format()


_CONSTANTS: Final[dict[int, AffineExpr]] = {}
_DIMS: Final[dict[int, AffineExpr]] = {}
_SYMBOLS: Final[dict[int, AffineExpr]] = {}
_OPERATORS: Final[dict[object, AffineExpr]] = {}


def affine_constant(value: int) -> AffineExpr:
    return _CONSTANTS.get(value) or _CONSTANTS.setdefault(value, AffineExpr(CONSTANT, value))


def affine_dim(position: int) -> AffineExpr:
    return _DIMS.get(position) or _DIMS.setdefault(position, AffineExpr(DIM, position))


def affine_symbol(position: int) -> AffineExpr:
    return _SYMBOLS.get(position) or _SYMBOLS.setdefault(position, AffineExpr(SYMBOL, position))


def affine_binary(kind: int, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if kind == ADD:
        return _add(lhs, rhs)
    if kind == MUL:
        return _mul(lhs, rhs)
    return _mod(lhs, rhs) if kind == MOD else _divide(kind, lhs, rhs)


def _expr(value: AffineExpr | int) -> AffineExpr:
    return value if isinstance(value, AffineExpr) else affine_constant(value)


def _node(kind: int, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    key = (kind, lhs, rhs)
    node = _OPERATORS.get(key)
    if node is not None:
        return node
    node = _OPERATORS[key] = AffineExpr(kind, 0)
    node.lhs = lhs
    node.rhs = rhs
    node.depth = max(lhs.depth, rhs.depth) + 1
    node.dims = lhs.dims | rhs.dims
    node.symbols = lhs.symbols | rhs.symbols
    by_constant = rhs.kind == CONSTANT or (kind == MUL and lhs.kind == CONSTANT)
    node.is_pure = lhs.is_pure and rhs.is_pure and (kind == ADD or by_constant)
    if kind == MUL:
        node.divisor = lhs.divisor * rhs.divisor
    elif kind in (ADD, MOD):
        node.divisor = gcd(lhs.divisor, rhs.divisor)
    elif by_constant and rhs.value and lhs.divisor % rhs.value == 0:
        node.divisor = abs(lhs.divisor // rhs.value)
    return node


def _fits(value: int) -> bool:
    return -(1 << 63) <= value < 1 << 63


def _folded(kind: int, lhs: AffineExpr, rhs: AffineExpr, value: int) -> AffineExpr:
    """The constant `value`, unless it would overflow 64 bits."""
    return affine_constant(value) if _fits(value) else _node(kind, lhs, rhs)


def _has_constant(expr: AffineExpr, kind: int) -> bool:
    return expr.kind == kind and expr.rhs.kind == CONSTANT


def _ordered(kind: int, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    """A commutative node: a lone dimension, then a lone symbol, goes first, lowest position first."""
    if lhs.kind == rhs.kind and lhs.kind in (DIM, SYMBOL):
        swap = rhs.value < lhs.value
    else:
        swap = lhs.kind == SYMBOL and rhs.kind == DIM
    return _node(kind, rhs, lhs) if swap else _node(kind, lhs, rhs)


def _add(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    return _simplified_sum(lhs, rhs) or _ordered(ADD, lhs, rhs)


def _simplified_sum(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if lhs.kind == CONSTANT and rhs.kind == CONSTANT:
        return _folded(ADD, lhs, rhs, lhs.value + rhs.value)
    if lhs.kind == CONSTANT or (rhs.dims and not lhs.dims):
        return _add(rhs, lhs)
    if rhs.kind == CONSTANT:
        if rhs.value == 0:
            return lhs
        if _has_constant(lhs, ADD):  # (x + 2) + 3 = x + 5
            total = lhs.rhs.value + rhs.value
            return lhs.lhs + total if _fits(total) else _node(ADD, lhs, rhs)
    left, left_factor = (lhs.lhs, lhs.rhs.value) if _has_constant(lhs, MUL) else (lhs, 1)
    right, right_factor = (rhs.lhs, rhs.rhs.value) if _has_constant(rhs, MUL) else (rhs, 1)
    if left is right and _fits(left_factor + right_factor):  # x * 2 + x * 3 = x * 5
        return left * (left_factor + right_factor)
    if _has_constant(lhs, ADD):  # (x + 2) + y = (x + y) + 2
        return lhs.lhs + rhs + lhs.rhs
    return _as_remainder(lhs, rhs) if rhs.kind == MUL else None


def _as_remainder(lhs: AffineExpr, product: AffineExpr) -> AffineExpr | None:
    """x - (x floordiv q) * q = x mod q"""
    quotient, factor = product.lhs, product.rhs
    if factor is affine_constant(-1) and quotient.kind == MUL:
        quotient, divisor = quotient.lhs, quotient.rhs
        matches = quotient.kind == FLOORDIV and quotient.lhs is lhs and quotient.rhs is divisor
        return lhs % divisor if matches else None
    if quotient.kind != FLOORDIV:
        return None
    divisor = quotient.rhs
    if (
        divisor.kind == CONSTANT
        and divisor.value > 0
        and quotient.lhs is lhs
        and factor is -divisor
    ):
        return lhs % divisor
    last = _simplified_sum(lhs.rhs, product) if lhs.kind == ADD else None
    return None if last is None else lhs.lhs + last


def _mul(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if lhs.kind == CONSTANT and rhs.kind == CONSTANT:
        return _folded(MUL, lhs, rhs, lhs.value * rhs.value)
    if lhs.dims and rhs.dims:
        return _ordered(MUL, lhs, rhs)
    if rhs.dims or lhs.kind == CONSTANT:
        lhs, rhs = rhs, lhs
    if rhs.kind == CONSTANT:
        if rhs.value == 1:
            return lhs
        if rhs.value == 0:
            return rhs
        if _has_constant(lhs, MUL):  # (x * 2) * 3 = x * 6
            factor = lhs.rhs.value * rhs.value
            return lhs.lhs * factor if _fits(factor) else _node(MUL, lhs, rhs)
    if _has_constant(lhs, MUL):  # (x * 2) * y = (x * y) * 2
        return lhs.lhs * rhs * lhs.rhs
    return _ordered(MUL, lhs, rhs)


def _divide(kind: int, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    by = rhs.value
    if rhs.kind != CONSTANT or by == 0:
        return _node(kind, lhs, rhs)
    if lhs.kind == CONSTANT:
        return _folded(kind, lhs, rhs, lhs.value // by if kind == FLOORDIV else -(-lhs.value // by))
    if by == 1:
        return lhs
    if _has_constant(lhs, MUL) and lhs.rhs.value % by == 0:  # (x * 8) floordiv 4 = x * 2
        return lhs.lhs * (lhs.rhs.value // by)
    splits = lhs.kind == ADD and (lhs.lhs.divisor % by == 0 or lhs.rhs.divisor % by == 0)
    if kind == FLOORDIV and splits:  # (x * 8 + y) floordiv 4 = x * 2 + y floordiv 4
        return lhs.lhs // by + lhs.rhs // by
    return _node(kind, lhs, rhs)


def _mod(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    by = rhs.value
    if rhs.kind != CONSTANT or by < 1:
        return _node(MOD, lhs, rhs)
    if lhs.kind == CONSTANT:
        return affine_constant(lhs.value % by)
    if lhs.divisor % by == 0:
        return affine_constant(0)
    if lhs.kind == ADD:  # (x * 8 + y) mod 4 = y mod 4
        if lhs.lhs.divisor % by == 0:
            return lhs.rhs % by
        if lhs.rhs.divisor % by == 0:
            return lhs.lhs % by
    if _has_constant(lhs, MOD) and lhs.rhs.value >= 1 and lhs.rhs.value % by == 0:
        return lhs.lhs % by  # (x mod 8) mod 4 = x mod 4
    return _node(MOD, lhs, rhs)


def _negated(value: int) -> int:
    """In 64 bits, where -2^63 is its own negation."""
    return value if value == -(1 << 63) else -value


def _format(expr: AffineExpr, tight: bool, dims: Sequence[str], symbols: Sequence[str]) -> str:
    kind = expr.kind
    if kind == CONSTANT:
        return str(expr.value)
    if kind == DIM:
        return dims[expr.value] if expr.value < len(dims) else f"d{expr.value}"
    if kind == SYMBOL:
        return symbols[expr.value] if expr.value < len(symbols) else f"s{expr.value}"
    rhs = expr.rhs
    left = _format(expr.lhs, kind != ADD, dims, symbols)
    if kind == MUL and rhs is affine_constant(-1):
        text = "-" + left
    elif kind != ADD:
        text = f"{left} {OPERATOR_NAMES[kind]} {_format(rhs, True, dims, symbols)}"
    elif _has_constant(rhs, MUL) and rhs.rhs.value == -1:
        text = f"{left} - {_format(rhs.lhs, rhs.lhs.kind == ADD, dims, symbols)}"
    elif _has_constant(rhs, MUL) and rhs.rhs.value < 0:
        text = f"{left} - {_format(rhs.lhs, True, dims, symbols)} * {_negated(rhs.rhs.value)}"
    elif rhs.kind == CONSTANT and rhs.value < 0:
        text = f"{left} - {_negated(rhs.value)}"
    else:
        text = f"{left} + {_format(rhs, False, dims, symbols)}"
    return f"({text})" if tight else text
