from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Conversion, Target, convert
from pyopt.transforms.deallocation.lowering import LOWERED_DIALECTS, dealloc_patterns


@define_pass(title="LowerDeallocationsPass", separable=True)
def bufferization_lower_deallocations(op: Operation) -> None:
    """Lower `bufferization.dealloc` to address comparisons and `memref.dealloc`.

    A dealloc of several buffers calls `@dealloc_helper`, which the pass adds if it runs on a module.

        bufferization.dealloc (%m) if (%c)   =>   scf.if %c { memref.dealloc %m }
    """
    target = Target(legal=LOWERED_DIALECTS, illegal=["bufferization.dealloc"])
    convert(op, target, Conversion(rewrites=dealloc_patterns(op)))
