"""The scalar arithmetic that loops over sparse tensors are made of."""

from collections.abc import Sequence

from pyopt.dialects import arith, complex, memref
from pyopt.dialects.arith.builders import constant
from pyopt.ir import (
    AffineExpr,
    AffineMap,
    ArrayAttr,
    Attribute,
    ComplexType,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Type,
    Value,
    i64,
    index,
)
from pyopt.ir.affine_expr import ADD, DIM, MUL
from pyopt.rewrite.folding import constant_attr
from pyopt.spec.builder import Builder


def add(b: Builder, x: Value, y: Value) -> Value:
    return b.value(arith.AddI, x, y)


def subtract(b: Builder, x: Value, y: Value) -> Value:
    return b.value(arith.SubI, x, y)


def multiply(b: Builder, x: Value, y: Value) -> Value:
    return b.value(arith.MulI, x, y)


def successor(b: Builder, x: Value) -> Value:
    return add(b, x, constant(b, 1))


def compare(b: Builder, predicate: str, x: Value, y: Value) -> Value:
    return b.value(arith.CmpI, x, y, predicate=predicate)


def all_of(b: Builder, so_far: Value | None, condition: Value) -> Value:
    return condition if so_far is None else b.value(arith.AndI, so_far, condition)


def zero_attr(type: Type) -> Attribute:
    if isinstance(type, ComplexType):
        return ArrayAttr.get([constant_attr(0, type.element)] * 2)
    return constant_attr(0, type)


def is_zero_attr(attr: Attribute | None) -> bool:
    """Of an integer, a float of either sign, or the two parts of a complex number."""
    if isinstance(attr, ArrayAttr):
        return all(is_zero_attr(part) for part in attr.items)
    return isinstance(attr, IntegerAttr | FloatAttr) and attr.value == 0


def scalar_constant(b: Builder, attr: Attribute, type: Type) -> Value:
    if isinstance(attr, complex.Number):
        attr = ArrayAttr.get([attr.real, attr.imaginary])
    if isinstance(type, ComplexType):
        return b.value(complex.Constant, value=attr, complex=type)
    return b.value(arith.Constant, value=attr, result=type)


def zero(b: Builder, type: Type) -> Value:
    return scalar_constant(b, zero_attr(type), type)


def is_nonzero(b: Builder, value: Value) -> Value:
    """True of NaN too."""
    nothing = zero(b, value.type)
    if isinstance(value.type, ComplexType):
        return b.value(complex.Neq, value, nothing)
    if isinstance(value.type, FloatType):
        return b.value(arith.CmpF, value, nothing, predicate="une")
    return compare(b, "ne", value, nothing)


def load_index(b: Builder, array: Value, indices: Sequence[Value]) -> Value:
    """A position or a coordinate, which is unsigned however narrow it is."""
    value = b.value(memref.Load, array, list(indices))
    if not isinstance(value.type, IntegerType):
        return value
    if value.type.width < 64:
        value = b.value(arith.ExtUI, value, out=i64)
    return b.value(arith.IndexCast, value, out=index)


def subscript(b: Builder, expr: AffineExpr, loops: Sequence[Value]) -> Value:
    if expr.kind in (ADD, MUL):
        lhs, rhs = subscript(b, expr.lhs, loops), subscript(b, expr.rhs, loops)
        return add(b, lhs, rhs) if expr.kind == ADD else multiply(b, lhs, rhs)
    if expr.kind == DIM:
        return loops[expr.value]
    # Here, as they load the affine dialect.
    from pyopt.dialects.affine.applied import Applied
    from pyopt.dialects.affine.expansion import expand_expr

    return expand_expr(b, expr, Applied(AffineMap.identity(len(loops)), list(loops)))
