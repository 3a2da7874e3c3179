"""Splitting a block at an op that is lowered to branches."""

from __future__ import annotations

from pyopt.ir import Block, Operation, Region
from pyopt.ir.traits import SINGLE_BLOCK
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.declaration import declaration_of
from pyopt.spec.fields import BlockBodies, BlockBody, OptionalBlockBody


def can_branch_around(op: Operation) -> bool:
    """Whether its region may have more blocks: that of an scf.for, for one, may not."""
    parent = op.parent
    if parent is None or parent.has(SINGLE_BLOCK):
        return False
    declared = declaration_of(parent.info)
    is_limited = any(
        isinstance(f, BlockBody | OptionalBlockBody | BlockBodies) for f in declared.regions
    )
    return not (is_limited or declared.implicit_terminator)


def split_before(rw: Rewriter, op: Operation) -> tuple[Region, Block, Block]:
    """Its region, the block that held it, and the new block that it now starts."""
    start, region = op.block, op.region
    assert start is not None
    assert region is not None
    return region, start, rw.split_block(start, op)
