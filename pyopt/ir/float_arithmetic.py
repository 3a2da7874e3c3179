"""IEEE 754 arithmetic on the bit patterns of any format: exact, then rounded once, ties to even.

None means that the format cannot hold the result.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from pyopt.ir.floats import FINITE_ONLY, IEEE, NAN_IS_NEGATIVE_ZERO, FloatFormat

LESS: Final = -1
EQUAL: Final = 0
GREATER: Final = 1
UNORDERED: Final = 2


def is_zero(format: FloatFormat, a: int) -> bool:
    return not (a & format.magnitude_mask or format.is_scale or format.is_nan(a))


def is_finite(format: FloatFormat, a: int) -> bool:
    return not (format.is_nan(a) or format.is_infinite(a))


def is_normal(format: FloatFormat, a: int) -> bool:
    return is_finite(format, a) and format.decompose(a)[0] >> format.fraction_bits != 0


def ratio(format: FloatFormat, a: int) -> tuple[int, int]:
    """A finite value as (numerator, positive denominator)."""
    significand, exponent = format.decompose(a)
    numerator = significand << max(exponent, 0)
    return -numerator if format.is_negative(a) else numerator, 1 << max(-exponent, 0)


def from_ratio(
    format: FloatFormat, numerator: int, denominator: int = 1, negative_zero: bool = False
) -> int | None:
    if format.is_scale and numerator <= 0:
        return None
    negative = numerator < 0 if numerator else negative_zero
    return format.round(negative, abs(numerator), denominator)


def _quiet(format: FloatFormat, nan: int) -> int:
    return nan | 1 << (format.fraction_bits - 1) if format.specials == IEEE else nan


def _first_nan(format: FloatFormat, a: int, b: int) -> int | None:
    return (
        _quiet(format, a) if format.is_nan(a) else _quiet(format, b) if format.is_nan(b) else None
    )


def _invalid(format: FloatFormat) -> int | None:
    return None if format.specials == FINITE_ONLY else format.nan()


def with_sign(format: FloatFormat, a: int, negative: bool) -> int | None:
    magnitude = a & format.magnitude_mask
    if format.specials == NAN_IS_NEGATIVE_ZERO and not magnitude:
        return a
    if negative and format.is_scale:
        return None
    return magnitude | format.sign_bit if negative else magnitude


def negate(format: FloatFormat, a: int) -> int | None:
    return with_sign(format, a, not format.is_negative(a))


def _sum(format: FloatFormat, a: int, b: int, subtracting: bool) -> int | None:
    nan = _first_nan(format, a, b)
    if nan is not None:
        return nan
    a_negative, b_negative = format.is_negative(a), format.is_negative(b) != subtracting
    if format.is_infinite(b):
        cancels = format.is_infinite(a) and a_negative != b_negative
        return _invalid(format) if cancels else format.infinity(b_negative)
    if format.is_infinite(a):
        return a
    (p, q), (r, s) = ratio(format, a), ratio(format, b)
    total = p * s - r * q if subtracting else p * s + r * q
    return from_ratio(format, total, q * s, a_negative and b_negative)


def add(format: FloatFormat, a: int, b: int) -> int | None:
    return _sum(format, a, b, False)


def subtract(format: FloatFormat, a: int, b: int) -> int | None:
    return _sum(format, a, b, True)


def multiply(format: FloatFormat, a: int, b: int) -> int | None:
    nan = _first_nan(format, a, b)
    if nan is not None:
        return nan
    negative = format.is_negative(a) != format.is_negative(b)
    if format.is_infinite(a) or format.is_infinite(b):
        by_zero = is_zero(format, a) or is_zero(format, b)
        return _invalid(format) if by_zero else format.infinity(negative)
    (p, q), (r, s) = ratio(format, a), ratio(format, b)
    return from_ratio(format, p * r, q * s, negative)


def divide(format: FloatFormat, a: int, b: int) -> int | None:
    nan = _first_nan(format, a, b)
    if nan is not None:
        return nan
    negative = format.is_negative(a) != format.is_negative(b)
    if format.is_infinite(b):
        return _invalid(format) if format.is_infinite(a) else from_ratio(format, 0, 1, negative)
    if is_zero(format, b) and (is_zero(format, a) or format.specials == FINITE_ONLY):
        return _invalid(format)
    if is_zero(format, b) or format.is_infinite(a):
        return format.infinity(negative)
    (p, q), (r, s) = ratio(format, a), ratio(format, b)
    return format.round(negative, abs(p) * s, abs(r) * q)


def remainder(format: FloatFormat, a: int, b: int) -> int | None:
    """C's fmod."""
    nan = _first_nan(format, a, b)
    if nan is not None:
        return nan
    if format.is_infinite(a) or is_zero(format, b):
        return _invalid(format)
    if format.is_infinite(b):
        return a
    (p, q), (r, s) = ratio(format, a), ratio(format, b)
    rest = abs(p) * s % (abs(r) * q)
    return from_ratio(format, -rest if p < 0 else rest, q * s, format.is_negative(a))


def _rank(format: FloatFormat, a: int) -> int:
    """Orders the numbers, with -0 just below +0."""
    return -1 - (a & format.magnitude_mask) if format.is_negative(a) else a


def compare(format: FloatFormat, a: int, b: int) -> int:
    if format.is_nan(a) or format.is_nan(b):
        return UNORDERED
    if a == b or (is_zero(format, a) and is_zero(format, b)):
        return EQUAL
    return LESS if _rank(format, a) < _rank(format, b) else GREATER


def extreme(format: FloatFormat, a: int, b: int, greatest: bool, ignore_nan: bool) -> int:
    """The greater or the lesser. Only a quiet NaN can be ignored."""
    if ignore_nan:
        for nan in (a, b):
            if format.is_nan(nan) and _quiet(format, nan) != nan:
                return _quiet(format, nan)
        if format.is_nan(a) or format.is_nan(b):
            return b if format.is_nan(a) else a
    first_nan = _first_nan(format, a, b)
    if first_nan is not None:
        return first_nan
    return b if (_rank(format, a) < _rank(format, b)) == greatest else a


def truncate(format: FloatFormat, a: int) -> int | None:
    """The integer part, if `a` is finite."""
    if not is_finite(format, a):
        return None
    numerator, denominator = ratio(format, a)
    return -(-numerator // denominator) if numerator < 0 else numerator // denominator


def round_to_whole(format: FloatFormat, a: int, round: Callable[[int, int], int]) -> int | None:
    """`round` divides a numerator by a denominator."""
    if not is_finite(format, a):
        return _quiet(format, a) if format.is_nan(a) else a
    return from_ratio(format, round(*ratio(format, a)), 1, format.is_negative(a))


def convert_exactly(source: FloatFormat, target: FloatFormat, a: int) -> int | None:
    """None if anything would be lost, even part of a NaN's payload."""
    converted = source.convert(a, target)
    if source.is_nan(a):
        if _quiet(source, a) != a or target.specials == FINITE_ONLY:
            return None
        if source.specials != IEEE:
            return converted
        if target.specials == IEEE:
            payload = (a ^ source.nan(source.is_negative(a))) << target.fraction_bits
            moved, lost = divmod(payload, 1 << source.fraction_bits)
            return None if lost else converted | moved
        return None
    return converted if target.convert(converted, source) == a else None


def is_subset(narrow: FloatFormat, wide: FloatFormat) -> bool:
    """Whether `wide` holds every finite value of `narrow`."""
    extremes = (narrow.largest(), narrow.largest(True), 1)
    exact = all(convert_exactly(narrow, wide, a) is not None for a in extremes)
    return exact and narrow.precision <= wide.precision
