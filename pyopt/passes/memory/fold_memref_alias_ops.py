from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import get_args

from pyopt.dialects import gpu, memref, vector
from pyopt.dialects._shaped import memref_type
from pyopt.dialects._slice_lists import without_dims
from pyopt.dialects.affine.builders import delinearize, folded_apply, linearize
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.memref import builders
from pyopt.dialects.memref.metadata import extracted_metadata
from pyopt.dialects.vector.facts import is_poison
from pyopt.dialects.vector.shapes import UNIT_DIM, dims_of
from pyopt.ir import AffineMap, Operation, Value, VectorType, affine_dim, affine_symbols
from pyopt.ir.strides import has_unit_last_stride
from pyopt.passes.memory._view_chains import shorten_chain
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, constant_int
from pyopt.spec.op_table import OpTable

_PATTERNS: OpTable[Pattern] = OpTable()

VectorAccess = vector.Load | vector.Store | vector.MaskedLoad | vector.MaskedStore


@define_pass(separable=True)
def fold_memref_alias_ops(op: Operation) -> None:
    """Make loads and stores go to the memref behind a subview or a reshape.

        %v = memref.subview %m[%i] [4] [2]
        %x = memref.load %v[%j]

    becomes

        %x = memref.load %m[%i + %j * 2]

    A vector access stays on its view if it would cover other elements of the source.
    """
    apply_greedily(op, _PATTERNS)


def _spread(view: memref.SubView, items: Sequence[Mixed], filler: int) -> list[Mixed]:
    """An item for each dimension of the view's source, with `filler` for those that it drops."""
    spread = list(items)
    for dim in view.dropped_dims:
        spread.insert(dim, filler)
    return spread


def _sliced_indices(b: Builder, view: memref.SubView, indices: Sequence[Mixed]) -> Iterator[Mixed]:
    offset, position, stride = affine_symbols(3)
    triples = zip(view.mixed_offsets, _spread(view, indices, 0), view.mixed_strides, strict=True)
    return (folded_apply(b, offset + position * stride, triple) for triple in triples)


def _merged_indices(
    b: Builder, view: memref.ExpandShape, indices: list[Value], in_bounds: bool
) -> list[Value]:
    sizes, merged = view.mixed_output_shape, []
    for group in view.reassociation:
        run = slice(group[0], group[-1] + 1)
        digits = indices[run]
        merged.append(linearize(b, digits, sizes[run], in_bounds) if len(group) > 1 else digits[0])
    return merged


def _split_indices(b: Builder, view: memref.CollapseShape, indices: list[Value]) -> list[Value]:
    sizes = extracted_metadata(b.op(memref.ExtractStridedMetadata, view.src))[1:]
    if not indices:
        return [constant(b, 0) for _ in view.src_type.shape]
    split = []
    for group, index in zip(view.reassociation, indices, strict=True):
        split += delinearize(b, index, [sizes[dim] for dim in group]) if len(group) > 1 else [index]
    return split


def _redirect(
    rw: Rewriter, op: Operation, field: str, view: Operation, indices: list[Value]
) -> bool:
    """Have `op`, whose operand `field` is the result of `view`, access the view's source."""
    if len(indices) != memref_type(getattr(op, field)).rank:  # not every op's verifier checks this
        return False
    if isinstance(op.parent, vector.Mask):
        rw.before(op.parent)  # which holds only the access
    if isinstance(view, memref.SubView):
        indices = [as_value(rw, index) for index in _sliced_indices(rw, view, indices)]
    elif isinstance(view, memref.ExpandShape):
        indices = _merged_indices(rw, view, indices, in_bounds=op.info.dialect == "memref")
    elif isinstance(view, memref.CollapseShape):
        indices = _split_indices(rw, view, indices)
    else:
        return False
    rw.update(op, indices=indices, **{field: view.operands[0]})
    return True


def _is_unit_slice(op: Operation) -> bool:
    return isinstance(op, memref.SubView) and op.has_unit_strides


@_PATTERNS.on(memref.Load, memref.Store, memref.SubView, vector.Transfer, *get_args(VectorAccess))
def chain_many_subviews(op: Operation, rw: Rewriter) -> bool:
    return any(shorten_chain(rw, value, _is_unit_slice, chain_subviews) for value in op.operands)


@_PATTERNS.on(memref.Load, memref.Store)
def fold_scalar_access(op: memref.Load | memref.Store, rw: Rewriter) -> bool:
    view = op.memref.producer
    return view is not None and _redirect(rw, op, "memref", view, op.indices)


@_PATTERNS.on(gpu.SubgroupMmaLoadMatrix, gpu.SubgroupMmaStoreMatrix)
def fold_matrix_access(
    op: gpu.SubgroupMmaLoadMatrix | gpu.SubgroupMmaStoreMatrix, rw: Rewriter
) -> bool:
    """The indices give only its first element: `leadDimension` places the rest."""
    field = "src_memref" if op.results else "dst_memref"
    view = getattr(op, field).producer
    if not isinstance(view, memref.SubView) or not has_unit_last_stride(memref_type(view.source)):
        return False
    return _redirect(rw, op, field, view, op.indices)


def _keeps_step(view: Operation, back: int) -> bool:
    """Whether a step along the view's dimension `back` from the end is one in its source too."""
    if isinstance(view, memref.SubView):
        rank = len(view.static_sizes)
        dim = without_dims(range(rank), view.dropped_dims)[-back]
        return dim == rank - back and constant_int(view.mixed_strides[dim]) == 1
    if not isinstance(view, memref.ExpandShape | memref.CollapseShape):
        return False
    group = view.reassociation[-back]
    if isinstance(view, memref.ExpandShape):
        return group[-1] == view.result_type.rank - back
    is_flat = back == 1 and all(
        has_unit_last_stride(memref_type(v)) for v in (view.src, view.result)
    )
    return is_flat or list(group) == [view.src_type.rank - back]


def _keeps_lanes(view: Operation, dims: Sequence[tuple[int, bool]]) -> bool:
    """Whether a vector of `dims`, along the view's last dimensions, lies alike in its source."""
    if not isinstance(view, memref.SubView | memref.ExpandShape | memref.CollapseShape):
        return False
    return len(dims) <= memref_type(view.operands[0]).rank and all(
        dim == UNIT_DIM or _keeps_step(view, back) for back, dim in enumerate(dims[::-1], 1)
    )


@_PATTERNS.on(vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore)
def fold_vector_access(op: VectorAccess, rw: Rewriter) -> bool:
    view, type = op.base.producer, memref_type(op.base)
    moved = op.value_to_store if isinstance(op, vector.Store | vector.MaskedStore) else op.result
    dims = dims_of(moved.type)[-type.rank :] if type.rank else []
    if view is None or not _keeps_lanes(view, [] if isinstance(type.element, VectorType) else dims):
        return False
    return _redirect(rw, op, "base", view, op.indices)


def _pads_alike(op: vector.TransferRead, view: memref.ExpandShape) -> bool:
    """Whether the lanes that run out of the view run out of its source too, or may hold anything."""
    for back, fits in enumerate(op.in_bounds[::-1], 1):
        group = view.reassociation[-back]
        if not (fits or (_keeps_step(view, back) and (len(group) == 1 or is_poison(op.padding)))):
            return False
    return True


@_PATTERNS.on(vector.TransferRead, vector.TransferWrite)
def fold_transfer(op: vector.Transfer, rw: Rewriter) -> bool:
    """The source has other bounds than the view, so most must be in bounds."""
    view, map = op.base.producer, op.permutation_map
    if isinstance(view, memref.SubView) and view.has_unit_strides and all(op.in_bounds):
        rank = len(view.static_sizes)
        kept = [affine_dim(dim) for dim in without_dims(range(rank), view.dropped_dims)]
        op.update(permutation_map=map.substitute(kept, (), rank, 0))
    elif isinstance(view, memref.ExpandShape) and isinstance(op, vector.TransferRead):
        count = len(map.results)
        is_minor = count <= map.dim_count and map is AffineMap.minor_identity(map.dim_count, count)
        if not (
            is_minor
            and _keeps_lanes(view, dims_of(op.vector.type)[:count])
            and _pads_alike(op, view)
        ):
            return False
        op.update(permutation_map=AffineMap.minor_identity(view.src_type.rank, count))
    else:
        return False
    return _redirect(rw, op, "base", view, op.indices)


@_PATTERNS.on(memref.SubView)
def chain_subviews(op: memref.SubView, rw: Rewriter) -> bool:
    """m[a] [n] [1] [b] [k] [1] = m[a + b] [k] [1]"""
    first = op.source.producer
    if not (isinstance(first, memref.SubView) and first.has_unit_strides and op.has_unit_strides):
        return False
    offsets = list(_sliced_indices(rw, first, op.mixed_offsets))
    sizes, strides = _spread(first, op.mixed_sizes, 1), first.mixed_strides
    kept = without_dims(range(len(offsets)), first.dropped_dims)
    dropped = first.dropped_dims + [kept[dim] for dim in op.dropped_dims]
    view = builders.subview(rw, first.source, offsets, sizes, strides, None, dropped)
    rw.replace(op, builders.cast_if_needed(rw, view, op.result.type))
    return True
