"""mlir-opt's model of whether a fusion pays: ops executed, and bytes touched."""

from __future__ import annotations

from pyopt.analysis.footprints import (
    access_box,
    accessed_memref,
    box_bytes,
    footprint_bytes,
    memref_shape,
    touched_box,
)
from pyopt.analysis.loop_constraints import Constraints
from pyopt.analysis.trip_counts import constant_trip_count
from pyopt.ir import Operation
from pyopt.passes.affine.affine_loop_fusion.graph import Node
from pyopt.passes.affine.affine_loop_fusion.slices import Slice, for_loop

Counts = dict[Operation, int]


def executed_ops(loop: Operation, trips: Counts, extra: Counts) -> int | None:
    """With `trips` for some trip counts, and `extra` ops in some bodies. None unless it is constant."""
    count = trips[loop] if loop in trips else constant_trip_count(loop)
    each = extra.get(loop, 0)
    for op in loop.regions[0].blocks[0].body_ops:
        if op.info.name == "affine.for":
            inner = executed_ops(op, trips, extra)
            if inner is None:
                return None
            each += inner
        elif op.regions and any(inner.info.name == "affine.for" for inner in op.walk()):
            return None
        else:
            each += 1
    return None if count is None else count * each


def added_computation(source: Node, target: Node, piece: Slice) -> float | None:
    """As a share of what the two nests execute now."""
    apart = [executed_ops(node.op, {}, {}) for node in (source, target)]
    trips = piece.trip_counts()
    if trips is None or apart[0] is None or apart[1] is None or not apart[0] + apart[1]:
        return None
    host = for_loop(piece.hosts[-1])
    extra: Counts = {}
    if piece.is_one_iteration:  # the loads of what it has just stored will be forwarded
        for load in [op for memref in source.stores for op in target.loads.get(memref, ())]:
            parent = load.parent
            if parent is not None and host.contains(parent):
                extra[parent] = extra.get(parent, 0) - 1
    extra[host] = executed_ops(source.op, trips, {}) or 0
    return (executed_ops(target.op, {}, extra) or 0) / (apart[0] + apart[1]) - 1


def saves_memory(source: Node, access: Operation, target: Node, piece: Slice) -> bool:
    """Whether all sizes are known, and what the slice of `access` covers is no more than the source does."""
    memref, space = accessed_memref(access), piece.space
    shape = memref_shape(memref)
    subscripts = space.subscripts(access)
    constraints = Constraints(space, subscripts.values)
    piece.constrain(constraints, [c for c in piece.bounds if c in constraints.counters])
    sliced = box_bytes(touched_box(subscripts, constraints, (), shape), memref)
    if not sliced or not box_bytes(access_box(access, space, (), shape), memref):
        return False
    before = footprint_bytes(source.op, source.accesses)
    return (
        before is not None
        and sliced <= before
        and footprint_bytes(target.op, target.accesses) is not None
    )
