"""Which blocks lie on a loop of branches."""

from __future__ import annotations

from pyopt.analysis.calls import callees_first
from pyopt.ir import Block, Operation


class Cycles:
    """`block in cycles`. Its answers hold while no branch changes, even if a block is split."""

    def __init__(self) -> None:
        self._repeats: dict[Operation | None, bool] = {}  # by terminator

    def __contains__(self, block: Block) -> bool:
        if not block.successors:
            return False
        if block.last_op not in self._repeats:
            assert block.region is not None
            for group in callees_first({each: each.successors for each in block.region.blocks}):
                for each in group:
                    self._repeats[each.last_op] = len(group) > 1 or each in each.successors
        return self._repeats[block.last_op]
