"""The builtin scalar and container attributes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Final

from mypy_extensions import mypyc_attr

from pyopt.ir.attribute import (
    Attribute,
    Formatter,
    Type,
    dialect_symbol,
    keyword_or_string,
    quote,
)
from pyopt.ir.types import FloatType, IntegerType, bit_width, f64, i1, i64, none


@mypyc_attr(allow_interpreted_subclasses=True)
class TypedAttr(Attribute):
    """An attribute that is written `literal : type`."""

    type: Type

    def literal(self, f: Formatter) -> str:
        raise NotImplementedError

    def format(self, f: Formatter) -> str:
        literal = self.literal(f)
        return literal if self.type is none else f"{literal} : {f.text(self.type)}"


def to_signed(value: int, width: int) -> int:
    """`value` wrapped to `width` bits, in two's complement."""
    if not width:
        return 0
    half = 1 << (width - 1)
    return value if -half <= value < half else (value + half) % (2 * half) - half


def to_unsigned(value: int, width: int) -> int:
    return value & ((1 << width) - 1)


def wrap_integer(value: int, type: Type) -> int:
    """`value` as it is printed in `type`: signed, except in unsigned types and i1."""
    if type is i1 or (isinstance(type, IntegerType) and type.is_unsigned):
        return to_unsigned(value, bit_width(type))
    return to_signed(value, bit_width(type))


class IntegerAttr(TypedAttr):
    """`value` is as printed (true is 1); `signed` and `unsigned` read the same bits either way."""

    def __init__(self, value: int, type: Type) -> None:
        self.value = value
        self.type = type

    @staticmethod
    def get(value: int, type: Type = i64) -> IntegerAttr:
        """Wraps `value` to the type's width."""
        known = _INTEGERS.get((value, type))
        if known is not None:
            return known
        value = wrap_integer(value, type)
        return _INTEGERS.setdefault((value, type), IntegerAttr(value, type))

    @property
    def signed(self) -> int:
        return to_signed(self.value, bit_width(self.type))

    @property
    def unsigned(self) -> int:
        return to_unsigned(self.value, bit_width(self.type))

    def literal(self, f: Formatter) -> str:
        if self.type is i1:
            return "true" if self.value else "false"
        return str(self.value)

    def format(self, f: Formatter) -> str:
        return self.literal(f) if self.type is i1 else f"{self.value} : {f.text(self.type)}"


class FloatAttr(TypedAttr):
    def __init__(self, bits: int, type: FloatType) -> None:
        self.bits = bits
        self.type = type
        self.semantics = type.semantics

    @staticmethod
    def get(value: float, type: Type = f64) -> FloatAttr:
        """Rounds `value` to the type."""
        assert isinstance(type, FloatType)
        return FloatAttr.from_bits(type.semantics.encode(value), type)

    @staticmethod
    def from_bits(bits: int, type: Type) -> FloatAttr:
        assert isinstance(type, FloatType)
        key = (bits, type)
        return _FLOATS.get(key) or _FLOATS.setdefault(key, FloatAttr(bits, type))

    @property
    def value(self) -> float:
        return self.semantics.decode(self.bits)

    def literal(self, f: Formatter) -> str:
        return self.semantics.spell(self.bits)


class StringAttr(TypedAttr):
    def __init__(self, value: str, type: Type) -> None:
        self.value = value
        self.type = type

    @staticmethod
    def get(value: str, type: Type = none) -> StringAttr:
        key = value if type is none else (value, type)
        return _STRINGS.get(key) or _STRINGS.setdefault(key, StringAttr(value, type))

    def literal(self, f: Formatter) -> str:
        return quote(self.value)


class UnitAttr(Attribute):
    def format(self, f: Formatter) -> str:
        return "unit"


def format_element(f: Formatter, attr: Attribute) -> str:
    """An attribute as it is written in an array, where the default types i64 and f64 are implied."""
    if isinstance(attr, IntegerAttr) and attr.type is i64:
        return attr.literal(f)
    if isinstance(attr, FloatAttr) and attr.type is f64:
        literal = attr.literal(f)
        if not literal.startswith("0x"):
            return literal
    return f.text(attr)


class ArrayAttr(Attribute):
    def __init__(self, items: tuple[Attribute, ...]) -> None:
        self.items = items

    @staticmethod
    def get(items: Iterable[Attribute]) -> ArrayAttr:
        key = tuple(items)
        return _ARRAYS.get(key) or _ARRAYS.setdefault(key, ArrayAttr(key))

    def format(self, f: Formatter) -> str:
        return f"[{', '.join([format_element(f, item) for item in self.items])}]"

    def children(self) -> Sequence[Attribute]:
        return self.items

    def with_children(self, children: Sequence[Attribute]) -> Attribute:
        return ArrayAttr.get(children)


def format_entries(f: Formatter, entries: Mapping[str, Attribute], names: list[str]) -> str:
    """`{a = 1 : i64, b}` for the entries named."""
    parts = []
    for name in names:
        value = entries[name]
        key = keyword_or_string(name)
        parts.append(key if value is UNIT_ATTR else f"{key} = {f.text(value)}")
    return "{" + ", ".join(parts) + "}"


class DictAttr(Attribute):
    def __init__(self, entries: dict[str, Attribute]) -> None:
        self.entries = entries  # sorted by name; never mutated

    @staticmethod
    def get(entries: Mapping[str, Attribute]) -> DictAttr:
        key = tuple([(name, entries[name]) for name in sorted(entries)])
        return _DICTS.get(key) or _DICTS.setdefault(key, DictAttr(dict(key)))

    def format(self, f: Formatter) -> str:
        return format_entries(f, self.entries, list(self.entries))

    def children(self) -> Sequence[Attribute]:
        return list(self.entries.values())

    def with_children(self, children: Sequence[Attribute]) -> Attribute:
        return DictAttr.get(dict(zip(self.entries, children, strict=True)))


def format_symbol(name: str) -> str:
    return "@" + keyword_or_string(name) if name else "@<<INVALID EMPTY SYMBOL>>"


class SymbolRefAttr(Attribute):
    """`@a::@b` has the path ("a", "b")."""

    def __init__(self, path: tuple[str, ...]) -> None:
        self.path = path
        self.root = path[0]
        self.leaf = path[-1]

    @staticmethod
    def get(*path: str) -> SymbolRefAttr:
        return _SYMBOLS.get(path) or _SYMBOLS.setdefault(path, SymbolRefAttr(path))

    def format(self, f: Formatter) -> str:
        return "::".join([format_symbol(name) for name in self.path])


class DenseArrayAttr(Attribute):
    """`array<i32: 1, 2>`. Floats are held as their bit patterns."""

    def __init__(self, values: tuple[int, ...], element: Type) -> None:
        self.values = values
        self.element = element

    @staticmethod
    def get(values: Iterable[int], element: Type = i64) -> DenseArrayAttr:
        key = (tuple(values), element)
        known = _DENSE_ARRAYS.get(key)
        return known or _DENSE_ARRAYS.setdefault(key, DenseArrayAttr(key[0], element))

    def format_values(self) -> str:
        return ", ".join([format_scalar(value, self.element) for value in self.values])

    def format(self, f: Formatter) -> str:
        values = ": " + self.format_values() if self.values else ""
        return f"array<{f.text(self.element)}{values}>"


def format_scalar(value: int, type: Type) -> str:
    """An integer, or the bit pattern of a float, as a literal of `type`."""
    if isinstance(type, FloatType):
        return type.semantics.spell(value)
    if isinstance(type, IntegerType) and type.width == 1:
        return "true" if value else "false"
    return str(value)


class DistinctAttr(Attribute):
    """Equal only to itself, whatever it refers to: the one attribute that is not interned."""

    def __init__(self, referenced: Attribute) -> None:
        self.referenced = referenced

    def alias_prefix(self) -> str:
        return "" if self.referenced is UNIT_ATTR else "distinct"

    def format(self, f: Formatter) -> str:
        number = f.distinct_ids.setdefault(self, len(f.distinct_ids))
        inner = "" if self.referenced is UNIT_ATTR else f.text(self.referenced)
        return f"distinct[{number}]<{inner}>"


class OpaqueAttr(TypedAttr):
    """An attribute of an unregistered dialect, kept as text."""

    def __init__(self, dialect: str, body: str, type: Type) -> None:
        self.dialect = dialect
        self.body = body
        self.type = type

    @staticmethod
    def get(dialect: str, body: str, type: Type = none) -> OpaqueAttr:
        key = (dialect, body, type)
        return _OPAQUES.get(key) or _OPAQUES.setdefault(key, OpaqueAttr(dialect, body, type))

    def literal(self, f: Formatter) -> str:
        return dialect_symbol("#", self.dialect, self.body)


_INTEGERS: Final[dict[object, IntegerAttr]] = {}
_FLOATS: Final[dict[object, FloatAttr]] = {}
_STRINGS: Final[dict[object, StringAttr]] = {}
_ARRAYS: Final[dict[object, ArrayAttr]] = {}
_DICTS: Final[dict[object, DictAttr]] = {}
_SYMBOLS: Final[dict[object, SymbolRefAttr]] = {}
_DENSE_ARRAYS: Final[dict[object, DenseArrayAttr]] = {}
_OPAQUES: Final[dict[object, OpaqueAttr]] = {}

UNIT_ATTR: Final = UnitAttr()
TRUE: Final = IntegerAttr.get(1, i1)
FALSE: Final = IntegerAttr.get(0, i1)
