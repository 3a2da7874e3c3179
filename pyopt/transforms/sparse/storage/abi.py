"""The numbers and names by which generated code talks to a sparse runtime."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

ELEMENTS: Final = {
    **{name: name.upper() for name in ("f64", "f32", "f16", "bf16", "i64", "i32", "i16", "i8")},
    "complex<f64>": "C64",
    "complex<f32>": "C32",
}
"""The suffix of the functions for each element type. Its code is its place here, from 1."""

WIDTHS: Final = (0, 64, 32, 16, 8)
"""Of positions and coordinates. The code of each is its place here."""

_FIELD: Final = 20
_KIND: Final = 60
_BLOCK, _PLACE, _JOIN = 1, 2, 3


def encode_dimension(dim: int, block: int, is_place: bool) -> int:
    """A level as `dim`, or, given a block size, `dim floordiv block` or `dim mod block`."""
    kind = 0 if not block else _PLACE if is_place else _BLOCK
    return kind << _KIND | block << _FIELD | dim


def encode_level(level: int, block: int = 0, place: int = 0) -> int:
    """A dimension as `level`, or, given a block size, `level * block + place`."""
    return _JOIN << _KIND | level << 2 * _FIELD | block << _FIELD | place if block else level


def decode_dimensions(words: Sequence[int]) -> list[tuple[int, int, bool]]:
    """The arguments of `encode_dimension`, for each level."""
    mask = (1 << _FIELD) - 1
    return [(word & mask, word >> _FIELD & mask, word >> _KIND == _PLACE) for word in words]
