from __future__ import annotations

from pyopt.dialects import memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.memref import builders
from pyopt.ir import Operation
from pyopt.ir.strides import has_identity_layout, strided_layout
from pyopt.passes.memory._view_chains import shorten_chain
from pyopt.passes.memory.expand_strided_metadata.formulas import (
    Metadata,
    contiguous_strides,
    view_metadata,
)
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable

_PATTERNS: OpTable[Pattern] = OpTable()
_DERIVED_VIEWS = (memref.SubView, memref.ExpandShape, memref.CollapseShape)


@define_pass(separable=True)
def expand_strided_metadata(op: Operation) -> None:
    """Spell out the address arithmetic of subviews and reshapes.

    Each `memref.subview`, `expand_shape` and `collapse_shape` becomes a `reinterpret_cast` whose
    offset, sizes and strides are computed with `affine.apply`. Run it before lowering to LLVM.

        %v = memref.subview %m[%i, 0] [1, 8] [1, 1]

    becomes

        %base, ... = memref.extract_strided_metadata %m
        %offset = affine.apply affine_map<()[s0] -> (s0 * 8)>()[%i]
        %v = memref.reinterpret_cast %base to offset: [%offset], sizes: [1, 8], strides: [8, 1]
    """
    apply_greedily(op, _PATTERNS)


@_PATTERNS.on(*_DERIVED_VIEWS, memref.ExtractStridedMetadata)
def reinterpret_many_views(op: Operation, rw: Rewriter) -> bool:
    """Each builds on the arithmetic of the one before, where mlir-opt repeats it all."""
    return shorten_chain(
        rw, op.operands[0], lambda link: isinstance(link, _DERIVED_VIEWS), reinterpret_view
    )


@_PATTERNS.on(*_DERIVED_VIEWS)
def reinterpret_view(op: Operation, rw: Rewriter) -> bool:
    rw.replace(op, builders.reinterpret_cast(rw, *view_metadata(rw, op), op.results[0].type))
    return True


def _answer(rw: Rewriter, op: memref.ExtractStridedMetadata, found: Metadata) -> bool:
    numbers = [found.offset, *found.sizes, *found.strides]
    rw.replace(op, [found.base, *[as_value(rw, number) for number in numbers]])
    return True


@_PATTERNS.on(memref.ExtractStridedMetadata)
def metadata_of_view(op: memref.ExtractStridedMetadata, rw: Rewriter) -> bool:
    """metadata(subview(m)) is arithmetic on metadata(m)."""
    view = op.source.producer
    return isinstance(view, _DERIVED_VIEWS) and _answer(rw, op, view_metadata(rw, view))


@_PATTERNS.on(memref.ExtractStridedMetadata)
def metadata_of_buffer(op: memref.ExtractStridedMetadata, rw: Rewriter) -> bool:
    """A whole buffer in row-major order has offset 0, and strides that follow from its sizes."""
    buffer, type = op.source.producer, memref_type(op.source)
    if not (isinstance(buffer, memref.AllocLike | memref.GetGlobal) and has_identity_layout(type)):
        return False
    sizes = buffer.mixed_sizes if isinstance(buffer, memref.AllocLike) else list(type.shape)
    strides = contiguous_strides(rw, sizes)
    base = op.source
    if op.base_buffer.is_used and op.base_buffer.type is not type:
        base = builders.reinterpret_cast(rw, base, 0, [], [], op.base_buffer.type)
    return _answer(rw, op, Metadata(base, 0, sizes, strides))


@_PATTERNS.on(memref.ExtractStridedMetadata)
def metadata_of_reinterpretation(op: memref.ExtractStridedMetadata, rw: Rewriter) -> bool:
    """metadata(reinterpret_cast(m, offset, sizes, strides)) = base(m), offset, sizes, strides"""
    cast = op.source.producer
    if not (isinstance(cast, memref.ReinterpretCast) and strided_layout(memref_type(cast.source))):
        return False
    base = rw.value(memref.ExtractStridedMetadata, cast.source)
    offsets, sizes, strides = cast.mixed_lists
    return _answer(rw, op, Metadata(base, offsets[0], sizes, strides))


@_PATTERNS.on(memref.ExtractStridedMetadata)
def metadata_of_alias(op: memref.ExtractStridedMetadata, rw: Rewriter) -> bool:
    """An assumption or a change of memory space keeps the offset, sizes and strides."""
    alias = op.source.producer
    if not isinstance(alias, memref.AssumeAlignment | memref.MemorySpaceCast):
        return False
    base, *numbers = rw.op(memref.ExtractStridedMetadata, alias.view_source).results
    if isinstance(alias, memref.MemorySpaceCast) and op.base_buffer.is_used:
        base = rw.value(memref.MemorySpaceCast, base, dest=op.base_buffer.type)
    rw.replace(op, [base, *numbers])
    return True


@_PATTERNS.on(memref.ExtractStridedMetadata)
def metadata_of_base(op: memref.ExtractStridedMetadata, rw: Rewriter) -> bool:
    """A base buffer is its own base, at offset 0."""
    if not isinstance(op.source.producer, memref.ExtractStridedMetadata):
        return False
    rw.replace(op, [op.source, constant(rw, 0)])
    return True


@_PATTERNS.on(memref.ExtractAlignedPointerAsIndex)
def pointer_of_view(op: memref.ExtractAlignedPointerAsIndex, rw: Rewriter) -> bool:
    """A subview or a reinterpretation has its source's aligned pointer."""
    view = op.source.producer
    if not isinstance(view, memref.SubView | memref.ReinterpretCast):
        return False
    rw.update(op, source=view.view_source)
    return True
