from pyopt.dialects import scf
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.registry import define_pass
from pyopt.passes.sparse._options import NarrowIndices, Scalable, VectorLength
from pyopt.passes.sparse.sparse_vectorization.legality import why_not_vectorizable
from pyopt.passes.sparse.sparse_vectorization.widening import Lanes, vectorize
from pyopt.rewrite.greedy import apply_greedily
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.loops import EMITTED_FROM


@define_pass(on="builtin.module", separable=True)
def sparse_vectorization(
    module: Operation,
    *,
    vl: VectorLength = 0,
    enable_vla_vectorization: Scalable = False,
    enable_simd_index32: NarrowIndices = False,
) -> None:
    """Vectorize the innermost loops that the sparse compiler emits.

    A mask covers the last, partial vector. A sum or product of floats is then taken in another
    order, so it may round differently.

        scf.for %p = %lo to %hi step %c1 {          scf.for %p = %lo to %hi step %c8 {
          %i = memref.load %coordinates[%p]    =>     %i = vector.maskedload %coordinates[%p], %mask
          %x = memref.load %b[%i]                     %x = vector.gather %b[%c0] [%i], %mask
    """
    if not vl:
        return
    lanes = Lanes(vl, enable_vla_vectorization, enable_simd_index32)
    apply_greedily(module, OpTable())
    for loop in module.find_all(scf.For):
        if EMITTED_FROM in loop.attrs and not any(isinstance(op, scf.For) for op in loop.body.ops):
            reason = why_not_vectorizable(loop)
            if reason:
                remark_missed(loop, f"not vectorized: {reason}")
            else:
                remark_passed(loop, f"vectorized by {vl}")
                vectorize(loop, lanes)
    apply_greedily(module, OpTable())
