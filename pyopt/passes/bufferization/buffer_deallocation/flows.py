"""The branches and region exits where a buffer leaves the blocks that its allocation dominates."""

from __future__ import annotations

from pyopt.analysis.buffer_uses import buffers_among, is_buffer, later_names
from pyopt.ir import Block, Operation, Use, Value
from pyopt.ir.dominance import Dominance
from pyopt.spec.interfaces import Branch, RegionBranch


class Flows:
    def __init__(self, function: Operation) -> None:
        self.targets: dict[Value, list[Value]] = {}
        self.incoming: dict[Value, list[Use]] = {}
        """The operands that arrive in each block argument and region result."""
        for op in function.walk_post():
            if isinstance(op, Branch):
                blocks = op.successors
                self._pass(op.operand_uses, [arg for block in blocks for arg in block.args])
            elif isinstance(op, RegionBranch):
                if _receives_buffers(op):
                    for transfer in op.transfers():
                        self._pass(transfer.uses, transfer.edge.inputs)
            elif buffers_among(op.results):
                for use in op.operand_uses:
                    self.targets.setdefault(use.value, []).extend(later_names(use))

    def _pass(self, uses: list[Use], inputs: list[Value]) -> None:
        for use, input in zip(uses[len(uses) - len(inputs) :], inputs, strict=True):
            if is_buffer(input):
                self.targets.setdefault(use.value, []).append(input)
                self.incoming.setdefault(input, []).append(use)

    def merges(self, allocations: list[Value], dominance: Dominance) -> list[Value]:
        """The values that need a buffer of their own, because what they receive cannot be freed later."""
        found: dict[Value, None] = {}
        seen: set[tuple[Value, Block]] = set()
        pending: list[tuple[Value, Block]] = []

        def follow(source: Value, home: Block) -> None:
            for value in self.targets.get(source, ()):
                block = value.block
                if value in found:
                    continue
                comes_around = block is home and value.producer is None
                if comes_around or not dominance.block_dominates(home, block):
                    found[value] = None
                    pending.append((value, block))
                elif (value, home) not in seen:
                    seen.add((value, home))
                    pending.append((value, home))

        for buffer in allocations:
            follow(buffer, buffer.block)
        followed: dict[Value, Block] = {}  # from a home, which finds all that those above it would
        while pending:
            value, home = pending.pop()
            if value not in followed or not dominance.block_dominates(home, followed[value]):
                followed[value] = home
                follow(value, home)
        return list(found)


def _receives_buffers(op: Operation) -> bool:
    return any(buffers_among(values) for values in (op.results, *[r.args for r in op.regions]))
