"""Splitting a block at an op that is lowered to branches."""

from __future__ import annotations

from pyopt.ir import Block, Operation, Region
from pyopt.ir.traits import SINGLE_BLOCK
from pyopt.rewrite.conversion import Conversion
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


def split_before(rw: Conversion, op: Operation) -> tuple[Region, Block, Block]:
    """Its region, a block of the ops before it, and the block that it now starts.

    The earlier ops move, and not the later: those would move again for each such op.
    """
    rest, region = op.block, op.region
    assert rest is not None
    assert region is not None
    rw.lasting_changes += 1
    start = region.insert(Block(), rest)
    start.take_entrance(rest)
    while rest.first_op is not None and rest.first_op is not op:
        start.insert(rest.first_op)
    rw.before(op)
    return region, start, rest
