from collections.abc import Sequence
from math import prod
from typing import Annotated

from pyopt.analysis.accesses import Nest
from pyopt.analysis.dependences import (
    TOO_HARD,
    Dependence,
    Obstacle,
    carried_at,
    conflicting_pairs,
    dependence,
    distinct_accesses,
)
from pyopt.analysis.footprints import footprint_bytes
from pyopt.analysis.reordering import permutation_obstacle, tiling_obstacle
from pyopt.analysis.touches import IGNORE_UNREGISTERED, Memory
from pyopt.analysis.trip_counts import constant_trip_count
from pyopt.dialects import affine
from pyopt.dialects.affine.composition import canonical, composed
from pyopt.ir import AffineExpr, Operation, affine_dim
from pyopt.ir.limits import MAX_NEST_QUESTIONS
from pyopt.ir.reports import remark_missed, remark_passed, wants_remarks
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass
from pyopt.transforms.affine_tile import separate_full_tiles, tile
from pyopt.transforms.loop_nests import perfect_nest

DEFAULT_SIZE = 4
_LARGEST_SIZE = 1 << 22
"""That the search for a divisor starts from. Only terabytes of footprint ask for more."""


@define_pass(on="func.func", title="LoopTiling")
def affine_loop_tile(
    function: Operation,
    *,
    cache_size: Annotated[int, "The cache to choose sizes for, in KiB", AtLeast(0)] = 512,
    separate: Annotated[bool, "Give whole tiles a copy of the loops, free of `min`"] = False,
    tile_size: Annotated[
        int | None, "One size for every loop; 0 leaves it unset", AtLeast(0)
    ] = None,
    tile_sizes: Annotated[
        Sequence[int], "A size for each loop from the outermost, and 4 for the rest", AtLeast(1)
    ] = (),
) -> None:
    """Tile the perfectly nested loops at the top of a function.

    Without sizes, tiles are chosen so that what each touches fits the cache. A band is left alone if
    it is not rectangular, has `iter_args`, or if the tiles would change a value.

        affine.for %i = 0 to 10 {       affine.for %t = 0 to 10 step 4 {
          ...                      =>     affine.for %i = %t to min(%t + 4, 10) {
        }                                   ...
    """
    memory = Memory(IGNORE_UNREGISTERED)
    for loop in [op for block in function.regions[0].blocks for op in block.ops]:
        if not isinstance(loop, affine.For):
            continue
        band = perfect_nest(loop)
        obstacle = _shape_obstacle(band)
        if obstacle is None:
            given = [tile_size] * len(band) if tile_size else tile_sizes
            sizes = [*given, *[DEFAULT_SIZE] * len(band)][: len(band)]
            sizes = sizes if given else _sizes_for_cache(band, cache_size * 1024)
            obstacle = _order_obstacle(band, sizes, memory)
        if obstacle is not None:
            if wants_remarks():
                remark_missed(loop, f"not tiled: {obstacle.describe()}")
            continue
        remark_passed(loop, f"tiled by {' x '.join(map(str, sizes))}")
        points = tile(band, sizes)
        if separate and not separate_full_tiles(points):
            remark_missed(loop, "whole tiles not separated: a step is not 1, or a bound not linear")


def _shape_obstacle(band: list[affine.For]) -> Obstacle | None:
    if any(loop.results for loop in band):
        return Obstacle("a loop has iter_args")
    counters = {loop.induction_var for loop in band}
    for loop in band[1:]:
        if not counters.isdisjoint(loop.operands):
            return Obstacle("the bounds of a loop depend on another loop of the band")
    for bound in [bound for loop in band for bound in (loop.lower_bound, loop.upper_bound)]:
        if len(band) > 1 and bound.operands:
            if not all(result.is_pure for result in canonical(composed(bound)).map.results):
                return Obstacle("a bound is not linear")
    return None


def _sizes_for_cache(band: list[affine.For], cache_bytes: int) -> list[int]:
    """Spreads the factor by which the footprint exceeds the cache evenly over the loops."""
    count = len(band)
    footprint = footprint_bytes(band[0]) if cache_bytes else 0
    if footprint is None:
        sizes = [DEFAULT_SIZE] * count
    else:
        excess = max(1, -(-footprint // max(cache_bytes, 1)))
        sizes = [int(excess ** (1 / count))] * (count - 1)
        sizes.append(max(1, excess // prod(sizes)))
    return [_dividing(size, constant_trip_count(band[k])) for k, size in enumerate(sizes)]


def _dividing(size: int, trips: int | None) -> int:
    """The largest size up to this that makes two or more equal tiles, so that no `min` is needed."""
    if not trips:
        return size
    size = min(size, max(1, trips // 2), _LARGEST_SIZE)
    while trips % size:
        size -= 1
    return size


def _order_obstacle(band: list[affine.For], sizes: list[int], memory: Memory) -> Obstacle | None:
    if any(loop.step * size >= 1 << 62 for loop, size in zip(band, sizes, strict=True)):
        return Obstacle("the new step would overflow")
    if len(band) == 1:
        return None
    nest = Nest(band[:1], memory)
    found = permutation_obstacle(nest, len(band))
    if not isinstance(found, Dependence):
        return found
    return _reversed_by_tiles(nest, band, sizes, found) or _spread_backwards(nest, len(band))


def _spread_backwards(nest: Nest, depth: int) -> Obstacle | None:
    """A dependence with several distances on one loop, all negative. mlir-opt tiles no such band."""
    accesses = [a for a in distinct_accesses(nest.accesses) if isinstance(a.op, affine.Access)]
    for source, target in conflicting_pairs(nest, accesses):
        if nest.question_count > MAX_NEST_QUESTIONS:
            return TOO_HARD
        for level in range(depth) if source.touch.memref is target.touch.memref else ():
            found = dependence(nest, source, target, carried_at(level))
            if found is not None and found.runs_back_unevenly():
                return found
    return None


def _reversed_by_tiles(
    nest: Nest, band: list[affine.For], sizes: list[int], found: Dependence
) -> Obstacle | None:
    """A band that cannot be permuted at will may yet allow these tiles, such as ones that span a loop."""
    times: list[AffineExpr] = []
    for k, loop in enumerate(band):
        starts = nest.variables.results(loop.lower_bound)
        trips = constant_trip_count(loop)
        if trips is not None and trips <= sizes[k] and len(starts) == 1:
            continue  # one tile spans it, and each quotient slows the solver
        if sizes[k] == 1:
            times.append(affine_dim(k))
        elif len(starts) == 1 and starts[0] is not None:
            times.append((affine_dim(k) - starts[0]) // (sizes[k] * loop.step))
        else:
            return found
    return tiling_obstacle(nest, len(band), times)
