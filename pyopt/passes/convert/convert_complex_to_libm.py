from pyopt.dialects import complex
from pyopt.ir import ComplexType, Operation
from pyopt.passes.convert._libm import LibraryCalls
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import ConversionPattern, Target, convert
from pyopt.spec.op_table import OpTable

_REWRITES: OpTable[ConversionPattern] = OpTable()
_C_NAMES: dict[type[Operation], str] = {
    complex.Abs: "cabs",
    complex.Angle: "carg",
    complex.Conj: "conj",
    complex.Cos: "ccos",
    complex.Log: "clog",
    complex.Pow: "cpow",
    complex.Sin: "csin",
    complex.Sqrt: "csqrt",
    complex.Tan: "ctan",
    complex.Tanh: "ctanh",
}


@_REWRITES.on(*_C_NAMES)
def _call(op: Operation, rw: LibraryCalls) -> bool:
    argument = op.operands[0].type
    assert isinstance(argument, ComplexType)
    return rw.replace_with_call(op, _C_NAMES[type(op)], argument.element)


@define_pass(on="builtin.module", title="ConvertComplexToLibm", separable=True)
def convert_complex_to_libm(module: Operation) -> None:
    """Replace complex functions by calls to the C library.

    It covers abs, angle, conj, cos, log, pow, sin, sqrt, tan and tanh, and fails if one of those has
    parts that are neither f32 nor f64.

        %r = complex.sqrt %z : complex<f64>   =>   %r = func.call @csqrt(%z) : (complex<f64>) -> complex<f64>
    """
    convert(module, Target(legal=["func"], illegal=_C_NAMES), LibraryCalls(_REWRITES, {}))
