from typing import Annotated

from pyopt.dialects import affine
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, remark_passed, wants_remarks
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass
from pyopt.transforms.unroll_and_jam import unroll_and_jam


@define_pass(on="func.func", any_function=True, title="LoopUnrollAndJam")
def affine_loop_unroll_jam(
    function: Operation,
    *,
    unroll_jam_factor: Annotated[int, "Iterations of the outer loop to interleave", AtLeast(1)] = 4,
) -> None:
    """Unroll an outer affine loop, and fuse the copies of the loops inside it.

    As in mlir-opt, it applies only to a loop that is the first op of its function. With a factor of 2:

        affine.for %i = 0 to 8 {          affine.for %i = 0 to 8 step 2 {
          affine.for %j = 0 to 4 {          affine.for %j = 0 to 4 {
            use(%i, %j)               =>      use(%i, %j)
        } }                                   use(%i + 1, %j)
                                          } }
    """
    ops = [op for block in function.regions[0].blocks for op in block.ops]
    for loop in ops:
        if not isinstance(loop, affine.For):
            continue
        if loop is not ops[0]:
            remark_missed(loop, "not unrolled and jammed: it is not the function's first op")
        elif (obstacle := unroll_and_jam(loop, unroll_jam_factor)) is None:
            remark_passed(loop, f"unrolled and jammed by {unroll_jam_factor}")
        elif wants_remarks():
            remark_missed(loop, f"not unrolled and jammed: {obstacle.describe()}")
