from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Conversion, ConversionPattern, Target, convert
from pyopt.spec.op import Op
from pyopt.spec.op_table import OpTable
from pyopt.transforms.linalg.generalize import generalize_elementwise, is_elementwise_on_tensors


@define_pass(title="ConvertElementwiseToLinalgPass", separable=True)
def convert_elementwise_to_linalg(op: Operation) -> None:
    """Rewrite elementwise ops on ranked tensors as linalg.generic, unless they fold.

    arith.addf %a, %b : tensor<4xf32>  =>  linalg.generic ins(%a, %b) outs(%a) { arith.addf }
    """
    patterns: OpTable[ConversionPattern] = OpTable()
    patterns.add(generalize_elementwise, Op)
    target = Target()
    target.legal_if(lambda inner: not is_elementwise_on_tensors(inner))
    convert(op, target, Conversion(rewrites=patterns))
