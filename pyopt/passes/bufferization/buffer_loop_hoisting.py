from pyopt.analysis.buffer_uses import BufferUses, Steps
from pyopt.dialects import memref
from pyopt.dialects.memref.allocation import AllocLike
from pyopt.dialects.scf.parallel import ParallelLoop
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.registry import define_pass
from pyopt.spec.interfaces import Loop, RegionBranch


@define_pass(on="func.func", title="BufferLoopHoistingPass")
def buffer_loop_hoisting(function: Operation) -> None:
    """Move allocations out of sequential loops, so that all iterations use one buffer.

    A buffer stays in its loop if its size is computed there, or if it is yielded, stored in memory
    or passed to a function. A `memref.dealloc` in the same block moves with it, to after the loop.

        scf.for ... {                   %a = memref.alloc()
          %a = memref.alloc()     =>    scf.for ... {
    """
    steps: Steps = {}
    for cls in memref.Alloc, memref.Alloca:
        for alloc in function.find_all(cls):
            if isinstance(alloc.parent, Loop):
                _hoist(alloc, BufferUses(alloc.memref, steps=steps))


def _hoist(alloc: AllocLike, uses: BufferUses) -> None:
    obstacle = uses.escape_reason() or _obstacle_to_freeing(alloc, uses)
    outermost: Operation = alloc
    while not obstacle and isinstance(outermost.parent, Loop):
        obstacle = _obstacle(alloc, uses, outermost)
        if not obstacle:
            outermost = outermost.parent
    if outermost is alloc:
        remark_missed(alloc, f"not hoisted: {obstacle}")
        return
    alloc.move_before(outermost)
    for dealloc in uses.frees:
        dealloc.move_after(outermost)
    remark_passed(alloc, "hoisted")


def _obstacle_to_freeing(alloc: AllocLike, uses: BufferUses) -> str:
    for op in uses.frees:
        is_plain = isinstance(op, memref.Dealloc) and op.memref is alloc.memref
        if not is_plain or op.block is not alloc.block:
            return "it is freed in another block, or under another name"
    return ""


def _obstacle(alloc: AllocLike, uses: BufferUses, inner: Operation) -> str:
    """Why the buffer cannot leave the loop around `inner`."""
    loop, body = inner.parent, inner.region
    assert loop is not None and body is not None
    if isinstance(loop, ParallelLoop) or not isinstance(loop, RegionBranch):
        return "the loop is parallel"
    if any(size.block.region is body for size in alloc.operands):
        return "its size is computed in the loop"
    if any(name in body.args or not body.encloses(name.block.region) for name in uses.names):
        return "it outlives the iteration"
    return ""
