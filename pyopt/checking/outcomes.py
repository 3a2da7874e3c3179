"""What one call did, and how two calls differ."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyopt.api.arrays import dtypes
from pyopt.ir import Type
from pyopt.ir.elements import scalar_type

TOLERANCES = {"f64": 1e-9, "f32": 1e-4}
"""Relative. Passes may reorder a float reduction, or approximate a maths function."""
_NARROW_TOLERANCE = 3e-2
_NUMBER = re.compile(r"(-?(?:\d+\.?\d*(?:[eE][-+]?\d+)?|nan|inf))")
_PLACEMENT = re.compile(r"base@ = \S+ | offset = -?\d+| strides = \[[^]]*\]")


class Observed(NamedTuple):
    """A result, or a buffer after the call. Only the elements where `defined` holds count."""

    values: NDArray[Any]
    tolerance: float
    defined: NDArray[np.bool_] | bool = True


def observed(value: Any, element: Type) -> Observed:
    values = np.array(value, next(iter(dtypes(element)), None))
    tolerance = TOLERANCES.get(str(scalar_type(element)), _NARROW_TOLERANCE)
    return Observed(values, tolerance if values.dtype.kind in "fc" else 0)


class Outcome(NamedTuple):
    """`failure` is why the call did not return, if it did not. A line that is None is undefined."""

    values: dict[str, Observed]
    lines: list[str | None]
    seconds: float
    failure: str = ""

    @property
    def shows_anything(self) -> bool:
        in_values = any(v.values.size and np.any(v.defined) for v in self.values.values())
        return in_values or any(line is not None for line in self.lines)


def printed_lines(text: str) -> list[str | None]:
    """Where a memref lies is not part of its value."""
    return [_PLACEMENT.sub("", line) if "base@" in line else line for line in text.splitlines()]


def agreed_part(first: Outcome, second: Outcome) -> Outcome | None:
    """Of two calls that differ only in junk. None if the junk decided more than single values."""
    if second.failure or len(first.lines) != len(second.lines):
        return None
    values = {}
    for name, one in first.values.items():
        other = second.values[name].values
        if one.values.shape != other.shape:
            return None
        same = (one.values == other) | ((one.values != one.values) & (other != other))
        values[name] = one._replace(defined=True if same.all() else same)
    lines = [a if a == b else None for a, b in zip(first.lines, second.lines, strict=True)]
    return first._replace(values=values, lines=lines)


def first_difference(expected: Outcome, actual: Outcome) -> str | None:
    return next(_differences(expected, actual), None)


def _differences(expected: Outcome, actual: Outcome) -> Iterator[str]:
    if actual.failure:
        yield f"it now {actual.failure}"
    for name, wanted in expected.values.items():
        values = actual.values[name].values
        if values.shape != wanted.values.shape:
            yield f"{name} has the shape {list(values.shape)}, not {list(wanted.values.shape)}"
        wrong = wanted.defined & ~_close(wanted.values, values, wanted.tolerance)
        if wrong.any():
            place = np.unravel_index(wrong.argmax(), wrong.shape)
            subscript = f"[{', '.join(map(str, place))}]" if place else ""
            yield f"{name}{subscript} is {values[place]!s}, not {wanted.values[place]!s}"
    for number, (old, new) in enumerate(zip_longest(expected.lines, actual.lines, fillvalue=0), 1):
        if old == 0 or new == 0:
            yield f"it prints {len(actual.lines)} lines, not {len(expected.lines)}"
        elif isinstance(old, str) and isinstance(new, str) and not _same_line(old, new):
            yield f"printed line {number} is {new[:200]!r}, not {old[:200]!r}"


def _close(old: NDArray[Any], new: NDArray[Any], tolerance: float) -> NDArray[np.bool_]:
    if not tolerance:
        return np.asarray(old == new)
    with np.errstate(all="ignore"):
        # A sum that cancels keeps the error of its terms, for which its neighbours stand in.
        scale = min(float(np.abs(old[np.isfinite(old)]).max(initial=0)), 1)
        return np.asarray(np.isclose(new, old, tolerance, tolerance * scale, equal_nan=True))


def _same_line(old: str, new: str) -> bool:
    if old == new:
        return True
    ours, theirs = _NUMBER.split(old), _NUMBER.split(new)
    return ours[::2] == theirs[::2] and all(map(_same_number, ours[1::2], theirs[1::2]))


def _same_number(old: str, new: str) -> bool:
    if old.lstrip("-").isdigit() and new.lstrip("-").isdigit():
        return old == new or float(old) == float(new) == 0
    return bool(_close(np.array(float(old)), np.array(float(new)), TOLERANCES["f32"]))
