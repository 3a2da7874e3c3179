"""Elementwise products, and outerproduct in terms of them."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.vector.builders import broadcast, combine, extract
from pyopt.dialects.vector.shapes import vector_type
from pyopt.ir import FloatType, Value, VectorType, element_type
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.transforms.vector.unrolling import fill_rows


def _is_float(value: Value) -> bool:
    return isinstance(element_type(value.type), FloatType)


def multiply(b: Builder, lhs: Value, rhs: Value) -> Value:
    return b.value(arith.MulF if _is_float(lhs) else arith.MulI, lhs, rhs)


def add(b: Builder, lhs: Value, rhs: Value) -> Value:
    return b.value(arith.AddF if _is_float(lhs) else arith.AddI, lhs, rhs)


def multiply_into(
    b: Builder, kind: str, lhs: Value, rhs: Value, acc: Value | None, mask: Value | None = None
) -> Value:
    """`lhs * rhs`, combined with `acc` where the mask is true."""
    if acc is None:
        return multiply(b, lhs, rhs)
    if kind == "add" and _is_float(acc) and isinstance(acc.type, VectorType):
        fused = b.value(vector.FMA, lhs, rhs, acc)
        return fused if mask is None else b.value(arith.Select, mask, fused, acc)
    return combine(b, kind, multiply(b, lhs, rhs), acc, mask)


def lower_outer_product(op: vector.OuterProduct, rw: Rewriter) -> bool:
    """outerproduct(x, y, acc)[i] = broadcast(x[i]) * y + acc[i]"""
    type, mask = vector_type(op.result), op.outer_mask
    if type.rank == 2 and type.scalable[0]:
        return False
    rw.before(op.with_masking)

    def row(number: int) -> Value:
        factor = broadcast(rw, extract(rw, op.lhs, [number]), op.rhs.type)
        acc, lanes = [value and extract(rw, value, [number]) for value in (op.acc, mask)]
        return multiply_into(rw, op.kind, factor, op.rhs, acc, lanes)

    if type.rank == 1:
        result = multiply_into(rw, op.kind, op.lhs, broadcast(rw, op.rhs, type), op.acc, mask)
    else:
        result = fill_rows(rw, constant(rw, 0, type), row)
    rw.replace(op.with_masking, result)
    return True
