from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.passes.sparse.pre_sparsification_rewrite import fusion, printing, semirings
from pyopt.rewrite.greedy import apply_greedily
from pyopt.spec.op_table import OpTable


@define_pass(on="builtin.module", separable=True)
def pre_sparsification_rewrite(module: Operation) -> None:
    """Rewrite ops on sparse tensors into forms that sparsify well.

    Conversions are folded into the kernels that feed them, a product is computed only where a
    sparse factor samples it, casts that change the format become conversions, and
    sparse_tensor.print becomes loops.

        T(i, j) += A(i, k) * B(k, j)
        X(i, j) = S(i, j) * T(i, j)      =>    X(i, j) += S(i, j) * A(i, k) * B(k, j)
    """
    apply_greedily(module, OpTable(fusion.PATTERNS, semirings.PATTERNS, printing.PATTERNS))
