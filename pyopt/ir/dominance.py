"""Dominance and post-dominance between blocks, ops and values."""

from __future__ import annotations

from pyopt.ir.core import Block, Operation, Region, Value, is_before, parent_op
from pyopt.ir.traits import GRAPH_REGIONS, UNREGISTERED


def is_graph_region(region: Region) -> bool:
    """Whether order within the region's block is free. Unknown ops get the benefit of the doubt."""
    owner = region.owner
    if owner is None or len(region.blocks) > 1:
        return False
    return owner.info.traits & (GRAPH_REGIONS | UNREGISTERED) != 0


def post_order(roots: list[Block], backwards: bool = False) -> list[Block]:
    """The blocks reachable from `roots`, each after those that it leads to."""
    order: list[Block] = []
    seen: set[Block] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        block, finished = stack.pop()
        if finished:
            order.append(block)
        elif block not in seen:
            seen.add(block)
            stack.append((block, True))
            edges = block.predecessors if backwards else list(block.successors)
            stack += [(edge, False) for edge in reversed(edges) if edge not in seen]
    return order


class DominatorTree:
    """Of one region, by the iteration of Cooper, Harvey and Kennedy."""

    def __init__(self, region: Region, backwards: bool) -> None:
        roots = [b for b in region.blocks if not b.successors] if backwards else region.blocks[:1]
        order = post_order(roots, backwards)
        numbers = {block: number for number, block in enumerate(order)}
        top = len(order)  # a virtual block above the roots
        parents = [-1] * top + [top]
        for root in roots:
            parents[numbers[root]] = top
        inner = [block for block in reversed(order) if parents[numbers[block]] < 0]
        changed = True
        while changed:
            changed = False
            for block in inner:
                best = -1
                for source in list(block.successors) if backwards else block.predecessors:
                    other = numbers.get(source, -1)
                    if other < 0 or parents[other] < 0:
                        continue
                    while best >= 0 and best != other:
                        if best < other:
                            best = parents[best]
                        else:
                            other = parents[other]
                    best = other
                if parents[numbers[block]] != best:
                    parents[numbers[block]] = best
                    changed = True
        self.parent: dict[Block, Block | None] = {}
        self.children: dict[Block, list[Block]] = {block: [] for block in order}
        # Each subtree is an interval of a preorder numbering, so a query takes two comparisons.
        sizes = [1] * (top + 1)
        for number in range(top):
            sizes[parents[number]] += sizes[number]
        free = [0] * (top + 1)
        self.intervals: dict[Block, tuple[int, int]] = {}
        for number in range(top - 1, -1, -1):
            block, above = order[number], parents[number]
            start = free[above]
            free[above] += sizes[number]
            free[number] = start + 1
            self.intervals[block] = (start, start + sizes[number])
            self.parent[block] = None if above == top else order[above]
            if above != top:
                self.children[order[above]].append(block)

    def is_reachable(self, block: Block) -> bool:
        return block in self.intervals

    def dominates(self, above: Block, below: Block) -> bool:
        if below not in self.intervals:
            return True
        if above not in self.intervals:
            return False
        start, end = self.intervals[above]
        return start <= self.intervals[below][0] < end


class Dominance:
    """Caches a tree for each region: make a new one after changing blocks or branches."""

    def __init__(self, post: bool = False) -> None:
        self.post = post
        self.trees: dict[Region, DominatorTree] = {}

    def tree(self, region: Region) -> DominatorTree:
        tree = self.trees.get(region)
        if tree is None:
            tree = self.trees[region] = DominatorTree(region, self.post)
        return tree

    def block_dominates(self, above: Block, below: Block) -> bool:
        """A block dominates itself and the blocks nested in it."""
        inner: Block | None = below
        while inner is not None and inner.region is not above.region:
            owner = inner.parent
            inner = None if owner is None else owner.block
        if inner is None or above.region is None:
            return inner is above
        return inner is above or self.tree(above.region).dominates(above, inner)

    def common_dominator(self, first: Block, second: Block) -> Block | None:
        """The nearest block that dominates both, if there is one."""
        above: Block | None = first
        while above is not None and not self.block_dominates(above, second):
            owner = above.parent
            if above.region is not None and above.region.encloses(second.region):
                above = self.tree(above.region).parent.get(above)
            else:
                above = None if owner is None else owner.block
        return above

    def properly_dominates(
        self, above: Operation, below: Operation, enclosing: bool = True
    ) -> bool:
        """`enclosing` says whether an op counts as dominating the ops inside it."""
        block = above.block
        if block is None or block.region is None:
            return False
        peer: Operation | None = below
        while peer is not None and (peer.block is None or peer.block.region is not block.region):
            peer = parent_op(peer)
        if peer is None or peer.block is None:
            return False
        if peer.block is not block:
            return self.tree(block.region).dominates(block, peer.block)
        if is_graph_region(block.region):
            return True
        if peer is above:
            return enclosing and below is not above
        return is_before(peer, above) if self.post else is_before(above, peer)

    def dominates(self, above: Operation, below: Operation) -> bool:
        return above is below or self.properly_dominates(above, below)

    def is_available(self, value: Value, user: Operation) -> bool:
        """Whether `user` may have `value` as an operand."""
        if value.producer is not None:
            return self.properly_dominates(value.producer, user, False)
        return user.block is not None and self.block_dominates(value.block, user.block)
