from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.linalg.loops import ScfLoops, lower_to_loops


@define_pass(title="ConvertLinalgToLoopsPass", separable=True)
def convert_linalg_to_loops(op: Operation) -> None:
    """Lower linalg ops on buffers to scf.for loops.

    Ops on tensors are left as they are: bufferize them first.

        linalg.fill ins(%x) outs(%buffer)  =>  scf.for %i = %c0 to %n step %c1 {
                                                 memref.store %x, %buffer[%i]
                                               }
    """
    lower_to_loops(op, ScfLoops())
