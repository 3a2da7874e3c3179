"""Patterns that move constants and casts into the lists of slices."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tensor
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._slice_lists import (
    bounds_problem,
    rank_reduction,
    slice_fields,
    static_part,
    without_dims,
)
from pyopt.dialects.tensor import builders
from pyopt.dialects.tensor.canonicalize.casts import refined_sizes
from pyopt.dialects.tensor.casts import is_as_static, more_static_source
from pyopt.ir import DYNAMIC, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import Mixed


@canonicalizes(tensor.Cast)
def cast_of_slice(op: tensor.Cast, rw: Rewriter) -> bool:
    """cast(x[0] [%n] [1]) to tensor<4xf32> = x[0] [4] [1]"""
    slice, type = op.source.producer, tensor_type(op.dest)
    if not (isinstance(slice, tensor.ExtractSlice) and is_as_static(type, op.source.type)):
        return False
    offsets, sizes, strides = slice.mixed_lists
    refined = refined_sizes(sizes, type.shape, slice.dropped_dims)
    if refined == sizes or bounds_problem(
        tensor_type(slice.source).shape, offsets, refined, strides
    ):
        return False
    rw.replace(op, builders.extract_slice(rw, slice.source, offsets, refined, strides, type))
    return True


@canonicalizes(tensor.ExtractSlice)
def extract_with_constants(op: tensor.ExtractSlice, rw: Rewriter) -> bool:
    """x[%c1] [%c4] [1] = cast(x[1] [4] [1])"""
    lists = op.lists_with_constants(zero_strides=True)
    if lists is None:
        return False
    slice = builders.extract_slice(rw, op.source, *lists, None, op.dropped_dims)
    rw.replace(op, builders.cast_if_needed(rw, slice, op.result.type))
    return True


@canonicalizes(tensor.ExtractSlice)
def extract_from_cast(op: tensor.ExtractSlice, rw: Rewriter) -> bool:
    """extract_slice(cast(x)) = extract_slice(x)"""
    source = more_static_source(op.source)
    if source is None or op.has_constant_operand:
        return False
    if bounds_problem(tensor_type(source).shape, *op.mixed_lists):
        return False
    rw.replace(op, builders.extract_slice(rw, source, *op.mixed_lists, op.result.type))
    return True


def _reinsert(
    rw: Rewriter,
    op: tensor.InsertSliceLike,
    source: Value,
    dest: Value,
    lists: Sequence[Sequence[Mixed]],
) -> bool:
    new = rw.op(type(op), source, dest, **slice_fields(*lists))
    pairs = zip(new.results, op.result_types, strict=True)
    rw.replace(op, [builders.cast_if_needed(rw, result, type) for result, type in pairs])
    return True


@canonicalizes(tensor.InsertSliceLike)
def insert_with_constants(op: tensor.InsertSliceLike, rw: Rewriter) -> bool:
    """x into y[%c1] [%c4] [1] = cast(x) into y[1] [4] [1]"""
    lists = op.lists_with_constants()
    if lists is None:
        return False
    type = tensor_type(op.dest).with_shape(without_dims(static_part(lists[1]), op.dropped_dims))
    with rw.saved():
        if isinstance(op, tensor.ParallelInsertSlice) and op.parent is not None:
            rw.before(op.parent)  # which may hold only insertions
        source = builders.cast_if_needed(rw, op.source, type)
    return _reinsert(rw, op, source, op.dest, lists)


@canonicalizes(tensor.InsertSliceLike)
def insert_casts(op: tensor.InsertSliceLike, rw: Rewriter) -> bool:
    """cast(x) into cast(y) = cast(x into y)"""
    source = more_static_source(op.source) or op.source
    dest = more_static_source(op.dest) or op.dest
    if (source is op.source and dest is op.dest) or op.has_constant_operand:
        return False
    offsets, sizes, strides = op.mixed_lists
    shape = tensor_type(source).shape
    # As mlir-opt does, take sizes from the source only up to its first dynamic one.
    leading = shape.index(DYNAMIC) if DYNAMIC in shape else len(shape)
    known = [*shape[:leading], *[DYNAMIC] * (len(shape) - leading)]
    lists = offsets, refined_sizes(sizes, known, op.dropped_dims), strides
    if rank_reduction(static_part(lists[1]), shape) is None:
        return False
    if bounds_problem(tensor_type(dest).shape, *lists):
        return False
    return _reinsert(rw, op, source, dest, lists)
