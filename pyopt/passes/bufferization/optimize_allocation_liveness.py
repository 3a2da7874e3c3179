from pyopt.analysis.buffer_uses import BufferUses, escape_reason, has_effect_on, is_heap_allocation
from pyopt.analysis.loans import Loans
from pyopt.ir import Operation, Value
from pyopt.ir.reports import remark_missed
from pyopt.passes.bufferization._placement import last_in
from pyopt.passes.registry import define_pass
from pyopt.spec.effects import FREE


@define_pass(on="func.func", title="OptimizeAllocationLivenessPass")
def optimize_allocation_liveness(function: Operation) -> None:
    """Move each deallocation up to just after the last use of its buffer.

    The allocation must be in the same block. The deallocation stays if the buffer is stored in
    memory, or passed to a function that may keep it. An asynchronous use lasts until its wait.

        use(%a)                   use(%a)
        use(%b)             =>    memref.dealloc %a
        memref.dealloc %a         use(%b)
    """
    loans = Loans()
    for buffer in [result for op in function.walk_post() for result in op.results]:
        if is_heap_allocation(buffer):
            _free_early(buffer, loans)


def _free_early(buffer: Value, loans: Loans) -> None:
    frees = [op for op in buffer.users if has_effect_on(op, buffer, FREE)]
    if len(frees) != 1 or frees[0].block is not buffer.block or frees[0].results:
        return
    dealloc, ends = frees[0], []
    for use in BufferUses(buffer).uses:
        end = loans.end(use)
        if end is None:
            return remark_missed(dealloc, f"not moved: {escape_reason([use])}")
        ends.append(end)
    last = last_in(buffer.block, [end for end in ends if end is not dealloc])
    if last is not None and last.next_op is not None and len(dealloc.operands) == 1:
        dealloc.move_after(last)
