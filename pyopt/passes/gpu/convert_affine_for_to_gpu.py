from typing import Annotated

from pyopt.analysis.accesses import Nest
from pyopt.analysis.dependences import carried_dependence
from pyopt.analysis.touches import IGNORE_UNREGISTERED, Memory
from pyopt.dialects import affine, arith
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.gpu.builders import build_launch
from pyopt.ir import Operation, Value
from pyopt.ir.reports import place_of, remark_missed, remark_passed
from pyopt.passes.options import AtLeast, UsageError
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.affine_lowering import expand_bound
from pyopt.transforms.loop_nests import perfect_nest


@define_pass(on="func.func", any_function=True, title="ConvertAffineForToGPUPass")
def convert_affine_for_to_gpu(
    function: Operation,
    *,
    gpu_block_dims: Annotated[int, "Outer loops to spread over blocks, up to 3", AtLeast(0)] = 1,
    gpu_thread_dims: Annotated[int, "Next loops to spread over threads, up to 3", AtLeast(0)] = 1,
) -> None:
    """Turn each outermost nest of affine.for into a gpu.launch.

        affine.for %i = 0 to 8 { affine.for %j = 0 to 32 { A(%i, %j) } }
    =>
        gpu.launch blocks(%i) in (8) threads(%j) in (32) { A(%i, %j) }

    The loops must be perfectly nested, with bounds that do not depend on each other. A nest is left
    as it is unless the iterations of those loops are provably independent.
    """
    for noun, dims in ("block", gpu_block_dims), ("thread", gpu_thread_dims):
        if dims > 3:
            raise UsageError(
                f"convert-affine-for-to-gpu: cannot map to more than 3 {noun} dimensions"
            )
    memory, depth = Memory(IGNORE_UNREGISTERED), gpu_block_dims + gpu_thread_dims
    for block in function.regions[0].blocks:
        for loop in block.ops:
            if isinstance(loop, affine.For):
                nest = perfect_nest(loop)[:depth]
                obstacle = _obstacle(nest, depth, memory)
                if obstacle:
                    remark_missed(loop, f"not launched: {obstacle}")
                else:
                    remark_passed(
                        loop, f"launched, with {gpu_block_dims} of {depth} loops on blocks"
                    )
                    _launch(nest, gpu_block_dims)


def _obstacle(nest: list[affine.For], depth: int, memory: Memory) -> str:
    if not depth:
        return "the options map no loop"
    if len(nest) < depth:
        return f"it has fewer than {depth} perfectly nested loops"
    for loop in nest:
        if loop.results:
            return f"the loop at {place_of(loop)} has iter_args"
        if any(map(nest[0].defines, loop.operands)):
            return f"the bounds of the loop at {place_of(loop)} depend on an outer loop"
    accesses = Nest(nest[:1], memory)
    for level in range(len(nest)):
        dependence = carried_dependence(accesses, level)
        if dependence is not None:
            return dependence.describe()
    return ""


def _launch(nest: list[affine.For], block_dims: int) -> None:
    rw = Rewriter(nest[0])
    starts: list[Value] = []
    steps: list[Value] = []
    sizes: list[Value] = []
    for loop in nest:
        rw.locate(loop)
        starts.append(expand_bound(rw, loop.lower_bound, is_max=True))
        size = rw.value(arith.SubI, expand_bound(rw, loop.upper_bound, is_max=False), starts[-1])
        steps.append(constant(rw, loop.step))
        sizes.append(size if loop.step == 1 else rw.value(arith.CeilDivSI, size, steps[-1]))
    rw.locate(nest[0])
    ones = [constant(rw, 1)] * 3 if len(nest) < 6 else []
    launch = build_launch(rw, (sizes[:block_dims] + ones)[:3], (sizes[block_dims:] + ones)[:3])
    ids = launch.body.args[:block_dims] + launch.body.args[3:]
    end = launch.body.entry.terminator
    rw.before(end)
    for loop, start, step, id in zip(nest, starts, steps, ids, strict=False):
        offset = id if loop.step == 1 else rw.value(arith.MulI, step, id)
        loop.induction_var.replace_uses(rw.value(arith.AddI, start, offset))
    for op in nest[-1].body_block.body_ops:
        op.move_before(end)
    rw.erase(nest[0])
