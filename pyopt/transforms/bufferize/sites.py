"""Where ops are, and which may run before which."""

from __future__ import annotations

from typing import Any, Final

from pyopt.ir.core import Block, Operation, Region
from pyopt.ir.dominance import Dominance
from pyopt.ir.traits import ISOLATED, TERMINATOR, UNREGISTERED
from pyopt.spec.interfaces import Loop, RegionBranch
from pyopt.transforms.bufferize.model import Access, Model

_PARALLEL: Final = ("scf.forall", "scf.parallel", "affine.parallel", "gpu.launch")


class Site:
    """An op with tensors or regions. The ops inside it are numbered between `start` and `end`."""

    def __init__(self, op: Operation, parent: Site | None, start: int) -> None:
        self.op = op
        self.parent = parent
        self.start = start
        self.end = start
        self.model: Model[Any] | None = None
        self.accesses: list[Access] = []
        self._repeats = -1

    @property
    def block(self) -> Block:
        block = self.op.block
        assert block is not None
        return block

    def covers(self, other: Site) -> bool:
        """Whether `other` is this op or is inside it."""
        return self.start <= other.start <= self.end

    def repeats(self) -> bool:
        """Whether its regions may run more than once each time that it runs."""
        if self._repeats < 0:
            self._repeats = 1 if _repeats(self.op) else 0
        return self._repeats == 1

    def is_parallel(self) -> bool:
        return self.op.info.name in _PARALLEL and self.repeats()


def _repeats(op: Operation) -> bool:
    if op.info.traits & (ISOLATED | UNREGISTERED | TERMINATOR):
        return False
    if isinstance(op, Loop):
        return op.info.name not in _PARALLEL or op.trip_count not in (0, 1)
    if isinstance(op, RegionBranch):
        return False
    return any(len(region.args) > 0 for region in op.regions)  # a body for each element


def parallel_around(site: Site | None) -> Site | None:
    """The nearest parallel loop that is `site` or is around it."""
    while site is not None and not site.is_parallel():
        site = site.parent
    return site


def has_branches(block: Block) -> bool:
    return block.region is not None and len(block.region.blocks) > 1


def _lifted(site: Site, other: Site) -> Site:
    """The outermost op that is or holds `site`, and does not hold `other`."""
    while site.parent is not None and not site.parent.covers(other):
        site = site.parent
    return site


def block_in(region: Region | None, site: Site | None) -> Block | None:
    """The block of `region` that holds `site`, at any depth."""
    while site is not None:
        block = site.op.block
        if block is not None and block.region is region:
            return block
        site = site.parent
    return None


def are_exclusive(first: Site, second: Site) -> bool:
    """Whether they are in different arms of one conditional."""
    if first.covers(second) or second.covers(first):
        return False
    one, other = _lifted(first, second), _lifted(second, first)
    owner = one.parent
    if owner is None or one.block.region is other.block.region:
        return False
    return isinstance(owner.op, RegionBranch) and not owner.repeats()


class ControlFlow:
    def __init__(self) -> None:
        self.dominance = Dominance()
        self.reached: dict[tuple[Block, Block | None], set[Block]] = {}
        self.cycles: dict[Block, tuple[Block, Block]] = {}

    def cycle_around(self, block: Block) -> tuple[Block, Block]:
        """The first and last of the run of blocks that backward branches tie it to."""
        if block not in self.cycles:
            assert block.region is not None
            blocks = block.region.blocks
            places = {member: place for place, member in enumerate(blocks)}
            first = last = 0
            for place, member in enumerate(blocks):
                last = max([last, place, *[places[source] for source in member.predecessors]])
                if last == place:
                    for tied in blocks[first : last + 1]:
                        self.cycles[tied] = (blocks[first], member)
                    first = place + 1
        return self.cycles[block]

    def may_repeat(self, block: Block) -> bool:
        first, last = self.cycle_around(block)
        return first is not last or block in block.successors

    def precedes(self, first: Site, second: Site) -> bool:
        """Whether `first`, if it runs, has ended when `second` starts. Loops count once."""
        if first.covers(second) or second.covers(first):
            return False
        one, other = _lifted(first, second).block, _lifted(second, first).block
        if one is other:
            return first.start < second.start
        return one.region is other.region and self.dominance.block_dominates(one, other)

    def leads_to(self, source: Block, target: Block, avoided: Block | None) -> bool:
        """Whether branches lead from one block to the other without passing through `avoided`."""
        reached = self.reached.get((source, avoided))
        if reached is None:
            reached = set()
            pending = list(source.successors)
            while pending:
                block = pending.pop()
                if block not in reached:
                    reached.add(block)
                    if block is not avoided:
                        pending.extend(block.successors)
            self.reached[source, avoided] = reached
        return target in reached
