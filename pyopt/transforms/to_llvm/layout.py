"""The sizes and alignments of LLVM types, in bytes."""

from __future__ import annotations

import re

from pyopt.dialects import llvm
from pyopt.ir import IntegerType, Type, VectorType, bit_width

POINTER_BYTES = 8
_DEFAULTS = "p:64:64-i8:8-i16:16-i32:32-i64:32:64-a:0:64"
_ENTRY = re.compile(r"([pifva])(\d{0,9})((?::\d{1,9})+)")


def _power_of_two(number: int) -> int:
    return 1 << max(number - 1, 0).bit_length()


def _aligned(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


class DataLayout:
    """LLVM's default one, changed by the entries of a data layout string."""

    def __init__(self, text: str = "") -> None:
        self.is_big_endian = "E" in text.split("-")
        self._pointer_bits: dict[int, int] = {}
        self._alignments: dict[tuple[str, int], list[int]] = {}  # required, and preferred
        for entry in filter(None, map(_ENTRY.fullmatch, f"{_DEFAULTS}-{text}".split("-"))):
            kind, number = entry[1], int(entry[2] or 0)
            bits = [int(field) for field in entry[3][1:].split(":")]
            if kind == "p":
                self._pointer_bits[number] = bits[0]
                bits = bits[1:] or bits
            self._alignments[kind, number] = [max(n // 8, 1) for n in (bits * 2)[:2]]
        self._widths = sorted([width for kind, width in self._alignments if kind == "i"])

    def _space(self, pointer: llvm.PointerType) -> int:
        return pointer.space if pointer.space in self._pointer_bits else 0

    def bits(self, type: Type) -> int:
        """Of a scalar or a vector, without padding."""
        if isinstance(type, VectorType):
            return type.element_count * self.bits(type.element)
        if isinstance(type, llvm.PointerType):
            return self._pointer_bits[self._space(type)]
        return bit_width(type) or 128

    def alignment(self, type: Type, preferred: bool = False) -> int:
        if isinstance(type, llvm.ArrayType):
            return self.alignment(type.element, preferred)
        if isinstance(type, llvm.StructType):
            fields = [] if type.packed else [self.alignment(field) for field in type.fields]
            least = 1 if type.packed and not preferred else self._alignments["a", 0][preferred]
            return max([least, *fields])
        bits = self.bits(type)
        if isinstance(type, IntegerType):
            key = "i", next((width for width in self._widths if width >= bits), self._widths[-1])
        elif isinstance(type, llvm.PointerType):
            key = "p", self._space(type)
        else:
            key = "v" if isinstance(type, VectorType) else "f", bits
        listed = self._alignments.get(key)
        return listed[preferred] if listed else _power_of_two((bits + 7) // 8)

    def offsets(self, struct: llvm.StructType) -> list[int]:
        """Of each field, and then of the end of the last."""
        offsets = [0]
        for field in struct.fields:
            offsets[-1] = _aligned(offsets[-1], 1 if struct.packed else self.alignment(field))
            offsets.append(offsets[-1] + self.size(field))
        return offsets

    def size(self, type: Type) -> int:
        """With padding: the distance between neighbours in an array."""
        if isinstance(type, llvm.ArrayType):
            return type.count * self.size(type.element)
        if isinstance(type, llvm.StructType):
            return _aligned(self.offsets(type)[-1], self.alignment(type))
        return _aligned((self.bits(type) + 7) // 8, self.alignment(type))


_USUAL = DataLayout("i64:64")
preferred_alignment, byte_size = _USUAL.alignment, _USUAL.size
