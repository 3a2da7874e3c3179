from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_once
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op import Op
from pyopt.spec.op_table import OpTable
from pyopt.transforms.linalg.generalize import generalize_elementwise


@define_pass(title="ConvertElementwiseToLinalgPass", separable=True)
def convert_elementwise_to_linalg(op: Operation) -> None:
    """Rewrite elementwise ops on ranked tensors as linalg.generic.

    arith.addf %a, %b : tensor<4xf32>  =>  linalg.generic ins(%a, %b) outs(%a) { arith.addf }
    """
    patterns: OpTable[Pattern] = OpTable()
    patterns.add(generalize_elementwise, Op)
    apply_once(op, patterns)
