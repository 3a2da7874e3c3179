from typing import Annotated

from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.to_llvm.lowering import lower_to_llvm
from pyopt.transforms.to_llvm.math import MathOptions


@define_pass(title="ConvertMathToLLVMPass", separable=True)
def convert_math_to_llvm(
    op: Operation,
    *,
    approximate_log1p: Annotated[bool, "Lower log1p(x) as log(1 + x); if not, it stays"] = True,
) -> None:
    """Lower math to LLVM's intrinsics.

    Functions that have none, such as erf, stay for `convert-math-to-libm`.

        %r = math.sqrt %x : f32   =>   %r = llvm.intr.sqrt(%x) : (f32) -> f32
    """
    lower_to_llvm(op, "math", MathOptions(approximate_log1p))
