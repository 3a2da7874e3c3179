"""Which arrays hold a sparse tensor."""

from __future__ import annotations

from functools import cache
from typing import Final, NamedTuple

from pyopt.dialects.sparse_tensor.encoding import Encoding
from pyopt.dialects.sparse_tensor.levels import SINGLETON
from pyopt.dialects.sparse_tensor.sparse_type import SparseType
from pyopt.ir import MemRefType, Type

POSITIONS: Final = "pos_mem_sz"
COORDINATES: Final = "crd_mem_sz"
VALUES: Final = "val_mem_sz"


class Array(NamedTuple):
    """`kind` is also the name of its size in a storage specifier. The values have no level.

    The coordinates of `width` levels, from `level` on, are interleaved.
    """

    kind: str
    level: int | None
    width: int = 1

    def element(self, type: SparseType) -> Type:
        if self.kind == VALUES:
            return type.element
        return type.encoding.pos_type if self.kind == POSITIONS else type.encoding.crd_type


@cache
def arrays_of(encoding: Encoding) -> list[Array]:
    arrays: list[Array] = []
    for number, level in enumerate(encoding.levels):
        if level.has_positions:
            arrays.append(Array(POSITIONS, number))
        if level.format == SINGLETON and not level.soa:
            arrays[-1] = arrays[-1]._replace(width=arrays[-1].width + 1)
        elif level.has_coordinates:
            arrays.append(Array(COORDINATES, number))
    return [*arrays, Array(VALUES, None)]


def buffer_types(type: SparseType) -> list[MemRefType]:
    return [type.array_type(array.element(type)) for array in arrays_of(type.encoding)]


def array_number(encoding: Encoding, kind: str, level: int | None) -> int | None:
    """None if the level has no such array."""
    for number, array in enumerate(arrays_of(encoding)):
        first = array.level or 0
        if array.kind == kind and first <= (level or 0) < first + array.width:
            return number
    return None
