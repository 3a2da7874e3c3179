from __future__ import annotations

import pyopt.dialects._reshape_rules  # noqa: F401
from pyopt.dialects import memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects._slice_lists import without_dims
from pyopt.dialects.arith.builders import constant, materialize_constant
from pyopt.dialects.memref.casts import bypass_casts, more_static_source
from pyopt.dialects.memref.metadata import extracted_metadata, typed_metadata
from pyopt.ir import DYNAMIC, Operation, Value, compatible_types
from pyopt.ir.strides import strided_layout
from pyopt.rewrite.rules import IN_PLACE, Folded, folds, materializes
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, constant_int, merge_mixed

materializes("memref")(materialize_constant)


@folds(memref.Load, memref.Prefetch, memref.Dealloc, memref.DmaStart, memref.DmaWait)
def access_through_cast(op: Operation) -> Folded:
    """load(cast(m)) = load(m)"""
    return IN_PLACE if bypass_casts(op) else None


@folds(memref.Store, memref.AtomicRMW)
def write_through_cast(op: Operation) -> Folded:
    """store(v, cast(m)) = store(v, m). The value may be a cast too, and keeps its type."""
    return IN_PLACE if bypass_casts(op, kept=0) else None


@folds(memref.Copy)
def copy_through_cast(op: memref.Copy) -> Folded:
    """copy(cast(a), cast(b)) = copy(a, b)"""
    source = more_static_source(op.source) or op.source
    target = more_static_source(op.target) or op.target
    if [source, target] == op.operands or not compatible_types(source.type, target.type):
        return None
    op.update(source=source, target=target)
    return IN_PLACE


@folds(memref.Cast)
def chain_casts(op: memref.Cast) -> Folded:
    """cast(cast(m)) = cast(m)"""
    first = op.source.producer
    is_legal = isinstance(first, memref.Cast) and op.can_cast(first.source.type, op.dest.type)
    return IN_PLACE if is_legal and bypass_casts(op) else None


@folds(memref.MemorySpaceCast)
def chain_space_casts(op: memref.MemorySpaceCast) -> Folded:
    """memory_space_cast(memory_space_cast(m)) = memory_space_cast(m)"""
    first = op.source.producer
    if not isinstance(first, memref.MemorySpaceCast):
        return None
    op.update(source=first.source)
    return IN_PLACE


@folds(memref.AssumeAlignment)
def repeated_assumption(op: memref.AssumeAlignment) -> Folded:
    first = op.memref.producer
    is_repeat = isinstance(first, memref.AssumeAlignment) and first.alignment == op.alignment
    return op.memref if is_repeat else None


@folds(memref.Rank)
def known_rank(op: memref.Rank) -> Folded:
    type = memref_type(op.memref)
    return type.rank if type.ranked else None


def _stated_sizes(value: Value) -> list[Mixed] | None:
    """The sizes of a memref, if the op that gives it has them as operands."""
    op = value.producer
    if isinstance(op, memref.AllocLike):
        return op.mixed_sizes
    if isinstance(op, memref.View):
        return merge_mixed(memref_type(value).shape, op.sizes)
    if isinstance(op, memref.SubView):
        return without_dims(op.mixed_sizes, op.dropped_dims)
    return None


@folds(memref.Dim)
def known_size(op: memref.Dim) -> Folded:
    """dim(alloc(n), 0) = n"""
    dim = op.constant_index
    if dim is None:
        return None
    size = memref_type(op.source).shape[dim]
    if size != DYNAMIC:
        return size
    sizes = _stated_sizes(op.source)
    return sizes[dim] if sizes is not None else IN_PLACE if bypass_casts(op) else None


@folds(memref.ExtractStridedMetadata)
def known_metadata(op: memref.ExtractStridedMetadata) -> Folded:
    """The users of what the type fixes get constants. A fold cannot return only some results."""
    changed = False
    b = Builder(op)
    for result, known in zip(op.results[1:], extracted_metadata(op), strict=True):
        if result.is_used and isinstance(known, int):
            result.replace_uses(constant(b, known))
            changed = True
    cast = op.source.producer
    if isinstance(cast, memref.Cast) and strided_layout(memref_type(cast.source)) is not None:
        changed |= bypass_casts(op)
    return IN_PLACE if changed else None


def _is_fully_static(value: Value) -> bool:
    """Whether its type fixes the offset, every size and every stride."""
    type = memref_type(value)
    return strided_layout(type) is not None and DYNAMIC not in typed_metadata(type)


@folds(memref.ReinterpretCast)
def reinterpret_origin(op: memref.ReinterpretCast) -> Folded:
    """It reads only its source's buffer, so views on the way there do not matter."""
    view = op.source.producer
    if isinstance(view, memref.ReinterpretCast | memref.Cast) or (
        isinstance(view, memref.SubView) and view.has_zero_offsets
    ):
        op.update(source=view.source)
        return IN_PLACE
    is_unchanged = op.source.type is op.result.type and op.static_offsets[0] == 0
    return op.source if is_unchanged and _is_fully_static(op.result) else None


@folds(memref.SubView)
def subview_of_everything(op: memref.SubView) -> Folded:
    if op.source.type is not op.result.type:
        return None
    if _is_fully_static(op.result):
        return op.source
    first = op.source.producer
    has_same_sizes = isinstance(first, memref.SubView) and first.mixed_sizes == op.mixed_sizes
    return op.source if has_same_sizes and op.has_zero_offsets and op.has_unit_strides else None


@folds(memref.Transpose)
def chain_transposes(op: memref.Transpose) -> Folded:
    if op.permutation.is_identity and op.source.type is op.result.type:
        return op.source
    first = op.source.producer
    if not isinstance(first, memref.Transpose):
        return None
    op.update(source=first.source, permutation=op.permutation.compose(first.permutation))
    return IN_PLACE


@folds(memref.View)
def view_of_everything(op: memref.View) -> Folded:
    is_same = op.source.type is op.result.type and memref_type(op.result).is_static
    return op.source if is_same and constant_int(op.byte_shift) == 0 else None
