from pyopt.dialects import bufferization, tensor
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable

_PATTERNS: OpTable[Pattern] = OpTable()


@_PATTERNS.on(tensor.Empty)
def allocate(op: tensor.Empty, rw: Rewriter) -> bool:
    rw.replace_with(op, bufferization.AllocTensor, op.dynamic_sizes, result=op.type)
    return True


@define_pass(title="EmptyTensorToAllocTensorPass", separable=True)
def empty_tensor_to_alloc_tensor(root: Operation) -> None:
    """Replace each tensor.empty with a bufferization.alloc_tensor.

        tensor.empty(%n) : tensor<?xf32>   ->   bufferization.alloc_tensor(%n) : tensor<?xf32>

    Later passes then neither merge nor move them, so each gets a buffer of its own.
    """
    apply_greedily(root, _PATTERNS)
