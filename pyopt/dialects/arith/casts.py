"""The ops that change a value's element type."""

from pyopt.dialects.arith.attributes import FAST_MATH, ROUNDING_MODE, overflow_prop
from pyopt.ir import TensorType, Type, bit_width, element_type, index
from pyopt.ir.traits import ELEMENTWISE, PURE, SAME_SHAPE
from pyopt.spec import interfaces
from pyopt.spec.constraints import (
    FIXED_WIDTH_INTEGER_LIKE,
    FLOAT,
    FLOAT_LIKE,
    INTEGER_LIKE,
    MEMREF,
    SIGNLESS_INTEGER,
    SIGNLESS_INTEGER_OR_INDEX,
    TypeCondition,
    container_of,
)
from pyopt.spec.fields import Operand, OptionalProp, Result

_INDEX_CASTABLE = (INTEGER_LIKE | container_of(MEMREF, SIGNLESS_INTEGER_OR_INDEX)).described(
    "signless-integer-like or memref of signless-integer"
)
_BIT_CASTABLE = (
    FIXED_WIDTH_INTEGER_LIKE | FLOAT_LIKE | container_of(MEMREF, SIGNLESS_INTEGER | FLOAT)
).described("signless-integer-or-float-like or memref of signless-integer or float")


def element_width(type: Type) -> int:
    return bit_width(element_type(type))


def _widens(source: Type, target: Type) -> bool:
    return element_width(source) < element_width(target)


def _narrows(source: Type, target: Type) -> bool:
    return _widens(target, source)


def _same_tensor_dimensions(*types: Type) -> bool:
    return len({type.shape if isinstance(type, TensorType) else () for type in types}) == 1


class Conversion(interfaces.Cast, traits=PURE | ELEMENTWISE):
    in_ = Operand()
    out = Result()
    type_rules = (
        TypeCondition(
            ("in_", "out"),
            _same_tensor_dimensions,
            "input and output have the same tensor dimensions",
        ),
    )
    syntax = 'in_ attr_dict ":" type{in_} "to" type{out}'

    @staticmethod
    def can_cast(source: Type, target: Type) -> bool:
        return True


class IntegerResize(Conversion, traits=SAME_SHAPE):
    in_ = Operand(FIXED_WIDTH_INTEGER_LIKE)
    out = Result(FIXED_WIDTH_INTEGER_LIKE)


class ExtUI(IntegerResize, name="arith.extui"):
    """Widens an integer with zeros."""

    can_cast = staticmethod(_widens)


class ExtSI(IntegerResize, name="arith.extsi"):
    """Widens an integer with copies of its sign bit."""

    can_cast = staticmethod(_widens)


class TruncI(IntegerResize, name="arith.trunci"):
    """Keeps the low bits of an integer."""

    overflow = overflow_prop()
    can_cast = staticmethod(_narrows)
    syntax = 'in_ ["overflow" nospace overflow] attr_dict ":" type{in_} "to" type{out}'


class FloatResize(Conversion):
    in_ = Operand(FLOAT_LIKE)
    out = Result(FLOAT_LIKE)
    fastmath = OptionalProp(FAST_MATH)


class ExtF(FloatResize, name="arith.extf", traits=SAME_SHAPE):
    """Widens a float."""

    can_cast = staticmethod(_widens)
    syntax = 'in_ ["fastmath" nospace fastmath] attr_dict ":" type{in_} "to" type{out}'


class TruncF(FloatResize, name="arith.truncf", traits=SAME_SHAPE):
    """Rounds a float to a narrower type."""

    roundingmode = OptionalProp(ROUNDING_MODE)
    can_cast = staticmethod(_narrows)
    syntax = """in_ [roundingmode] ["fastmath" nospace fastmath] attr_dict
        ":" type{in_} "to" type{out}"""


class ScalingExtF(FloatResize, name="arith.scaling_extf"):
    """Widens a float, and multiplies it by a power-of-two scale."""

    scale = Operand(FLOAT_LIKE)
    can_cast = staticmethod(_widens)
    syntax = """in_ "," scale ["fastmath" nospace fastmath] attr_dict
        ":" type{in_} "," type{scale} "to" type{out}"""


class ScalingTruncF(FloatResize, name="arith.scaling_truncf"):
    """Divides a float by a power-of-two scale, and rounds it to a narrower type."""

    scale = Operand(FLOAT_LIKE)
    roundingmode = OptionalProp(ROUNDING_MODE)
    can_cast = staticmethod(_narrows)
    syntax = """in_ "," scale [roundingmode] ["fastmath" nospace fastmath] attr_dict
        ":" type{in_} "," type{scale} "to" type{out}"""


class IntegerToFloat(Conversion, traits=SAME_SHAPE):
    in_ = Operand(FIXED_WIDTH_INTEGER_LIKE)
    out = Result(FLOAT_LIKE)


class UIToFP(IntegerToFloat, name="arith.uitofp"):
    """The float nearest to an unsigned integer."""


class SIToFP(IntegerToFloat, name="arith.sitofp"):
    """The float nearest to a signed integer."""


class FloatToInteger(Conversion, traits=SAME_SHAPE):
    in_ = Operand(FLOAT_LIKE)
    out = Result(FIXED_WIDTH_INTEGER_LIKE)


class FPToUI(FloatToInteger, name="arith.fptoui"):
    """A float as an unsigned integer, rounded towards zero."""


class FPToSI(FloatToInteger, name="arith.fptosi"):
    """A float as a signed integer, rounded towards zero."""


class IndexConversion(Conversion, traits=SAME_SHAPE):
    in_ = Operand(_INDEX_CASTABLE)
    out = Result(_INDEX_CASTABLE)

    @staticmethod
    def can_cast(source: Type, target: Type) -> bool:
        return (element_type(source) is index) != (element_type(target) is index)


class IndexCast(IndexConversion, name="arith.index_cast"):
    """Converts between index and a signed integer."""


class IndexCastUI(IndexConversion, name="arith.index_castui"):
    """Converts between index and an unsigned integer."""


class Bitcast(Conversion, name="arith.bitcast", traits=SAME_SHAPE):
    """The same bits, read as another type of that width."""

    in_ = Operand(_BIT_CASTABLE)
    out = Result(_BIT_CASTABLE)

    @staticmethod
    def can_cast(source: Type, target: Type) -> bool:
        return element_width(source) == element_width(target)
