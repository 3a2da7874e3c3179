"""Common subexpression elimination."""

from __future__ import annotations

from pyopt.ir.core import Block, Operation, Region, Value
from pyopt.ir.dominance import DominatorTree, is_graph_region
from pyopt.ir.locations import UNKNOWN_LOC
from pyopt.ir.traits import COMMUTATIVE, ISOLATED, READS_PARENT, TERMINATOR, UNREGISTERED
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.effects import READ, WRITE, all_effects, is_dead, is_effect_free, own_effects


def fingerprint(op: Operation, numbers: dict[object, int] | None = None) -> object:
    """Equal for ops that compute the same from the same values, wherever they are.

    `numbers` stands in for the values and blocks that are defined inside an enclosing op.
    """
    inputs: list[object] = []
    for value in op.operands:
        inputs.append(value if numbers is None else numbers.get(value, value))
    parts: list[object] = [op.info, frozenset(op.attrs.items()) if op.attrs else None]
    if op.info.traits & COMMUTATIVE and len(inputs) == 2:
        parts.append(frozenset(inputs))
    else:
        parts += inputs
    if op.info.traits & READS_PARENT and numbers is None:
        parts.append(op.block)
    for result in op.results:
        parts.append(result.type)
    for block in op.successors:
        parts.append(block if numbers is None else numbers.get(block, block))
    for region in op.regions:
        parts.append(_region_fingerprint(region, {} if numbers is None else numbers))
    return tuple(parts)


def _region_fingerprint(region: Region, numbers: dict[object, int]) -> object:
    parts: list[object] = []
    for block in region.blocks:
        numbers[block] = len(numbers)
    for block in region.blocks:
        parts.append(None)
        for arg in block.args:
            numbers[arg] = len(numbers)
            parts.append(arg.type)
        op = block.first_op
        while op is not None:
            parts.append(fingerprint(op, numbers))
            for result in op.results:
                numbers[result] = len(numbers)
            op = op.next_op
    return tuple(parts)


def _is_inner_launch(op: Operation) -> bool:
    """Its `gpu.thread_id` is not that of the kernel around it."""
    is_launch = op.info.name == "gpu.launch"
    return is_launch and any(o.name in ("gpu.launch", "gpu.func") for o in op.ancestors())


def _only_reads(op: Operation) -> bool:
    if not own_effects(op):
        return False
    effects = all_effects(op)
    return effects is not None and all(effect.kind == READ for effect in effects)


def _may_write(op: Operation) -> bool:
    effects = all_effects(op)
    return effects is None or any(effect.kind == WRITE for effect in effects)


def _has_branching_region(op: Operation) -> bool:
    return any(len(region.blocks) > 1 for region in op.regions)


class Eliminator:
    """After `run`, `merged` and `dead` count the ops that it erased."""

    def __init__(self, rw: Rewriter) -> None:
        self.rw = rw
        self.available: dict[object, Operation] = {}  # in the order added, so scopes pop off
        self.doomed: list[Operation] = []
        self.merged = 0
        self.dead = 0

    def run(self, root: Operation) -> None:
        for region in root.regions:
            self.visit_region(region)
        # Erasing last keeps an op alive whose only user is dead, as mlir-opt does.
        for op in self.doomed:
            self.rw.erase(op)

    def forget_since(self, size: int) -> None:
        while len(self.available) > size:
            self.available.popitem()

    def visit_region(self, region: Region) -> None:
        size = len(self.available)
        if len(region.blocks) == 1:
            self.visit_block(region.blocks[0], is_graph_region(region))
        elif region.blocks:
            children = DominatorTree(region, False).children()
            pending = [(region.blocks[0], size)]
            while pending:
                block, inherited = pending.pop()
                self.forget_since(inherited)
                self.visit_block(block, False)
                pending += [(child, len(self.available)) for child in children[block]]
        self.forget_since(size)

    def visit_nested(self, op: Operation) -> None:
        outer = self.available
        if op.info.traits & (ISOLATED | UNREGISTERED) or _is_inner_launch(op):
            self.available = {}
        for region in op.regions:
            self.visit_region(region)
        self.available = outer

    def visit_block(self, block: Block, is_graph: bool) -> None:
        reads: dict[object, Operation] = {}  # since the last write
        visited: set[Operation] | None = set() if is_graph else None
        op = block.first_op
        while op is not None:
            if op.regions:
                self.visit_nested(op)
            if op.info.traits & TERMINATOR:
                pass
            elif is_dead(op):
                self.doomed.append(op)
                self.dead += 1
            elif op.results and is_effect_free(op):
                self.reuse(op, self.available, visited)
            elif op.results and _only_reads(op):
                self.reuse(op, reads, visited)
            elif reads and _may_write(op):
                reads = {}
            op = op.next_op

    def reuse(
        self, op: Operation, known: dict[object, Operation], visited: set[Operation] | None
    ) -> None:
        """In a graph region, the ops in `visited` keep their operands, and so their fingerprints."""
        if op.regions and _has_branching_region(op):
            return
        twin = known.setdefault(fingerprint(op), op)
        if twin is op:
            if visited is not None:
                visited.add(op)
            return
        is_used = False
        for result in op.results:
            is_used |= self.redirect(result, twin.results[result.index], visited)
        if not is_used:
            self.doomed.append(op)
        if twin.origin is UNKNOWN_LOC:
            twin.origin, twin.offset = op.origin, op.offset
        self.merged += 1

    def redirect(self, old: Value, new: Value, visited: set[Operation] | None) -> bool:
        """Returns whether `old` is still used."""
        for use in old.uses:
            if visited is None or use.op not in visited:
                self.rw.set_use(use, new)
        return old.first_use is not None
