"""Making memref ops from lists that mix constants and values."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pyopt.dialects import memref
from pyopt.dialects._reshapes import Reassociation
from pyopt.dialects._shaped import memref_type
from pyopt.dialects._shaped_builders import cast_if_needed as cast_if_needed
from pyopt.dialects._shaped_builders import dim as dim
from pyopt.dialects._shaped_builders import folded_dim as folded_dim
from pyopt.dialects._shaped_builders import mixed_size as mixed_size
from pyopt.dialects._shaped_builders import mixed_sizes as mixed_sizes
from pyopt.dialects._slice_lists import slice_fields, static_part
from pyopt.dialects.memref import view_types
from pyopt.ir import Attribute, MemRefType, Type, Value
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, split_mixed


def alloc(
    b: Builder, sizes: Sequence[Mixed], element: Type, space: Attribute | None = None
) -> Value:
    dynamic, shape = split_mixed(sizes)
    return b.value(memref.Alloc, dynamic, memref=MemRefType.get(shape, element, None, space))


def subview(
    b: Builder,
    source: Value,
    offsets: Sequence[Mixed],
    sizes: Sequence[Mixed],
    strides: Sequence[Mixed],
    type: Type | None = None,
    dropped: Collection[int] = (),
) -> Value:
    """Without `type`, it is inferred, less the unit dimensions in `dropped`."""
    type = type or view_types.subview_type(memref_type(source), offsets, sizes, strides, dropped)
    return b.value(memref.SubView, source, result=type, **slice_fields(offsets, sizes, strides))


def reinterpret_cast(
    b: Builder,
    source: Value,
    offset: Mixed,
    sizes: Sequence[Mixed],
    strides: Sequence[Mixed],
    type: Type | None = None,
) -> Value:
    type = type or view_types.strided_type(
        memref_type(source), static_part(sizes), static_part(strides), static_part([offset])[0]
    )
    fields = slice_fields([offset], sizes, strides)
    return b.value(memref.ReinterpretCast, source, result=type, **fields)


def collapse_shape(b: Builder, source: Value, groups: Reassociation) -> Value:
    type = view_types.collapsed_type(memref_type(source), groups)
    return b.value(memref.CollapseShape, source, reassociation=groups, result=type)


def expand_shape(
    b: Builder,
    source: Value,
    groups: Reassociation,
    sizes: Sequence[Mixed],
    shape: Sequence[int] | None = None,
) -> Value:
    """The result has the static part of `sizes` as its shape, unless `shape` says less."""
    dynamic, static = split_mixed(sizes)
    type = view_types.expanded_type(memref_type(source), shape or static, groups)
    fields = {"reassociation": groups, "static_output_shape": static, "result": type}
    return b.value(memref.ExpandShape, source, dynamic, **fields)
