"""The values that stand for a sparse tensor: its buffers, then a specifier with their sizes."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Final

from pyopt.dialects import sparse_tensor
from pyopt.dialects.memref.builders import cast_if_needed
from pyopt.dialects.sparse_tensor import SparseType, SpecifierType, encoding_of
from pyopt.dialects.sparse_tensor.layout import (
    COORDINATES,
    POSITIONS,
    Array,
    array_number,
    arrays_of,
    buffer_types,
)
from pyopt.ir import DYNAMIC, AffineMap, Operation, Type, Value, bit_width
from pyopt.rewrite.conversion import Conversion, ConversionPattern, TypeConverter
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.back_end import refuse_too_early
from pyopt.transforms.sparse.storage.functions import Functions
from pyopt.transforms.sparse.storage.library import Library

LEVEL_SIZE: Final = "lvl_sz"


def specifier_type(type: SparseType) -> SpecifierType:
    return SpecifierType.of(type.encoding.demapped())


def may_use_sign_bit(type: SparseType, kind: str, level: int) -> bool:
    """Whether a stored position or coordinate may be wrong if it is widened as a signed number."""
    width = bit_width(type.encoding.pos_type if kind == POSITIONS else type.encoding.crd_type)
    sizes = type.lvl_shape[level : level + 1] if kind == COORDINATES else type.lvl_shape
    return width < 64 and (
        DYNAMIC in sizes or prod(sizes) - (kind == COORDINATES) >= 2 ** (width - 1)
    )


def sort_records(
    e: Library, count: Value, keys: Value, width: int, others: list[Value], algorithm: str
) -> None:
    order = AffineMap.identity(width)
    e.b.op(sparse_tensor.Sort, count, keys, others, perm_map=order, ny=0, algorithm=algorithm)


class _StorageTypes(TypeConverter):
    def rule(self, type: Type) -> list[Type] | None:
        if not encoding_of(type):
            return [type]
        return [*buffer_types(SparseType(type)), specifier_type(SparseType(type))]


class Codegen(Conversion):
    def __init__(
        self, patterns: OpTable[ConversionPattern], zeroes: bool, frees: bool, bitmaps: bool
    ) -> None:
        super().__init__(_StorageTypes(), patterns)
        self.zeroes_buffers = zeroes
        self.frees_buffers = frees
        self.sorts_by_bitmap = bitmaps
        self.bitmaps: dict[Value, list[Value]] = {}  # by the `added` of an expanded row
        self.e = Library(self, Functions())

    def rewrites_for(self, op: Operation) -> list[ConversionPattern]:
        return [refuse_too_early] if op.info.dialect == "sparse_tensor" else []

    def storage(self, tensor: Value) -> Storage:
        return Storage(self.e, SparseType(tensor), self.expanded(tensor))

    def replace_tensor(self, op: Operation, fields: Sequence[Value]) -> bool:
        """Buffers show the sizes of batch levels, so they are cast along with their tensor."""
        type = SparseType(op.results[0])
        if type.batch_shape:
            pairs = zip(fields, buffer_types(type), strict=False)
            fields = [*[cast_if_needed(self, *pair) for pair in pairs], fields[-1]]
        self.replace_groups(op, [fields])
        return True


class Storage:
    """Its methods emit code, and keep `fields` at the latest values."""

    def __init__(self, e: Library, type: SparseType, fields: Sequence[Value]) -> None:
        self.e = e
        self.type = type
        self.fields = list(fields)
        self.arrays = arrays_of(type.encoding)

    @staticmethod
    def around(e: Library, type: SparseType, buffers: Sequence[Value]) -> Storage:
        """With every size zero."""
        specifier = e.b.value(sparse_tensor.StorageSpecifierInit, result=specifier_type(type))
        return Storage(e, type, [*buffers, specifier])

    def holding(self, fields: Sequence[Value]) -> Storage:
        return Storage(self.e, self.type, fields)

    @property
    def buffers(self) -> list[Value]:
        return self.fields[:-1]

    def _number(self, kind: str, level: int | None) -> int:
        number = array_number(self.type.encoding, kind, level)
        assert number is not None
        return number

    def array(self, kind: str, level: int | None = None) -> Array:
        return self.arrays[self._number(kind, level)]

    def buffer(self, kind: str, level: int | None = None) -> Value:
        return self.fields[self._number(kind, level)]

    def size(self, kind: str, level: int | None = None) -> Value:
        fields = {"specifier_kind": kind, "level": level}
        return self.e.b.value(sparse_tensor.StorageSpecifierGet, self.fields[-1], **fields)

    def set_size(self, kind: str, level: int | None, size: Value) -> None:
        fields = {"specifier_kind": kind, "level": level}
        setter = sparse_tensor.StorageSpecifierSet
        self.fields[-1] = self.e.b.value(setter, self.fields[-1], size, **fields)

    def append(
        self, kind: str, level: int | None, value: Value, count: Value | None = None
    ) -> None:
        number = self._number(kind, level)
        size = self.size(kind, level)
        element = self.e.cast(value, self.arrays[number].element(self.type))
        push = self.e.b.op(sparse_tensor.PushBack, size, self.fields[number], element, count)
        self.fields[number] = push.out_buffer
        self.set_size(kind, level, push.new_size)
