"""Patterns of transfers on tensors."""

from __future__ import annotations

from pyopt.dialects import tensor, vector
from pyopt.dialects._shaped import shaped_type
from pyopt.dialects._slice_lists import same_mixed_lists, slice_fields
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.footprints import (
    WRITES,
    footprint,
    is_unmasked,
    last_write_near,
    same_lanes,
)
from pyopt.dialects.vector.shapes import dims_of, inverse_permutation, permuted, vector_of
from pyopt.ir import VectorType
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import constant_int


def _is_plain(op: vector.Transfer) -> bool:
    has_scalars = not isinstance(op.base_type.element, VectorType)
    return has_scalars and is_unmasked(op) and not op.may_be_out_of_bounds


@canonicalizes(vector.TransferRead)
def read_rearranged_write(op: vector.TransferRead, rw: Rewriter) -> bool:
    """read(write(v, t[i])[i]) = transpose(broadcast(v)), if both cover the same elements"""
    write = op.base.producer
    if not (isinstance(write, vector.TransferWrite) and _is_plain(op) and _is_plain(write)):
        return False
    read_dims = op.base_dims
    if op.indices != write.indices or footprint(op) != footprint(write):
        return False
    if any(dim not in read_dims for dim in write.base_dims):
        return False
    order = [position for position, dim in enumerate(read_dims) if dim not in write.base_dims]
    order += [read_dims.index(dim) for dim in write.base_dims]
    type = vector_of(permuted(dims_of(op.result.type), order), op.vector_type.element)
    wide = builders.broadcast(rw, write.vector, type)
    rw.replace(op, builders.transpose(rw, wide, inverse_permutation(order)))
    return True


@canonicalizes(vector.TransferWrite)
def skip_overwritten_write(op: vector.TransferWrite, rw: Rewriter) -> bool:
    """write(y, write(x, t[i])[i]) = write(y, t[i]), past any writes elsewhere"""
    earlier = last_write_near(op)
    if earlier is None or op.masking_op is not None:
        return False
    if not (same_lanes(op, earlier) and op.mask is earlier.mask):
        return False
    later = WRITES.sole_heir(op, earlier)
    if later is not None:
        WRITES.bypass(rw, later)
    return later is not None


def _overwrites_base(op: vector.TransferWrite) -> bool:
    whole = [(size, False) for size in op.base_type.shape]
    at_origin = all(constant_int(index) == 0 for index in op.indices)
    return at_origin and op.mask is None and footprint(op) == whole


@canonicalizes(tensor.InsertSlice)
def write_into_destination_slice(op: tensor.InsertSlice, rw: Rewriter) -> bool:
    """insert_slice(extract_slice(write(v, t)), d) = insert_slice(write(v, extract_slice(d)), d)

    The write covers all of t, so what t held does not matter, and it can then be done in place.
    """
    slice = op.source.producer
    if not (isinstance(slice, tensor.ExtractSlice) and op.source.has_one_use):
        return False
    write = slice.source.producer
    if not (isinstance(write, vector.TransferWrite) and slice.source.has_one_use):
        return False
    if not (op.has_unit_strides and slice.has_unit_strides and slice.has_zero_offsets):
        return False
    rank = len(write.in_bounds)
    if not rank == len(write.indices) == shaped_type(op.source).rank or not _overwrites_base(write):
        return False
    if not same_mixed_lists(op.mixed_sizes, slice.mixed_sizes):
        return False
    rw.locate(slice)
    fields = slice_fields(*op.mixed_lists)
    part = rw.value(tensor.ExtractSlice, op.dest, result=op.source.type, **fields)
    rw.locate(write)
    moved = builders.transfer_write(rw, write.vector, part, write.indices, write.permutation_map)
    rw.update(op, source=moved.results[0])
    return True
