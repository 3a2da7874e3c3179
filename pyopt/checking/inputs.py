"""Seeded arguments for a function, in an order that soon finds some that keep it in bounds."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyopt.api.arrays import dtypes
from pyopt.checking.subject import Subject, Unrunnable
from pyopt.ir import (
    DYNAMIC,
    AffineMap,
    ComplexType,
    FloatType,
    IntegerType,
    ShapedType,
    TensorType,
    Type,
    bit_width,
)

MOST_ELEMENTS = 1 << 23
_SIZES = (7, 12, 3, 33, 16, 1)
_LARGEST_SIZE = 1 << 12
_SIZES_FROM_PROGRAM = 12
_UNRANKED_SHAPE = (DYNAMIC, DYNAMIC)


class Inputs:
    """`make(n)` always gives the same arguments."""

    def __init__(self, subject: Subject, types: Sequence[Type], seed: int) -> None:
        self.types = types
        self.seed = seed
        shapes = [type.shape for type in types if isinstance(type, ShapedType)]
        if sum(prod(max(size, 1) for size in shape) for shape in shapes) > MOST_ELEMENTS:
            raise Unrunnable(f"takes more than {MOST_ELEMENTS} elements")
        # A size that the program needs is usually written in it, or is a little larger than that.
        written = {int(text) for text in re.findall(r"(?<![\w%#^.])\d{1,4}", subject.text)}
        written = {size for size in written if 1 < size <= _LARGEST_SIZE}
        static = [size for shape in shapes for size in shape if size > 0]
        found = [*dict.fromkeys([*static, *sorted(written, reverse=True)])][:_SIZES_FROM_PROGRAM]
        self.sizes = [*dict.fromkeys([*_SIZES, *found, *[2 * size + 3 for size in found[:3]]])]
        self.smallest_static = min(static, default=_LARGEST_SIZE)
        self.least_integer = 1 if _may_divide_by_symbol(subject) else -3
        self.count = 4 * len(self.sizes) + 24 if types else 1

    def make(self, number: int) -> list[Any]:
        draw = _Draw(self, number)
        return [draw.array(t) if isinstance(t, ShapedType) else draw.scalar(t) for t in self.types]


def _may_divide_by_symbol(subject: Subject) -> bool:
    """An affine `mod` or division is undefined unless its divisor is positive."""
    maps = [attr for op in subject.module.walk() for attr in op.attrs.values()]
    return any(not e.is_pure for map in maps if isinstance(map, AffineMap) for e in map.results)


class _Draw:
    """One set of arguments, built around one size. Four styles take turns.

    0: every dynamic size and integer is that size.   2: integers are near zero, or negative.
    1: integers are subscripts below it.              3: each size and integer is its own.
    """

    def __init__(self, inputs: Inputs, number: int) -> None:
        self.inputs = inputs
        self.random = np.random.default_rng([inputs.seed, number])
        turn, self.style = divmod(number, 4)
        self.size = inputs.sizes[(turn + self.style) % len(inputs.sizes)]
        self.bound = min(self.size, inputs.smallest_static)

    def scalar(self, type: Type) -> Any:
        if isinstance(type, ComplexType):
            return complex(*self._reals(2))
        if isinstance(type, FloatType):
            return float(self._reals(()))
        width = bit_width(type)
        if width == 1:
            return bool(self.random.integers(2))
        least = self.inputs.least_integer
        low, high = [(self.size, self.size), (0, self.bound - 1), (least, 2), (0, self.size)][
            self.style
        ]
        number = int(self.random.integers(low, high + 1))
        is_unsigned = isinstance(type, IntegerType) and type.is_unsigned
        return (
            max(abs(number) if is_unsigned else number, least)
            if width > 13
            else number % (1 << width - 1)
        )

    def array(self, type: ShapedType) -> NDArray[Any]:
        shape = self._shape(type.shape if type.ranked else _UNRANKED_SHAPE)
        dtype = dtypes(type.element)[0]
        values: NDArray[Any]
        if dtype.kind in "fc":
            values = self._reals(shape) + (1j * self._reals(shape) if dtype.kind == "c" else 0)
        else:
            ranges = [(1, 50), (0, self.bound), (-20, 20), (1, max(self.bound, 2))]
            values = self.random.integers(
                *((0, 2) if dtype.kind == "b" else ranges[self.style]), shape
            )
        if isinstance(type, TensorType) and type.encoding:
            values = values * (self.random.random(shape) < 0.4)
        return np.asarray(values).astype(dtype)

    def _shape(self, written: Sequence[int]) -> list[int]:
        room = MOST_ELEMENTS // prod(max(size, 1) for size in written) // len(self.inputs.types)
        largest = max(int(room ** (1 / max(written.count(DYNAMIC), 1))), 1)
        return [min(self._dynamic_size(), largest) if n == DYNAMIC else n for n in written]

    def _dynamic_size(self) -> int:
        return int(self.random.choice(self.inputs.sizes)) if self.style == 3 else self.size

    def _reals(self, shape: Any) -> NDArray[Any]:
        """Quarters, so that most sums and products are exact in any order. Never zero."""
        signs = self.random.choice([-1, 1], shape) if self.style in (1, 2) else 1
        return np.asarray(self.random.integers(1, 17, shape) / 4 * signs)


def describe(argument: Any) -> str:
    if not isinstance(argument, np.ndarray):
        return str(argument).lower()
    first = ", ".join(str(value).lower() for value in argument.flat[:8])
    return f"{'x'.join(map(str, argument.shape))}[{first}{', ...' * (argument.size > 8)}]"
