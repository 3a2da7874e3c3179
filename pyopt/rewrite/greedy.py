"""The greedy driver: folds and applies patterns until nothing changes.

The order in which it visits ops decides the order of the output, so it is mlir-opt's.
"""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.ir.core import Operation, Region, Value, parent_op
from pyopt.ir.traits import CONSTANT_LIKE
from pyopt.rewrite.folding import ConstantPool, fold, materialize_folded
from pyopt.rewrite.regions import erase_unreachable_blocks, simplify_region
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import CANONICAL, Pattern, load_rules
from pyopt.spec.effects import is_dead
from pyopt.spec.op_table import OpTable


def try_patterns(patterns: OpTable[Pattern], op: Operation, rw: Rewriter) -> bool:
    """Apply the first pattern that matches."""
    for pattern in patterns.all_for(op):
        rw.before(op)
        rw.locate(op)
        if pattern(op, rw):
            return True
    return False


class _Driver(Rewriter):
    def __init__(self, patterns: OpTable[Pattern], scope: Region | None, folding: bool) -> None:
        super().__init__()
        self.patterns = patterns
        self.canonical = patterns is CANONICAL or CANONICAL in patterns.included
        self.scope = scope
        self.folding = folding
        self.stack: list[Operation] = []
        self.waiting: set[Operation] = set()
        self.allowed: set[Operation] | None = None  # None allows every op in the scope
        self.allow_new = True

    def push(self, op: Operation) -> None:
        if op not in self.waiting and (self.allowed is None or op in self.allowed):
            self.waiting.add(op)
            self.stack.append(op)

    def revisit(self, op: Operation) -> None:
        """Queue `op` and the ops around it, if it is in the scope."""
        top: Operation | None = op
        while top is not None and top.block is not None and top.block.region is not self.scope:
            top = parent_op(top)
        if top is None or (top.block is None and self.scope is not None):
            return
        current: Operation | None = op
        while current is not None:
            self.push(current)
            current = None if current is top else parent_op(current)

    def inserted(self, op: Operation) -> None:
        if self.allowed is not None and self.allow_new:
            self.allowed.add(op)
        self.revisit(op)

    def modified(self, op: Operation) -> None:
        self.revisit(op)

    def erasing(self, op: Operation) -> None:
        for value in op.operands:
            if value.producer is not None and _has_one_other_user_at_most(value, op):
                self.revisit(value.producer)

    def drain(self, max_rewrites: int) -> bool:
        changed = False
        rewrites = 0
        while self.stack and (max_rewrites < 0 or rewrites < max_rewrites):
            op = self.stack.pop()
            self.waiting.discard(op)
            if op.erased or op.block is None:
                continue
            if is_dead(op):
                self.erase(op)
                changed = True
                continue
            if self.folding and not op.info.traits & CONSTANT_LIKE and self.try_fold(op):
                changed = True
                if op.block is None:
                    continue
            if self.canonical:
                load_rules(op.info.dialect, "canonicalize")
            if try_patterns(self.patterns, op, self):
                changed = True
                rewrites += 1
        return changed

    def try_fold(self, op: Operation) -> bool:
        folded = fold(op)
        if folded is None:
            return False
        if not folded:
            self.modified(op)
            return True
        self.before(op)
        values = materialize_folded(self, op, folded)
        if values is not None:
            self.replace(op, values)
        return values is not None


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


def apply_greedily(
    root: Operation,
    patterns: OpTable[Pattern],
    *,
    top_down: bool = False,
    folding: bool = True,
    pool_constants: bool = True,
    simplify_regions: bool = True,
    max_iterations: int = 10,
    max_rewrites: int = -1,
) -> bool:
    """Rewrite everything inside `root`. Returns whether it converged. A limit of -1 is none."""
    converged = True
    for region in root.regions:
        driver = _Driver(patterns, region, folding)
        changed = True
        iterations = 0
        while changed and iterations != max_iterations:
            iterations += 1
            driver.stack, driver.waiting = [], set()
            pool = ConstantPool(driver)
            for op in region.walk(top_down):
                if not (pool_constants and op.info.traits & CONSTANT_LIKE) or pool.adopt(op):
                    driver.revisit(op)
            if top_down:
                driver.stack.reverse()
            changed = erase_unreachable_blocks(driver, region)
            changed |= driver.drain(max_rewrites)
            if simplify_regions:
                changed |= simplify_region(driver, region)
        converged &= not changed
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
