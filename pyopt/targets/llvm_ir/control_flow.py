"""The blocks of a function as LLVM IR has them, in the orders that mlir-translate gives."""

from __future__ import annotations

from pyopt.ir import Block, Region, Value
from pyopt.ir.dominance import post_order
from pyopt.spec.interfaces import Branch


class ControlFlow:
    """A phi has one value for each predecessor, so a second edge to a block takes a detour.

    A detour is an empty block, outside the IR, that passes its arguments on.
    """

    def __init__(self, body: Region, reachable_only: bool) -> None:
        kept = set(post_order(body.blocks[:1]) if reachable_only else body.blocks)
        self.blocks = [block for block in body.blocks if block in kept]
        self.successors: dict[Block, list[Block]] = {}
        self.incoming: dict[Block, list[tuple[Block, list[Value]]]] = {}
        """For each block with arguments, what each predecessor passes. The newest edge is last."""
        passed: dict[tuple[Block, Block], list[Value]] = {}
        detours: list[tuple[Block, Block]] = []
        for block in self.blocks:
            op = block.terminator
            targets = self.successors[block] = list(op.successors)
            for position, target in enumerate(targets):
                if not (target.args and isinstance(op, Branch)):
                    continue
                if (block, target) in passed:
                    targets[position] = self._detour(block, op.successor_operands(position), target)
                    detours.append((targets[position], target))
                else:
                    passed[block, target] = op.successor_operands(position)
        for block in self.blocks:
            sources = dict.fromkeys(reversed(block.predecessors))
            self.incoming[block] = [(s, passed[s, block]) for s in sources if (s, block) in passed]
        for detour, target in detours:
            self.blocks.append(detour)
            self.incoming[target].append((detour, list(detour.args)))
        self.order = self._definitions_first()
        self.predecessors: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        for block in reversed(self.order):
            for target in self.successors[block]:
                self.predecessors[target].append(block)

    def _detour(self, source: Block, values: list[Value], target: Block) -> Block:
        detour = Block()
        for arg in target.args:
            detour.add_arg(arg.type)
        self.successors[detour], self.incoming[detour] = [target], [(source, values)]
        return detour

    def _definitions_first(self) -> list[Block]:
        """Reverse post-order, from the entry and then from each block that is left."""
        order: list[Block] = []
        seen: set[Block] = set()
        for root in self.blocks:
            finished: list[Block] = []
            stack = [] if root in seen else [(root, iter(self.successors[root]))]
            seen.add(root)
            while stack:
                following = next((block for block in stack[-1][1] if block not in seen), None)
                if following is None:
                    finished.append(stack.pop()[0])
                else:
                    seen.add(following)
                    stack.append((following, iter(self.successors[following])))
            order += reversed(finished)
        return order
