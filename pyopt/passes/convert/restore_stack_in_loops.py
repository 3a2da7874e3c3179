from pyopt.analysis.buffer_uses import BufferUses, buffers_among, is_stored
from pyopt.dialects import llvm
from pyopt.ir import MemRefType, Operation, traits
from pyopt.ir.reports import remark_missed
from pyopt.passes.registry import define_pass
from pyopt.spec.builder import Builder
from pyopt.spec.interfaces import Loop
from pyopt.spec.mixed import constant_int


@define_pass(separable=True)
def restore_stack_in_loops(op: Operation) -> None:
    """Give back, after each iteration of a loop, the stack that it took.

    Once lowered, `memref.alloca`, an unranked memref and `memref.dim` with a variable index keep
    their stack until the function returns, so a long loop overflows it. A loop that passes a memref
    on, or stores one, is left alone.

        scf.for ... {                    scf.for ... {
          %a = memref.alloca()     =>      %top = llvm.intr.stacksave
          use(%a)                          %a = memref.alloca()
        }                                  use(%a)
                                           llvm.intr.stackrestore %top
                                         }
    """
    loops = [taker.enclosing(Loop) for taker in op.walk() if _takes_stack(taker)]
    for loop in dict.fromkeys(filter(None, loops)):
        if _may_keep_memref(loop):
            remark_missed(loop, "keeps its stack: a memref may outlive an iteration")
            continue
        for region in loop.regions:
            b = Builder()
            b.locate(loop)
            b.at_start(region.entry)
            top = b.value(llvm.StackSave, res=llvm.ptr)
            b.before(region.entry.terminator)
            b.op(llvm.StackRestore, top)


def _takes_stack(op: Operation) -> bool:
    if op.info.name == "memref.dim":
        return constant_int(op.operands[1]) is None
    is_unranked = any(isinstance(t, MemRefType) and not t.ranked for t in op.result_types)
    return is_unranked or op.info.name == "memref.alloca"


def _may_keep_memref(loop: Loop) -> bool:
    if any(buffers_among(region.entry.terminator.operands) for region in loop.regions):
        return True
    is_scope = loop.has(traits.ALLOCATION_SCOPE)  # then an alloca ends with the iteration anyway
    for op in loop.walk():
        if op.info.name == "memref.alloca" and not is_scope and BufferUses(op.results[0]).escapes:
            return True
        if len(buffers_among(op.operands)) > 1 and any(map(is_stored, op.operand_uses)):
            return True
    return False
