from typing import Annotated

from pyopt.analysis.stack_use import MAX_BYTES_OVER_ITERATIONS, element_bits
from pyopt.dialects import memref
from pyopt.ir import Operation, traits
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.bufferization._fates import Fate, Fates
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.interfaces import Loop, RegionBranch


@define_pass(on="func.func", title="PromoteBuffersToStackPass")
def promote_buffers_to_stack(
    function: Operation,
    *,
    max_alloc_size_in_bytes: Annotated[int, "The largest buffer to move", AtLeast(0)] = 1024,
    max_rank_of_allocated_memref: Annotated[
        int, "The highest rank of a buffer whose dynamic sizes come from memref.rank", AtLeast(0)
    ] = 1,
) -> None:
    """Turn small heap allocations into stack allocations.

    A buffer stays on the heap if it is freed, stored in memory, kept by a function, or outlives
    its function, loop iteration or `memref.alloca_scope`.

        %a = memref.alloc() : memref<4xf32>   =>   %a = memref.alloca() : memref<4xf32>
    """
    fates, moved = Fates(), []
    for alloc in function.find_all(memref.Alloc):
        size_limits = max_alloc_size_in_bytes, max_rank_of_allocated_memref
        obstacle = _size_obstacle(alloc, *size_limits) or _lifetime_obstacle(
            alloc, fates.of(alloc.memref)
        )
        if obstacle:
            remark_missed(alloc, f"not moved to the stack: {obstacle}")
        else:
            remark_passed(alloc, "moved to the stack")
            moved.append(alloc)
    for alloc in moved:
        rw = Rewriter(alloc)
        info = memref.Alloca.op_info
        rw.replace(alloc, rw.generic(info, alloc.operands, [alloc.type], alloc.attrs))


def _size_obstacle(alloc: memref.Alloc, max_bytes: int, max_rank: int) -> str:
    type = alloc.type
    if not type.is_static:
        are_ranks = all(isinstance(size.producer, memref.Rank) for size in alloc.operands)
        return "" if are_ranks and type.rank <= max_rank else "its size is not known"
    bits = element_bits(type.element, alloc)
    if not bits:
        return "the size of its elements is not known"
    bits *= type.element_count
    if bits > 8 * max_bytes:
        return f"it is larger than {max_bytes} bytes"
    for loop in alloc.ancestors():
        if isinstance(loop, Loop):
            bits *= loop.trip_count or 1
    if bits > 8 * max(max_bytes, MAX_BYTES_OVER_ITERATIONS):
        return "its copies over all iterations could overflow the stack"
    return ""


def _lifetime_obstacle(alloc: memref.Alloc, fate: Fate) -> str:
    if obstacle := fate.obstacle_to_moving():
        return obstacle
    for owner in alloc.ancestors():
        if owner.has(traits.ALLOCATION_SCOPE):
            return f"it outlives its '{owner.name}'" if owner in fate.scopes_left else ""
        if isinstance(owner, Loop) or not isinstance(owner, RegionBranch):
            return f"its '{owner.name}' does not end stack allocations"
    return ""
