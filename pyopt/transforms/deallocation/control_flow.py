"""The shapes of control flow that the deallocation passes accept."""

from __future__ import annotations

from pyopt.analysis.buffer_uses import buffers_among
from pyopt.dialects import cf
from pyopt.ir.core import Block, Operation, Region
from pyopt.ir.dominance import post_order
from pyopt.spec.builder import Builder
from pyopt.spec.interfaces import Branch, RegionBranch

UNKNOWN_REGIONS = (
    "All operations with attached regions need to implement the RegionBranchOpInterface."
)


def has_unknown_regions(op: Operation) -> bool:
    """Whether values may pass between its regions, or out of them, by ways that are not known."""
    count = len(op.regions)
    return (count > 1 or (count == 1 and bool(op.results))) and not isinstance(op, RegionBranch)


def carries_flags(op: Operation | None) -> bool:
    """Whether an i1 can be added beside each buffer that enters or leaves its regions."""
    return isinstance(op, RegionBranch) and op.info.name != "async.execute"


def split_edges(function: Operation) -> dict[Block, Operation]:
    """Where it is not known which way a terminator goes, give each way a block of its own.

        switch [^a(%x), ^b]   =>   switch [^to_a(%x), ^to_b]; ^to_a(%y): cf.br ^a(%y); ^to_b: ...

    Returns the terminator that leads to each new block.
    """
    sources: dict[Block, Operation] = {}
    for op in function.walk():
        is_plain = isinstance(op, cf.CondBr) or (isinstance(op, Branch) and len(op.successors) == 1)
        if op.successors and not is_plain:
            b, region = Builder(op), op.region
            assert region is not None
            edges = []
            for target in op.successors:
                edges.append(b.new_block(region, target.arg_types))
                b.op(cf.Br, list(edges[-1].args), dest=target)
                sources[edges[-1]] = op
            op.set_successors(edges)
    return sources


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
