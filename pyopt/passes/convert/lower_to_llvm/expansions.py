"""Expands the vector ops that none of the other lowering passes takes."""

from __future__ import annotations

from itertools import product
from math import prod

from pyopt.dialects import arith, vector
from pyopt.dialects.vector import builders as vectors
from pyopt.ir import Value, VectorType
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable

PATTERNS: OpTable[Pattern] = OpTable()


def _vector(value: Value) -> VectorType:
    assert isinstance(value.type, VectorType)
    return value.type


def _reduce_rows(b: Builder, op: vector.MultiDimReduction, mask: Value | None) -> Value:
    """The reduced dimensions move to the end and merge, and each row is one vector.reduction."""
    shape = _vector(op.source).shape
    reduced = sorted(op.reduction_dims)
    kept = [dim for dim in range(len(shape)) if dim not in reduced]
    outer = [shape[dim] for dim in kept]

    def as_rows(value: Value) -> Value:
        rows = _vector(value).with_shape([*outer, prod([shape[dim] for dim in reduced])])
        return vectors.shape_cast(b, vectors.transpose(b, value, kept + reduced), rows)

    source, masks, result = as_rows(op.source), mask and as_rows(mask), op.acc
    for position in product(*map(range, outer)):
        row, acc, lanes = [
            vectors.extract(b, whole, position) if whole and kept else whole
            for whole in (source, op.acc, masks)
        ]
        reduction = b.op(vector.Reduction, row, acc, kind=op.kind, dest=_vector(source).element)
        total = vectors.under_mask(b, reduction, lanes).results[0]
        result = vectors.insert(b, total, result, position) if kept else total
    return result


@PATTERNS.on(vector.MultiDimReduction)
def expand_reduction(op: vector.MultiDimReduction, rw: Rewriter) -> bool:
    if isinstance(op.parent, vector.Mask) or _vector(op.source).is_scalable:
        return False
    rw.replace(op, _reduce_rows(rw, op, None))
    return True


@PATTERNS.on(vector.Mask)
def expand_mask(op: vector.Mask, rw: Rewriter) -> bool:
    """vector.mask %m { vector.transfer_read ... }  =>  vector.transfer_read ..., %m"""
    masked = op.masked_op
    if op.passthru is not None:
        return False
    if isinstance(masked, vector.MultiDimReduction) and not _vector(op.mask).is_scalable:
        rw.replace(op, _reduce_rows(rw, masked, op.mask))
        return True
    if not isinstance(masked, (vector.TransferRead, vector.TransferWrite)):
        return False
    mask = op.mask if masked.mask is None else rw.value(arith.AndI, op.mask, masked.mask)
    rw.move_before(masked, op)
    rw.update(masked, mask=mask)
    rw.replace(op, masked)
    return True


@PATTERNS.on(vector.Scan)
def expand_scan(op: vector.Scan, rw: Rewriter) -> bool:
    """The scanned dimension moves to the front, and its slices are combined one by one."""
    type, dim = _vector(op.source), op.reduction_dim
    if type.is_scalable:
        return False
    order = [dim, *[other for other in range(type.rank) if other != dim]]
    source = result = vectors.transpose(rw, op.source, order)
    slices = [vectors.extract(rw, source, [number]) for number in range(type.shape[dim])]
    if not op.inclusive:
        start = op.initial_value if type.rank > 1 else vectors.extract(rw, op.initial_value, [])
        slices = [start, *slices[:-1]]
    running = slices[0]
    for number, part in enumerate(slices):
        running = vectors.combine(rw, op.kind, running, part) if number else part
        result = vectors.insert(rw, running, result, [number])
    restored = vectors.transpose(rw, result, [order.index(other) for other in range(type.rank)])
    rw.replace(op, [restored, vectors.broadcast(rw, running, op.accumulated_value.type)])
    return True
