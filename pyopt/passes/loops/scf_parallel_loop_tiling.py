from collections.abc import Sequence
from typing import Annotated

from pyopt.dialects import affine, arith, scf
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.scf.builders import build_if, build_parallel
from pyopt.dialects.scf.trip_counts import constant_trip_count
from pyopt.ir import AffineMap, Operation, Value, affine_dims, i1
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.mixed import constant_int


@define_pass(title="SCFParallelLoopTiling", separable=True)
def scf_parallel_loop_tiling(
    root: Operation,
    *,
    parallel_loop_tile_sizes: Annotated[
        Sequence[int], "Iterations in a tile, for each dimension; 1 for the rest", AtLeast(1)
    ] = (),
    no_min_max_bounds: Annotated[
        bool, "Give every tile its full size, and test the bounds inside it"
    ] = False,
) -> None:
    """Tile each innermost scf.parallel. A loop with reductions is left as it is.

        scf.parallel (%i) = (0) to (%n) step (1) { A(%i) }
    =>
        scf.parallel (%t) = (0) to (%n) step (4) {
          scf.parallel (%j) = (0) to (min(4, %n - %t)) step (1) { A(%j + %t) }
        }
    """
    loops = root.find_all(scf.Parallel)
    outer = {loop.enclosing(scf.Parallel) for loop in loops}
    for loop in [loop for loop in loops if loop not in outer]:
        if loop.results:
            remark_missed(loop, "not tiled: it has reductions")
        else:
            rank = len(loop.step)
            sizes = [*parallel_loop_tile_sizes, *[1] * rank][:rank]
            remark_passed(loop, f"tiled by {' x '.join(map(str, sizes))}")
            _tile(loop, sizes, no_min_max_bounds)


def _tile(loop: scf.Parallel, sizes: list[int], full_tiles: bool) -> None:
    rw = Rewriter(loop)
    zero = constant(rw, 0)
    factors = [constant(rw, size) for size in sizes]
    strides = [rw.value(arith.MulI, *pair) for pair in zip(loop.step, factors, strict=True)]
    tiles = build_parallel(rw, loop.lower_bound, loop.upper_bound, strides)
    starts = tiles.body.args
    rw.at_start(tiles.body)
    trips = [constant_trip_count(*bounds) for bounds in loop.ranges]
    ragged = [count is None or count % size != 0 for count, size in zip(trips, sizes, strict=True)]
    extents = [
        _clipped(rw, stride, upper, start) if is_ragged and not full_tiles else stride
        for stride, upper, start, is_ragged in zip(
            strides, loop.upper_bound, starts, ragged, strict=True
        )
    ]
    tile = build_parallel(rw, [zero] * len(sizes), extents, loop.step)
    rw.at_start(tile.body)
    indices = [rw.value(arith.AddI, *pair) for pair in zip(tile.body.args, starts, strict=True)]
    end = tile.body.terminator
    if full_tiles and any(ragged):
        end = build_if(
            rw, _in_bounds(rw, loop, tile.body.args, starts, indices)
        ).then_block.terminator
    rw.erase(loop.reduce_op)
    rw.inline_block(loop.body, end, indices)
    rw.erase(loop)


def _clipped(rw: Rewriter, stride: Value, upper: Value, start: Value) -> Value:
    """min(stride, upper - start)"""
    size, end, begin = affine_dims(3)
    return rw.value(
        affine.Min, [stride, upper, start], map=AffineMap.get(3, 0, [size, end - begin])
    )


def _in_bounds(
    rw: Rewriter,
    loop: scf.Parallel,
    offsets: list[Value],
    starts: list[Value],
    indices: list[Value],
) -> Value:
    inside = constant(rw, 1, i1)
    for dim, (lower, upper, step) in enumerate(loop.ranges):
        index, predicate = indices[dim], "slt"
        lowest = constant_int(lower)
        # mlir-opt's form of the test, which is right only for unit steps and no negative indices.
        if constant_int(step) == 1 and lowest is not None and lowest >= 0:
            index = rw.value(arith.AddI, rw.value(arith.MulI, offsets[dim], step), starts[dim])
            predicate = "ult"
        inside = rw.value(
            arith.AndI, inside, rw.value(arith.CmpI, index, upper, predicate=predicate)
        )
    return inside
