"""The edges into blocks, and the operands on them. A switch with many is read and changed once."""

from __future__ import annotations

from typing import Any, Final, final

from pyopt.ir.core import Block, Operation, Value
from pyopt.spec.interfaces import Branch

_FEW_SUCCESSORS: Final = 8


@final
class Edges:
    """Stale once an op's successors change."""

    def __init__(self) -> None:
        self._positions: dict[Operation, dict[Block, list[int]]] = {}
        self._dropped: dict[Block, set[int]] = {}

    def into(self, block: Block) -> list[tuple[Any, int]]:
        """Each Branch into `block`, with the block's position among its successors."""
        edges: list[tuple[Any, int]] = []
        for op in dict.fromkeys(block.branches):
            if isinstance(op, Branch):
                edges += [(op, position) for position in self._positions_in(op, block)]
        return edges

    def _positions_in(self, op: Operation, block: Block) -> list[int]:
        if len(op.successors) <= _FEW_SUCCESSORS:
            return [position for position, other in enumerate(op.successors) if other is block]
        positions = self._positions.get(op)
        if positions is None:
            positions = self._positions[op] = {}
            for position, successor in enumerate(op.successors):
                positions.setdefault(successor, []).append(position)
        return positions[block]

    def erase_arguments(self, block: Block, indices: list[int]) -> None:
        """Along with the operands that branches pass to them. It may wait for `finish`."""
        self._dropped[block] = set(indices)
        if len(self._dropped) == 1:
            if all(len(op.successors) <= _FEW_SUCCESSORS for op in block.branches):
                self.finish()

    def finish(self) -> None:
        changes: dict[Any, dict[int, list[Value]]] = {}
        for block, dropped in self._dropped.items():
            for branch, position in self.into(block):
                passed = branch.successor_operands(position)
                kept = [value for index, value in enumerate(passed) if index not in dropped]
                changes.setdefault(branch, {})[position] = kept
            block.erase_args(dropped)
        self._dropped = {}
        for branch, operands in changes.items():
            branch.change_successor_operands(operands)
