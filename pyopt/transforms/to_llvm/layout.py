"""The sizes and alignments of LLVM types, in bytes, in LLVM's default data layout."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.ir import IntegerType, Type, VectorType, bit_width

POINTER_BYTES = 8


def _power_of_two(number: int) -> int:
    return 1 << max(number - 1, 0).bit_length()


def _aligned(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def _bits(type: Type) -> int:
    if isinstance(type, VectorType):
        return type.element_count * _bits(type.element)
    return 8 * POINTER_BYTES if isinstance(type, llvm.PointerType) else bit_width(type) or 128


def preferred_alignment(type: Type) -> int:
    if isinstance(type, llvm.ArrayType):
        return preferred_alignment(type.element)
    if isinstance(type, llvm.StructType):
        return 1 if type.packed else max([1, *map(preferred_alignment, type.fields)])
    natural = _power_of_two((_bits(type) + 7) // 8)
    return min(natural, 8) if isinstance(type, IntegerType) else natural


def byte_size(type: Type) -> int:
    """With padding: the distance between neighbours in an array."""
    if isinstance(type, llvm.ArrayType):
        return type.count * byte_size(type.element)
    size = 0
    if isinstance(type, llvm.StructType):
        for field in type.fields:
            size = _aligned(size, 1 if type.packed else preferred_alignment(field))
            size += byte_size(field)
    else:
        size = (_bits(type) + 7) // 8
    return _aligned(size, preferred_alignment(type))
