"""Finding nests that read the same memref, and do not depend on each other."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.ir import Operation, Value
from pyopt.passes.affine.affine_loop_fusion.graph import Graph, Node
from pyopt.spec.effects import READ


def siblings(graph: Graph, target: Node, tried: set[Node]) -> Iterator[tuple[Node, Value]]:
    """Each with the memref that both read. It adds them to `tried`, and is stale after a fusion."""
    writers: dict[Value, tuple[Operation | None, Operation | None]] = {}
    for memref, readers in _fellow_readers(graph, target):
        if memref not in writers:
            writers[memref] = _nearest_writers(target, memref)
        after, before = writers[memref]
        for node in readers:
            if node in tried or not node.is_loop:
                continue
            if (after and node.op.is_before(after)) or (before and before.is_before(node.op)):
                continue
            if _is_simple(node, memref) and not (node.leads_to(target) or target.leads_to(node)):
                tried.add(node)
                yield node, memref


def _fellow_readers(graph: Graph, target: Node) -> Iterator[tuple[Value, list[Node]]]:
    for memref, group in target.fellow_readers.items():
        if memref in target.loads:
            yield memref, [node for node in group if not node.is_removed]
    loaded = {memref for memref in target.loads if memref not in graph.much_read}
    arguments = [m for m in loaded if m.producer is None and m.block is graph.block]
    for argument in sorted(arguments, key=lambda argument: argument.index):
        yield argument, graph.readers_of(argument)
    seen: set[tuple[Node, Value]] = set()
    for origin, memref in target.ins:
        if memref in loaded:
            if memref.producer is origin.op or (origin.is_loop and origin.writes(memref)):
                edges = [edge for edge in origin.outs if edge[1] is memref and edge not in seen]
                seen.update(edges)
                if edges:
                    yield memref, [node for node, _ in edges]


def _nearest_writers(target: Node, memref: Value) -> tuple[Operation | None, Operation | None]:
    """Before and after `target`. No reader beyond them can join it."""
    earlier: Operation | None = None
    later: Operation | None = None
    for node, value in [*target.ins, *target.outs]:
        if value is memref and memref in node.stores:
            op = node.op
            if op.is_before(target.op):
                earlier = op if earlier is None or earlier.is_before(op) else earlier
            elif later is None or op.is_before(later):
                later = op
    return earlier, later


def _is_simple(node: Node, memref: Value) -> bool:
    """One load of the memref, and stores to at most one, which does not update an earlier result."""
    if len(node.loads.get(memref, ())) != 1 or node.other_effects.get(memref, 0) & READ:
        return False
    updated = [stored for stored in node.stores if stored in node.loads]
    return len(node.stores) < 2 and not any(node.is_written_earlier(each) for each in updated)
