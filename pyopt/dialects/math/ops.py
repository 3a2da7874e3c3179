from pyopt.dialects.arith.attributes import fast_math_prop
from pyopt.dialects.arith.ops import FloatBinary, FloatUnary, IntBinary
from pyopt.ir.traits import ELEMENTWISE, PURE, SAME_SHAPE, SAME_TYPE
from pyopt.spec.constraints import (
    BOOL_LIKE,
    FLOAT_LIKE,
    INTEGER_LIKE,
    bool_like,
    derived_type,
    same_type,
)
from pyopt.spec.fields import Operand, Result
from pyopt.spec.op import Op


class AbsF(FloatUnary, name="math.absf"):
    """The magnitude of a float."""


class Acos(FloatUnary, name="math.acos"):
    """Inverse cosine."""


class Acosh(FloatUnary, name="math.acosh"):
    """Inverse hyperbolic cosine."""


class Asin(FloatUnary, name="math.asin"):
    """Inverse sine."""


class Asinh(FloatUnary, name="math.asinh"):
    """Inverse hyperbolic sine."""


class Atan(FloatUnary, name="math.atan"):
    """Inverse tangent."""


class Atanh(FloatUnary, name="math.atanh"):
    """Inverse hyperbolic tangent."""


class Cbrt(FloatUnary, name="math.cbrt"):
    """Cube root."""


class Ceil(FloatUnary, name="math.ceil"):
    """Rounds up to a whole number."""


class Cos(FloatUnary, name="math.cos"):
    """Cosine."""


class Cosh(FloatUnary, name="math.cosh"):
    """Hyperbolic cosine."""


class Erf(FloatUnary, name="math.erf"):
    """The error function."""


class Erfc(FloatUnary, name="math.erfc"):
    """1 - erf(x)."""


class Exp(FloatUnary, name="math.exp"):
    """e to the power x."""


class Exp2(FloatUnary, name="math.exp2"):
    """2 to the power x."""


class ExpM1(FloatUnary, name="math.expm1"):
    """exp(x) - 1, accurate near 0."""


class Floor(FloatUnary, name="math.floor"):
    """Rounds down to a whole number."""


class Log(FloatUnary, name="math.log"):
    """Natural logarithm."""


class Log10(FloatUnary, name="math.log10"):
    """Logarithm to base 10."""


class Log1p(FloatUnary, name="math.log1p"):
    """log(1 + x), accurate near 0."""


class Log2(FloatUnary, name="math.log2"):
    """Logarithm to base 2."""


class Round(FloatUnary, name="math.round"):
    """Rounds to a whole number, ties away from zero."""


class RoundEven(FloatUnary, name="math.roundeven"):
    """Rounds to a whole number, ties to even."""


class Rsqrt(FloatUnary, name="math.rsqrt"):
    """1 / sqrt(x)."""


class Sin(FloatUnary, name="math.sin"):
    """Sine."""


class Sinh(FloatUnary, name="math.sinh"):
    """Hyperbolic sine."""


class Sqrt(FloatUnary, name="math.sqrt"):
    """Square root."""


class Tan(FloatUnary, name="math.tan"):
    """Tangent."""


class Tanh(FloatUnary, name="math.tanh"):
    """Hyperbolic tangent."""


class Trunc(FloatUnary, name="math.trunc"):
    """Rounds towards zero to a whole number."""


class Atan2(FloatBinary, name="math.atan2"):
    """The angle of the point (rhs, lhs)."""


class CopySign(FloatBinary, name="math.copysign"):
    """The magnitude of lhs with the sign of rhs."""


class PowF(FloatBinary, name="math.powf"):
    """A float to a floating-point power."""


class FloatFunction(Op, traits=PURE | ELEMENTWISE):
    fastmath = fast_math_prop()


class Fma(FloatFunction, name="math.fma", traits=SAME_TYPE):
    """a * b + c, rounded once."""

    a = Operand(FLOAT_LIKE)
    b = Operand(FLOAT_LIKE)
    c = Operand(FLOAT_LIKE)
    result = Result(FLOAT_LIKE)
    syntax = 'a "," b "," c ["fastmath" nospace fastmath] attr_dict ":" type{result}'


class ClampF(FloatFunction, name="math.clampf", traits=SAME_TYPE):
    """Limits a float to a range."""

    value = Operand(FLOAT_LIKE)
    min = Operand(FLOAT_LIKE)
    max = Operand(FLOAT_LIKE)
    result = Result(FLOAT_LIKE)
    syntax = """value "to" space "[" min "," max "]" ["fastmath" nospace fastmath] attr_dict
        ":" type{result}"""


class Sincos(FloatFunction, name="math.sincos", traits=SAME_SHAPE):
    """Sine and cosine at once."""

    operand = Operand(FLOAT_LIKE)
    sin = Result(FLOAT_LIKE)
    cos = Result(FLOAT_LIKE)
    type_rules = (same_type("operand", "sin", "cos"),)
    syntax = 'operand ["fastmath" nospace fastmath] attr_dict ":" type{operand}'

    def result_names(self) -> list[str]:
        return ["sin", "cos"]


class FPowI(FloatFunction, name="math.fpowi", traits=SAME_SHAPE):
    """A float to an integer power."""

    lhs = Operand(FLOAT_LIKE)
    rhs = Operand(INTEGER_LIKE)
    result = Result(FLOAT_LIKE)
    type_rules = (same_type("lhs", "result"),)
    syntax = 'lhs "," rhs ["fastmath" nospace fastmath] attr_dict ":" type{lhs} "," type{rhs}'


class Classification(FloatFunction):
    operand = Operand(FLOAT_LIKE)
    result = Result(BOOL_LIKE)
    type_rules = (
        derived_type(
            "result",
            "operand",
            bool_like,
            "result type has i1 element type and same shape as operands",
        ),
    )
    syntax = 'operand attr_dict ":" type{operand}'


class IsFinite(Classification, name="math.isfinite"):
    """Whether a float is neither infinite nor NaN."""


class IsInf(Classification, name="math.isinf"):
    """Whether a float is infinite."""


class IsNaN(Classification, name="math.isnan"):
    """Whether a float is NaN."""


class IsNormal(Classification, name="math.isnormal"):
    """Whether a float is finite, and neither zero nor subnormal."""


class IntUnary(Op, traits=PURE | ELEMENTWISE | SAME_TYPE):
    operand = Operand(INTEGER_LIKE)
    result = Result(INTEGER_LIKE)
    syntax = 'operand attr_dict ":" type{result}'


class AbsI(IntUnary, name="math.absi"):
    """The magnitude of a signed integer."""


class Ctlz(IntUnary, name="math.ctlz"):
    """Counts leading zero bits."""


class Cttz(IntUnary, name="math.cttz"):
    """Counts trailing zero bits."""


class CtPop(IntUnary, name="math.ctpop"):
    """Counts set bits."""


class IPowI(IntBinary, name="math.ipowi", traits=PURE):
    """A signed integer to a signed integer power."""
