"""Folds of broadcast, shape_cast, bitcast and transpose."""

from __future__ import annotations

from pyopt.dialects import ub, vector
from pyopt.dialects.vector.facts import dense_of, is_poison, keeps_element_order
from pyopt.dialects.vector.shapes import can_broadcast, dims_of, vector_type
from pyopt.ir import DenseAttr, IntegerType, Value, bit_width, f16, f32, to_unsigned
from pyopt.rewrite.rules import IN_PLACE, Folded, folds


def _take_from(op: vector.Conversion, source: Value) -> Folded:
    op.update(source=source)
    return IN_PLACE


@folds(vector.Broadcast, vector.ShapeCast, vector.BitCast)
def to_same_type(op: vector.Conversion) -> Folded:
    return op.source if op.source.type is op.result.type else None


@folds(vector.Broadcast)
def broadcast_of_shape_cast(op: vector.Broadcast) -> Folded:
    """broadcast(shape_cast(x)) = broadcast(x), if the cast only adds or drops leading ones"""
    cast = op.source.producer
    if not isinstance(cast, vector.ShapeCast) or not can_broadcast(
        cast.source.type, op.result.type
    ):
        return None
    pairs = zip(dims_of(cast.source.type)[::-1], dims_of(op.source.type)[::-1], strict=False)
    return _take_from(op, cast.source) if all(one == other for one, other in pairs) else None


@folds(vector.ShapeCast)
def shape_cast_of_rearrangement(op: vector.ShapeCast) -> Folded:
    """shape_cast(f(x)) = shape_cast(x), where f keeps the elements and their order"""
    inner = op.source.producer
    if isinstance(inner, vector.ShapeCast) or (
        isinstance(inner, vector.Transpose) and keeps_element_order(inner)
    ):
        return _take_from(op, inner.source)
    if isinstance(inner, vector.Broadcast) and inner.source.type is op.result.type:
        return inner.source
    return None


@folds(vector.Broadcast, vector.ShapeCast, vector.Transpose)
def rearrange_constant(op: vector.Conversion) -> Folded:
    if is_poison(op.source):
        return ub.POISON
    dense = dense_of(op.source)
    if dense is None or not (dense.is_splat or isinstance(op, vector.ShapeCast)):
        return None
    if dense.shaped.element is not vector_type(op.result).element:
        return None  # an llvm.mlir.constant may hold an attribute of another type
    return dense.reshaped(op.result.type)


@folds(vector.Transpose)
def transpose_of_unit_dims(op: vector.Transpose) -> Folded:
    return op.source if op.source.type is op.result.type and keeps_element_order(op) else None


@folds(vector.BitCast)
def bitcast_of_bitcast(op: vector.BitCast) -> Folded:
    inner = op.source.producer
    if not isinstance(inner, vector.BitCast):
        return None
    return inner.source if inner.source.type is op.result.type else _take_from(op, inner.source)


@folds(vector.BitCast)
def widen_splat(op: vector.BitCast) -> Folded:
    """bitcast(dense<0x12> : i8 to i16) = dense<0x1212>"""
    dense = dense_of(op.source)
    if dense is None or not dense.is_splat:
        return None
    narrow, wide = dense.shaped.element, vector_type(op.result).element
    integers = isinstance(narrow, IntegerType) and isinstance(wide, IntegerType)
    width, total = bit_width(narrow), bit_width(wide)
    if not ((narrow, wide) == (f16, f32) or (integers and 0 < width < total and not total % width)):
        return None
    bits = to_unsigned(dense.scalars()[0], width)
    repeated = sum(bits << shift for shift in range(0, total, width))
    return DenseAttr.from_scalars(op.result.type, [repeated])
