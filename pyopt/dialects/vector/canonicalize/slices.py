"""Patterns of the strided slices."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.facts import LARGEST_COPIED_CONSTANT, constant_with_block, splat_source
from pyopt.dialects.vector.shapes import shape_of, vector_type
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


@canonicalizes(vector.InsertStridedSlice)
def insert_what_is_there(op: vector.InsertStridedSlice, rw: Rewriter) -> bool:
    """insert(splat(a), splat(a)) = splat(a); insert(extract(v, offsets), v, offsets) = v"""
    scalar, slice = splat_source(op.dest), op.value_to_store.producer
    if isinstance(slice, vector.ExtractStridedSlice):
        is_same = slice.source is op.dest and slice.offsets == op.offsets
    else:
        is_same = scalar is not None and splat_source(op.value_to_store) is scalar
    if is_same:
        rw.replace(op, op.dest)
    return is_same


@canonicalizes(vector.InsertStridedSlice)
def insert_into_constant(op: vector.InsertStridedSlice, rw: Rewriter) -> bool:
    if vector_type(op.dest).element_count > LARGEST_COPIED_CONSTANT and not op.dest.has_one_use:
        return False
    elements = constant_with_block(op.dest, op.offsets, op.value_to_store)
    if elements is not None:
        rw.replace_with(op, arith.Constant, value=elements)
    return elements is not None


@canonicalizes(vector.ExtractStridedSlice)
def slice_of_broadcast(op: vector.ExtractStridedSlice, rw: Rewriter) -> bool:
    """extract_strided_slice(broadcast(x)) = broadcast(extract_strided_slice(x))"""
    inner = op.source.producer
    if not isinstance(inner, vector.Broadcast):
        return False
    source, shape = inner.source, shape_of(inner.source.type)
    added = vector_type(op.result).rank - len(shape)
    offsets, sizes = op.offsets[added:], op.sizes[added:]
    if any(whole not in (1, size) for whole, size in zip(shape, sizes, strict=False)):
        for dim in range(len(sizes)):
            if shape[dim] == 1:
                offsets[dim], sizes[dim] = 0, 1
        source = builders.extract_slice(rw, source, offsets, sizes)
    rw.replace(op, builders.broadcast(rw, source, op.result.type))
    return True


@canonicalizes(vector.ExtractStridedSlice)
def contiguous_slice_to_extract(op: vector.ExtractStridedSlice, rw: Rewriter) -> bool:
    """extract_strided_slice(x : 8x4, offsets [2, 0], sizes [1, 4]) = shape_cast(x[2])"""
    source, sizes = vector_type(op.source), op.sizes
    depth = len(sizes)
    while depth and sizes[depth - 1] == source.shape[depth - 1]:
        depth -= 1
    if source.is_scalable or depth in (0, source.rank) or any(size != 1 for size in sizes[:depth]):
        return False
    while depth < len(sizes) - 1 and sizes[depth] == 1:
        depth += 1
    part = builders.extract(rw, op.source, op.offsets[:depth])
    rw.replace(op, builders.shape_cast(rw, part, op.result.type))
    return True
