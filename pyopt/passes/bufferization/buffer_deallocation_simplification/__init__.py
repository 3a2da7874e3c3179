from pyopt.dialects import bufferization
from pyopt.ir import Operation
from pyopt.passes.bufferization.buffer_deallocation_simplification.patterns import Simplifier
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily, try_canonical_patterns
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable


@define_pass(title="BufferDeallocationSimplificationPass", separable=True, follows_calls=True)
def buffer_deallocation_simplification(op: Operation) -> None:
    """Settle the alias checks of each `bufferization.dealloc` that need not wait for run time.

        %r = bufferization.dealloc (%a, %b) if (%p, %q) retain (%b)

    becomes, when %a and %b are different allocations, `%r = %q` and

        bufferization.dealloc (%a) if (%p)
    """
    patterns: OpTable[Pattern] = OpTable()
    patterns.add(Simplifier().simplify, bufferization.Dealloc, benefit=2)
    patterns.add(try_canonical_patterns, bufferization.Dealloc)
    apply_greedily(op, patterns, merge_blocks=False)
