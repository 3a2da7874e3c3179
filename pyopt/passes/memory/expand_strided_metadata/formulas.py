"""The offset, sizes and strides of a view, computed from those of its source."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from pyopt.dialects import arith, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects._slice_lists import without_dims
from pyopt.dialects.affine.builders import folded_apply
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.memref.metadata import extracted_metadata, prefer_static
from pyopt.ir import DYNAMIC, Operation, Value, affine_constant, affine_symbols
from pyopt.ir.strides import known_layout
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed

s0, s1 = affine_symbols(2)


class Metadata(NamedTuple):
    base: Value
    offset: Mixed
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]


def view_metadata(b: Builder, view: Operation) -> Metadata:
    """Of a subview, an expand_shape or a collapse_shape."""
    parts = b.op(memref.ExtractStridedMetadata, view.operands[0])
    offset, *rest = extracted_metadata(parts)
    rank = len(rest) // 2
    source = Metadata(parts.base_buffer, offset, rest[:rank], rest[rank:])
    if isinstance(view, memref.SubView):
        found = _sliced(b, view, source)
    elif isinstance(view, memref.ExpandShape):
        found = _expanded(b, view, source)
    else:
        assert isinstance(view, memref.CollapseShape)
        found = _collapsed(b, view, source)
    layout = known_layout(memref_type(view.results[0]))
    return found._replace(strides=prefer_static(layout.strides, found.strides))


def _product(b: Builder, factors: Sequence[Mixed]) -> Mixed:
    return folded_apply(b, prod(affine_symbols(len(factors)), start=affine_constant(1)), factors)


def contiguous_strides(b: Builder, sizes: Sequence[Mixed]) -> list[Mixed]:
    """Each is the product of the sizes after it."""
    return [_product(b, sizes[dim + 1 :]) for dim in reversed(range(len(sizes)))][::-1]


def _sliced(b: Builder, op: memref.SubView, source: Metadata) -> Metadata:
    """stride = step * source stride, and offset = source offset + sum(start * source stride)."""
    starts, sizes, steps = op.mixed_lists
    strides = [folded_apply(b, s0 * s1, pair) for pair in zip(steps, source.strides, strict=True)]
    total, *factors = affine_symbols(1 + 2 * len(starts))
    for start, stride in zip(factors[::2], factors[1::2], strict=True):
        total += start * stride
    pairs = [item for pair in zip(starts, source.strides, strict=True) for item in pair]
    offset = folded_apply(b, total, [source.offset, *pairs])
    dropped = op.dropped_dims
    return Metadata(
        source.base, offset, without_dims(sizes, dropped), without_dims(strides, dropped)
    )


def _expanded(b: Builder, op: memref.ExpandShape, source: Metadata) -> Metadata:
    shape, stated = op.result_type.shape, op.mixed_output_shape
    sizes: list[Mixed] = list(shape)
    strides: list[Mixed] = [1] * len(shape)
    for group, size, stride in zip(op.reassociation, source.sizes, source.strides, strict=True):
        run = slice(group[0], group[-1] + 1)
        if shape[run].count(DYNAMIC) < 2 and 0 not in shape[run]:
            sizes[run], strides[run] = _split_dim(b, shape[run], size, stride)
        else:
            sizes[run] = prefer_static(shape[run], stated[run])
            strides[run] = contiguous_strides(b, [*sizes[run], stride])[:-1]
    return source._replace(sizes=sizes, strides=strides)


def _split_dim(
    b: Builder, shape: Sequence[int], size: Mixed, stride: Mixed
) -> tuple[list[Mixed], list[Mixed]]:
    """The sizes and strides of a group, whose one dynamic size, if any, is what is left of `size`."""
    static = [1 if n == DYNAMIC else n for n in shape]
    whole = prod(static)
    sizes = [folded_apply(b, s0 // whole, [size]) if n == DYNAMIC else n for n in shape]
    strides = []
    for dim in range(len(shape)):
        inner = prod(static[dim + 1 :])
        if DYNAMIC in shape[dim + 1 :]:
            strides.append(folded_apply(b, (s0 * inner) // whole * s1, [size, stride]))
        else:
            strides.append(folded_apply(b, s0 * inner, [stride]))
    return sizes, strides


def _collapsed(b: Builder, op: memref.CollapseShape, source: Metadata) -> Metadata:
    sizes, strides = [], []
    for group in op.reassociation:
        sizes.append(_product(b, [source.sizes[dim] for dim in group]))
        strides.append(_merged_stride(b, op, group, source))
    return source._replace(sizes=prefer_static(op.result_type.shape, sizes), strides=strides)


def _merged_stride(
    b: Builder, op: memref.CollapseShape, group: Sequence[int], source: Metadata
) -> Mixed:
    """That of the group's innermost dimension whose size is not 1: any other stride is arbitrary."""
    type = memref_type(op.src)
    moving = [dim for dim in group if type.shape[dim] != 1] or group[:1]
    last_static = max([n for n, dim in enumerate(moving) if type.shape[dim] != DYNAMIC], default=0)
    outer, *doubtful = moving[-1:] if type.layout is None else moving[last_static:]
    stride = source.strides[outer]
    for dim in doubtful:
        size = as_value(b, source.sizes[dim])
        is_unit = b.value(arith.CmpI, size, constant(b, 1), predicate="eq")
        choices = as_value(b, stride), as_value(b, source.strides[dim])
        stride = b.value(arith.Select, is_unit, *choices)
    return stride
