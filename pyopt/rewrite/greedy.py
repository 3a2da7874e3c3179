"""The greedy driver: folds and applies patterns until nothing changes.

The order in which it visits ops decides the order of the output, so it is mlir-opt's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Final, final

from pyopt.ir.batching import require_whole_module
from pyopt.ir.core import Operation, Region, Use, Value, is_self_contained, is_used, parent_op
from pyopt.ir.dominance import is_graph_region
from pyopt.ir.edits import EDITS
from pyopt.ir.limits import LONG_CHAIN
from pyopt.ir.marks import new_mark
from pyopt.ir.traits import CONSTANT_LIKE, ISOLATED, NO_EFFECTS, RECURSIVE_EFFECTS
from pyopt.rewrite.block_merging import drop_redundant_arguments, merge_identical_blocks
from pyopt.rewrite.folding import ConstantPool, fold, materialize_folded
from pyopt.rewrite.regions import DeadCode, erase_unreachable_blocks
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import CANONICAL, Pattern
from pyopt.spec.effects import FREE, is_removable, observable_op, own_effects
from pyopt.spec.op_table import OpTable
from pyopt.spec.registry import dialect_modules

_MANY_USES: Final = 8
_OWNERS: Final[dict[Pattern, str]] = {}


def try_patterns(patterns: OpTable[Pattern], op: Operation, rw: Rewriter) -> bool:
    """Apply the first pattern that matches."""
    for pattern in patterns.all_for(op):
        rw.block, rw.anchor, rw.origin, rw.offset = op.block, op, op.origin, op.offset
        if pattern(op, rw):
            return True
    return False


def try_canonical_patterns(op: Operation, rw: Rewriter) -> bool:
    """A pattern, for a pass that canonicalizes only some ops. It leaves out other dialects' patterns."""
    for pattern in CANONICAL.all_for(op):
        owner = _OWNERS.get(pattern)
        if owner is None:
            owner = pattern.__module__.removeprefix("pyopt.dialects.").partition(".")[0]
            owner = _OWNERS[pattern] = owner if owner in dialect_modules() else ""
        if (not owner or owner == op.info.dialect) and pattern(op, rw):
            return True
    return False


@final
class _Driver(Rewriter):
    def __init__(self, patterns: OpTable[Pattern], scope: Region | None, folding: bool) -> None:
        super().__init__()
        self.patterns = patterns
        self.scope = scope
        self.folding = folding
        self.stack: list[Operation] = []
        self.mark = new_mark()  # of the ops on the stack
        self.outer_marks: dict[Operation, int] = {}  # of a driver whose pattern started this one
        self.allowed: set[Operation] | None = None  # None allows every op in the scope
        self.allow_new = True
        self.keepers: dict[Operation, Operation] = {}
        self.touched: set[Operation] = set()  # the outermost ops with a change in them
        self.topics: dict[object, dict[object, Any]] = {}
        self.long_turns: dict[Operation, int] = {}  # its own, and those of the ops that it replaced
        self.last_folded: Operation | None = None  # in place
        self.streak = 0  # of its folds

    def notes(self, topic: object) -> dict[object, Any]:
        return self.topics.setdefault(topic, {})

    def push(self, op: Operation) -> None:
        if op.queued != self.mark and (self.allowed is None or op in self.allowed):
            if op.queued:
                self.outer_marks[op] = op.queued
            op.queued = self.mark
            self.stack.append(op)

    def touch(self, op: Operation) -> Operation | None:
        """Note a change at `op`. Returns its outermost op in the scope, if it is in the scope."""
        top: Operation | None = op
        while top is not None and top.block is not None and top.block.region is not self.scope:
            top = parent_op(top)
        if top is None or (top.block is None and self.scope is not None):
            return None
        self.touched.add(top)
        return top

    def revisit(self, op: Operation) -> None:
        """Queue `op` and the ops around it, if it is in the scope."""
        top = self.touch(op)
        current = None if top is None else op
        while current is not None:
            self.push(current)
            current = None if current is top else parent_op(current)

    def start_sweep(self) -> None:
        self.stack, self.mark, self.topics, self.touched = [], new_mark(), {}, set()

    def seed(self, op: Operation) -> None:
        """As `revisit`, at the start of a sweep: the parents of a queued op are then queued too."""
        current: Operation | None = op
        while current is not None and current.queued != self.mark:
            self.push(current)
            block = current.block
            region = None if block is None else block.region
            current = None if region is None or region is self.scope else region.owner

    def inserted(self, op: Operation) -> None:
        if self.topics:
            if not op.info.traits & NO_EFFECTS or any(op in each for each in self.topics.values()):
                self.topics = {}
        if self.allowed is not None and self.allow_new:
            self.allowed.add(op)
        self.revisit(op)

    def modified(self, op: Operation) -> None:
        if self.topics and any(effect.kind == FREE for effect in own_effects(op) or ()):
            self.topics = {}
        self.revisit(op)

    def replace_uses(
        self, old: Value, new: Value, where: Callable[[Use], bool] | None = None
    ) -> None:
        """Folding a chain from its end moves the uses of each link along all the others."""
        if old.producer is not None and new.producer is not None and _has_many_uses(old):
            self.long_turns[new.producer] = self.long_turns.get(old.producer, 0) + 1
        super().replace_uses(old, new, where)

    def next_op(self, delayed: list[Operation]) -> Operation | None:
        """An op that has had too many long turns waits until the others are done."""
        while self.stack:
            op = self.stack.pop()
            if op.regions and len(op.results) > LONG_CHAIN:  # each change inside it queues it
                self.long_turns[op] = self.long_turns.get(op, 0) + 1
            if not self.long_turns or self.long_turns.get(op, 0) <= LONG_CHAIN:
                return op
            del self.long_turns[op]
            delayed.append(op)
        return delayed.pop() if delayed else None

    def erasing(self, op: Operation) -> None:
        self.touch(op)
        # Each check skips the op's own uses, so a value that it repeats is checked once.
        for value in op.operands if len(op.operands) < 8 else list(dict.fromkeys(op.operands)):
            if value.producer is not None and _has_one_other_user_at_most(value, op):
                self.revisit(value.producer)

    def drain(self, max_rewrites: int) -> bool:
        changed = False
        rewrites = 0
        delayed: list[Operation] = []
        while max_rewrites < 0 or rewrites < max_rewrites:
            op = self.next_op(delayed)
            if op is None:
                break
            op.queued = 0
            if op.erased or op.block is None:
                continue
            if not is_used(op) and self.can_erase(op):
                self.erase(op)
                changed = True
                continue
            if _uses_itself(op):
                continue
            if self.folding and not op.info.traits & CONSTANT_LIKE and self.try_fold(op):
                changed = True
                continue
            if try_patterns(self.patterns, op, self):
                self.touch(op)
                changed = True
                rewrites += 1
        self.stack += delayed
        for outer, mark in self.outer_marks.items():
            outer.queued = mark
        self.outer_marks.clear()
        return changed

    def can_erase(self, op: Operation) -> bool:
        """A loop is revisited after each change inside it, so what keeps it is remembered."""
        if op.regions and op.info.traits & RECURSIVE_EFFECTS:
            keeper = self.keepers.get(op)
            if keeper is None or keeper.erased or not op.contains(keeper):
                keeper = observable_op(op)
            if keeper is not None:
                self.keepers[op] = keeper
                return False
        return is_removable(op)

    def try_fold(self, op: Operation) -> bool:
        folded = fold(op)
        if folded is None:
            return False
        if not folded:
            self.streak = self.streak + 1 if op is self.last_folded else 0
            self.last_folded = op
            if self.streak > LONG_CHAIN:  # it walks along a chain that has yet to fold
                self.long_turns[op] = self.streak
            self.modified(op)
            return True
        self.before(op)
        values = materialize_folded(self, op, folded)
        if values is not None:
            self.replace(op, values)
        return values is not None


def _uses_itself(op: Operation) -> bool:
    """Only a graph region allows `%x = addi %x, %c`. Rules would rewrite it for ever."""
    for value in op.operands:
        if value.producer is op:
            return True
    return False


def _has_many_uses(value: Value) -> bool:
    use = value.first_use
    for _ in range(_MANY_USES):
        if use is None:
            return False
        use = use.next_use
    return True


def _has_one_other_user_at_most(value: Value, user: Operation) -> bool:
    other: Operation | None = None
    use = value.first_use
    while use is not None:
        if use.op is not user and use.op is not other:
            if other is not None:
                return False
            other = use.op
        use = use.next_use
    return True


@final
class _Seeding:
    """Queues the ops of a sweep in one walk, as each walk of a large function misses the cache."""

    def __init__(self, driver: _Driver, top_down: bool, pool: ConstantPool | None) -> None:
        self.driver = driver
        self.top_down = top_down
        self.pool = pool
        self.cyclic: list[Region] = []  # those in which values or blocks may form a cycle
        self.separate: list[Operation] = []  # the outermost ops that share nothing with the others

    def visit_region(self, region: Region, settled: set[Operation] | None) -> None:
        """`settled` is given for the outermost region."""
        for block in region.blocks:
            following = block.first_op
            while following is not None:
                op, following = following, following.next_op  # a constant may be moved
                if not op.regions:
                    self.visit(op)
                    continue
                if settled is not None and op.info.traits & ISOLATED and is_self_contained(op):
                    if op in settled:
                        continue
                    self.separate.append(op)
                if self.top_down:
                    self.visit(op)
                for inner in op.regions:
                    self.visit_region(inner, None)
                if not self.top_down:
                    self.visit(op)

    def visit(self, op: Operation) -> None:
        for region in op.regions:
            if _may_have_cycles(region):
                self.cyclic.append(region)
        if self.pool is None or not op.info.traits & CONSTANT_LIKE or self.pool.adopt(op):
            self.driver.seed(op)


def _may_have_cycles(region: Region) -> bool:
    return len(region.blocks) > 1 or is_graph_region(region)


@final
class _Sweeps:
    """Sweeps over one region. A function that a sweep leaves as it is takes no part in later ones."""

    def __init__(self, driver: _Driver, region: Region) -> None:
        self.driver = driver
        self.region = region
        self.settled: set[Operation] = set()
        self.may_hide_dead_code = False  # the worklist finds all but cycles
        self.simple_at = -1  # the count of edits at which `simplify` last found nothing

    def rewrite(self, top_down: bool, pool_constants: bool, max_rewrites: int) -> bool:
        driver = self.driver
        driver.start_sweep()
        seeding = _Seeding(driver, top_down, ConstantPool(driver) if pool_constants else None)
        seeding.visit_region(self.region, self.settled)
        if top_down:
            driver.stack.reverse()
        self.may_hide_dead_code = _may_have_cycles(self.region) or len(seeding.cyclic) > 0
        changed = erase_unreachable_blocks(driver, self.region)
        for region in seeding.cyclic:
            assert region.owner is not None
            driver.touch(region.owner)
            changed |= erase_unreachable_blocks(driver, region)
        changed |= driver.drain(max_rewrites)
        if not driver.stack:
            self.settled.update([op for op in seeding.separate if op not in driver.touched])
        return changed

    def simplify(self, was_rewritten: bool, merge_blocks: bool) -> bool:
        if self.simple_at == EDITS.count:
            return False
        driver = self.driver
        dead = DeadCode(self.region, self.settled)
        regions = [self.region, *dead.branching[::-1]]
        changed = False
        if was_rewritten:
            for region in regions:
                changed |= erase_unreachable_blocks(driver, region)
        if changed:
            dead = DeadCode(self.region, self.settled)
        changed |= dead.erase(driver)
        if merge_blocks:
            for region in regions:
                changed |= merge_identical_blocks(driver, region)
                changed |= drop_redundant_arguments(driver, region)
        self.simple_at = -1 if changed else EDITS.count
        return changed


def _ends(region: Region) -> list[Operation | None]:
    return [op for block in region.blocks[:1] for op in (block.first_op, block.last_op)]


def apply_greedily(
    root: Operation,
    patterns: OpTable[Pattern],
    *,
    top_down: bool = False,
    folding: bool = True,
    pool_constants: bool = True,
    simplify_regions: bool = True,
    merge_blocks: bool = True,
    max_iterations: int = 10,
    max_rewrites: int = -1,
) -> bool:
    """Rewrite everything inside `root`. Returns whether it converged. A limit of -1 is none.

    `merge_blocks` is the aggressive part of `simplify_regions`.
    """
    converged = True
    for region in root.regions:
        ends = _ends(region)
        sweeps = _Sweeps(_Driver(patterns, region, folding), region)
        changed = max_iterations != 0
        iterations = 0
        while changed and iterations != max_iterations:
            iterations += 1
            changed = sweeps.rewrite(top_down, pool_constants, max_rewrites)
            if simplify_regions and (changed or sweeps.may_hide_dead_code or max_rewrites == 0):
                changed |= sweeps.simplify(changed, merge_blocks)
        converged &= not changed
        if root.block is None and _ends(region) != ends:
            require_whole_module()  # they were added in no order that batches can follow
    return converged


def apply_to_ops(
    ops: Iterable[Operation],
    patterns: OpTable[Pattern],
    *,
    new_ops: bool = True,
    folding: bool = True,
) -> bool:
    """Rewrite just these ops and, with `new_ops`, those that that creates. Returns whether any changed."""
    listed = list(ops)
    driver = _Driver(patterns, None, folding)
    driver.allowed = set(listed)
    driver.allow_new = new_ops
    for op in listed:
        driver.revisit(op)
    return driver.drain(-1)


def apply_once(root: Operation, patterns: OpTable[Pattern]) -> None:
    """One sweep over the ops inside `root`, children first, with no folding or clean-up."""
    rw = Rewriter()
    for op in root.walk_post()[:-1]:
        if not op.erased:
            try_patterns(patterns, op, rw)
