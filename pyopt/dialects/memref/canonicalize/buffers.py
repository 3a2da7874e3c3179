"""Patterns on allocations, copies and sizes."""

from __future__ import annotations

from pyopt.dialects import memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects._slice_lists import with_constants
from pyopt.dialects.arith.builders import convert
from pyopt.ir import Operation, Use, Value, index
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import split_mixed


@canonicalizes(memref.AllocLike)
def allocate_static(op: memref.AllocLike, rw: Rewriter) -> bool:
    """alloc(%c4) : memref<?xf32> = cast(alloc() : memref<4xf32>)"""
    dynamic, shape = split_mixed(with_constants(op.mixed_sizes))
    if len(dynamic) == len(op.dynamic_sizes):
        return False
    fields = {"memref": op.type.with_shape(shape), "alignment": op.alignment}
    buffer = rw.value(type(op), dynamic, op.symbol_operands, **fields)
    rw.replace_with(op, memref.Cast, buffer, dest=op.type)
    return True


def _is_write_or_free(use: Use) -> bool:
    return isinstance(use.op, memref.Dealloc) or (
        isinstance(use.op, memref.Store) and use.index == 1
    )


@canonicalizes(memref.AllocLike, memref.Realloc)
def drop_unread_buffer(op: Operation, rw: Rewriter) -> bool:
    """A buffer that is only stored to and freed goes, with those ops."""
    use = op.results[0].first_use
    while use is not None:
        if not _is_write_or_free(use):
            return False
        use = use.next_use
    users = op.users
    if isinstance(op, memref.Realloc) and any(isinstance(user, memref.Dealloc) for user in users):
        rw.op(memref.Dealloc, op.source)  # or nothing would free it
    for user in users:
        rw.erase(user)
    rw.erase(op)
    return True


@canonicalizes(memref.Copy)
def drop_idle_copy(op: memref.Copy, rw: Rewriter) -> bool:
    """A copy of no elements, or of a buffer to itself."""
    shapes = memref_type(op.source).shape + memref_type(op.target).shape
    if op.source is not op.target and 0 not in shapes:
        return False
    rw.erase(op)
    return True


def _is_plainly_available(value: Value, early: Operation, user: Operation) -> bool:
    """Whether `value`, which `user` uses, is defined by the time of `early`, which dominates it."""
    if value.block is early.block:
        return value.producer is None or value.producer.is_before(early)
    region = value.block.region
    is_outside = region is not None and region is not early.region and region.encloses(early.region)
    return user.block is early.block or is_outside


@canonicalizes(memref.Dim)
def size_of_reshape(op: memref.Dim, rw: Rewriter) -> bool:
    """dim(reshape(m, shape), i) = load shape[i], read at the reshape, before `shape` can change."""
    reshape = op.source.producer
    if not (isinstance(reshape, memref.Reshape) and _is_plainly_available(op.index, reshape, op)):
        return False
    rw.after(reshape)
    size = rw.value(memref.Load, reshape.shape, [op.index])
    rw.replace(op, convert(rw, size, index))
    return True
