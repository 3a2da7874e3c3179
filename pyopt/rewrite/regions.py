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


def branching_regions(ops: list[Operation]) -> list[Region]:
    """The regions of `ops` that have several blocks."""
    found: list[Region] = []
    for op in ops:
        for region in op.regions:
            if len(region.blocks) > 1:
                found.append(region)
    return found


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
class _Liveness:
    """Assumes that everything is dead until it is shown live, so dead cycles go too."""

    def __init__(self, ops: list[Operation]) -> None:
        self.mark = new_mark()  # of the live ops
        self.live_args: set[Value] = set()
        self.pending: list[Value] = []
        self.edges = Edges()
        for op in reversed(ops):
            if op.mark != self.mark and not is_removable(op):
                self.keep(op)
                self.propagate()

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


def erase_dead_code(rw: Rewriter, ops: list[Operation]) -> bool:
    """Among `ops`, which are all those in a region, children first."""
    liveness = _Liveness(ops)
    changed = False
    branches: list[Operation] = []
    for op in reversed(ops):
        if op.mark != liveness.mark and not op.erased:
            rw.erase(op)
            changed = True
        elif op.successors:
            branches.append(op)
    targets = [block for op in reversed(branches) if not op.erased for block in op.successors]
    for block in dict.fromkeys(targets):
        dead = [arg.index for arg in block.args if arg not in liveness.live_args]
        if dead:
            liveness.edges.erase_arguments(block, dead)
            changed = True
    liveness.edges.finish()
    return changed
