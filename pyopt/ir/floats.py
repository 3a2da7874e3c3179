"""Binary floating-point formats: exact rounding, decoding and MLIR's decimal spelling."""

from __future__ import annotations

import math
import struct
from typing import Final

# How a format spends its top encodings.
IEEE: Final = 0
NAN_IS_ALL_ONES: Final = 1
NAN_IS_NEGATIVE_ZERO: Final = 2
FINITE_ONLY: Final = 3

_DOUBLE: Final = struct.Struct("<d")
_LOG_OF_TWO: Final = math.log(2)
_LOG2_OF_FIVE: Final = math.log2(5)
_NO_FRACTION: Final = 2.0**52  # adding it rounds to a whole number, ties to even
_FIVES: Final = [1, 5]
_TENS: Final = [1, 10]
_HEADS: Final = [f"{sign}{digit}." for sign in ("", "-") for digit in range(10)]
_PAIRS: Final = [f"{tens}{ones}" for tens in range(10) for ones in range(10)]


class FloatFormat:
    """Values are handled as bit patterns, so nothing is lost at any width."""

    def __init__(
        self, name: str, exponent_bits: int, fraction_bits: int, bias: int, specials: int = IEEE
    ) -> None:
        self.name = name
        self.is_single = name == "f32"
        self.fraction_bits = fraction_bits
        self.precision = fraction_bits + 1
        self.bias = bias
        self.specials = specials
        self.is_scale = fraction_bits == 0  # f8E8M0FNU: a power of two, with no sign and no zero
        self.explicit_one = name == "f80"  # x87 stores the significand's leading bit
        self.exponent_shift = fraction_bits + self.explicit_one
        self.top_exponent = (1 << exponent_bits) - 1
        self.magnitude_mask = (1 << (exponent_bits + self.exponent_shift)) - 1
        self.sign_bit = 0 if self.is_scale else self.magnitude_mask + 1
        self.width = exponent_bits + self.exponent_shift + (not self.is_scale)
        is_narrow = self.width < 64
        self.least_quick = 2.0 ** (1 - bias) if is_narrow else 0.0
        self.most_quick = 2.0 ** (self.top_exponent - 1 - bias) if is_narrow else 0.0

    def _pack(self, exponent: int, fraction: int) -> int:
        if self.explicit_one and exponent:
            fraction |= 1 << self.fraction_bits
        return exponent << self.exponent_shift | fraction

    def _fraction(self, bits: int) -> int:
        return bits & ((1 << self.fraction_bits) - 1)

    def _exponent(self, bits: int) -> int:
        return bits >> self.exponent_shift & self.top_exponent

    def is_negative(self, bits: int) -> bool:
        return bits & self.sign_bit != 0

    def is_nan(self, bits: int) -> bool:
        if self.specials == IEEE:
            return self._exponent(bits) == self.top_exponent and self._fraction(bits) != 0
        if self.specials == NAN_IS_ALL_ONES:
            return bits & self.magnitude_mask == self.magnitude_mask
        return self.specials == NAN_IS_NEGATIVE_ZERO and bits == self.sign_bit

    def is_infinite(self, bits: int) -> bool:
        at_top = self.specials == IEEE and self._exponent(bits) == self.top_exponent
        return at_top and self._fraction(bits) == 0

    def nan(self, negative: bool = False) -> int:
        if self.specials == NAN_IS_NEGATIVE_ZERO:
            return self.sign_bit
        sign = self.sign_bit if negative else 0
        if self.specials == IEEE:
            return sign | self._pack(self.top_exponent, 1 << (self.fraction_bits - 1))
        return sign | self.magnitude_mask

    def infinity(self, negative: bool = False) -> int:
        """What overflow gives: NaN, or the largest value, in formats that have no infinity."""
        if self.specials == IEEE:
            return (self.sign_bit if negative else 0) | self._pack(self.top_exponent, 0)
        return self.nan(negative)

    def largest(self, negative: bool = False) -> int:
        sign = self.sign_bit if negative else 0
        if self.specials == IEEE:
            return sign | self._pack(self.top_exponent - 1, self._fraction(-1))
        return sign | (self.magnitude_mask - (self.specials == NAN_IS_ALL_ONES))

    def decompose(self, bits: int) -> tuple[int, int]:
        """(significand, exponent): a finite value's magnitude is significand * 2**exponent."""
        exponent = self._exponent(bits)
        if exponent or self.is_scale:
            significand = self._fraction(bits) | 1 << self.fraction_bits
        else:
            significand, exponent = self._fraction(bits), 1
        return significand, exponent - self.bias - self.fraction_bits

    def round(self, negative: bool, numerator: int, denominator: int) -> int:
        """The bits nearest to numerator / denominator, ties to even."""
        lowest = (0 if self.is_scale else 1) - self.bias
        exponent = numerator.bit_length() - denominator.bit_length()
        if numerator << max(-exponent, 0) < denominator << max(exponent, 0):
            exponent -= 1
        exponent = max(exponent, lowest) if numerator else lowest
        shift = self.fraction_bits - exponent
        divisor = denominator << max(-shift, 0)
        significand, rest = divmod(numerator << max(shift, 0), divisor)
        if 2 * rest > divisor or (2 * rest == divisor and significand & 1):
            significand += 1
        if significand >> self.precision:
            significand >>= 1
            exponent += 1
        stored = exponent + self.bias if significand >> self.fraction_bits else 0
        magnitude = self._pack(stored, self._fraction(significand))
        if magnitude > self.largest():
            return self.infinity(negative)
        if not magnitude and self.specials == NAN_IS_NEGATIVE_ZERO:
            return 0
        return magnitude | (self.sign_bit if negative else 0)

    def encode(self, value: float) -> int:
        if self.width == 64:
            return int.from_bytes(_DOUBLE.pack(value), "little")
        magnitude = math.fabs(value)
        if self.least_quick <= magnitude < self.most_quick:
            return self._encode_normal(magnitude) | (self.sign_bit if value < 0 else 0)
        negative = math.copysign(1.0, value) < 0
        if math.isnan(value):
            return self.nan(negative)
        if math.isinf(value):
            return self.infinity(negative)
        numerator, denominator = magnitude.as_integer_ratio()
        return self.round(negative, numerator, denominator)

    def _encode_normal(self, magnitude: float) -> int:
        """As `round` would, but in f64 arithmetic, which is exact here and many times as fast."""
        exponent = math.floor(math.log(magnitude) / _LOG_OF_TWO + 0.5)
        scaled = magnitude * math.pow(2.0, float(self.fraction_bits - exponent))
        if scaled < float(1 << self.fraction_bits):
            exponent -= 1
            scaled *= 2.0
        significand = int(scaled + _NO_FRACTION - _NO_FRACTION)
        return ((exponent + self.bias - 1) << self.fraction_bits) + significand

    def decode(self, bits: int) -> float:
        """The nearest Python float: exact for every format but f80 and f128."""
        if self.width != 64:
            bits = self.convert(bits, FORMATS["f64"])
        value: float = _DOUBLE.unpack(bits.to_bytes(8, "little"))[0]
        return value

    def convert(self, bits: int, target: FloatFormat) -> int:
        negative = self.is_negative(bits)
        if self.is_nan(bits):
            return target.nan(negative)
        if self.is_infinite(bits):
            return target.infinity(negative)
        significand, exponent = self.decompose(bits)
        return target.round(negative, significand << max(exponent, 0), 1 << max(-exponent, 0))

    def _read(self, negative: bool, number: int, scale: int) -> int:
        """The bits nearest to number * 10**scale, for a number of up to six digits."""
        up, down = _power(_TENS, max(scale, 0)), _power(_TENS, max(-scale, 0))
        # An f64 holds these powers exactly, and no six digits round to another f32 by way of it.
        if (self.is_single or self.width == 64) and abs(scale) <= 22:
            value = float(number) * float(up) / float(down)
            return self.encode(-value if negative else value)
        return self.round(negative, number * up, down)

    def spell(self, bits: int) -> str:
        """Six digits if they read back exactly, else all the digits needed, else hexadecimal."""
        if self.is_nan(bits) or self.is_infinite(bits):
            return f"0x{bits:X}"
        if self.width > 64 and self.encode(self.decode(bits)) != bits:
            return f"0x{bits:X}"  # a decimal literal is read as an f64
        negative = self.is_negative(bits)
        significand, exponent = self.decompose(bits)
        number, scale = _rounded(significand, exponent, 6)
        if self._read(negative, number, scale) == bits:
            return _scientific(negative, number, scale)
        sign = "-" if negative else ""
        precision = 2 + self.precision * 59 // 196
        number, scale = _rounded(significand, exponent, precision)
        digits = str(number)
        whole = len(digits) + scale
        if scale > 3 or whole > precision or whole < -2:
            return f"{sign}{digits[0]}.{digits[1:] or '0'}E{whole - 1:+d}"
        if scale >= 0:  # the digits alone would read as an integer
            return f"0x{bits:X}"
        if whole > 0:
            return f"{sign}{digits[:whole]}.{digits[whole:]}"
        return f"{sign}0.{'0' * -whole}{digits}"


def _scientific(negative: bool, number: int, scale: int) -> str:
    """number * 10**scale as `%e` spells it, for a number of up to six digits."""
    if not number:
        scale = -6
    while 0 < number < 1_000_000:
        number *= 10
        scale -= 1
    power = abs(scale + 6)
    exponent = _PAIRS[power] if power < 100 else str(power)
    high, middle, low = number // 10_000 % 100, number // 100 % 100, number % 100
    head, mark = _HEADS[number // 1_000_000 + 10 * negative], "e-" if scale < -6 else "e+"
    return f"{head}{_PAIRS[high]}{_PAIRS[middle]}{_PAIRS[low]}{mark}{exponent}"


def _power(powers: list[int], exponent: int) -> int:
    while exponent >= len(powers):
        powers.append(powers[-1] * powers[1])
    return powers[exponent]


def _product_length(number: int, fives: int) -> int:
    """The bits in number * 5**fives. The product is slow, and a logarithm mostly leaves no doubt."""
    if number < 1 << 53:
        logarithm = math.log(float(number)) / _LOG_OF_TWO + float(fives) * _LOG2_OF_FIVE
        whole = int(logarithm)
        if 1e-9 < logarithm - float(whole) < 1 - 1e-9:
            return whole + 1
    return (number * _power(_FIVES, fives)).bit_length()


def _rounded(significand: int, exponent: int, precision: int) -> tuple[int, int]:
    """significand * 2**exponent as number * 10**scale, with at most `precision` digits in the
    number, rounded as mlir-opt rounds, and without trailing zeros.
    """
    if not significand:
        return 0, 0
    zeros = (significand & -significand).bit_length() - 1
    fives = max(-exponent - zeros, 0)
    number = significand >> zeros << max(exponent + zeros, 0)
    # The exact digits are those of number * 5**fives. Surplus ones are first cut, by an estimate of
    # log2(10), and only then rounded half up. That is why 0.7 : f32 prints as 0.699999988.
    bits = _product_length(number, fives)
    cut = max(bits - (precision * 196 + 58) // 59, 0) * 59 // 196
    scale = cut - fives
    number = (number * _power(_FIVES, max(-scale, 0)) >> cut) // _power(_FIVES, max(scale, 0))
    limit = _power(_TENS, precision)
    dropped = 0
    while number >= limit:
        dropped = number % 10
        number //= 10
        scale += 1
    number += dropped >= 5
    while number and number % 10 == 0:
        number //= 10
        scale += 1
    return number, scale


FORMATS: Final = {
    format.name: format
    for format in [
        FloatFormat("f4E2M1FN", 2, 1, 1, FINITE_ONLY),
        FloatFormat("f6E2M3FN", 2, 3, 1, FINITE_ONLY),
        FloatFormat("f6E3M2FN", 3, 2, 3, FINITE_ONLY),
        FloatFormat("f8E3M4", 3, 4, 3),
        FloatFormat("f8E4M3", 4, 3, 7),
        FloatFormat("f8E4M3FN", 4, 3, 7, NAN_IS_ALL_ONES),
        FloatFormat("f8E4M3FNUZ", 4, 3, 8, NAN_IS_NEGATIVE_ZERO),
        FloatFormat("f8E4M3B11FNUZ", 4, 3, 11, NAN_IS_NEGATIVE_ZERO),
        FloatFormat("f8E5M2", 5, 2, 15),
        FloatFormat("f8E5M2FNUZ", 5, 2, 16, NAN_IS_NEGATIVE_ZERO),
        FloatFormat("f8E8M0FNU", 8, 0, 127, NAN_IS_ALL_ONES),
        FloatFormat("bf16", 8, 7, 127),
        FloatFormat("f16", 5, 10, 15),
        FloatFormat("tf32", 8, 10, 127),
        FloatFormat("f32", 8, 23, 127),
        FloatFormat("f64", 11, 52, 1023),
        FloatFormat("f80", 15, 63, 16383),
        FloatFormat("f128", 15, 112, 16383),
    ]
}
