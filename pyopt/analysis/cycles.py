"""Which blocks lie on a loop of branches."""

from __future__ import annotations

from pyopt.analysis.calls import callees_first
from pyopt.ir import Block


class Cycles:
    """`block in cycles`. Its answers hold while no branch changes."""

    def __init__(self) -> None:
        self._repeats: dict[Block, bool] = {}

    def __contains__(self, block: Block) -> bool:
        if block not in self._repeats:
            assert block.region is not None
            for group in callees_first({each: each.successors for each in block.region.blocks}):
                for each in group:
                    self._repeats[each] = len(group) > 1 or each in each.successors
        return self._repeats[block]
