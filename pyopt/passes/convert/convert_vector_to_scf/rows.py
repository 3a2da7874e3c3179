"""One row of a transfer: the part with a given index in the vector's first dimension."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, vector
from pyopt.dialects._shaped_builders import folded_dim
from pyopt.dialects.affine.builders import composed_apply
from pyopt.dialects.scf.builders import Arm, ForBody, build_for, build_if
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.shapes import drop_leading, rank_of
from pyopt.ir import Operation, Value, affine_dim
from pyopt.ir.traits import ALLOCATION_SCOPE
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder


def build_unvisited(b: Builder, build: Callable[[Builder], Operation]) -> list[Value]:
    """The results of a new op whose contents the driver meets only on its next sweep.

    That is when mlir-opt meets them, which decides the order of the constants.
    """
    silent = Builder()
    silent.block, silent.anchor, silent.origin, silent.offset = (
        b.block,
        b.anchor,
        b.origin,
        b.offset,
    )
    op = build(silent)
    b.inserted(op)
    return op.results


def loop(b: Builder, bounds: Sequence[Value], inits: Sequence[Value], body: ForBody) -> list[Value]:
    lower, upper, step = bounds
    return build_unvisited(b, lambda b: build_for(b, lower, upper, step, inits, body))


def row_indices(b: Builder, op: vector.Transfer, row: Value) -> list[Value]:
    indices, dim = op.indices, op.base_dims[0]
    if dim is not None:
        indices[dim] = composed_apply(b, affine_dim(0) + affine_dim(1), [indices[dim], row])
    return indices


def mask_selects_rows(op: vector.Transfer) -> bool:
    """Whether the mask has a single lane for each row."""
    return op.mask is not None and rank_of(op.mask.type) == 1 and op.base_dims[0] is not None


def if_row_is_active(
    b: Builder, op: vector.Transfer, row: Value, then: Arm, otherwise: Arm | None = None
) -> list[Value]:
    """`then`, under an scf.if if the row may be out of bounds or masked off. Returns the results."""
    conditions = []
    dim = op.base_dims[0]
    if dim is not None and not op.in_bounds[0]:
        size = folded_dim(b, op.base, dim)
        conditions.append(b.value(arith.CmpI, size, row_indices(b, op, row)[dim], predicate="sgt"))
    if op.mask is not None and mask_selects_rows(op):
        conditions.append(builders.extract(b, op.mask, [row]))
    if not conditions:
        return list(then(b) or ())
    condition = b.value(arith.AndI, *conditions) if len(conditions) > 1 else conditions[0]
    return build_unvisited(b, lambda b: build_if(b, condition, then, otherwise, with_else=True))


def read_row(b: Builder, op: vector.TransferRead, indices: Sequence[Value]) -> vector.Transfer:
    """Without a mask."""
    map = op.permutation_map.with_results(op.permutation_map.results[1:])
    type = drop_leading(op.vector_type)
    row = builders.transfer_read(b, type, op.base, indices, op.padding, map, None, op.in_bounds[1:])
    assert isinstance(row.producer, vector.Transfer)
    return row.producer


def write_row(
    b: Builder, op: vector.Transfer, row: Value, base: Value, indices: Sequence[Value]
) -> vector.Transfer:
    """Without a mask."""
    map = op.permutation_map.with_results(op.permutation_map.results[1:])
    return builders.transfer_write(b, row, base, indices, map, None, op.in_bounds[1:])


def obstacle(op: vector.Transfer, lower_tensors: bool) -> str:
    """Why it cannot be split into rows, or ""."""
    dims = [dim for dim in op.base_dims if dim is not None]
    if op.masking_op is not None:
        return "it is inside a vector.mask; run --lower-vector-mask first"
    if op.on_tensor and not lower_tensors:
        return "it is on a tensor, and lower-tensors is not set"
    if op.vector_type.scalable[0]:
        return "its first dimension is scalable"
    if op.vector_type.element is not op.base_type.element:
        return "the vector and the base have different element types"
    if op.mask is not None and dims != sorted(dims):
        return "its mask has its dimensions in another order than the vector"
    return "" if op.enclosing_with(ALLOCATION_SCOPE) else "it is not inside a function"


class RowLowering:
    """Takes the first dimension off each transfer whose rank is above the target."""

    def __init__(self, target_rank: int, lower_tensors: bool) -> None:
        self.target_rank = target_rank
        self.lower_tensors = lower_tensors

    def can_split(self, op: vector.Transfer) -> bool:
        return op.vector_type.rank > self.target_rank and not obstacle(op, self.lower_tensors)

    def lower(self, op: vector.Transfer, rw: Rewriter) -> bool:
        raise NotImplementedError
