"""Simplifying regions: unreachable blocks, and ops and block arguments that nothing needs."""

from __future__ import annotations

from typing import Any, cast

from pyopt.ir.core import Block, Operation, Region, Value
from pyopt.ir.dominance import post_order
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.effects import is_removable
from pyopt.spec.interfaces import Branch


def erase_unreachable_blocks(rw: Rewriter, region: Region) -> bool:
    """In `region` and all inside it. Returns whether there were any."""
    changed = False
    if len(region.blocks) > 1:
        reachable = set(post_order(region.blocks[:1]))
        for block in [block for block in region.blocks if block not in reachable]:
            rw.erase_block(block)
            changed = True
    for block in region.blocks:
        op = block.first_op
        while op is not None:
            for nested in op.regions:
                changed |= erase_unreachable_blocks(rw, nested)
            op = op.next_op
    return changed


class _Liveness:
    """Assumes that everything is dead until it is shown live, so dead cycles go too."""

    def __init__(self, ops: list[Operation]) -> None:
        self.live_ops: set[Operation] = set()
        self.live_args: set[Value] = set()
        self.pending: list[Value] = []
        for op in ops:
            if not is_removable(op):
                self.keep(op)
        while self.pending:
            value = self.pending.pop()
            if value.producer is not None:
                self.keep(value.producer)
            elif value.block.branches and value not in self.live_args:
                self.live_args.add(value)
                self.keep_incoming(value)

    def keep(self, op: Operation) -> None:
        if op in self.live_ops:
            return
        self.live_ops.add(op)
        if not op.successors:
            self.pending += op.operands
            return
        needed = op.operands.copy()
        for position, block in enumerate(op.successors):
            if isinstance(op, Branch):
                for passed in op.successor_operands(position):
                    needed.remove(passed)
            else:
                needed += block.args
        self.pending += needed

    def keep_incoming(self, arg: Value) -> None:
        for branch in arg.block.branches:
            for position, block in enumerate(branch.successors):
                if block is arg.block and isinstance(branch, Branch):
                    self.pending.append(branch.successor_operands(position)[arg.index])


def erase_dead_code(rw: Rewriter, region: Region) -> bool:
    ops = region.walk(False)
    liveness = _Liveness(ops)
    changed = False
    for op in ops[::-1]:
        if op not in liveness.live_ops and not op.erased:
            rw.erase(op)
            changed = True
    for block in dict.fromkeys([block for op in ops if not op.erased for block in op.successors]):
        dead = [arg.index for arg in block.args if arg not in liveness.live_args]
        if dead:
            erase_block_arguments(block, dead)
            changed = True
    return changed


def erase_block_arguments(block: Block, indices: list[int]) -> None:
    """Along with the operands that branches pass to them."""
    for branch in dict.fromkeys(block.branches):
        for position, successor in enumerate(branch.successors):
            if successor is block:
                passed = cast("Any", branch).successor_operands(position)
                kept = [value for index, value in enumerate(passed) if index not in indices]
                cast("Any", branch).set_successor_operands(position, kept)
    block.erase_args(indices)


def simplify_region(rw: Rewriter, region: Region) -> bool:
    unreachable = erase_unreachable_blocks(rw, region)
    return erase_dead_code(rw, region) or unreachable
