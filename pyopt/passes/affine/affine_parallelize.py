from typing import Annotated

from pyopt.analysis.dependences import Obstacle
from pyopt.analysis.parallelism import parallelism_obstacle
from pyopt.analysis.reductions import all_reductions
from pyopt.analysis.touches import Memory
from pyopt.dialects import affine
from pyopt.dialects.affine.builders import build_parallel
from pyopt.dialects.affine.control_ops import can_reduce
from pyopt.ir import Operation, traits
from pyopt.ir.reports import remark_missed, remark_passed, wants_remarks
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass
from pyopt.spec.builder import Builder


@define_pass(on="func.func")
def affine_parallelize(
    function: Operation,
    *,
    max_nested: Annotated[
        int | None, "The most parallel loops to nest; no limit if unset", AtLeast(0)
    ] = None,
    parallel_reductions: Annotated[
        bool, "Also loops that only accumulate into their iter_args; this reorders float sums"
    ] = False,
) -> None:
    """Turn each affine.for whose iterations are independent into an affine.parallel.

    As in mlir-opt, only affine loads and stores in it may touch memory.

        affine.for %i = 0 to 8 { A[%i] = 0 }   =>   affine.parallel (%i) = (0) to (8) { A[%i] = 0 }
    """
    memory = Memory()
    loops = [op for op in function.walk() if isinstance(op, affine.For)]
    for loop in [loop for loop in loops if _is_parallel(loop, memory, parallel_reductions)]:
        if max_nested is not None and _parallel_depth(loop) >= max_nested:
            remark_missed(loop, f"not parallelized: max-nested is {max_nested}")
        else:
            remark_passed(loop, "parallelized")
            _parallelize(loop)


def _is_parallel(loop: affine.For, memory: Memory, with_reductions: bool) -> bool:
    obstacle = parallelism_obstacle(loop, memory, with_reductions)
    for reduction, type in zip(all_reductions(loop) or (), loop.result_types, strict=False):
        if obstacle is None and not can_reduce(reduction.kind, type):
            obstacle = Obstacle(f"affine.parallel has no {reduction.kind} reduction of {type}")
    if obstacle is not None and wants_remarks():
        remark_missed(loop, f"not parallelized: {obstacle.describe()}")
    return obstacle is None


def _parallel_depth(loop: affine.For) -> int:
    depth = 0
    for op in loop.ancestors():
        if op.has(traits.AFFINE_SCOPE):
            break
        depth += isinstance(op, affine.Parallel)
    return depth


def _parallelize(loop: affine.For) -> None:
    """r = for (acc = init) { yield acc + x }  =>  s = parallel reduce (+) { yield x };  r = init + s"""
    reductions = all_reductions(loop) or []
    kinds = [reduction.kind for reduction in reductions]
    bounds = [loop.lower_bound], [loop.upper_bound]
    parallel = build_parallel(Builder(loop), *bounds, [loop.step], kinds, loop.result_types)
    body = loop.body_block
    parallel.body_block.erase()
    parallel.body.take_blocks(loop.body)
    body.terminator.set_operands([reduction.contribution for reduction in reductions])
    for reduction, init, total in zip(reductions, loop.inits, parallel.results, strict=True):
        reduction.combiner.move_before(loop)
        reduction.combiner.set_operands([init, total])
    body.erase_args(range(1, len(body.args)))
    loop.replace_uses([reduction.combiner.results[0] for reduction in reductions])
    loop.erase()
