"""Dominance and post-dominance between blocks, ops and values."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from pyopt.ir.core import Block, Operation, Region, Value, parent_op
from pyopt.ir.marks import new_mark
from pyopt.ir.op_order import is_before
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
    seen = new_mark()
    stack: list[Block | None] = []  # None lies on top of a block that has been entered
    stack += roots[::-1]
    while stack:
        block = stack.pop()
        if block is None:
            finished = stack.pop()
            assert finished is not None
            order.append(finished)
        elif block.seen != seen:
            block.seen = seen
            stack.append(block)
            stack.append(None)
            edges = _edges(block, backwards)
            for position in range(len(edges) - 1, -1, -1):
                stack.append(edges[position])
    return order


def _edges(block: Block, backwards: bool) -> list[Block]:
    return block.predecessors if backwards else list(block.successors)


@final
class _Node:
    def __init__(self, block: Block | None, number: i64) -> None:
        self.block = block  # None for the virtual block above the roots
        self.number = number  # in post-order
        self.parent: _Node | None = None
        self.sources: list[_Node] = []
        self.mark = 0
        # Each subtree is an interval of a preorder numbering, so a query takes two comparisons.
        self.start: i64 = 0
        self.size: i64 = 1
        self.taken: i64 = 1


def _meet(best: _Node, source: _Node, mark: int) -> _Node:
    """Their common ancestor. Nodes with the mark are known to be under `best`, so that the many
    sources of one block, such as a shared exit, do not each climb the whole tree.
    """
    while source is not best and source.mark != mark:
        if source.number < best.number:
            source.mark = mark
            assert source.parent is not None
            source = source.parent
        else:
            assert best.parent is not None
            best = best.parent
    return best


@final
class DominatorTree:
    """Of one region, by the iteration of Cooper, Harvey and Kennedy."""

    def __init__(self, region: Region, backwards: bool) -> None:
        roots = [b for b in region.blocks if not b.successors] if backwards else region.blocks[:1]
        order = post_order(roots, backwards)
        self._nodes = [_Node(block, number) for number, block in enumerate(order)]
        self._by_block: dict[Block | None, _Node] = {}
        for number, block in enumerate(order):
            block.rank = number
        nodes = self._nodes[::-1]
        top = _Node(None, len(order))
        for root in roots:
            self._nodes[root.rank].sources.append(top)
        for node in nodes:
            assert node.block is not None
            for target in _edges(node.block, backwards):
                self._nodes[target.rank].sources.append(node)
        top.parent = top
        while _improve_parents(nodes):
            pass
        top.parent = None
        for node in self._nodes:
            node.sources.clear()
            assert node.parent is not None
            node.parent.size += node.size
        for node in nodes:
            assert node.parent is not None
            node.start = node.parent.start + node.parent.taken
            node.parent.taken += node.size

    def _node(self, block: Block) -> _Node | None:
        """A block has its rank in the latest tree. A large dictionary would miss the cache."""
        if block.rank < len(self._nodes) and self._nodes[block.rank].block is block:
            return self._nodes[block.rank]
        if not self._by_block:
            self._by_block = {node.block: node for node in self._nodes}
        return self._by_block.get(block)

    def parent(self, block: Block) -> Block | None:
        """Its immediate dominator."""
        node = self._node(block)
        return None if node is None or node.parent is None else node.parent.block

    def children(self) -> dict[Block, list[Block]]:
        """The blocks that each block immediately dominates, in reverse post-order."""
        blocks = [node.block for node in self._nodes if node.block is not None]
        found: dict[Block, list[Block]] = {block: [] for block in blocks}
        for block in reversed(blocks):
            parent = self.parent(block)
            if parent is not None:
                found[parent].append(block)
        return found

    def is_reachable(self, block: Block) -> bool:
        return self._node(block) is not None

    def dominates(self, above: Block, below: Block) -> bool:
        upper, lower = self._node(above), self._node(below)
        if upper is None or lower is None:
            return lower is None
        return upper.start <= lower.start < upper.start + upper.size


def _improve_parents(nodes: list[_Node]) -> bool:
    changed = False
    for node in nodes:
        best: _Node | None = None
        mark = new_mark() if len(node.sources) > 1 else 0
        for source in node.sources:
            if source.parent is not None:
                best = source if best is None else _meet(best, source, mark)
        changed = changed or node.parent is not best
        node.parent = best
    return changed


@final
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
                above = self.tree(above.region).parent(above)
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
