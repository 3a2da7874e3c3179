"""Which values a block needs from the blocks before it."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.ir.core import Block, Operation, Region, Value


def captured_by(op: Operation) -> list[Value]:
    """The values from outside that its regions use."""
    return list(dict.fromkeys([v for region in op.regions for v in region.captured_values()]))


class Liveness:
    """Of the values that `tracked` accepts. Ask about a region before changing its uses.

    A use inside an op counts as a use by that op. Values are listed in no meaningful order.
    """

    def __init__(self, tracked: Callable[[Value], bool]) -> None:
        self.tracked = tracked
        self._live_in: dict[Block, dict[Value, None]] = {}

    def live_in(self, block: Block) -> dict[Value, None]:
        """The values from outside `block` that it, or a block that it leads to, uses."""
        if block not in self._live_in:
            assert block.region is not None
            self._solve(block.region)
        return self._live_in[block]

    def _solve(self, region: Region) -> None:
        for block in region.blocks:
            self._live_in[block] = self._used_from_outside(block)
        if len(region.blocks) == 1:
            return
        pending = [(block, value) for block in region.blocks for value in self._live_in[block]]
        while pending:
            block, value = pending.pop()
            for before in block.predecessors:
                live = self._live_in[before]
                if value not in live and value.block is not before:
                    live[value] = None
                    pending.append((before, value))

    def _used_from_outside(self, block: Block) -> dict[Value, None]:
        used: dict[Value, None] = {}
        op = block.first_op
        while op is not None:
            for value in op.operands:
                if self.tracked(value):
                    used[value] = None
            for region in op.regions:
                for inner in region.blocks:
                    for value in self.live_in(inner):
                        if value.block.region is not region:
                            used[value] = None
            op = op.next_op
        return {value: None for value in used if value.block is not block}
