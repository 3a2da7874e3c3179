"""What AMD's device libraries do for a kernel: math and printf."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects import arith, gpu, llvm, math, rocdl
from pyopt.dialects.llvm.builders import call, constant
from pyopt.ir import (
    FloatType,
    Operation,
    Type,
    Value,
    VectorType,
    bit_width,
    element_type,
    f16,
    f32,
    f64,
    i32,
    i64,
)
from pyopt.ir.attribute import to_bytes
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.spec.registry import op_named
from pyopt.transforms.gpu_lowering.library_calls import by_elements, call_library
from pyopt.transforms.to_llvm.casting import cast_to
from pyopt.transforms.to_llvm.elementwise import elementwise

if TYPE_CHECKING:
    from pyopt.transforms.gpu_lowering.to_rocdl import ROCDLLowering

OCML: OpTable[ConversionPattern] = OpTable()

_SAME_NAME = """acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp2 expm1
    floor log log10 log1p log2 rsqrt sin sinh tan tanh""".split()
_STEMS: dict[type[Operation], str] = {op_named("math." + name).cls: name for name in _SAME_NAME}
_STEMS |= {math.PowF: "pow", math.FPowI: "pown", arith.RemF: "fmod"}
_NATIVE = (math.Exp, math.Log)
_CONSTANT_SPACE = 4
_ARGUMENTS_PER_CALL = 7


def _function_of(op: Operation, scalar: Type) -> str | None:
    is_native = type(op) in _NATIVE and scalar is f32
    is_known = scalar in (f16, f32, f64) and not is_native
    return f"__ocml_{_STEMS[type(op)]}_{scalar}" if is_known else None


@OCML.on(*_STEMS)
def lower_math(op: Operation, rw: ROCDLLowering) -> bool:
    return call_library(op, rw, _function_of)


@OCML.on(*_NATIVE)
def unroll_native(op: Operation, rw: ROCDLLowering) -> bool:
    """The device has these for an f32, which LLVM's intrinsics reach."""

    def scalar(type: Type, operands: list[Value]) -> Value:
        return rw.generic(op.info, operands, [type], op.attrs).results[0]

    return isinstance(op.results[0].type, VectorType) and by_elements(op, rw, scalar)


@OCML.on(math.ClampF)
def lower_clamp(op: math.ClampF, rw: ROCDLLowering) -> bool:
    """clamp(x, low, high) = median(x, low, high), which chips from gfx9 on have."""
    if rw.generation < 9 or element_type(op.result.type) not in (f16, f32):
        return False
    return elementwise(op, rw, rocdl.FMed3, {})


@OCML.on(gpu.Printf)
def lower_printf(op: gpu.Printf, rw: ROCDLLowering) -> bool:
    """Each runtime prints in its own way, so an unknown one cannot."""
    if rw.runtime == "HIP" and all(bit_width(t) <= 64 for t in op.operand_types):
        _print_through_host(op, rw)
    elif rw.runtime == "OpenCL":
        printf = rw.function(op, "printf", [llvm.PointerType(_CONSTANT_SPACE)], i32, variadic=True)
        text = rw.string(op, "printfFormat_", op.format, _CONSTANT_SPACE)
        call(rw, printf, [text, *rw.converted_all(op.args)])
    else:
        return False
    rw.erase(op)
    return True


def _print_through_host(op: gpu.Printf, rw: ROCDLLowering) -> None:
    """Begin a message, and append the format and then the arguments. The last call says that it is."""
    values = rw.converted_all(op.args)
    begin = rw.function(op, "__ockl_printf_begin", [i64], i64)
    if values:
        params = [i64, i32, *[i64] * _ARGUMENTS_PER_CALL, i32]
        append = rw.function(op, "__ockl_printf_append_args", params, i64)
    append_text = rw.function(op, "__ockl_printf_append_string_n", [i64, llvm.ptr, i64, i32], i64)
    zero = constant(rw, 0, i64)
    message = call(rw, begin, [zero]).results[0]
    text = rw.string(op, "printfFormat_", op.format)
    length = constant(rw, len(to_bytes(op.format)) + 1, i64)
    last, more = rw.i32(1), rw.i32(0)
    message = call(rw, append_text, [message, text, length, more if values else last]).results[0]
    while values:
        group, values = values[:_ARGUMENTS_PER_CALL], values[_ARGUMENTS_PER_CALL:]
        arguments = [message, rw.i32(len(group)), *[_as_bits(rw, value) for value in group]]
        arguments += [zero] * (_ARGUMENTS_PER_CALL - len(group))
        message = call(rw, append, [*arguments, more if values else last]).results[0]


def _as_bits(rw: ROCDLLowering, value: Value) -> Value:
    if isinstance(value.type, FloatType):
        return rw.value(llvm.Bitcast, cast_to(rw, llvm.FPExt, value, f64), res=i64)
    return cast_to(rw, llvm.ZExt, value, i64)
