"""What the integer ops compute, at any width.

Each function takes the width and the operands' unsigned bits. Its result still has to be wrapped to
the width, and None stands for undefined behaviour or poison.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Final

from pyopt.ir.attributes import to_signed

Binary = Callable[[int, int, int], int | None]


def bounds(width: int, signed: bool) -> tuple[int, int]:
    """The least and the greatest number."""
    lowest = -(1 << width >> 1) if signed else 0
    return lowest, lowest + (1 << width) - 1


def fits(number: int, width: int, signed: bool) -> bool:
    lowest, highest = bounds(width, signed)
    return lowest <= number <= highest


def _unsigned(function: Callable[[int, int], int]) -> Binary:
    return lambda width, a, b: function(a, b)


def _signed(function: Callable[[int, int], int]) -> Binary:
    return lambda width, a, b: function(to_signed(a, width), to_signed(b, width))


def _division(function: Callable[[int, int], int], signed: bool) -> Binary:
    read = _signed(function) if signed else _unsigned(function)

    def divide(width: int, a: int, b: int) -> int | None:
        quotient = read(width, a, b) if b else None
        return quotient if quotient is not None and fits(quotient, width, signed) else None

    return divide


def _ceiling(a: int, b: int) -> int:
    return -(-a // b)


def _towards_zero(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else _ceiling(a, b)


add: Final = _unsigned(operator.add)
subtract: Final = _unsigned(operator.sub)
multiply: Final = _unsigned(operator.mul)
multiply_signed: Final = _signed(operator.mul)
bitwise_and: Final = _unsigned(operator.and_)
bitwise_or: Final = _unsigned(operator.or_)
bitwise_xor: Final = _unsigned(operator.xor)
max_signed: Final = _signed(max)
min_signed: Final = _signed(min)
max_unsigned: Final = _unsigned(max)
min_unsigned: Final = _unsigned(min)
divide_signed: Final = _division(_towards_zero, True)
divide_unsigned: Final = _division(operator.floordiv, False)
ceiling_signed: Final = _division(_ceiling, True)
ceiling_unsigned: Final = _division(_ceiling, False)
floor_signed: Final = _division(operator.floordiv, True)
remainder_signed: Final = _division(lambda a, b: a - b * _towards_zero(a, b), True)
remainder_unsigned: Final = _division(operator.mod, False)


def shift_left(width: int, a: int, b: int) -> int | None:
    return a << b if b < width else None


def shift_right_unsigned(width: int, a: int, b: int) -> int | None:
    return a >> b if b < width else None


def shift_right_signed(width: int, a: int, b: int) -> int | None:
    return to_signed(a, width) >> b if b < width else None


COMPARISONS: Final[dict[str, Binary]] = {
    "eq": _unsigned(operator.eq),
    "ne": _unsigned(operator.ne),
    "slt": _signed(operator.lt),
    "sle": _signed(operator.le),
    "sgt": _signed(operator.gt),
    "sge": _signed(operator.ge),
    "ult": _unsigned(operator.lt),
    "ule": _unsigned(operator.le),
    "ugt": _unsigned(operator.gt),
    "uge": _unsigned(operator.ge),
}

_MIRRORED: Final = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}
_OPPOSITE: Final = {"lt": "ge", "ge": "lt", "le": "gt", "gt": "le", "eq": "ne", "ne": "eq"}


def mirrored(predicate: str) -> str:
    """The predicate with its operands swapped: a < b is b > a."""
    return predicate[:-2] + _MIRRORED[predicate[-2:]]


def opposite(predicate: str) -> str:
    """The predicate negated: not a < b is a >= b."""
    return predicate[:-2] + _OPPOSITE[predicate[-2:]]


def holds_for_equals(predicate: str) -> bool:
    return predicate[-2:] in ("eq", "le", "ge")
