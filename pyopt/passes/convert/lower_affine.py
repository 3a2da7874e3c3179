from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.affine_lowering import lower_affine_ops


@define_pass(title="LowerAffinePass", separable=True)
def lower_affine(op: Operation) -> None:
    """Lower the affine dialect to scf, arith, memref and vector.

    `affine.for` becomes `scf.for`, `affine.load %m[%i + 1]` an `arith.addi` and a `memref.load`.

        affine.for %i = 0 to 8 { affine.load %A[%i + 1] }
          =>  scf.for %i = %c0 to %c8 step %c1 { %j = arith.addi %i, %c1; memref.load %A[%j] }
    """
    lower_affine_ops(op)
