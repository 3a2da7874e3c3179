"""Python numbers as the 64-bit words that a Program takes and gives."""

from __future__ import annotations

import numbers
import operator
from typing import Any

from pyopt.ir import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    Type,
    bit_width,
    to_signed,
    to_unsigned,
)
from pyopt.ir.elements import scalar_type
from pyopt.ir.types import SIGNED, UNSIGNED


def from_word(word: int, type: Type) -> int | float:
    """i1 gives a bool, and a signless integer reads as signed."""
    if isinstance(type, FloatType):
        return type.semantics.decode(to_unsigned(word, type.width))
    assert isinstance(type, (IntegerType, IndexType))
    if type.width == 1:
        return bool(word & 1)
    unsigned = isinstance(type, IntegerType) and type.is_unsigned
    return to_unsigned(word, type.width) if unsigned else to_signed(word, type.width)


def is_scalar(type: Type) -> bool:
    part = type.element if isinstance(type, ComplexType) else type
    return 0 < bit_width(part) <= 64 and (part is type or isinstance(part, FloatType))


def to_words(value: Any, type: Type) -> list[int]:
    """Raises TypeError for the wrong kind of number, and OverflowError if it does not fit."""
    if isinstance(type, (ComplexType, FloatType)):
        wanted = numbers.Complex if isinstance(type, ComplexType) else numbers.Real
        if not isinstance(value, wanted):
            raise TypeError(f"expected a {wanted.__name__.lower()} number, got {value!r}")
        parts: list[Any] = [value.real, value.imag] if isinstance(type, ComplexType) else [value]
        element = scalar_type(type)
        assert isinstance(element, FloatType)
        return [element.semantics.encode(float(part)) for part in parts]
    is_numpy_bool = getattr(getattr(value, "dtype", None), "kind", "") == "b" and not value.shape
    number, width = int(value) if is_numpy_bool else operator.index(value), bit_width(type)
    signedness = type.signedness if isinstance(type, IntegerType) else SIGNED
    least = 0 if signedness == UNSIGNED else -(1 << width - 1)
    if not least <= number < 1 << (width - (signedness == SIGNED)):
        raise OverflowError(f"{number} does not fit")
    return [number]
