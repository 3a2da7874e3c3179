from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.linalg.loops import ParallelLoops, lower_to_loops


@define_pass(title="ConvertLinalgToParallelLoopsPass", separable=True)
def convert_linalg_to_parallel_loops(op: Operation) -> None:
    """Lower linalg ops on buffers to scf.parallel loops, with scf.for for reductions.

    Ops on tensors are left as they are: bufferize them first.

        linalg.fill ins(%x) outs(%buffer)  =>  scf.parallel (%i, %j) = ... {
                                                 memref.store %x, %buffer[%i, %j]
                                               }
    """
    lower_to_loops(op, ParallelLoops())
