from typing import Annotated

from pyopt.ir import Operation
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass
from pyopt.transforms.affine_unroll import Unrolling, unroll_innermost, unroll_short_loops


@define_pass(on="func.func", any_function=True)
def affine_loop_unroll(
    function: Operation,
    *,
    unroll_factor: Annotated[
        int, "Copies of the body in each new iteration; -1 is unroll-full", AtLeast(1, also=-1)
    ] = 4,
    unroll_up_to_factor: Annotated[
        bool, "Fully unroll a loop that has fewer iterations than the factor"
    ] = False,
    unroll_full: Annotated[bool, "Fully unroll loops with a constant trip count"] = False,
    unroll_num_reps: Annotated[int, "Times to unroll the innermost loops", AtLeast(0)] = 1,
    unroll_full_threshold: Annotated[
        int | None,
        "With unroll-full only: unroll the loops at any depth that have at most this many"
        " iterations, and no others",
        AtLeast(0),
    ] = None,
    cleanup_unroll: Annotated[
        bool,
        "Make no cleanup loop: where the factor leaves iterations over, unroll fully or not at all",
    ] = False,
) -> None:
    """Unroll the innermost affine loops.

    Iterations that the factor leaves over go to a cleanup loop. With `unroll-factor=2`:

        affine.for %i = 0 to 9 {          affine.for %i = 0 to 8 step 2 {
          use(%i)                   =>      use(%i)
        }                                   use(%i + 1)
                                          }
                                          use(8)
    """
    is_full = unroll_full or unroll_factor == -1
    if is_full and unroll_full_threshold is not None:
        unroll_short_loops(function, unroll_full_threshold)
    else:
        how = Unrolling(None if is_full else unroll_factor, unroll_up_to_factor, cleanup_unroll)
        unroll_innermost(function, how, unroll_num_reps)
