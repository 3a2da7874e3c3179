"""Patterns of masked and indexed loads and stores."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.dialects.vector.facts import dense_of, uniform_mask
from pyopt.dialects.vector.shapes import rank_of, vector_type
from pyopt.ir import MemRefType, Value
from pyopt.ir.strides import has_unit_last_stride
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


def _is_contiguous(base: Value, lanes: Value) -> bool:
    """Whether a plain load or store can stand for an access to consecutive elements."""
    type = base.type
    fits = isinstance(type, MemRefType) and type.rank >= rank_of(lanes.type)
    return fits and isinstance(type, MemRefType) and has_unit_last_stride(type)


@canonicalizes(vector.LoadUnderMask, vector.Gather)
def load_no_lanes(op: vector.LoadUnderMask | vector.Gather, rw: Rewriter) -> bool:
    if uniform_mask(op.mask) is not False:
        return False
    rw.replace(op, op.pass_thru)
    return True


@canonicalizes(vector.StoreUnderMask, vector.Scatter)
def store_no_lanes(op: vector.StoreUnderMask | vector.Scatter, rw: Rewriter) -> bool:
    if uniform_mask(op.mask) is not False:
        return False
    rw.replace(op, [op.base] if op.results else [])
    return True


@canonicalizes(vector.LoadUnderMask)
def load_all_lanes(op: vector.LoadUnderMask, rw: Rewriter) -> bool:
    if not (uniform_mask(op.mask) and _is_contiguous(op.base, op.mask)):
        return False
    rw.replace_with(op, vector.Load, op.base, op.indices, result=op.result.type)
    return True


@canonicalizes(vector.StoreUnderMask)
def store_all_lanes(op: vector.StoreUnderMask, rw: Rewriter) -> bool:
    if not (uniform_mask(op.mask) and _is_contiguous(op.base, op.mask)):
        return False
    rw.replace_with(op, vector.Store, op.value_to_store, op.base, op.indices)
    return True


def _has_consecutive_lanes(op: vector.IndexedAccess) -> bool:
    type = vector_type(op.indices)
    if type.rank != 1 or not _is_contiguous(op.base, op.indices):
        return False
    if isinstance(op.indices.producer, vector.Step):
        return True
    dense = None if type.is_scalable else dense_of(op.indices)
    return dense is not None and dense.integers() == list(range(type.element_count))


@canonicalizes(vector.Gather)
def gather_consecutive(op: vector.Gather, rw: Rewriter) -> bool:
    """gather m[i][0, 1, 2, ...] = maskedload m[i]"""
    if op.masking_op or not _has_consecutive_lanes(op):
        return False
    operands = (op.base, op.offsets, op.mask, op.pass_thru)
    rw.replace_with(op, vector.MaskedLoad, *operands, result=op.result.type)
    return True


@canonicalizes(vector.Scatter)
def scatter_consecutive(op: vector.Scatter, rw: Rewriter) -> bool:
    """scatter m[i][0, 1, 2, ...] = maskedstore m[i]"""
    if op.results or not _has_consecutive_lanes(op):
        return False
    rw.replace_with(op, vector.MaskedStore, op.base, op.offsets, op.mask, op.value_to_store)
    return True
