"""Computing affine expressions with arith ops. Divisors are positive, as the dialect requires."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.arith.attributes import Overflow
from pyopt.dialects.arith.builders import constant
from pyopt.ir import AffineExpr, Value, error_at
from pyopt.ir.affine_expr import ADD, CONSTANT, DIM, FLOORDIV, MOD, MUL
from pyopt.spec.builder import Builder

_NO_SIGNED_WRAP = Overflow("nsw")


def expand_map(b: Builder, applied: Applied) -> list[Value]:
    """A value for each result."""
    return [expand_expr(b, result, applied) for result in applied.map.results]


def expand_expr(b: Builder, expr: AffineExpr, inputs: Applied) -> Value:
    kind = expr.kind
    if kind == CONSTANT:
        return constant(b, expr.value)
    if not expr.is_binary:
        return inputs.operands[expr.value + (0 if kind == DIM else inputs.map.dim_count)]
    if kind not in (ADD, MUL) and expr.rhs.kind == CONSTANT and expr.rhs.value <= 0:
        operation = "modulo" if kind == MOD else "division"
        raise error_at(b.loc, f"{operation} by non-positive value is not supported")
    lhs, rhs = expand_expr(b, expr.lhs, inputs), expand_expr(b, expr.rhs, inputs)
    if kind == ADD:
        return b.value(arith.AddI, lhs, rhs)
    if kind == MUL:
        return b.value(arith.MulI, lhs, rhs, overflow=_NO_SIGNED_WRAP)
    if kind == MOD:
        return _modulo(b, lhs, rhs)
    return _floor_divide(b, lhs, rhs) if kind == FLOORDIV else _ceil_divide(b, lhs, rhs)


def _modulo(b: Builder, x: Value, y: Value) -> Value:
    """r = x rem y;  r < 0 ? r + y : r"""
    remainder = b.value(arith.RemSI, x, y)
    is_negative = b.value(arith.CmpI, remainder, constant(b, 0), predicate="slt")
    return b.value(arith.Select, is_negative, b.value(arith.AddI, remainder, y), remainder)


def _floor_divide(b: Builder, x: Value, y: Value) -> Value:
    """x < 0 ? -1 - (-1 - x) / y : x / y"""
    zero, minus_one = constant(b, 0), constant(b, -1)
    is_negative = b.value(arith.CmpI, x, zero, predicate="slt")
    dividend = b.value(arith.Select, is_negative, b.value(arith.SubI, minus_one, x), x)
    quotient = b.value(arith.DivSI, dividend, y)
    return b.value(arith.Select, is_negative, b.value(arith.SubI, minus_one, quotient), quotient)


def _ceil_divide(b: Builder, x: Value, y: Value) -> Value:
    """x <= 0 ? -(-x / y) : (x - 1) / y + 1"""
    zero, one = constant(b, 0), constant(b, 1)
    is_low = b.value(arith.CmpI, x, zero, predicate="sle")
    negated, lowered = b.value(arith.SubI, zero, x), b.value(arith.SubI, x, one)
    quotient = b.value(arith.DivSI, b.value(arith.Select, is_low, negated, lowered), y)
    negated, raised = b.value(arith.SubI, zero, quotient), b.value(arith.AddI, quotient, one)
    return b.value(arith.Select, is_low, negated, raised)
