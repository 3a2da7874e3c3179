"""Folds of constant_mask and mask."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.dialects.vector.facts import uniform_mask
from pyopt.rewrite.rules import IN_PLACE, Folded, folds


@folds(vector.ConstantMask)
def uniform_constant_mask(op: vector.ConstantMask) -> Folded:
    lane = uniform_mask(op.result)
    return None if lane is None else int(lane)


@folds(vector.Mask)
def needless_mask(op: vector.Mask) -> Folded:
    """mask %all_true { op } = op; mask %m { yield x } = x"""
    inner, yielded = op.masked_op, op.mask_region.entry.terminator.operands
    if inner is None:
        return list(yielded) if yielded and op.passthru is None else None
    if not uniform_mask(op.mask):
        return None
    inner.move_before(op)
    return list(yielded) or IN_PLACE
