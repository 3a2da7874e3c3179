"""Attributes that hold the elements of a shaped type. The elements stay bytes."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Final

from pyopt.ir.attribute import Attribute, Formatter, Type, keyword_or_string, quote
from pyopt.ir.attributes import (
    ArrayAttr,
    FloatAttr,
    IntegerAttr,
    TypedAttr,
    format_scalar,
    to_unsigned,
    wrap_integer,
)
from pyopt.ir.shaped import ShapedType
from pyopt.ir.types import ComplexType, FloatType, IntegerType, bit_width

_STRUCT_CODES: Final = {8: "B", 16: "H", 32: "I", 64: "Q"}
ELIDED: Final = "dense_resource<__elided__>"


def scalar_type(element: Type) -> Type:
    return element.element if isinstance(element, ComplexType) else element


def element_size(element: Type) -> int:
    """The bytes that one element takes in a DenseAttr."""
    parts = 2 if isinstance(element, ComplexType) else 1
    return parts * max((bit_width(scalar_type(element)) + 7) // 8, 1)


class ElementsAttr(TypedAttr):
    def __init__(self, type: ShapedType) -> None:
        self.type = type
        self.shaped = type

    def _is_elided(self, f: Formatter) -> bool:
        return 0 <= f.elide_above < self.shaped.element_count


class DenseAttr(ElementsAttr):
    """Integers, floats or complex numbers, little-endian. A splat stores one element."""

    def __init__(self, type: ShapedType, data: bytes) -> None:
        super().__init__(type)
        self.data = data
        self.is_splat = len(data) == element_size(type.element)

    @staticmethod
    def from_bytes(type: Type, data: bytes) -> DenseAttr:
        assert isinstance(type, ShapedType)
        size = element_size(type.element)
        # Every element equals the first exactly when the data repeats with that period.
        if len(data) > size and data.startswith(memoryview(data)[size:]):
            data = data[:size]
        key = (type, data)
        return _DENSE.get(key) or _DENSE.setdefault(key, DenseAttr(type, data))

    @staticmethod
    def from_scalars(type: Type, scalars: Sequence[int]) -> DenseAttr:
        """From integers or float bit patterns: two for a complex element, and one for a splat."""
        assert isinstance(type, ShapedType)
        return DenseAttr.from_bytes(type, pack_scalars(scalars, scalar_type(type.element)))

    @staticmethod
    def get(type: Type, elements: Sequence[Attribute]) -> DenseAttr:
        """From attributes as `element` returns them; one alone makes a splat."""
        scalars: list[int] = []
        for element in elements:
            for part in element.items if isinstance(element, ArrayAttr) else (element,):
                assert isinstance(part, (IntegerAttr, FloatAttr))
                scalars.append(part.bits if isinstance(part, FloatAttr) else part.value)
        return DenseAttr.from_scalars(type, scalars)

    def reshaped(self, type: Type) -> DenseAttr:
        """The same bytes under another type."""
        return DenseAttr.from_bytes(type, self.data)

    def scalars(self) -> list[int]:
        """What is stored, as `from_scalars` takes it."""
        return unpack_scalars(self.data, scalar_type(self.shaped.element))

    def integers(self) -> list[int]:
        """Every scalar, with a splat repeated."""
        return self.scalars() * (self.shaped.element_count if self.is_splat else 1)

    def element(self, position: int) -> Attribute:
        """An IntegerAttr, a FloatAttr, or an ArrayAttr of two for a complex number."""
        element = self.shaped.element
        size = element_size(element)
        start = 0 if self.is_splat else position * size
        scalar = scalar_type(element)
        parts = [
            _scalar_attr(n, scalar) for n in unpack_scalars(self.data[start : start + size], scalar)
        ]
        return ArrayAttr.get(parts) if isinstance(element, ComplexType) else parts[0]

    def elements(self) -> list[Attribute]:
        return [self.element(position) for position in range(self.shaped.element_count)]

    def format_elements(self, f: Formatter, allow_hex: bool = True) -> str:
        element = self.shaped.element
        if allow_hex and not self.is_splat and 0 <= f.hex_above < self.shaped.element_count:
            data = pack_bits(self.data) if bit_width(element) == 1 else self.data
            return f'"0x{f.hex(data)}"'
        scalar = scalar_type(element)
        words = [format_scalar(value, scalar) for value in self.scalars()]
        if isinstance(element, ComplexType):
            words = [f"({words[i]},{words[i + 1]})" for i in range(0, len(words), 2)]
        return words[0] if self.is_splat else _nest(words, self.shaped.shape)

    def literal(self, f: Formatter) -> str:
        if not self.is_splat and self._is_elided(f):
            return ELIDED
        return f"dense<{self.format_elements(f)}>"


def _scalar_attr(value: int, type: Type) -> Attribute:
    if isinstance(type, FloatType):
        return FloatAttr.from_bits(value, type)
    return IntegerAttr.get(value, type)


def pack_scalars(scalars: Sequence[int], scalar: Type) -> bytes:
    width = bit_width(scalar)
    mask = to_unsigned(-1, width)
    words = [value & mask for value in scalars]
    if width in _STRUCT_CODES:
        return struct.pack(f"<{len(words)}{_STRUCT_CODES[width]}", *words)
    return b"".join([word.to_bytes(element_size(scalar), "little") for word in words])


def unpack_scalars(data: bytes, scalar: Type) -> list[int]:
    width = bit_width(scalar)
    size = element_size(scalar)
    is_float = isinstance(scalar, FloatType)
    if width in _STRUCT_CODES:
        unsigned = is_float or (isinstance(scalar, IntegerType) and scalar.is_unsigned)
        code = _STRUCT_CODES[width] if unsigned else _STRUCT_CODES[width].lower()
        return list(struct.unpack(f"<{len(data) // size}{code}", data))
    words = [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]
    return [to_unsigned(n, width) if is_float else wrap_integer(n, scalar) for n in words]


def pack_bits(data: bytes) -> bytes:
    """In hexadecimal form, i1 elements take one bit each."""
    digits = data.translate(bytes.maketrans(b"\0\1", b"01"))[::-1]
    return int(digits, 2).to_bytes((len(data) + 7) // 8, "little")


def unpack_bits(data: bytes, count: int) -> bytes:
    digits = format(int.from_bytes(data, "little"), f"0{len(data) * 8}b").encode()
    return digits[::-1][:count].translate(bytes.maketrans(b"01", b"\0\1"))


def _nest(words: list[str], shape: tuple[int, ...]) -> str:
    if not words:
        return ""
    for axis in range(len(shape) - 1, -1, -1):
        size = shape[axis]
        rows = len(words) // size
        words = [f"[{', '.join(words[row * size : (row + 1) * size])}]" for row in range(rows)]
    return words[0]


class DenseStringsAttr(ElementsAttr):
    """Elements of a type that is not a number."""

    def __init__(self, type: ShapedType, strings: tuple[str, ...]) -> None:
        super().__init__(type)
        self.strings = strings

    @staticmethod
    def get(type: ShapedType, strings: Sequence[str]) -> DenseStringsAttr:
        stored = tuple(strings[:1] if len(set(strings)) == 1 else strings)
        key = (type, stored)
        return _STRINGS.get(key) or _STRINGS.setdefault(key, DenseStringsAttr(type, stored))

    def format_elements(self, f: Formatter) -> str:
        words = [quote(string) for string in self.strings]
        return words[0] if len(words) == 1 else _nest(words, self.shaped.shape)

    def literal(self, f: Formatter) -> str:
        if len(self.strings) != 1 and self._is_elided(f):
            return ELIDED
        return f"dense<{self.format_elements(f)}>"


class SparseElementsAttr(ElementsAttr):
    def __init__(
        self, type: ShapedType, indices: DenseAttr, values: DenseAttr | DenseStringsAttr
    ) -> None:
        super().__init__(type)
        self.indices = indices
        self.values = values

    @staticmethod
    def get(
        type: ShapedType, indices: DenseAttr, values: DenseAttr | DenseStringsAttr
    ) -> SparseElementsAttr:
        key = (type, indices, values)
        known = _SPARSE.get(key)
        return known or _SPARSE.setdefault(key, SparseElementsAttr(type, indices, values))

    def literal(self, f: Formatter) -> str:
        if ELIDED in (self.indices.literal(f), self.values.literal(f)):
            return ELIDED
        if not self.indices.shaped.element_count:
            return "sparse<>"
        values = self.values.format_elements(f)
        return f"sparse<{self.indices.format_elements(f, False)}, {values}>"


class Blob:
    """A named resource. Its data is None until the file's `{-# ... #-}` section gives it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.alignment = 1
        self.data: bytes | None = None
        self.attrs: dict[Type, ResourceAttr] = {}


class ResourceAttr(ElementsAttr):
    def __init__(self, type: ShapedType, blob: Blob) -> None:
        super().__init__(type)
        self.blob = blob

    @staticmethod
    def get(type: ShapedType, blob: Blob) -> ResourceAttr:
        return blob.attrs.get(type) or blob.attrs.setdefault(type, ResourceAttr(type, blob))

    def literal(self, f: Formatter) -> str:
        f.resources.append(self)
        return f"dense_resource<{keyword_or_string(self.blob.name)}>"


_DENSE: Final[dict[object, DenseAttr]] = {}
_STRINGS: Final[dict[object, DenseStringsAttr]] = {}
_SPARSE: Final[dict[object, SparseElementsAttr]] = {}
