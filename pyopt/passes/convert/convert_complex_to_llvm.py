from typing import Annotated

from pyopt.dialects import builtin
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Target, convert
from pyopt.transforms.complex_division import RANGE_HELP, ComplexRange
from pyopt.transforms.to_llvm.complex import ComplexOptions
from pyopt.transforms.to_llvm.lowering import Lowering, llvm_types


@define_pass(title="ConvertComplexToLLVMPass", separable=True)
def convert_complex_to_llvm(
    op: Operation, *, complex_range: Annotated[ComplexRange, RANGE_HELP] = "basic"
) -> None:
    """Lower complex arithmetic to the llvm dialect, on structs of two floats.

    It lowers constant, create, re, im, abs, add, sub, mul and div, and fails on any other op of
    complex: run `convert-complex-to-standard` first.

        %x = complex.re %z : complex<f32>   =>   %x = llvm.extractvalue %z[0] : !llvm.struct<(f32, f32)>
    """
    target = Target(legal=["llvm", builtin.UnrealizedConversionCast], illegal=["complex"])
    convert(op, target, Lowering(llvm_types(op), ["complex"], [ComplexOptions(complex_range)]))
