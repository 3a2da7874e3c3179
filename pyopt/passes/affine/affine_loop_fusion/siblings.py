"""Finding nests that read the same memref, and do not depend on each other."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects import affine
from pyopt.ir import MemRefType, Value
from pyopt.passes.affine.affine_loop_fusion.graph import Graph, Node
from pyopt.spec.effects import READ


def next_sibling(graph: Graph, target: Node, tried: set[Node]) -> tuple[Node, Value] | None:
    """With the memref that both read."""
    for node, memref in _fellow_readers(graph, target):
        if node not in tried and node.is_loop and _is_simple(node, memref):
            if not (node.leads_to(target) or target.leads_to(node)):
                return node, memref
    return None


def _fellow_readers(graph: Graph, target: Node) -> Iterator[tuple[Node, Value]]:
    for argument in graph.block.args:
        for user in argument.users if argument in target.loads else ():
            node = graph.node_around(user) if isinstance(user, affine.Read) else None
            if node is not None:
                yield node, argument
    for origin, memref in target.ins:
        if isinstance(memref.type, MemRefType) and memref in target.loads:
            if memref.producer is origin.op or (origin.is_loop and origin.writes(memref)):
                for node in origin.later_users(memref):
                    yield node, memref


def _is_simple(node: Node, memref: Value) -> bool:
    """One load of the memref, and stores to at most one, which does not update an earlier result."""
    if len(node.loads.get(memref, ())) != 1 or node.other_effects.get(memref, 0) & READ:
        return False
    updated = [stored for stored in node.stores if stored in node.loads]
    return len(node.stores) < 2 and not any(node.is_written_earlier(each) for each in updated)
