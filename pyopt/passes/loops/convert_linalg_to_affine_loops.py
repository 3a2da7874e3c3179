from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.linalg.loops import AffineLoops, lower_to_loops


@define_pass(title="ConvertLinalgToAffineLoopsPass", separable=True)
def convert_linalg_to_affine_loops(op: Operation) -> None:
    """Lower linalg ops on buffers to affine.for loops.

    Ops on tensors are left as they are: bufferize them first. An op whose sizes cannot be affine
    bounds where it stands becomes scf.for loops.

        linalg.fill ins(%x) outs(%buffer)  =>  affine.for %i = 0 to 8 {
                                                 affine.store %x, %buffer[%i]
                                               }
    """
    lower_to_loops(op, AffineLoops())
