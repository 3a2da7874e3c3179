"""Making vector ops from Python values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from pyopt.dialects import arith, ub, vector
from pyopt.dialects._shaped import shaped_type
from pyopt.dialects.arith.attributes import NO_FAST_MATH, FastMath
from pyopt.dialects.vector.shapes import dims_of, permuted, vector_of, vector_type
from pyopt.dialects.vector.transfer_ops import default_permutation_map
from pyopt.ir import (
    AffineMap,
    FloatType,
    Operation,
    TensorType,
    Type,
    Value,
    VectorType,
    element_type,
)
from pyopt.rewrite.folding import create_or_fold
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, split_mixed

Make = Callable[..., Value]


def _maker(fold: bool) -> Make:
    return create_or_fold if fold else Builder.value


def poison(b: Builder, type: Type) -> Value:
    return b.value(ub.Poison, result=type)


def extract(b: Builder, source: Value, position: Iterable[Mixed], fold: bool = False) -> Value:
    dynamic, static = split_mixed(position)
    return _maker(fold)(b, vector.Extract, source, dynamic, static_position=static)


def insert(
    b: Builder, value: Value, dest: Value, position: Iterable[Mixed], fold: bool = False
) -> Value:
    dynamic, static = split_mixed(position)
    return _maker(fold)(b, vector.Insert, value, dest, dynamic, static_position=static)


def broadcast(b: Builder, source: Value, type: Type, fold: bool = False) -> Value:
    return _maker(fold)(b, vector.Broadcast, source, result=type)


def shape_cast(b: Builder, source: Value, type: Type, fold: bool = False) -> Value:
    return _maker(fold)(b, vector.ShapeCast, source, result=type)


def transpose(b: Builder, source: Value, permutation: Sequence[int]) -> Value:
    type = vector_of(permuted(dims_of(source.type), permutation), element_type(source.type))
    return b.value(vector.Transpose, source, permutation=permutation, result=type)


def extract_slice(b: Builder, source: Value, offsets: Sequence[int], sizes: Sequence[int]) -> Value:
    type = vector.ExtractStridedSlice.slice_type(vector_type(source), sizes)
    strides = [1] * len(sizes)
    return b.value(
        vector.ExtractStridedSlice,
        source,
        offsets=offsets,
        sizes=sizes,
        strides=strides,
        result=type,
    )


def insert_slice(b: Builder, value: Value, dest: Value, offsets: Sequence[int]) -> Value:
    strides = [1] * vector_type(value).rank
    return b.value(vector.InsertStridedSlice, value, dest, offsets=offsets, strides=strides)


def transfer_read(
    b: Builder,
    type: VectorType,
    base: Value,
    indices: Sequence[Value],
    padding: Value | None = None,
    map: AffineMap | None = None,
    mask: Value | None = None,
    in_bounds: Sequence[bool] | None = None,
) -> Value:
    """By default it pads with poison, along the last dimensions, which may be out of bounds."""
    map = map or default_permutation_map(shaped_type(base), type)
    return b.value(
        vector.TransferRead,
        base,
        indices,
        padding or poison(b, shaped_type(base).element),
        mask,
        permutation_map=map,
        in_bounds=[False] * len(map.results) if in_bounds is None else in_bounds,
        result=type,
    )


def transfer_write(
    b: Builder,
    value: Value,
    base: Value,
    indices: Sequence[Value],
    map: AffineMap | None = None,
    mask: Value | None = None,
    in_bounds: Sequence[bool] | None = None,
) -> vector.TransferWrite:
    """With the defaults of `transfer_read`. It has a result if `base` is a tensor."""
    map = map or default_permutation_map(shaped_type(base), vector_type(value))
    return b.op(
        vector.TransferWrite,
        value,
        base,
        indices,
        mask,
        permutation_map=map,
        in_bounds=[False] * len(map.results) if in_bounds is None else in_bounds,
        result=base.type if isinstance(base.type, TensorType) else None,
    )


def under_mask(b: Builder, op: Operation, mask: Value | None) -> Operation:
    """Move a new, unused op into a `vector.mask`, and return that; or `op` if there is no mask."""
    if mask is None:
        return op
    masking = b.op(vector.Mask, mask, outputs=op.result_types)
    with b.saved():
        b.new_block(masking.mask_region).insert(op)
        b.op(vector.Yield, op.results)
    return masking


_INTEGER_COMBINERS: dict[str, type[Operation]] = {
    "add": arith.AddI,
    "mul": arith.MulI,
    "minui": arith.MinUI,
    "minsi": arith.MinSI,
    "maxui": arith.MaxUI,
    "maxsi": arith.MaxSI,
    "and": arith.AndI,
    "or": arith.OrI,
    "xor": arith.XOrI,
}
_FLOAT_COMBINERS: dict[str, type[Operation]] = {
    "add": arith.AddF,
    "mul": arith.MulF,
    "minnumf": arith.MinNumF,
    "maxnumf": arith.MaxNumF,
    "minimumf": arith.MinimumF,
    "maximumf": arith.MaximumF,
}


def combine(
    b: Builder,
    kind: str,
    value: Value,
    acc: Value,
    mask: Value | None = None,
    fastmath: FastMath = NO_FAST_MATH,
) -> Value:
    """`value` combined with `acc` by a `vector.kind`; `acc` alone where the mask is false."""
    if isinstance(element_type(value.type), FloatType):
        combined = create_or_fold(b, _FLOAT_COMBINERS[kind], value, acc, fastmath=fastmath)
    else:
        combined = create_or_fold(b, _INTEGER_COMBINERS[kind], value, acc)
    return combined if mask is None else b.value(arith.Select, mask, combined, acc)
