"""Folds of transfers, loads and stores."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.dialects.memref import casts as memref_casts
from pyopt.dialects.tensor import casts as tensor_casts
from pyopt.dialects.vector.facts import uniform_mask
from pyopt.dialects.vector.footprints import last_write_near, reads_back, same_lanes
from pyopt.dialects.vector.shapes import dims_of
from pyopt.ir import DYNAMIC, Operation
from pyopt.rewrite.rules import IN_PLACE, Folded, folds
from pyopt.spec.mixed import constant_int


@folds(vector.TransferRead)
def read_after_write(op: vector.TransferRead) -> Folded:
    """read(write(v, t[i])[i]) = v, past any writes elsewhere"""
    write = last_write_near(op)
    return write.vector if write is not None and reads_back(op, write) else None


def _moves_whole_base(op: vector.Transfer) -> bool:
    return (
        op.permutation_map.is_identity
        and dims_of(op.vector.type) == [(size, False) for size in op.base_type.shape]
        and not op.may_be_out_of_bounds
        and all(constant_int(index) == 0 for index in op.indices)
    )


@folds(vector.TransferWrite)
def write_after_read(op: vector.TransferWrite) -> Folded:
    """write(read(t[i]), t[i]) = t; and write(read(t), u) = t, if both move the whole tensor"""
    read = op.vector.producer
    if not (op.on_tensor and isinstance(read, vector.TransferRead)):
        return None
    if read.base.type is not op.base.type or op.mask is not read.mask:
        return None
    if op.masking_op or read.masking_op:
        return None
    copies = op.indices and op.mask is None and _moves_whole_base(op) and _moves_whole_base(read)
    return read.base if copies or (read.base is op.base and same_lanes(op, read)) else None


@folds(vector.Transfer)
def mark_in_bounds(op: vector.Transfer) -> Folded:
    """A dimension is in bounds if its constant start and its length fit the base's size."""
    if not op.may_be_out_of_bounds:
        return None
    flags, dims, shape = op.in_bounds, op.base_dims, op.base_type.shape
    for position, (dim, (size, scalable)) in enumerate(
        zip(dims, dims_of(op.vector.type), strict=False)
    ):
        if dim is not None and not scalable and shape[dim] != DYNAMIC:
            start = constant_int(op.indices[dim])
            flags[position] |= start is not None and start + size <= shape[dim]
    if all(flag for flag, dim in zip(flags, dims, strict=True) if dim is not None):
        flags = [True] * len(flags)
    if flags == op.in_bounds:
        return None
    op.update(in_bounds=flags)
    return IN_PLACE


@folds(vector.Transfer)
def drop_full_mask(op: vector.Transfer) -> Folded:
    if op.mask is None or not uniform_mask(op.mask):
        return None
    op.update(mask=None)
    return IN_PLACE


@folds(vector.Transfer, vector.PlainAccess, vector.MaskedLoad, vector.MaskedStore)
def access_through_cast(op: Operation) -> Folded:
    """load(cast(m)) = load(m)"""
    is_read = isinstance(op, vector.TransferRead)
    changed = memref_casts.bypass_casts(op) or (is_read and tensor_casts.bypass_casts(op))
    return IN_PLACE if changed else None
