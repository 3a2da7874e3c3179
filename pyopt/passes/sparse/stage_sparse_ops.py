from pyopt.dialects import sparse_tensor
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.staging import stage

PATTERNS: OpTable[Pattern] = OpTable()
PATTERNS.add(stage, sparse_tensor.Convert, sparse_tensor.Concatenate)


@define_pass(on="func.func", title="StageSparseOperations")
def stage_sparse_ops(function: Operation) -> None:
    """Split conversions and concatenations that need a sort into steps that do not.

    The entries are gathered in an unordered list of coordinates, which is sorted and then converted.

        %r = convert %a : #CSR to #CSC    =>    %0 = convert %a : #CSR to #UnorderedCOO
                                                %1 = reorder_coo hybrid_quick_sort %0
                                                %r = convert %1 : #COO to #CSC
    """
    apply_greedily(function, PATTERNS)
