"""The structs that memrefs become. Each accessor creates its ops at the builder's position.

memref<?x4xf32>  =>  { allocated: ptr, aligned: ptr, offset, sizes: [2], strides: [2] }
memref<*xf32>    =>  { rank, pointer to a ranked descriptor }
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Final, Self

from pyopt.dialects import llvm
from pyopt.dialects.llvm.builders import extract_value, gep, index_constant, insert_value, poison
from pyopt.ir import DYNAMIC, MemRefType, Type, Value
from pyopt.ir.strides import known_layout
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed

ALLOCATED: Final = 0
ALIGNED: Final = 1
OFFSET: Final = 2
SIZES: Final = 3
STRIDES: Final = 4

_OVERFLOW_OF_GEP_FLAGS: Final = {
    "none": "none",
    "nuw": "nuw",
    "nusw": "nsw",
    "inbounds": "nsw",
    "nusw|nuw": "nsw, nuw",
    "inbounds|nuw": "nsw, nuw",
}


def _fields(struct: Type) -> tuple[Type, ...]:
    assert isinstance(struct, llvm.StructType)
    return struct.fields


@cache
def _positions(struct: Type, interleaved: bool) -> list[tuple[int, ...]]:
    """Of its scalars: all the sizes and then the strides, or a size and a stride in turn."""
    fields = _fields(struct)
    rank = fields[-1].count if isinstance(fields[-1], llvm.ArrayType) else 0
    dims = [(array, dim) for array in (SIZES, STRIDES) for dim in range(rank)]
    dims.sort(key=lambda position: position[interleaved])
    return [*[(field,) for field in range(min(len(fields), SIZES))], *dims]


@cache
def field_types(struct: Type) -> list[Type]:
    """The scalars of a descriptor, as calls pass them."""
    return [llvm.member_type(struct, position) for position in _positions(struct, False)]


class _Struct:
    def __init__(self, b: Builder, value: Value) -> None:
        self.b = b
        self.value = value

    @classmethod
    def poison(cls, b: Builder, struct: Type) -> Self:
        return cls(b, poison(b, struct))

    @classmethod
    def pack(cls, b: Builder, struct: Type, values: Sequence[Value]) -> Self:
        """From its scalars, as `unpack` gives them."""
        scalars = dict(zip(_positions(struct, False), values, strict=True))
        packed = poison(b, struct)
        for position in _positions(struct, True):
            packed = insert_value(b, packed, scalars[position], *position)
        return cls(b, packed)

    def unpack(self) -> list[Value]:
        return [self.get(*position) for position in _positions(self.value.type, False)]

    def get(self, *position: int) -> Value:
        return extract_value(self.b, self.value, *position)

    def put(self, item: Mixed, *position: int) -> None:
        """An int is made a constant first."""
        if isinstance(item, int):
            item = index_constant(self.b, item, llvm.member_type(self.value.type, position))
        self.value = insert_value(self.b, self.value, item, *position)


class Descriptor(_Struct):
    """`Descriptor(rw, rw.converted(op.memref))`. The setters replace `value`."""

    @property
    def index_type(self) -> Type:
        return _fields(self.value.type)[OFFSET]

    @property
    def pointer_type(self) -> Type:
        return _fields(self.value.type)[ALIGNED]

    @classmethod
    def of_static_shape(
        cls, b: Builder, struct: Type, type: MemRefType, memory: Value, aligned: Value | None = None
    ) -> Self:
        layout = known_layout(type)
        descriptor = cls.poison(b, struct)
        descriptor.set_allocated(memory)
        descriptor.set_aligned(aligned or memory)
        descriptor.set_offset(layout.offset)
        for dim, size in enumerate(type.shape):
            descriptor.set_size(dim, size)
            descriptor.set_stride(dim, layout.strides[dim])
        return descriptor

    def allocated(self) -> Value:
        return self.get(ALLOCATED)

    def aligned(self) -> Value:
        return self.get(ALIGNED)

    def offset(self) -> Value:
        return self.get(OFFSET)

    def size(self, dim: int) -> Value:
        return self.get(SIZES, dim)

    def stride(self, dim: int) -> Value:
        return self.get(STRIDES, dim)

    def set_allocated(self, pointer: Value) -> None:
        self.put(pointer, ALLOCATED)

    def set_aligned(self, pointer: Value) -> None:
        self.put(pointer, ALIGNED)

    def set_offset(self, offset: Mixed) -> None:
        self.put(offset, OFFSET)

    def set_size(self, dim: int, size: Mixed) -> None:
        self.put(size, SIZES, dim)

    def set_stride(self, dim: int, stride: Mixed) -> None:
        self.put(stride, STRIDES, dim)

    def dynamic_size(self, dim: Value) -> Value:
        """The size of a dimension that is known only at run time, read through the stack."""
        b = self.b
        one = index_constant(b, 1, self.index_type)
        sizes = self.get(SIZES)
        slot = b.value(llvm.Alloca, one, elem_type=sizes.type, res=llvm.ptr)
        b.op(llvm.Store, sizes, slot)
        return b.value(llvm.Load, gep(b, slot, sizes.type, [0, dim]), res=self.index_type)

    def _known_or(self, number: int, *position: int) -> Value:
        if number == DYNAMIC:
            return self.get(*position)
        return index_constant(self.b, number, self.index_type)

    def first_element(self, type: MemRefType, element: Type) -> Value:
        """The aligned pointer plus the offset. `element` is the converted element type."""
        pointer = self.aligned()
        offset = known_layout(type).offset
        return (
            gep(self.b, pointer, element, [self._known_or(offset, OFFSET)]) if offset else pointer
        )

    def element(
        self, type: MemRefType, element: Type, indices: Sequence[Value], flags: str = "none"
    ) -> Value:
        """The address of the element at `indices`. `flags` are the getelementptr's."""
        b = self.b
        base = self.first_element(type, element)
        overflow = _OVERFLOW_OF_GEP_FLAGS[flags]
        total: Value | None = None
        for dim, (term, stride) in enumerate(
            zip(indices, known_layout(type).strides, strict=False)
        ):
            if stride != 1:
                factor = self._known_or(stride, STRIDES, dim)
                term = b.value(llvm.Mul, term, factor, overflow_flags=overflow)
            total = (
                term if total is None else b.value(llvm.Add, total, term, overflow_flags=overflow)
            )
        return base if total is None else gep(b, base, element, [total], flags)


class UnrankedDescriptor(_Struct):
    @property
    def index_type(self) -> Type:
        return _fields(self.value.type)[0]

    def rank(self) -> Value:
        return self.get(0)

    def pointer(self) -> Value:
        """To the ranked descriptor."""
        return self.get(1)

    def set_rank(self, rank: Mixed) -> None:
        self.put(rank, 0)

    def set_pointer(self, pointer: Value) -> None:
        self.put(pointer, 1)

    def byte_size(self, index_bytes: int, pointer_bytes: int = 8) -> Value:
        """Of the ranked descriptor: 2 * pointer_bytes + (2 * rank + 1) * index_bytes."""
        b = self.b
        numbers = (1, 2, index_bytes, pointer_bytes)
        one, two, index_size, pointer_size = [
            index_constant(b, n, self.index_type) for n in numbers
        ]
        pointers = b.value(llvm.Mul, two, pointer_size)
        count = b.value(llvm.Add, b.value(llvm.Mul, two, self.rank()), one)
        return b.value(llvm.Add, pointers, b.value(llvm.Mul, count, index_size))
