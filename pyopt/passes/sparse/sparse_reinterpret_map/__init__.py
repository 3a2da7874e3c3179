from typing import Annotated, Literal

from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.passes.sparse.sparse_reinterpret_map import kernels, other_ops, scheduling
from pyopt.rewrite.greedy import apply_greedily
from pyopt.spec.op_table import OpTable


@define_pass(on="builtin.module", separable=True)
def sparse_reinterpret_map(
    module: Operation,
    *,
    scope: Annotated[
        Literal["all", "only-generic", "except-generic"], "The ops to rewrite"
    ] = "all",
    loop_ordering_strategy: Annotated[
        Literal["default", "dense-outer"],
        "With dense-outer, loops over dense levels go first where the order is free",
    ] = "default",
) -> None:
    """Make ops work on the levels of sparse tensors instead of their dimensions, and order loops.

    Each sparse operand is viewed with an identity map. The loops of a linalg.generic are split to
    follow blocks, and sorted so that its operands are read in the order in which they are stored.
    An input that no order suits is transposed into a temporary.

        linalg.generic ins(%a : tensor<4x8xf32, #CSC>)   with the map (i, j) -> (i, j)
        =>
        %b = sparse_tensor.reinterpret_map %a : ... to tensor<8x4xf32, #CSR>
        linalg.generic ins(%b)                           with the map (j, i) -> (j, i)
    """
    tables = [] if scope == "only-generic" else [other_ops.PATTERNS]
    if scope != "except-generic":
        tables += [kernels.PATTERNS, scheduling.patterns(loop_ordering_strategy)]
    apply_greedily(module, OpTable(*tables))
