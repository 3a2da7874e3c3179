"""Patterns that move what is known into the types of views, leaving a cast to the old type."""

from __future__ import annotations

from pyopt.dialects import memref
from pyopt.dialects._reshapes import collapsed_shape
from pyopt.dialects._shaped import memref_type
from pyopt.dialects._slice_lists import bounds_problem, static_part, with_constants
from pyopt.dialects.memref import builders, view_types
from pyopt.dialects.memref.casts import more_static_source
from pyopt.dialects.memref.metadata import extracted_metadata, reinterpreted_metadata
from pyopt.ir import Operation, Value
from pyopt.ir.strides import has_identity_layout
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import merge_mixed, split_mixed


def _replace_by_cast(rw: Rewriter, op: Operation, value: Value) -> bool:
    rw.replace_with(op, memref.Cast, value, dest=op.results[0].type)
    return True


@canonicalizes(memref.ReinterpretCast)
def reinterpret_base_buffer(op: memref.ReinterpretCast, rw: Rewriter) -> bool:
    """reinterpret_cast(base_buffer(m)) = reinterpret_cast(m); or just m, given m's own metadata."""
    parts = op.source.producer
    if not isinstance(parts, memref.ExtractStridedMetadata):
        return False
    if extracted_metadata(parts) == reinterpreted_metadata(op):
        rw.replace(op, builders.cast_if_needed(rw, parts.source, op.result.type))
    else:
        rw.update(op, source=parts.source)
    return True


@canonicalizes(memref.ReinterpretCast)
def reinterpret_with_constants(op: memref.ReinterpretCast, rw: Rewriter) -> bool:
    """sizes: [%c4] becomes sizes: [4]."""
    known = reinterpreted_metadata(op)
    if len(split_mixed(known)[0]) == len(op.operands) - 1:
        return False
    rank = len(op.static_sizes)
    offset, sizes, strides = known[0], known[1 : 1 + rank], known[1 + rank :]
    view = builders.reinterpret_cast(rw, op.source, offset, sizes, strides)
    return _replace_by_cast(rw, op, view)


@canonicalizes(memref.SubView)
def subview_with_constants(op: memref.SubView, rw: Rewriter) -> bool:
    """m[%c1] [%c4] [1] becomes m[1] [4] [1]."""
    lists = op.lists_with_constants()
    if lists is None:
        return False
    return _replace_by_cast(rw, op, builders.subview(rw, op.source, *lists, None, op.dropped_dims))


@canonicalizes(memref.SubView)
def subview_of_cast(op: memref.SubView, rw: Rewriter) -> bool:
    """subview(cast(m)) = cast(subview(m))"""
    source = more_static_source(op.source)
    if source is None or op.has_constant_operand:
        return False
    if bounds_problem(memref_type(source).shape, *op.mixed_lists):
        return False
    view = builders.subview(rw, source, *op.mixed_lists, None, op.dropped_dims)
    return _replace_by_cast(rw, op, view)


@canonicalizes(memref.SubView)
def subview_of_everything(op: memref.SubView, rw: Rewriter) -> bool:
    if op.dropped_dims or not op.covers_whole():
        return False
    rw.replace(op, builders.cast_if_needed(rw, op.source, op.result.type))
    return True


@canonicalizes(memref.CollapseShape)
def collapse_of_cast(op: memref.CollapseShape, rw: Rewriter) -> bool:
    """collapse(cast(m)) = cast(collapse(m))"""
    source = more_static_source(op.src)
    if source is None:
        return False
    type = view_types.collapsed_type(memref_type(source), op.reassociation)
    if type is op.result.type:
        rw.update(op, src=source)
        return True
    if type is None or not memref.Cast.can_cast(type, op.result.type):
        return False
    return _replace_by_cast(rw, op, builders.collapse_shape(rw, source, op.reassociation))


@canonicalizes(memref.ExpandShape)
def expand_of_cast(op: memref.ExpandShape, rw: Rewriter) -> bool:
    """expand(cast(m)) = cast(expand(m)), if the output sizes are as static as those of m."""
    source = more_static_source(op.src)
    if source is None:
        return False
    sizes, groups = with_constants(op.mixed_output_shape), op.reassociation
    shape = static_part(sizes)
    if tuple(collapsed_shape(shape, groups)) != memref_type(source).shape:
        return False
    if view_types.expanded_type(memref_type(source), shape, groups) is op.result.type:
        rw.update(op, src=source)
        return True
    return _replace_by_cast(rw, op, builders.expand_shape(rw, source, groups, sizes))


@canonicalizes(memref.View)
def view_with_constants(op: memref.View, rw: Rewriter) -> bool:
    """m[%offset][%c4] to memref<?xf32> becomes m[%offset][] to memref<4xf32>."""
    type = memref_type(op.result)
    dynamic, shape = split_mixed(with_constants(merge_mixed(type.shape, op.sizes)))
    if len(dynamic) == len(op.sizes):
        return False
    view = rw.value(memref.View, op.source, op.byte_shift, dynamic, result=type.with_shape(shape))
    return _replace_by_cast(rw, op, view)


@canonicalizes(memref.View)
def view_of_cast(op: memref.View, rw: Rewriter) -> bool:
    """view(cast(m)) = view(m)"""
    cast = op.source.producer
    if not isinstance(cast, memref.Cast):
        return False
    type = memref_type(cast.source)
    if not (type.ranked and has_identity_layout(type)):
        return False
    rw.replace_with(op, memref.View, cast.source, op.byte_shift, op.sizes, result=op.result.type)
    return True
