from pyopt.analysis.buffer_uses import BufferUses, has_effect_on, is_heap_allocation
from pyopt.analysis.copies import Copies
from pyopt.ir import Operation, Use, Value
from pyopt.ir.reports import place_of, remark_missed
from pyopt.passes.bufferization._placement import last_in
from pyopt.passes.registry import define_pass
from pyopt.spec.effects import FREE


@define_pass(on="func.func", title="OptimizeAllocationLivenessPass")
def optimize_allocation_liveness(function: Operation) -> None:
    """Move each deallocation up to just after the last use of its buffer.

    The allocation must be in the same block. The deallocation stays if the buffer is stored in
    memory, or passed to a function that may keep it.

        use(%a)                   use(%a)
        use(%b)             =>    memref.dealloc %a
        memref.dealloc %a         use(%b)
    """
    copies = Copies()
    for buffer in [result for op in function.walk_post() for result in op.results]:
        if is_heap_allocation(buffer):
            _free_early(buffer, copies)


def _free_early(buffer: Value, copies: Copies) -> None:
    frees = [op for op in buffer.users if has_effect_on(op, buffer, FREE)]
    if len(frees) != 1 or frees[0].block is not buffer.block or frees[0].results:
        return
    dealloc, uses = frees[0], BufferUses(buffer)
    for use in uses.escapes:
        if _may_be_kept(use, copies, set()):
            where = f"'{use.op.name}' at {place_of(use.op)}"
            return remark_missed(dealloc, f"not moved: the buffer escapes through {where}")
    last = last_in(buffer.block, [use.op for use in uses.uses if use.op is not dealloc])
    if last is not None and last.next_op is not None and len(dealloc.operands) == 1:
        dealloc.move_after(last)


def _may_be_kept(use: Use, copies: Copies, asked: set[Value]) -> bool:
    callee = copies.callee(use.op)
    if callee is None:
        return True
    arg = callee.body.args[use.index]
    if arg in asked:
        return False
    asked.add(arg)
    return any(_may_be_kept(inner, copies, asked) for inner in BufferUses(arg).escapes)
