"""Conversions between f32 and the small float types, as integer ops on their bits."""

from pyopt.dialects import arith
from pyopt.dialects.arith.attributes import FastMath
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.arith.evaluation import format_of, width_of
from pyopt.ir import (
    IntegerType,
    Type,
    Value,
    bit_width,
    element_type,
    f32,
    f64,
    i8,
    i16,
    i32,
    i64,
    with_element,
)
from pyopt.ir.types import FLOAT_TYPES
from pyopt.spec.builder import Builder
from pyopt.transforms.arith_expansion import bits_of, compare

F4 = FLOAT_TYPES["f4E2M1FN"]
SCALE = FLOAT_TYPES["f8E8M0FNU"]
_I4 = IntegerType.get(4)
_F4_MAGNITUDES = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)
_F32_FRACTION_BITS, _F64_FRACTION_BITS = 23, 52
_SCALE_BIAS, _F64_BIAS = 127, 1023


class _Bits:
    """Makes constants and casts in the shape of the op's operand."""

    def __init__(self, op: arith.FloatResize, b: Builder) -> None:
        self.b = b
        self.shape = op.in_.type

    def number(self, value: int, element: Type = i32) -> Value:
        return constant(self.b, value, with_element(self.shape, element))

    def cast(self, cls: type[arith.Conversion], value: Value, element: Type) -> Value:
        return self.b.value(cls, value, out=with_element(self.shape, element))

    def resize(self, value: Value, element: Type, fastmath: FastMath | None = None) -> Value:
        target = with_element(self.shape, element)
        if value.type is target:
            return value
        cls = arith.ExtF if width_of(value) < bit_width(element) else arith.TruncF
        return self.b.value(cls, value, out=target, fastmath=fastmath)


def extend_bf16(op: arith.ExtF, b: Builder) -> Value:
    """A bf16 is the high half of an f32."""
    bits = _Bits(op, b)
    wide = bits.cast(arith.ExtUI, bits_of(b, op.in_), i32)
    return bits.cast(arith.Bitcast, b.value(arith.ShLI, wide, bits.number(16)), f32)


def truncate_to_bf16(op: arith.TruncF, b: Builder) -> Value:
    """Adding 0x7FFF and the last bit kept rounds to nearest even; the carry does the rest."""
    bits = _Bits(op, b)
    is_nan = b.value(arith.CmpF, op.in_, op.in_, predicate="une")
    almost_half, nan = bits.number(0x7FFF), bits.number(0x7FC0, i16)
    shift, one = bits.number(16), bits.number(1)
    word = bits_of(b, op.in_)
    is_odd = b.value(arith.AndI, b.value(arith.ShRUI, word, shift), one)
    rounded = b.value(arith.AddI, word, b.value(arith.AddI, is_odd, almost_half))
    high = bits.cast(arith.TruncI, b.value(arith.ShRUI, rounded, shift), i16)
    return b.value(arith.Bitcast, b.value(arith.Select, is_nan, nan, high), out=op.out.type)


def extend_scale(op: arith.ExtF, b: Builder) -> Value:
    """An f8E8M0FNU is the exponent field of an f32, except that 0xFF is NaN and 0 is 2^-127."""
    bits = _Bits(op, b)
    code = bits_of(b, op.in_)
    nan_code, nan, shift = bits.number(-1, i8), bits.number(-1), bits.number(_F32_FRACTION_BITS)
    power = b.value(arith.ShLI, bits.cast(arith.ExtUI, code, i32), shift)
    word = b.value(arith.Select, compare(b, "eq", code, nan_code), nan, power)
    least = bits.number(f32.semantics.encode(2.0**-_SCALE_BIAS))
    word = b.value(arith.Select, compare(b, "eq", code, bits.number(0, i8)), least, word)
    return bits.resize(bits.cast(arith.Bitcast, word, f32), element_type(op.out.type), op.fastmath)


def truncate_to_scale(op: arith.TruncF, b: Builder) -> Value:
    """The nearest power of two: half of one is added to the fraction, and carries into the exponent.

    An f64 holds each of them as a normal number. Beyond the greatest is NaN.
    """
    bits = _Bits(op, b)
    word = bits_of(b, bits.resize(op.in_, f64, op.fastmath))
    magnitude = b.value(arith.AndI, word, bits.number(2**63 - 1, i64))
    rounded = b.value(arith.AddI, magnitude, bits.number(1 << _F64_FRACTION_BITS - 1, i64))
    exponent = b.value(arith.ShRUI, rounded, bits.number(_F64_FRACTION_BITS, i64))
    code = b.value(arith.SubI, exponent, bits.number(_F64_BIAS - _SCALE_BIAS, i64))
    code = b.value(
        arith.MinSI, b.value(arith.MaxSI, code, bits.number(0, i64)), bits.number(255, i64)
    )
    return bits.cast(arith.Bitcast, bits.cast(arith.TruncI, code, i8), SCALE)


def extend_f4(op: arith.ExtF, b: Builder) -> Value:
    """The f32's bits are a sum: 0, 0.5 or 2, the code's low two bits in place, and the sign."""
    bits = _Bits(op, b)
    code = bits_of(b, op.in_)
    zero, one, two, four, seven = [bits.number(n, _I4) for n in (0, 1, 2, 4, 7)]
    magnitude = b.value(arith.AndI, code, seven)
    shift = bits.number(_F32_FRACTION_BITS - 3)
    low = b.value(arith.ShLI, magnitude, two)
    low = b.value(arith.Select, compare(b, "eq", magnitude, one), zero, low)  # the subnormal 0.5
    low = b.value(arith.ShLI, bits.cast(arith.ExtUI, low, i32), shift)
    nothing, large, small = [bits.number(f32.semantics.encode(x)) for x in (0.0, 2.0, 0.5)]
    base = b.value(arith.Select, compare(b, "uge", magnitude, four), large, small)
    base = b.value(arith.Select, compare(b, "eq", magnitude, zero), nothing, base)
    sign_bit, first_negative = bits.number(f32.semantics.sign_bit), bits.number(8, _I4)
    sign = b.value(arith.Select, compare(b, "uge", code, first_negative), sign_bit, nothing)
    word = b.value(arith.AddI, b.value(arith.AddI, low, base), sign)
    return bits.resize(bits.cast(arith.Bitcast, word, f32), element_type(op.out.type))


def truncate_to_f4(op: arith.TruncF, b: Builder) -> Value:
    """The code is that of the last midpoint which the magnitude passes. A tie goes to the even."""
    bits = _Bits(op, b)
    x = op.in_ if width_of(op.in_) >= 16 else bits.resize(op.in_, f32)
    format, word = format_of(x), bits_of(b, x)
    word_type = element_type(word.type)
    magnitude = b.value(arith.AndI, word, bits.number(format.magnitude_mask, word_type))
    code = bits.number(0, _I4)
    for candidate in range(1, len(_F4_MAGNITUDES)):
        midpoint = format.encode(sum(_F4_MAGNITUDES[candidate - 1 : candidate + 1]) / 2)
        predicate = "ugt" if candidate % 2 else "uge"
        passes = compare(b, predicate, magnitude, bits.number(midpoint, word_type))
        code = b.value(arith.Select, passes, bits.number(candidate, _I4), code)
    negated = b.value(arith.OrI, code, bits.number(8, _I4))
    code = b.value(arith.Select, compare(b, "ne", word, magnitude), negated, code)
    return bits.cast(arith.Bitcast, code, F4)


def apply_scale(op: arith.ScalingExtF | arith.ScalingTruncF, b: Builder) -> Value | None:
    """extf(x) * extf(scale), or truncf(x / extf(scale)). A wide scale is rounded to f8E8M0FNU."""
    bits, scale, fastmath = _Bits(op, b), op.scale, op.fastmath
    if width_of(scale) < 16 and element_type(scale.type) is not SCALE:
        return None
    wide = element_type(op.out.type if isinstance(op, arith.ScalingExtF) else op.in_.type)
    if bit_width(wide) <= SCALE.width:
        return None
    factor = bits.resize(bits.resize(scale, SCALE, fastmath), wide, fastmath)
    if isinstance(op, arith.ScalingExtF):
        return b.value(arith.MulF, bits.resize(op.in_, wide, fastmath), factor, fastmath=fastmath)
    quotient = b.value(arith.DivF, op.in_, factor, fastmath=fastmath)
    return b.value(
        arith.TruncF, quotient, out=op.out.type, roundingmode=op.roundingmode, fastmath=fastmath
    )
