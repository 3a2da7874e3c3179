"""What NVIDIA's device library and runtime do for a kernel: math, printf and assertions."""

from __future__ import annotations

from pyopt.dialects import arith, cf, gpu, llvm, math
from pyopt.dialects.llvm.builders import call, constant, gep, index_constant
from pyopt.ir import (
    ArrayAttr,
    FloatType,
    IntegerType,
    Operation,
    StringAttr,
    Type,
    Value,
    bf16,
    f16,
    f32,
    f64,
    i32,
    i64,
)
from pyopt.ir.locations import CallSiteLoc, NameLoc, first_file_loc
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.functions import FunctionLike
from pyopt.spec.op_table import OpTable
from pyopt.spec.registry import op_named
from pyopt.transforms.gpu_lowering.device import DeviceLowering
from pyopt.transforms.gpu_lowering.library_calls import (
    allows_approximation,
    call_library,
    declare_before,
)

LIBDEVICE: OpTable[ConversionPattern] = OpTable()

_SAME_NAME = """acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2
    expm1 floor fma log log10 log1p log2 round rsqrt sin sinh sqrt tan tanh sincos""".split()
_STEMS: dict[type[Operation], str] = {op_named("math." + name).cls: name for name in _SAME_NAME} | {
    math.AbsF: "fabs",
    math.RoundEven: "rint",
    math.PowF: "pow",
    math.FPowI: "powi",
    arith.RemF: "fmod",
    arith.MaxNumF: "fmax",
    arith.MinNumF: "fmin",
}
_IRREGULAR: dict[type[Operation], dict[Type, str]] = {
    math.AbsI: {i32: "abs"},
    math.IsNaN: {f32: "isnanf", f64: "isnand"},
    math.IsInf: {f32: "isinff", f64: "isinfd"},
    math.IsFinite: {f32: "finitef", f64: "isfinited"},
}
_APPROXIMATED = ("cos", "exp", "log", "log10", "log2", "pow", "sin", "sincos", "tan")


def _function_of(op: Operation, scalar: Type) -> str | None:
    stem = _STEMS.get(type(op))
    if stem is None:
        name = _IRREGULAR[type(op)].get(scalar)
    else:
        fast = "fast_" * (stem in _APPROXIMATED and allows_approximation(op))
        name = f"{fast}{stem}f" if scalar is f32 else stem if scalar is f64 else None
    return name and "__nv_" + name


@LIBDEVICE.on(*[cls for cls in (*_STEMS, *_IRREGULAR) if cls is not math.Sincos])
def lower_math(op: Operation, rw: DeviceLowering) -> bool:
    return call_library(op, rw, _function_of)


@LIBDEVICE.on(math.Sincos)
def lower_sincos(op: math.Sincos, rw: DeviceLowering) -> bool:
    """The function writes both results to the stack."""
    source, function = op.operand.type, op.enclosing(FunctionLike)
    working = f32 if source in (f16, bf16) else source
    name = _function_of(op, working)
    if name is None or function is None:
        return False
    with rw.saved():
        rw.at_start(function.body.entry)
        one = rw.i32(1)
        slots = [rw.value(llvm.Alloca, one, elem_type=working, res=llvm.ptr) for _ in op.results]
    angle = rw.converted(op.operand)
    if working is not source:
        angle = rw.value(llvm.FPExt, angle, res=working)
    call(
        rw, declare_before(rw, op, name, [working, llvm.ptr, llvm.ptr], llvm.void), [angle, *slots]
    )
    results = [rw.value(llvm.Load, slot, res=working) for slot in slots]
    if working is not source:
        results = [rw.value(llvm.FPTrunc, result, res=source) for result in results]
    rw.replace(op, results)
    return True


def _promoted(rw: DeviceLowering, value: Value) -> Value:
    """As C passes a variadic argument."""
    if isinstance(value.type, FloatType) and value.type.width <= 64:
        return rw.value(llvm.FPExt, value, res=f64)
    if isinstance(value.type, IntegerType) and value.type.width < 32:
        return rw.value(llvm.ZExt, value, res=i32)
    return value


@LIBDEVICE.on(gpu.Printf)
def lower_printf(op: gpu.Printf, rw: DeviceLowering) -> bool:
    """gpu.printf "%d", %x  =>  vprintf("%d", a struct of the arguments, on the stack)"""
    vprintf = rw.function(op, "vprintf", [llvm.ptr, llvm.ptr], i32)
    text = rw.string(op, "printfFormat_", op.format)
    values = [_promoted(rw, value) for value in rw.converted_all(op.args)]
    struct = llvm.StructType(tuple([value.type for value in values]))
    one = index_constant(rw, 1, i64)
    slots = rw.value(llvm.Alloca, one, elem_type=struct, res=llvm.ptr)
    for position, value in enumerate(values):
        rw.op(llvm.Store, value, gep(rw, slots, struct, [0, position]))
    call(rw, vprintf, [text, slots])
    rw.erase(op)
    return True


def report_failure(op: cf.Assert, rw: DeviceLowering) -> None:
    """__assertfail(message, file, line, function, 1)"""
    fail = rw.function(op, "__assertfail", [llvm.ptr, llvm.ptr, i32, llvm.ptr, i64])
    fail.set_attr("passthrough", ArrayAttr.get([StringAttr.get("noreturn")]))
    place = op.loc
    while isinstance(place, CallSiteLoc):
        place = place.callee
    source = first_file_loc(place)
    text = rw.string(op, "assert_message_", op.msg)
    file = rw.string(op, "assert_file_", source.file if source else "(unknown)")
    name = rw.string(op, "assert_func_", place.name if isinstance(place, NameLoc) else "(unknown)")
    call(rw, fail, [text, file, rw.i32(source.line if source else 0), name, constant(rw, 1, i64)])
