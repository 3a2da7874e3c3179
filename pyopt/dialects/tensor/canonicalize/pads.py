"""Patterns on `tensor.pad`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tensor
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._slice_lists import static_part, with_constants
from pyopt.dialects.tensor import builders
from pyopt.dialects.tensor.casts import is_as_static, more_static_source
from pyopt.dialects.tensor.shapes import add_up
from pyopt.ir import DYNAMIC, Type, Value, compatible_shapes
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import Mixed, constant_int, constant_of


def _repad(
    rw: Rewriter,
    op: tensor.Pad,
    source: Value,
    low: Sequence[Mixed],
    high: Sequence[Mixed],
    type: Type,
) -> Value:
    """A pad that takes over the body and attributes of `op`."""
    new = builders.pad(rw, source, low, high, None, type, op.nofold)
    new.attrs = new.attrs | op.discardable_attrs
    rw.inline_region(op.body, new.body)
    return new.result


def _refined_type(
    op: tensor.Pad, source: Value, low: Sequence[Mixed], high: Sequence[Mixed]
) -> Type | None:
    """The result type, with the sizes that these operands decide; None if they contradict it."""
    stated = tensor_type(op.result)
    inferred = tensor.padded_shape(tensor_type(source).shape, static_part(low), static_part(high))
    if not compatible_shapes(inferred, stated.shape) or any(DYNAMIC < n < 0 for n in inferred):
        return None
    return stated.with_shape(map(max, inferred, stated.shape))


def _padded_dims(sizes: Sequence[Mixed]) -> set[int]:
    return {dim for dim, size in enumerate(sizes) if constant_int(size) != 0}


@canonicalizes(tensor.Pad)
def pad_by_zero(op: tensor.Pad, rw: Rewriter) -> bool:
    if op.nofold or _padded_dims(op.mixed_low + op.mixed_high):
        return False
    rw.replace_with(op, tensor.Cast, op.source, dest=op.result.type)
    return True


@canonicalizes(tensor.Pad)
def pad_of_cast(op: tensor.Pad, rw: Rewriter) -> bool:
    """pad(cast(x)) = cast(pad(x))"""
    source, low, high = more_static_source(op.source), op.mixed_low, op.mixed_high
    type = source and _refined_type(op, source, low, high)
    if source is None or not isinstance(type, Type):
        return False
    if type is op.result.type:
        rw.update(op, source=source)
    else:
        padded = _repad(rw, op, source, low, high, type)
        rw.replace_with(op, tensor.Cast, padded, dest=op.result.type)
    return True


@canonicalizes(tensor.Pad)
def cast_of_pad(op: tensor.Pad, rw: Rewriter) -> bool:
    """cast(pad(x)) = pad(x), with the more static type, if the cast is the only user."""
    cast = op.users[0] if op.result.has_one_use else None
    if not (isinstance(cast, tensor.Cast) and is_as_static(cast.dest.type, op.result.type)):
        return False
    padded = _repad(rw, op, op.source, op.mixed_low, op.mixed_high, cast.dest.type)
    rw.replace(op, padded)
    rw.replace(cast, padded)
    return True


def _sliced_source(op: tensor.Pad) -> tensor.ExtractSlice | None:
    """The slice that `op` pads, if that is a plain box, and only its high ends are padded."""
    slice = op.source.producer
    if not isinstance(slice, tensor.ExtractSlice) or _padded_dims(op.mixed_low):
        return None
    return slice if slice.has_unit_strides and not slice.dropped_dims else None


def _padding_constant(op: tensor.Pad) -> object:
    return op.constant_padding and constant_of(op.constant_padding)


@canonicalizes(tensor.Pad)
def merge_orthogonal_pads(op: tensor.Pad, rw: Rewriter) -> bool:
    """pad(slice(pad(slice(x)))) = pad(slice(x)), if the pairs work on different dimensions."""
    inner = _sliced_source(op)
    first = inner and inner.source.producer
    if inner is None or not isinstance(first, tensor.Pad) or first.nofold:
        return False
    outer, value = _sliced_source(first), _padding_constant(op)
    if outer is None or value is None or value is not _padding_constant(first):
        return False
    ours, theirs = _padded_dims(op.mixed_high), _padded_dims(first.mixed_high)
    offsets, sizes, strides = inner.mixed_lists
    high = op.mixed_high
    for dim, outer_offset in enumerate(outer.mixed_offsets):
        starts_at_zero = constant_int(offsets[dim]) == 0
        if dim in theirs:
            is_whole = constant_int(sizes[dim]) == tensor_type(first.result).shape[dim]
            if dim in ours or not (starts_at_zero and is_whole):
                return False
            sizes[dim], high[dim] = outer.mixed_sizes[dim], first.mixed_high[dim]
        elif dim not in ours:
            high[dim] = 0
        if starts_at_zero and dim not in ours:
            offsets[dim] = outer_offset
        elif constant_int(outer_offset) != 0:
            return False
    slice = builders.extract_slice(rw, outer.source, offsets, sizes, strides)
    rw.replace(op, _repad(rw, op, slice, op.mixed_low, high, op.result.type))
    return True


@canonicalizes(tensor.Pad)
def pad_with_constants(op: tensor.Pad, rw: Rewriter) -> bool:
    """low[%c1] becomes low[1], if that makes a size of the result static."""
    low, high = with_constants(op.mixed_low, True), with_constants(op.mixed_high, True)
    type = _refined_type(op, op.source, low, high)
    if type is None or type is op.result.type:
        return False
    padded = _repad(rw, op, op.source, low, high, type)
    rw.replace_with(op, tensor.Cast, padded, dest=op.result.type)
    return True


@canonicalizes(tensor.Pad)
def chain_pads(op: tensor.Pad, rw: Rewriter) -> bool:
    """pad(pad(x, a, v), b, v) = pad(x, a + b, v)"""
    first = op.source.producer
    if not isinstance(first, tensor.Pad) or op.nofold or first.nofold:
        return False
    if op.constant_padding is None or op.constant_padding is not first.constant_padding:
        return False
    # Negative padding drops elements, which the second pad would not bring back.
    if any((constant_int(size) or 0) < 0 for size in first.mixed_low + first.mixed_high):
        return False
    high = [add_up(rw, [*pair]) for pair in zip(op.mixed_high, first.mixed_high, strict=True)]
    low = [add_up(rw, [*pair]) for pair in zip(op.mixed_low, first.mixed_low, strict=True)]
    type = _refined_type(op, first.source, low, high) or op.result.type
    padded = _repad(rw, op, first.source, low, high, type)
    rw.replace(op, builders.cast_if_needed(rw, padded, op.result.type))
    return True
