"""Tiling a band of perfectly nested affine.for loops."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from pyopt.analysis.boxes import Box
from pyopt.analysis.conditions import Condition
from pyopt.analysis.loop_constraints import Constraints, Space
from pyopt.analysis.polyhedron import Polyhedron, strongest
from pyopt.analysis.solver import CACHED_ANSWERS
from pyopt.analysis.trip_counts import TripCount
from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import as_dimension, build_for, build_if
from pyopt.dialects.affine.composition import canonical
from pyopt.ir import (
    AffineExpr,
    AffineMap,
    IntegerSet,
    Value,
    ValueMap,
    affine_constant,
    affine_dim,
)
from pyopt.ir.affine_simplify import Linear
from pyopt.spec.builder import Builder


def tile(band: Sequence[affine.For], sizes: Sequence[int]) -> list[affine.For]:
    """Returns the loops within a tile. No bound may use a counter of the band.

    for i = 0 to 10 { f(i) }  =>  for t = 0 to 10 step 4 { for i = t to min(t + 4, 10) { f(i) } }
    """
    b = Builder(band[0])
    tiles, points = [], []
    for loop, size in zip(band, sizes, strict=True):
        tiles.append(build_for(b, loop.lower_bound, loop.upper_bound, loop.step * size))
        b.at_start(tiles[-1].body_block)
    for loop, size, outer in zip(band, sizes, tiles, strict=True):
        start = outer.induction_var
        points.append(build_for(b, as_dimension(start), _tile_end(loop, start, size), loop.step))
        b.at_start(points[-1].body_block)
    for op in band[-1].body_block.body_ops:
        b.insert(op)
    for loop, point in zip(band, points, strict=True):
        loop.induction_var.replace_uses(point.induction_var)
    band[0].erase()
    return points


def _tile_end(loop: affine.For, start: Value, size: int) -> Applied:
    count = TripCount(loop)
    if count.constant is not None and count.constant < size:
        size = count.constant
    elif count.divisor % size:
        upper = loop.upper_bound
        dim_count = upper.map.dim_count
        results = [affine_dim(dim_count) + size * loop.step, *upper.map.results]
        map = AffineMap.get(dim_count + 1, upper.map.symbol_count, results)
        return Applied(map, [*upper.dims, start, *upper.symbols])
    return Applied(AffineMap.get(1, 0, [affine_dim(0) + size * loop.step]), [start])


def separate_full_tiles(points: Sequence[affine.For]) -> bool:
    """Gives whole tiles their own copy of the loops from `tile`. Returns whether it could.

    for i = t to min(t + 4, n) { f(i) }  =>  if t + 4 <= n { for i = t to t + 4 { f(i) } }
                                             else { for i = t to min(t + 4, n) { f(i) } }
    """
    if any(loop.step != 1 for loop in points):
        return False
    constraints = Constraints(Space(), [loop.induction_var for loop in points])
    outer = constraints.counters[len(points) :] + constraints.symbols
    axes = constraints.variables(constraints.counters[: len(points)])
    found = _full_tile(constraints.comparisons, axes, constraints.variables(outer))
    if found is None:
        return False
    sizes, slacks = found
    tested = canonical(Applied(AffineMap.get(len(outer), 0, slacks or [affine_constant(0)]), outer))
    b = Builder(points[0])
    condition = IntegerSet.get(tested.map, [not slacks] * len(tested.map.results))
    choice = build_if(b, condition, tested.operands, with_else=True)
    b.at_start(choice.then_region.entry)
    mapping: ValueMap = {}
    for loop, size in zip(points, sizes, strict=True):
        start = loop.lower_bound
        full = build_for(b, start, start.with_results([affine_dim(0) + size]))
        mapping[loop.induction_var] = full.induction_var
        b.at_start(full.body_block)
    for op in points[-1].body_block.body_ops:
        b.clone(op, mapping)
    points[0].move_before(choice.else_region.entry.terminator)
    return True


@lru_cache(CACHED_ANSWERS)
def _full_tile(
    comparisons: tuple[Condition, ...], axes: tuple[AffineExpr, ...], outer: tuple[AffineExpr, ...]
) -> tuple[list[int], list[AffineExpr]] | None:
    """The sizes of a whole tile, and what must not be negative for a tile to be whole."""
    system = Polyhedron.of(comparisons)
    if system is None:
        return None
    box = Box(system, axes, outer)
    sizes: list[int] = []
    slacks: list[Linear] = []
    for axis in axes:
        span = box.span(axis)
        if span is None:
            return None
        sizes.append(span.size)
        slacks += [row.plus(span.upper, -1) for row in system.bounds_on(axis, -1)]
    exprs = [box.expression(slack) for slack in strongest(slacks)]
    known = [expr for expr in exprs if expr is not None]
    return (sizes, known) if len(known) == len(exprs) else None
