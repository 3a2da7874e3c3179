"""Making tensor ops from lists that mix constants and values."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pyopt.dialects import tensor
from pyopt.dialects._reshapes import Reassociation, collapsed_shape
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._shaped_builders import cast_if_needed as cast_if_needed
from pyopt.dialects._shaped_builders import dim as dim
from pyopt.dialects._shaped_builders import folded_dim as folded_dim
from pyopt.dialects._shaped_builders import mixed_size as mixed_size
from pyopt.dialects._shaped_builders import mixed_sizes as mixed_sizes
from pyopt.dialects._slice_lists import slice_fields, static_part, without_dims
from pyopt.ir import Attribute, TensorType, Type, Value, index
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, split_mixed


def empty(
    b: Builder, sizes: Sequence[Mixed], element: Type, encoding: Attribute | None = None
) -> Value:
    dynamic, shape = split_mixed(sizes)
    return b.value(tensor.Empty, dynamic, result=TensorType.get(shape, element, encoding))


def extract_slice(
    b: Builder,
    source: Value,
    offsets: Sequence[Mixed],
    sizes: Sequence[Mixed],
    strides: Sequence[Mixed],
    type: Type | None = None,
    dropped: Collection[int] = (),
) -> Value:
    """Without `type`, it is inferred, less the unit dimensions in `dropped`."""
    type = type or tensor_type(source).with_shape(without_dims(static_part(sizes), dropped))
    fields = slice_fields(offsets, sizes, strides)
    return b.value(tensor.ExtractSlice, source, result=type, **fields)


def insert_slice(
    b: Builder,
    source: Value,
    dest: Value,
    offsets: Sequence[Mixed],
    sizes: Sequence[Mixed],
    strides: Sequence[Mixed],
) -> Value:
    return b.value(tensor.InsertSlice, source, dest, **slice_fields(offsets, sizes, strides))


def collapse_shape(b: Builder, source: Value, groups: Reassociation) -> Value:
    type = tensor_type(source)
    collapsed = TensorType.get(collapsed_shape(type.shape, groups), type.element)
    return b.value(tensor.CollapseShape, source, reassociation=groups, result=collapsed)


def expand_shape(
    b: Builder,
    source: Value,
    groups: Reassociation,
    sizes: Sequence[Mixed],
    type: Type | None = None,
) -> Value:
    dynamic, static = split_mixed(sizes)
    type = type or tensor_type(source).with_shape(static)
    fields = {"reassociation": groups, "static_output_shape": static, "result": type}
    return b.value(tensor.ExpandShape, source, dynamic, **fields)


def pad(
    b: Builder,
    source: Value,
    low: Sequence[Mixed],
    high: Sequence[Mixed],
    value: Value | None,
    type: Type | None = None,
    nofold: bool = False,
) -> tensor.Pad:
    """Pads with `value`. Without one, the body is left for the caller to fill."""
    (low_values, static_low), (high_values, static_high) = split_mixed(low), split_mixed(high)
    given = tensor_type(source)
    shape = tensor.padded_shape(given.shape, static_low, static_high)
    fields = {"static_low": static_low, "static_high": static_high, "nofold": nofold}
    type = type or TensorType.get(shape, given.element)
    op = b.op(tensor.Pad, source, low_values, high_values, result=type, **fields)
    if value is not None:
        with b.saved():
            b.new_block(op.body, [index] * given.rank)
            b.op(tensor.Yield, value)
    return op
