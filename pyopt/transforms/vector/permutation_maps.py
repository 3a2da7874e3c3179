"""Moves the permutation and the broadcasts of a transfer's map into ops of their own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from pyopt.dialects import vector
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.shapes import (
    UNIT_DIM,
    dims_of,
    drop_leading,
    inverse_permutation,
    permuted,
    vector_of,
    vector_type,
)
from pyopt.ir import Value, VectorType, affine_dims
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable

PERMUTATION_MAP_LOWERING: Final[OpTable[Pattern]] = OpTable()


def minor_positions(dims: Sequence[int | None], rank: int) -> list[int] | None:
    """Where each of `dims` stands among the last dimensions of `rank`; None if one is further out.

    Broadcast dimensions take the places that are left, in order.
    """
    first = rank - len(dims)
    if any(dim is not None and dim < first for dim in dims):
        return None
    free = iter([place for place in range(len(dims)) if first + place not in dims])
    return [next(free) if dim is None else dim - first for dim in dims]


def is_minor_with_broadcasts(dims: Sequence[int | None], rank: int) -> bool:
    return len(dims) <= rank and minor_positions(dims, rank) == list(range(len(dims)))


def _is_simple(op: vector.Transfer) -> bool:
    """Whether the map has a result for each of the vector's dimensions, and no vector.mask is near."""
    return len(op.in_bounds) == op.vector_type.rank > 0 and op.masking_op is None


def _read_dims(rw: Rewriter, op: vector.TransferRead, type: VectorType, dims: list[int]) -> Value:
    map = op.permutation_map
    return builders.transfer_read(
        rw,
        type,
        op.base,
        op.indices,
        op.padding,
        map.with_results(permuted(map.results, dims)),
        op.mask,
        permuted(op.in_bounds, dims),
    )


@PERMUTATION_MAP_LOWERING.on(vector.TransferRead)
def transpose_after_read(op: vector.TransferRead, rw: Rewriter) -> bool:
    """read (d0, d1) -> (d1, d0)  =>  transpose(read (d0, d1) -> (d0, d1))"""
    places = minor_positions(op.base_dims, op.base_type.rank) if _is_simple(op) else None
    if places is None or places == sorted(places):
        return False
    order = inverse_permutation(places)
    type = vector_of(permuted(dims_of(op.result.type), order), op.vector_type.element)
    rw.replace(op, builders.transpose(rw, _read_dims(rw, op, type, order), places))
    return True


@PERMUTATION_MAP_LOWERING.on(vector.TransferRead)
def broadcast_after_read(op: vector.TransferRead, rw: Rewriter) -> bool:
    """read (d0, d1) -> (0, d1)  =>  broadcast(read (d0, d1) -> (d1))"""
    dims = op.base_dims
    count = next((place for place, dim in enumerate(dims) if dim is not None), len(dims))
    if not (count and _is_simple(op) and is_minor_with_broadcasts(dims[count:], op.base_type.rank)):
        return False
    part = _read_dims(rw, op, drop_leading(op.vector_type, count), list(range(count, len(dims))))
    rw.replace(op, builders.broadcast(rw, part, op.result.type))
    return True


@PERMUTATION_MAP_LOWERING.on(vector.TransferWrite)
def transpose_before_write(op: vector.TransferWrite, rw: Rewriter) -> bool:
    """write(v) (d0, d1) -> (d1, d0)  =>  write(transpose(v)) (d0, d1) -> (d0, d1)"""
    places = minor_positions(op.base_dims, op.base_type.rank) if _is_simple(op) else None
    if places is None or places == sorted(places):
        return False
    order = inverse_permutation(places)
    value = builders.transpose(rw, op.vector, order)
    in_bounds = permuted(op.in_bounds, order)
    rw.replace(
        op, builders.transfer_write(rw, value, op.base, op.indices, None, op.mask, in_bounds)
    )
    return True


def _with_leading_ones(rw: Rewriter, value: Value, count: int) -> Value:
    type = vector_of([UNIT_DIM] * count + dims_of(value.type), vector_type(value).element)
    return builders.broadcast(rw, value, type)


@PERMUTATION_MAP_LOWERING.on(vector.TransferWrite)
def write_skipped_dims(op: vector.TransferWrite, rw: Rewriter) -> bool:
    """write(v : 4) (d0, d1) -> (d0)  =>  write(broadcast(v) : 1x4) (d0, d1) -> (d1, d0)"""
    rank = op.base_type.rank
    if not _is_simple(op) or minor_positions(op.base_dims, rank) is not None:
        return False
    used = sorted([dim for dim in op.base_dims if dim is not None])
    skipped = [dim for dim in range(used[0], rank) if dim not in used]
    value, mask = _with_leading_ones(rw, op.vector, len(skipped)), op.mask
    if mask is not None:
        wide = _with_leading_ones(rw, mask, len(skipped))
        order, dims = inverse_permutation(skipped + used), dims_of(wide.type)
        ones_last = [*range(len(skipped), len(dims)), *range(len(skipped))]  # as mlir-opt has it
        is_same = permuted(dims, ones_last) == permuted(dims, order)
        mask = builders.transpose(rw, wide, ones_last if is_same else order)
    results = [*permuted(affine_dims(rank), skipped), *op.permutation_map.results]
    map, in_bounds = op.permutation_map.with_results(results), [True] * len(skipped) + op.in_bounds
    rw.replace(op, builders.transfer_write(rw, value, op.base, op.indices, map, mask, in_bounds))
    return True
