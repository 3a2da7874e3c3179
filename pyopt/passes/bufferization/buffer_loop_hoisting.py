from pyopt.analysis.buffer_uses import escape_reason
from pyopt.dialects import memref
from pyopt.dialects.memref.allocation import AllocLike
from pyopt.dialects.scf.parallel import ParallelLoop
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.bufferization._fates import Fate, Fates
from pyopt.passes.registry import define_pass
from pyopt.spec.interfaces import Loop, RegionBranch


@define_pass(on="func.func", title="BufferLoopHoistingPass")
def buffer_loop_hoisting(function: Operation) -> None:
    """Move allocations out of sequential loops, so that all iterations use one buffer.

    A buffer stays in its loop if its size is computed there, or if it is yielded, stored in memory
    or kept by a function. A `memref.dealloc` in the same block moves with it, to after the loop.

        scf.for ... {                   %a = memref.alloc()
          %a = memref.alloc()     =>    scf.for ... {
    """
    fates = Fates()
    for cls in memref.Alloc, memref.Alloca:
        for alloc in function.find_all(cls):
            if isinstance(alloc.parent, Loop):
                _hoist(alloc, fates.of(alloc.memref))


def _hoist(alloc: AllocLike, fate: Fate) -> None:
    obstacle = escape_reason(fate.escapes) or _obstacle_to_freeing(alloc, fate)
    outermost: Operation = alloc
    while not obstacle and isinstance(outermost.parent, Loop):
        obstacle = _obstacle(alloc, fate, outermost)
        if not obstacle:
            outermost = outermost.parent
    if outermost is alloc:
        remark_missed(alloc, f"not hoisted: {obstacle}")
        return
    alloc.move_before(outermost)
    for dealloc in fate.frees:
        dealloc.move_after(outermost)
    remark_passed(alloc, "hoisted")


def _obstacle_to_freeing(alloc: AllocLike, fate: Fate) -> str:
    are_plain = all(isinstance(op, memref.Dealloc) and op.block is alloc.block for op in fate.frees)
    if are_plain and not fate.is_freed_later:
        return ""
    return "it is freed in another block, or under another name"


def _obstacle(alloc: AllocLike, fate: Fate, inner: Operation) -> str:
    """Why the buffer cannot leave the loop around `inner`."""
    loop, body = inner.parent, inner.region
    assert loop is not None and body is not None
    if isinstance(loop, ParallelLoop) or not isinstance(loop, RegionBranch):
        return "the loop is parallel"
    if any(size.block.region is body for size in alloc.operands):
        return "its size is computed in the loop"
    if fate.block is None or not body.encloses(fate.block.region):
        return "it outlives the iteration"
    return ""
