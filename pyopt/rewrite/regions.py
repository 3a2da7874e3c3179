"""Simplifying regions: unreachable blocks, and ops and block arguments that nothing needs."""

from __future__ import annotations

from typing import Final, final

from pyopt.ir.core import Block, Operation, Region, Use, Value
from pyopt.ir.dominance import post_order
from pyopt.ir.marks import new_mark
from pyopt.ir.traits import UNREGISTERED
from pyopt.rewrite.edges import Edges
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.effects import is_removable
from pyopt.spec.interfaces import Branch

_FEW_USES: Final = 64
"""So many come in the order of the use list, which decides the order of mlir-opt's output."""


def erase_unreachable_blocks(rw: Rewriter, region: Region) -> bool:
    """Returns whether there were any."""
    if len(region.blocks) < 2:
        return False
    order = post_order(region.blocks[:1])
    if len(order) == len(region.blocks):
        return False
    reachable = set(order)
    unreachable = [block for block in region.blocks if block not in reachable]
    for block in unreachable:
        rw.erase_block(block)
    return True


def uses_in(value: Value, blocks: list[Block]) -> list[Use]:
    """At any depth. It looks through the uses and the ops in step, as either may be very many."""
    listed: list[Use] = []
    walked: list[Use] = []
    use, steps = value.first_use, 0
    pending = [block.first_op for block in blocks]
    while use is not None and pending:
        if any(block.ancestor_of(use.op) is not None for block in blocks):
            listed.append(use)
        use, steps = use.next_use, steps + 1
        op = pending.pop() if steps > _FEW_USES else None
        if op is not None:
            walked += [own for own in op.operand_uses if own.value is value]
            pending.append(op.next_op)
            pending += [block.first_op for region in op.regions for block in region.blocks]
    return listed if use is None else walked


@final
class DeadCode:
    """Assumes that everything is dead until it is shown live, so dead cycles go too."""

    def __init__(self, region: Region, skipped: set[Operation]) -> None:
        """`skipped` are ops with regions, directly in `region`, that have no dead code."""
        self.mark = new_mark()  # of the live ops
        self.live_args: set[Value] = set()
        self.pending: list[Value] = []
        self.edges = Edges()
        # Each of these is listed last first.
        self.doubtful: list[Operation] = []  # not yet known to be live when the walk passed them
        self.branches: list[Operation] = []
        self.branching: list[Region] = []  # the inner regions that have several blocks
        self.visit(region, skipped)

    def visit(self, region: Region, skipped: set[Operation] | None) -> None:
        for block in reversed(region.blocks):
            op = block.last_op
            while op is not None:
                if not (op.regions and skipped is not None and op in skipped):
                    self.visit_op(op)
                op = op.previous_op

    def visit_op(self, op: Operation) -> None:
        if op.mark != self.mark:
            if is_removable(op):
                self.doubtful.append(op)
            else:
                self.keep(op)
                self.propagate()
        if op.successors:
            self.branches.append(op)
        for region in reversed(op.regions):
            if len(region.blocks) > 1:
                self.branching.append(region)
            self.visit(region, None)

    def propagate(self) -> None:
        while self.pending:
            value = self.pending.pop()
            if value.producer is not None:
                self.keep(value.producer)
            elif value.block.branches and value not in self.live_args:
                self.live_args.add(value)
                self.keep_incoming(value)

    def keep(self, op: Operation) -> None:
        if op.mark == self.mark:
            return
        op.mark = self.mark
        if not op.successors:
            for value in op.operands:
                if value.producer is None or value.producer.mark != self.mark:
                    self.pending.append(value)
            return
        passed: dict[Value, int] = {}  # and how often
        for position, block in enumerate(op.successors):
            if isinstance(op, Branch):
                for value in op.successor_operands(position):
                    passed[value] = passed.get(value, 0) + 1
            elif not op.info.traits & UNREGISTERED:
                self.pending += block.args
        for value in op.operands:
            if passed.get(value):
                passed[value] -= 1
            else:
                self.pending.append(value)

    def keep_incoming(self, arg: Value) -> None:
        for branch, position in self.edges.into(arg.block):
            self.pending.append(branch.successor_operands(position)[arg.index])

    def erase(self, rw: Rewriter) -> bool:
        """Returns whether there was any."""
        changed = False
        for op in self.doubtful:
            if op.mark != self.mark and not op.erased:
                rw.erase(op)
                changed = True
        branches = [op for op in reversed(self.branches) if not op.erased]
        for block in dict.fromkeys([b for op in branches for b in op.successors if b.args]):
            dead = [arg.index for arg in block.args if arg not in self.live_args]
            if dead:
                self.edges.erase_arguments(block, dead)
                changed = True
        self.edges.finish()
        return changed
