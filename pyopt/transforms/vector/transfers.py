"""Transfers of rank 0 or 1 as plain and masked loads and stores."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.dialects._shaped_builders import folded_dim
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.shapes import UNIT_DIM, dims_of, vector_of
from pyopt.dialects.vector.transfer_ops import is_minor_identity
from pyopt.ir import MemRefType, VectorType
from pyopt.ir.strides import has_unit_last_stride
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.vector.permutation_maps import is_minor_with_broadcasts


def _is_one_access(op: vector.Transfer, type: VectorType) -> bool:
    base = op.base_type
    if op.masking_op or op.may_be_out_of_bounds or op.vector_type.rank > 1:
        return False
    if op.mask is not None and type.rank != 1:
        return False
    holds_it = base.element is type or base.element is type.element
    return holds_it and isinstance(base, MemRefType) and has_unit_last_stride(base)


def read_to_load(op: vector.TransferRead, rw: Rewriter) -> bool:
    """transfer_read %m[%i] {in_bounds}  =>  load %m[%i], or maskedload with the padding"""
    dims = dims_of(op.result.type)
    for position, dim in enumerate(op.base_dims):
        dims[position] = UNIT_DIM if dim is None else dims[position]
    type = vector_of(dims, op.vector_type.element)
    if not (is_minor_with_broadcasts(op.base_dims, len(op.indices)) and _is_one_access(op, type)):
        return False
    if op.mask is None:
        loaded = rw.value(vector.Load, op.base, op.indices, result=type)
    else:
        padding = builders.broadcast(rw, op.padding, type)
        loaded = rw.value(vector.MaskedLoad, op.base, op.indices, op.mask, padding, result=type)
    rw.replace(
        op, builders.broadcast(rw, loaded, op.result.type) if None in op.base_dims else loaded
    )
    return True


def write_to_store(op: vector.TransferWrite, rw: Rewriter) -> bool:
    """transfer_write %v, %m[%i] {in_bounds}  =>  store %v, %m[%i], or maskedstore"""
    if not (is_minor_identity(op.permutation_map) and _is_one_access(op, op.vector_type)):
        return False
    if op.mask is None:
        rw.replace_with(op, vector.Store, op.vector, op.base, op.indices)
    else:
        rw.replace_with(op, vector.MaskedStore, op.base, op.indices, op.mask, op.vector)
    return True


def mask_out_of_bounds_lanes(op: vector.Transfer, rw: Rewriter) -> bool:
    """transfer %m[%i]  =>  transfer %m[%i], create_mask(dim(%m) - %i) {in_bounds}"""
    if op.in_bounds != [False] or op.vector_type.rank != 1 or op.masking_op:
        return False
    dim = op.base_dims[0]
    if dim is None:
        return False
    room = rw.value(arith.SubI, folded_dim(rw, op.base, dim), op.indices[dim])
    mask = rw.value(vector.CreateMask, [room], result=op.expected_mask_type)
    if op.mask is not None:
        mask = rw.value(arith.AndI, mask, op.mask)
    rw.update(op, mask=mask, in_bounds=[True])
    return True
