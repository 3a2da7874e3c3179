from pyopt.dialects import arith, math
from pyopt.dialects._shaped import positions
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.vector.builders import extract, insert
from pyopt.ir import UNIT_ATTR, Operation, VectorType, bf16, f16, f32
from pyopt.passes.convert._libm import LibraryCalls
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import ConversionPattern, Target, convert
from pyopt.spec.op_table import OpTable

_REWRITES: OpTable[ConversionPattern] = OpTable()
_FUNCTIONS = (
    *(math.AbsF, math.Acos, math.Acosh, math.Asin, math.Asinh, math.Atan, math.Atan2, math.Atanh),
    *(math.Cbrt, math.Ceil, math.Cos, math.Cosh, math.Erf, math.Erfc, math.Exp, math.Exp2),
    *(math.ExpM1, math.Floor, math.Fma, math.Log, math.Log10, math.Log1p, math.Log2, math.PowF),
    *(math.Round, math.RoundEven, math.Rsqrt, math.Sin, math.Sinh, math.Sqrt, math.Tan, math.Tanh),
    math.Trunc,
)
_C_NAMES = {"absf": "fabs", "powf": "pow"}


@_REWRITES.on(*_FUNCTIONS)
def _unroll_vector(op: Operation, rw: LibraryCalls) -> bool:
    """sin(%v)  =>  insert(sin(%v[0]), 0), insert(sin(%v[1]), 1) and so on"""
    vector = op.results[0].type
    if not isinstance(vector, VectorType) or vector.is_scalable:
        return False
    result = constant(rw, 0, vector)
    for position in positions(vector.shape):
        scalars = [extract(rw, operand, position) for operand in op.operands]
        result = insert(rw, rw.value(type(op), *scalars), result, position)
    rw.replace(op, result)
    return True


@_REWRITES.on(*_FUNCTIONS)
def _promote_half(op: Operation, rw: LibraryCalls) -> bool:
    """sin(%x) : f16  =>  truncf(sin(extf(%x)))"""
    half = op.results[0].type
    if half not in (f16, bf16):
        return False
    widened = [rw.value(arith.ExtF, operand, out=f32) for operand in op.operands]
    rw.replace_with(op, arith.TruncF, rw.value(type(op), *widened), out=half)
    return True


@_REWRITES.on(*_FUNCTIONS)
def _call(op: Operation, rw: LibraryCalls) -> bool:
    name = op.info.short_name
    return rw.replace_with_call(op, _C_NAMES.get(name, name), op.results[0].type)


@define_pass(on="builtin.module", title="ConvertMathToLibmPass", separable=True)
def convert_math_to_libm(module: Operation) -> None:
    """Replace math ops by calls to the C library.

    Vectors are unrolled, and f16 and bf16 go through f32. It fails on an op of math that it has no
    function for, such as copysign: run `convert-math-to-llvm` first.

        %r = math.erf %x : f32   =>   %r = func.call @erff(%x) : (f32) -> f32
    """
    target = Target(legal=["arith", "builtin", "func", "vector"], illegal=["math"])
    convert(module, target, LibraryCalls(_REWRITES, {"llvm.readnone": UNIT_ATTR}))
