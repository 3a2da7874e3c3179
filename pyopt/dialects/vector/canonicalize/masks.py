"""Patterns that make masks constant, and that move rearrangements into them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, vector
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.vector.facts import uniform_mask, vscale_multiple
from pyopt.dialects.vector.shapes import UNIT_DIM, dims_of, permuted, vector_type
from pyopt.ir import DYNAMIC, Operation, VectorType
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import Mixed, constant_int


def _bounds_of(op: Operation | None) -> Sequence[Mixed] | None:
    if isinstance(op, vector.ConstantMask):
        return op.mask_dim_sizes
    return op.bounds if isinstance(op, vector.CreateMask) else None


def _replace_with_mask(op: Operation, rw: Rewriter, bounds: Sequence[Mixed]) -> bool:
    """`bounds` are all values, or all numbers."""
    type = op.results[0].type
    if isinstance(bounds[0], int):
        sizes = bounds if all(bounds) else [0] * len(bounds)
        rw.replace_with(op, vector.ConstantMask, mask_dim_sizes=sizes, result=type)
    else:
        rw.replace_with(op, vector.CreateMask, bounds, result=type)
    return True


@canonicalizes(vector.CreateMask)
def create_constant_mask(op: vector.CreateMask, rw: Rewriter) -> bool:
    """create_mask %c2, %c4_vscale : 3x[4] = constant_mask [2, 4]"""
    sizes = []
    for bound, (size, scalable) in zip(
        op.bounds, dims_of(op.result.type) or [UNIT_DIM], strict=True
    ):
        number = constant_int(bound)
        if number is None:
            number = vscale_multiple(bound)
            if number is None or number < size:
                return False
        elif scalable and number >= 0:
            return False
        sizes.append(min(max(number, 0), size))
    return _replace_with_mask(op, rw, sizes)


@canonicalizes(vector.Extract)
def extract_from_create_mask(op: vector.Extract, rw: Rewriter) -> bool:
    """create_mask(n, m)[i] = create_mask(m) if i < n, and all false if not"""
    mask, type = op.source.producer, op.result.type
    if not (isinstance(mask, vector.CreateMask) and isinstance(type, VectorType)):
        return False
    is_false, is_inside = uniform_mask(op.source) is False, True
    for index, value, (size, scalable) in zip(
        op.static_position, mask.bounds, dims_of(op.source.type), strict=False
    ):
        bound = constant_int(value)
        if bound is None or (index == DYNAMIC and (scalable or bound < size)):
            is_inside = False
        elif index >= bound:
            is_false = True
    if is_false:
        rw.replace(op, constant(rw, 0, type))
        return True
    rest = mask.bounds[len(op.static_position) :]
    return is_inside and bool(rest) and _replace_with_mask(op, rw, rest)


@canonicalizes(vector.ExtractStridedSlice)
def slice_of_create_mask(op: vector.ExtractStridedSlice, rw: Rewriter) -> bool:
    """extract_strided_slice(create_mask(n), offset) = create_mask(n - offset)"""
    if not isinstance(op.source.producer, vector.CreateMask):
        return False
    bounds = op.source.producer.bounds
    for dim, offset in enumerate(op.offsets):
        bounds[dim] = rw.value(arith.SubI, bounds[dim], constant(rw, offset))
    return _replace_with_mask(op, rw, bounds)


@canonicalizes(vector.ExtractStridedSlice)
def slice_of_constant_mask(op: vector.ExtractStridedSlice, rw: Rewriter) -> bool:
    """extract_strided_slice(constant_mask [3], offset 1) = constant_mask [2]"""
    if not isinstance(op.source.producer, vector.ConstantMask):
        return False
    bounds = list(op.source.producer.mask_dim_sizes)
    for dim, (offset, size) in enumerate(zip(op.offsets, op.sizes, strict=True)):
        bounds[dim] = min(max(bounds[dim] - offset, 0), size)
    return _replace_with_mask(op, rw, bounds)


@canonicalizes(vector.ShapeCast)
def drop_trailing_ones_of_mask(op: vector.ShapeCast, rw: Rewriter) -> bool:
    """shape_cast(mask(n, 1) : 4x1 to 4) = mask(n)"""
    bounds = _bounds_of(op.source.producer)
    dims = dims_of(op.source.type)
    while len(dims) > 1 and dims[-1] == UNIT_DIM:
        dims.pop()
    if bounds is None or not dims or dims != dims_of(op.result.type):
        return False
    if any(constant_int(bound) != 1 for bound in bounds[len(dims) :]):
        return False
    return _replace_with_mask(op, rw, bounds[: len(dims)])


@canonicalizes(vector.Transpose)
def transpose_mask(op: vector.Transpose, rw: Rewriter) -> bool:
    """transpose(mask(n, m)) = mask(m, n)"""
    bounds = _bounds_of(op.source.producer)
    if bounds is None or not vector_type(op.source).rank:
        return False
    return _replace_with_mask(op, rw, permuted(bounds, op.permutation))


@canonicalizes(vector.Mask)
def empty_mask_to_select(op: vector.Mask, rw: Rewriter) -> bool:
    """mask %m, %passthru { yield x } = select(%m, x, %passthru)"""
    if op.masked_op is not None or op.passthru is None or len(op.results) != 1:
        return False
    yielded = op.mask_region.entry.terminator.operands[0]
    rw.replace_with(op, arith.Select, op.mask, yielded, op.passthru)
    return True
