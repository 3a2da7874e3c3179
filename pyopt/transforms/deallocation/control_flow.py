"""The shapes of control flow that the deallocation passes accept."""

from __future__ import annotations

from pyopt.analysis.buffer_uses import buffers_among
from pyopt.ir.core import Block, Operation, Region
from pyopt.ir.dominance import post_order
from pyopt.spec.interfaces import RegionBranch

UNKNOWN_REGIONS = (
    "All operations with attached regions need to implement the RegionBranchOpInterface."
)


def has_unknown_regions(op: Operation) -> bool:
    """Whether values may pass between its regions, or out of them, by ways that are not known."""
    count = len(op.regions)
    return (count > 1 or (count == 1 and bool(op.results))) and not isinstance(op, RegionBranch)


def blocks_in_order(region: Region, function: Operation, allow_cycles: bool = False) -> list[Block]:
    """Each reachable block after those that lead to it, other than round a cycle.

    The unreachable ones follow if they pass on buffers, as those need flags to stay valid.
    """
    if len(region.blocks) <= 1:
        return region.blocks
    order = post_order(region.blocks[:1])
    finished: set[Block] = set()
    for block in order:
        if not (allow_cycles or finished.issuperset(block.successors)):
            raise function.plain_error("Only structured control-flow loops are supported.")
        finished.add(block)
    unreachable = [block for block in region.blocks if block not in finished]
    passed = [value for block in unreachable for value in block.terminator.operands]
    return order[::-1] + (unreachable if buffers_among(passed) else [])
