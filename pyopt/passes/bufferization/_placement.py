"""What the passes that move allocations and deallocations ask about a buffer."""

from __future__ import annotations

from pyopt.analysis.buffer_uses import BufferUses
from pyopt.ir import Block, Operation
from pyopt.ir.dominance import Dominance


def common_block(uses: BufferUses, dominance: Dominance) -> Block | None:
    """The nearest block that dominates, or post-dominates, each name of the buffer and each use."""
    blocks = [name.block for name in uses.names] + [use.op.block for use in uses.uses]
    common = blocks[0]
    for block in dict.fromkeys(blocks):
        if common is not None and block is not None:
            common = dominance.common_dominator(common, block)
    return common


def last_in(block: Block, ops: list[Operation]) -> Operation | None:
    """The last op of `block` that is, or contains, one of `ops`."""
    last = None
    for op in map(block.ancestor_of, ops):
        if op is not None and (last is None or last.is_before(op)):
            last = op
    return last
