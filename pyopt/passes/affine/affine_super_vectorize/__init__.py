from collections.abc import Sequence
from typing import Annotated

from pyopt.dialects import affine
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.affine.affine_super_vectorize.candidates import Candidates
from pyopt.passes.affine.affine_super_vectorize.lanes import Declined, Lanes
from pyopt.passes.affine.affine_super_vectorize.widening import vectorize_nest
from pyopt.passes.registry import define_pass

_MAX_RANK = 3


@define_pass(on="func.func", title="Vectorize")
def affine_super_vectorize(
    function: Operation,
    *,
    virtual_vector_size: Annotated[
        Sequence[int], "The shape of the vectors: one size for each of up to 3 nested loops"
    ] = (),
    test_fastest_varying: Annotated[
        Sequence[int],
        "For each size, the memref dimension that its loop must run along, counted from the last",
    ] = (),
    vectorize_reductions: Annotated[
        bool, "Also loops that only accumulate into their iter_args; this reorders float sums"
    ] = False,
) -> None:
    """Vectorize parallel affine loops, with vector.transfer_read and vector.transfer_write.

    With `virtual-vector-size=4`:

        affine.for %i = 0 to 8 {          affine.for %i = 0 to 8 step 4 {
          %x = affine.load %a[%i]   =>      %x = vector.transfer_read %a[%i] : vector<4xf32>
          affine.store %x, %b[%i]           vector.transfer_write %x, %b[%i]
        }                                 }

    A write that could run past the loop's upper bound gets a mask.
    """
    shape, along = virtual_vector_size, test_fastest_varying
    if along and len(along) != len(shape):
        sizes = "different size than the vector size"
        raise function.plain_error(f"Fastest varying pattern specified with {sizes}.")
    if vectorize_reductions and len(shape) != 1:
        raise function.plain_error("Vectorizing reductions is supported only for 1-D vectors.")
    if any(size <= 0 for size in shape):
        raise function.plain_error("Vectorization factor must be greater than zero.")
    if not 0 < len(shape) <= _MAX_RANK:
        remark_missed(function, f"not vectorized: virtual-vector-size needs 1 to {_MAX_RANK} sizes")
        return
    candidates = Candidates(along or [-1] * len(shape), vectorize_reductions)
    around_vectors: set[Operation] = set()
    for loop in function.find_all(affine.For):
        if loop in around_vectors:
            continue
        around = loop.ancestors()
        try:
            vectorize_nest(loop, Lanes(loop, candidates.match(loop), shape))
        except Declined as reason:
            remark_missed(loop, f"not vectorized: {reason}")
        else:
            remark_passed(loop, f"vectorized by {'x'.join(map(str, shape))}")
            around_vectors.update(around)
