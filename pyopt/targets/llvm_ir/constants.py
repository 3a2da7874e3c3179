"""Constants: their values, from attributes, and their text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from pyopt.dialects import llvm
from pyopt.dialects._sparse_constants import densified
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    DenseAttr,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    ResourceAttr,
    SparseElementsAttr,
    StringAttr,
    SymbolRefAttr,
    Type,
    VectorType,
    bit_width,
    f64,
    i8,
    to_signed,
)
from pyopt.ir.attribute import to_bytes
from pyopt.ir.elements import element_size, scalar_type
from pyopt.ir.types import FLOAT_TYPES
from pyopt.spec.declaration import Invalid
from pyopt.targets.llvm_ir.spelling import TypeNames, braced, identifier, string

_SIX_DIGITS = re.compile(r"-?\d\.\d{6}e[-+]\d+")
UNDEF, POISON, ZEROS = "undef", "poison", "zeroinitializer"
_KEYWORDS: dict[Attribute, str] = {llvm.UndefAttr(): UNDEF, llvm.PoisonAttr(): POISON}


class Address(NamedTuple):
    """A number of bytes from a global, or from null. `flags` are a getelementptr's."""

    symbol: str | None = None
    offset: int = 0
    flags: str = ""


class Splat(NamedTuple):
    """A vector or an array of equal elements."""

    item: Constant


Constant = int | str | Address | Splat | list["Constant"]
"""A number's bits, the text of a keyword or an expression, or the members of an aggregate."""


def _float(bits: int, type: FloatType) -> str:
    name = type.semantics.name
    if name in ("f16", "bf16", "f80"):
        return f"0x{ {'f16': 'H', 'bf16': 'R', 'f80': 'K'}[name] }{bits:0{type.width // 4}X}"
    if name == "f128":
        return f"0xL{bits % (1 << 64):016X}{bits >> 64:016X}"
    value = type.semantics.decode(bits)
    if name == "f32":  # written as the double of the same value, or the same NaN payload
        nan = (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
        bits = nan if math.isnan(value) else f64.semantics.encode(value)
    short = f64.semantics.spell(bits) if float(f"{value:e}") == value else ""  # spelling is slow
    return short if _SIX_DIGITS.fullmatch(short) else f"0x{bits:X}"


def scalar(number: int, type: Type) -> str:
    """An integer, or the bits of a float."""
    if isinstance(type, FloatType):
        return _float(number, type)
    if not isinstance(type, IntegerType):
        raise Invalid(f"a number cannot have the type '{type}'")
    return ("false", "true")[number & 1] if type.width == 1 else str(to_signed(number, type.width))


def members(type: Type) -> list[Type]:
    if isinstance(type, llvm.StructType):
        return list(type.fields)
    if isinstance(type, (llvm.ArrayType, VectorType)):
        return [type.element] * (type.count if isinstance(type, llvm.ArrayType) else type.shape[0])
    raise Invalid(f"a constant with several elements cannot have the type '{type}'")


def as_dense(attr: ElementsAttr) -> DenseAttr:
    if isinstance(attr, DenseAttr):
        return attr
    size = element_size(attr.shaped.element)
    if isinstance(attr, ResourceAttr):
        if attr.blob.data is None or len(attr.blob.data) != size * attr.shaped.element_count:
            raise Invalid(f"the resource '{attr.blob.name}' is missing, or has the wrong size")
        return DenseAttr.from_bytes(attr.type, attr.blob.data)
    dense = densified(attr) if isinstance(attr, SparseElementsAttr) else None
    if dense is None:
        raise Invalid("LLVM IR has no constant for these elements")
    return dense


def raw_bytes(attr: Attribute, type: Type) -> bytes | None:
    """The memory of an array of plain numbers that are not all zero; None for other constants."""
    sizes, element = llvm.innermost(type)
    if not isinstance(attr, ElementsAttr) or bit_width(element) not in (8, 16, 32, 64):
        return None
    dense = as_dense(attr)
    count = math.prod(sizes)
    if dense.shaped.element is not element or dense.shaped.element_count != count:
        return None
    return None if llvm.is_zero(dense) else dense.data * (count if dense.is_splat else 1)


def zero(type: Type) -> Constant:
    if isinstance(type, (IntegerType, FloatType)):
        return 0
    return Address() if isinstance(type, llvm.PointerType) else ZEROS


def split(value: Constant, type: Type) -> list[Constant] | None:
    """The members of an aggregate, unless it is an expression."""
    if isinstance(value, list):
        return value
    if isinstance(value, Splat):
        return [value.item] * len(members(type))
    if value == ZEROS:
        return [zero(member) for member in members(type)]
    return [value] * len(members(type)) if value in (UNDEF, POISON) else None


def block_mark(function: str, tag: Attribute) -> str:
    """Stands for a tagged block's label until its function is written."""
    return f"\1{tag} in {identifier('@', function)}\1"


def constant_from(attr: Attribute, type: Type) -> Constant:
    if attr in _KEYWORDS:
        return _KEYWORDS[attr]
    if isinstance(attr, SymbolRefAttr):
        return Address(attr.root)
    if isinstance(attr, llvm.DsoLocalAttr):
        return "dso_local_equivalent " + identifier("@", attr.function)
    if isinstance(attr, llvm.Record) and attr.mnemonic == "blockaddress":
        function = attr.get("function")
        return f"blockaddress({identifier('@', function)}, {block_mark(function, attr.get('tag'))})"
    if isinstance(attr, StringAttr):
        return list(to_bytes(attr.value))
    if isinstance(attr, ElementsAttr):
        return _elements(as_dense(attr), type)
    if isinstance(attr, ArrayAttr):
        if len(attr.items) != len(members(type)):
            raise Invalid(f"the constant has the wrong number of elements for '{type}'")
        return list(map(constant_from, attr.items, members(type)))
    if llvm.is_zero(attr):
        return zero(type)
    return _splat(type, [_number(attr, llvm.flattened(type)[1])])


def _number(attr: Attribute, type: Type) -> int:
    if isinstance(attr, IntegerAttr) and isinstance(type, IntegerType):
        return attr.value % (1 << type.width)
    if not isinstance(attr, FloatAttr):
        raise Invalid(f"LLVM IR has no constant of type '{type}' for {attr}")
    other_float = isinstance(type, FloatType) and type is not attr.type
    return FloatAttr.get(attr.value, type).bits if other_float else attr.bits


def _elements(attr: DenseAttr, type: Type) -> Constant:
    sizes, element = llvm.flattened(type)
    if llvm.is_zero(attr):
        return zero(type)
    given = scalar_type(attr.shaped.element)
    part = members(element)[0] if isinstance(element, llvm.StructType) else element
    if FloatType in (given.__class__, part.__class__) and bit_width(given) != bit_width(part):
        raise Invalid(f"elements of type '{given}' cannot make a constant of type '{type}'")
    if attr.is_splat:
        return _splat(type, attr.scalars())
    if math.prod(sizes) != attr.shaped.element_count:
        raise Invalid(f"the constant has the wrong number of elements for '{type}'")
    return _nested(type, iter(attr.scalars()))


def _splat(type: Type, scalars: list[int]) -> Constant:
    if isinstance(type, (VectorType, llvm.ArrayType)):
        return Splat(_splat(type.element, scalars))
    return _nested(type, iter(scalars))


def _nested(type: Type, scalars: Iterator[int]) -> Constant:
    if isinstance(type, (llvm.ArrayType, llvm.StructType, VectorType)):
        return [_nested(member, scalars) for member in members(type)]
    number = next(scalars, None)
    if number is None:
        raise Invalid(f"the constant has no element for a member of type '{type}'")
    return number % (1 << bit_width(type)) if isinstance(type, IntegerType) else number


class Constants:
    """Spells them, each in the one form that LLVM gives it."""

    def __init__(self, types: TypeNames) -> None:
        self.types = types

    def typed(self, value: Constant, type: Type) -> str:
        return f"{self.types(type)} {self.text(value, type)}"

    def text(self, value: Constant, type: Type) -> str:
        """Without the type in front."""
        if isinstance(value, int):
            return scalar(value, type)
        if isinstance(value, str):
            return value
        if isinstance(value, Address):
            return self._address(value, self.types(type))
        return self._aggregate(value, type)

    def _address(self, address: Address, pointer: str) -> str:
        if address.symbol is None:
            return f"inttoptr (i64 {address.offset} to {pointer})" if address.offset else "null"
        name = identifier("@", address.symbol)
        moved = f"getelementptr{address.flags} (i8, {pointer} {name}, i64 {address.offset})"
        return moved if address.offset else name

    def _aggregate(self, value: Splat | list[Constant], type: Type) -> str:
        if isinstance(value, Splat):
            assert isinstance(type, (VectorType, llvm.ArrayType))
            items = [self.text(value.item, type.element)]
        else:
            items = list(map(self.text, value, members(type)))
        distinct = set(items)
        if distinct <= _ZERO_TEXTS:
            return ZEROS
        if distinct in ({UNDEF}, {POISON}):
            return items[0]
        if isinstance(type, VectorType) and len(distinct) == 1:
            if type.is_scalable or not isinstance(type.element, llvm.PointerType):
                return f"splat ({self.types(type.element)} {items[0]})"
        types = members(type)
        items *= len(types) if isinstance(value, Splat) else 1
        if isinstance(type, llvm.ArrayType) and type.element is i8:
            if all(item.lstrip("-").isdigit() for item in distinct):
                return "c" + string(bytes([int(item) % 256 for item in items]))
        typed = [f"{self.types(member)} {item}" for member, item in zip(types, items, strict=True)]
        if isinstance(type, llvm.StructType):
            return braced(type, typed)
        return f"<{', '.join(typed)}>" if isinstance(type, VectorType) else f"[{', '.join(typed)}]"


_ZERO_TEXTS = {ZEROS, "null", "0", "false"} | {
    _float(0, FLOAT_TYPES[name]) for name in ("f16", "bf16", "f32", "f80", "f128")
}
