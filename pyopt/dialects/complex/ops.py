from pyopt.dialects.arith.attributes import FAST_MATH, fast_math_prop
from pyopt.ir import ComplexType, FloatAttr, FloatType, IntegerAttr, IntegerType, Type, bit_width
from pyopt.ir.traits import CONSTANT_LIKE, ELEMENTWISE, INVOLUTION, PURE, SAME_TYPE
from pyopt.spec.constraints import (
    COMPLEX,
    FLOAT,
    I1,
    SIGNLESS_INTEGER,
    TypeRule,
    derived_type,
    same_type,
)
from pyopt.spec.fields import Operand, OptionalProp, Prop, Result
from pyopt.spec.kinds import ARRAY_ATTR
from pyopt.spec.op import Op

_COMPLEX_FLOAT = COMPLEX.where(
    lambda type: isinstance(type.element, FloatType), "complex type with floating-point elements"
)


def _is_part(field: str, description: str = "result") -> TypeRule:
    matches = f"complex element type matches {description} type"
    return derived_type(field, "complex", lambda type: type.element, matches)


class Constant(Op, name="complex.constant", traits=PURE | CONSTANT_LIKE):
    """A complex constant, as its real and imaginary parts."""

    value = Prop(ARRAY_ATTR)
    complex = Result(COMPLEX)
    result_name = "cst"
    syntax = 'value attr_dict ":" type{complex}'

    def verify_types(self) -> None:
        if len(self.value) != 2:
            pair = "a complex constant, represented as array of two values"
            raise self.error(f"requires 'value' to be {pair}")
        types = [part.type for part in self.value if isinstance(part, FloatAttr | IntegerAttr)]
        if len(types) != 2:
            raise self.error("requires attribute's elements to be float or integer attributes")
        own = self.complex.type
        assert isinstance(own, ComplexType)
        if set(types) != {own.element}:
            match = f"to match the element type of the op's return type ('{own.element}')"
            raise self.error(
                f"requires attribute's element types ('{types[0]}', '{types[1]}') {match}"
            )


class Create(Op, name="complex.create", traits=PURE):
    """A complex number from its two parts."""

    real = Operand(FLOAT)
    imaginary = Operand(FLOAT)
    complex = Result(_COMPLEX_FLOAT)
    type_rules = (
        same_type("real", "imaginary"),
        _is_part("real", "real operand"),
        _is_part("imaginary", "imaginary operand"),
    )
    syntax = 'real "," imaginary attr_dict ":" type{complex}'


class Bitcast(Op, name="complex.bitcast", traits=PURE):
    """The bits of a complex number as an integer or float, or the reverse."""

    operand = Operand()
    result = Result()
    syntax = 'operand attr_dict ":" type{operand} "to" type{result}'

    def verify_types(self) -> None:
        source, target = self.operand.type, self.result.type
        if source is target:
            return
        for noun, type in ("operand", source), ("result", target):
            if not isinstance(type, IntegerType | FloatType | ComplexType):
                raise self.error(f"{noun} must be int/float/complex")
        if isinstance(source, ComplexType) == isinstance(target, ComplexType):
            raise self.error("requires that either input or output has a complex type")
        if _total_width(source) != _total_width(target):
            raise self.error("casting bitwidths do not match")


def _total_width(type: Type) -> int:
    return 2 * bit_width(type.element) if isinstance(type, ComplexType) else bit_width(type)


class Binary(Op, traits=PURE | ELEMENTWISE | SAME_TYPE):
    lhs = Operand(_COMPLEX_FLOAT)
    rhs = Operand(_COMPLEX_FLOAT)
    result = Result(_COMPLEX_FLOAT)
    fastmath = fast_math_prop()
    syntax = 'lhs "," rhs ["fastmath" nospace fastmath] attr_dict ":" type{result}'


class Add(Binary, name="complex.add"):
    """Addition."""


class Sub(Binary, name="complex.sub"):
    """Subtraction."""


class Mul(Binary, name="complex.mul"):
    """Multiplication."""


class Div(Binary, name="complex.div"):
    """Division."""


class Pow(Binary, name="complex.pow"):
    """A complex number to a complex power."""


class Atan2(Binary, name="complex.atan2"):
    """The two-argument inverse tangent."""


class Powi(Op, name="complex.powi", traits=PURE | ELEMENTWISE):
    """A complex number to an integer power."""

    lhs = Operand(_COMPLEX_FLOAT)
    rhs = Operand(SIGNLESS_INTEGER)
    result = Result(_COMPLEX_FLOAT)
    fastmath = OptionalProp(FAST_MATH)
    type_rules = (same_type("lhs", "result"),)
    syntax = 'lhs "," rhs ["fastmath" nospace fastmath] attr_dict ":" type{result} "," type{rhs}'


class Compare(Op, traits=PURE | ELEMENTWISE):
    lhs = Operand(_COMPLEX_FLOAT)
    rhs = Operand(_COMPLEX_FLOAT)
    result = Result(I1)
    type_rules = (same_type("lhs", "rhs"),)
    syntax = 'lhs "," rhs attr_dict ":" type{lhs}'


class Eq(Compare, name="complex.eq"):
    """Whether both parts are equal."""


class Neq(Compare, name="complex.neq"):
    """Whether either part differs."""


class Unary(Op, traits=PURE | ELEMENTWISE):
    complex = Operand(_COMPLEX_FLOAT)
    fastmath = fast_math_prop()
    syntax = 'complex ["fastmath" nospace fastmath] attr_dict ":" type{complex}'


class RealFunction(Unary):
    result = Result(FLOAT)
    type_rules = (_is_part("result"),)


class Re(RealFunction, name="complex.re"):
    """The real part."""


class Im(RealFunction, name="complex.im"):
    """The imaginary part."""


class Abs(RealFunction, name="complex.abs"):
    """The distance from zero."""


class Angle(RealFunction, name="complex.angle"):
    """The angle from the positive real axis."""


class Function(Unary, traits=SAME_TYPE):
    result = Result(_COMPLEX_FLOAT)


class Conj(Function, name="complex.conj", traits=INVOLUTION):
    """Negates the imaginary part."""


class Cos(Function, name="complex.cos"):
    """Cosine."""


class Exp(Function, name="complex.exp"):
    """e to the power z."""


class Expm1(Function, name="complex.expm1"):
    """exp(z) - 1, accurate near 0."""


class Log(Function, name="complex.log"):
    """Natural logarithm."""


class Log1p(Function, name="complex.log1p"):
    """log(1 + z), accurate near 0."""


class Neg(Function, name="complex.neg", traits=INVOLUTION):
    """Negates both parts."""


class Rsqrt(Function, name="complex.rsqrt"):
    """1 / sqrt(z)."""


class Sign(Function, name="complex.sign"):
    """z / abs(z), or 0 for 0."""


class Sin(Function, name="complex.sin"):
    """Sine."""


class Sqrt(Function, name="complex.sqrt"):
    """The principal square root."""


class Tan(Function, name="complex.tan"):
    """Tangent."""


class Tanh(Function, name="complex.tanh"):
    """Hyperbolic tangent."""
