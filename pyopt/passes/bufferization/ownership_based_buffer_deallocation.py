from typing import Annotated

from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.deallocation.boundaries import Boundaries
from pyopt.transforms.deallocation.ownership import free_buffers


@define_pass(title="OwnershipBasedBufferDeallocationPass", separable=True, follows_calls=True)
def ownership_based_buffer_deallocation(
    op: Operation,
    *,
    private_function_dynamic_ownership: Annotated[
        bool, "Have a private function return an i1 for each buffer, rather than a copy"
    ] = False,
) -> None:
    """End each block with a `bufferization.dealloc` of the buffers that it owns.

    An i1 goes with each buffer through branches, loops and region results, and says who must free
    it. A function never frees its arguments, and its caller owns what it returns: a buffer that
    the function does not own is returned as a copy, unless a caller in the module would notice
    that, in which case the function returns the i1 too. Loops must be ops such as `scf.for`.
    An allocation or a `memref.dealloc` marked `bufferization.manual_deallocation` is left to you.

        %a = memref.alloc()           %a = memref.alloc()
        cf.br ^next(%a)         =>    %owned = bufferization.dealloc (%a) if (%true) retain (%a)
                                      cf.br ^next(%a, %owned)
    """
    boundaries = Boundaries(op, private_function_dynamic_ownership)
    for function in boundaries.functions:
        free_buffers(function, boundaries)
