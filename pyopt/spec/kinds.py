"""Kinds of property: which attribute holds one, its Python value, and its text in an op's syntax."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Final, Generic, TypeVar, cast

from mypy_extensions import mypyc_attr

from pyopt.ir import types
from pyopt.ir.affine_map import AffineMap, IntegerSet
from pyopt.ir.attribute import Attribute, Formatter, Type, keyword_or_string
from pyopt.ir.attributes import (
    UNIT_ATTR,
    ArrayAttr,
    DenseArrayAttr,
    DictAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypedAttr,
    format_symbol,
)

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

T = TypeVar("T")


@mypyc_attr(allow_interpreted_subclasses=True)
class Kind(Generic[T]):
    """By default the Python value is the attribute itself, in its usual text."""

    def __init__(self, description: str) -> None:
        self.description = description

    def accepts(self, attr: Attribute) -> bool:
        return True

    def can_store(self, attr: Attribute) -> bool:
        """Whether it is of the right class. The parser asks this, and the verifier `accepts`."""
        return self.accepts(attr)

    def converted(self, attr: Attribute) -> Attribute:
        """What to store, if the generic form has another spelling for it."""
        return attr

    def unwrap(self, attr: Attribute) -> T:
        return cast("T", attr)

    def wrap(self, value: Any) -> Attribute:
        """Never called with an Attribute: builders take those as they are."""
        raise TypeError(f"expected {self.description}, got {value!r}")

    def starts(self, p: Parser) -> bool:
        """Whether one comes next, when it opens an optional group."""
        return p.starts_attribute()

    def parse(self, p: Parser) -> Attribute:
        return p.attribute()

    def format(self, f: Formatter, attr: Attribute) -> str:
        return f.text(attr)

    def where(self, holds: Callable[[T], bool], suffix: str) -> Kind[T]:
        """`I64_ATTR.where(lambda n: n >= 0, "whose minimum value is 0")`"""
        return Confined(self, holds, f"{self.description} {suffix}")


@mypyc_attr(allow_interpreted_subclasses=True)
class Confined(Kind[T]):
    def __init__(self, base: Kind[T], holds: Callable[[T], bool], description: str) -> None:
        super().__init__(description)
        self.base = base
        self.holds = holds

    def accepts(self, attr: Attribute) -> bool:
        return self.base.accepts(attr) and self.holds(self.base.unwrap(attr))

    def can_store(self, attr: Attribute) -> bool:
        return self.base.can_store(attr)

    def unwrap(self, attr: Attribute) -> T:
        return self.base.unwrap(attr)

    def wrap(self, value: Any) -> Attribute:
        return self.base.wrap(value)

    def starts(self, p: Parser) -> bool:
        return self.base.starts(p)

    def parse(self, p: Parser) -> Attribute:
        return self.base.parse(p)

    def format(self, f: Formatter, attr: Attribute) -> str:
        return self.base.format(f, attr)


@mypyc_attr(allow_interpreted_subclasses=True)
class AttrOf(Kind[T]):
    """Any attribute of a class."""

    def __init__(self, cls: type[T], description: str) -> None:
        super().__init__(description)
        self.cls: Any = cls

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, self.cls)

    def parse(self, p: Parser) -> Attribute:
        start = p.position
        attr = p.attribute()
        if not self.accepts(attr):
            raise p.op_error("invalid kind of attribute specified", start)
        return attr


@mypyc_attr(allow_interpreted_subclasses=True)
class IntKind(Kind[int]):
    """An integer of one type, which the op's syntax leaves out."""

    def __init__(self, type: Type, description: str) -> None:
        super().__init__(description)
        self.type = type

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, IntegerAttr) and attr.type is self.type

    def can_store(self, attr: Attribute) -> bool:
        return isinstance(attr, IntegerAttr)

    def unwrap(self, attr: Attribute) -> int:
        return cast("IntegerAttr", attr).value

    def wrap(self, value: Any) -> Attribute:
        return IntegerAttr.get(value, self.type)

    def parse(self, p: Parser) -> Attribute:
        return p.attribute_of_type(self.type)

    def format(self, f: Formatter, attr: Attribute) -> str:
        return cast("IntegerAttr", attr).literal(f)


class BoolKind(Kind[bool]):
    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, IntegerAttr) and attr.type is types.i1

    def unwrap(self, attr: Attribute) -> bool:
        return cast("IntegerAttr", attr).value != 0

    def wrap(self, value: Any) -> Attribute:
        return IntegerAttr.get(int(value), types.i1)


@mypyc_attr(allow_interpreted_subclasses=True)
class UnitKind(Kind[bool]):
    def accepts(self, attr: Attribute) -> bool:
        return attr is UNIT_ATTR

    def unwrap(self, attr: Attribute) -> bool:
        return True

    def wrap(self, value: Any) -> Attribute:
        return UNIT_ATTR

    # The literals around it in the syntax are all its text.

    def starts(self, p: Parser) -> bool:
        return True

    def parse(self, p: Parser) -> Attribute:
        return UNIT_ATTR

    def format(self, f: Formatter, attr: Attribute) -> str:
        return ""


@mypyc_attr(allow_interpreted_subclasses=True)
class StringKind(Kind[str]):
    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, StringAttr)

    def unwrap(self, attr: Attribute) -> str:
        return cast("StringAttr", attr).value

    def wrap(self, value: Any) -> Attribute:
        return StringAttr.get(value)

    def starts(self, p: Parser) -> bool:
        return p.peek('"')

    def parse(self, p: Parser) -> Attribute:
        return StringAttr.get(p.string())


class SymbolNameKind(StringKind):
    """The string that defines a symbol, written `@name`."""

    def starts(self, p: Parser) -> bool:
        return p.peek("@")

    def parse(self, p: Parser) -> Attribute:
        return StringAttr.get(p.symbol_name())

    def format(self, f: Formatter, attr: Attribute) -> str:
        return format_symbol(self.unwrap(attr))


class FlatSymbolKind(Kind[str]):
    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, SymbolRefAttr) and len(attr.path) == 1

    def unwrap(self, attr: Attribute) -> str:
        return cast("SymbolRefAttr", attr).root

    def wrap(self, value: Any) -> Attribute:
        return SymbolRefAttr.get(value)

    def starts(self, p: Parser) -> bool:
        return p.peek("@")

    def parse(self, p: Parser) -> Attribute:
        start = p.position
        attr = p.attribute_of_type(types.none)
        if not self.accepts(attr):
            raise p.op_error("invalid kind of attribute specified", start)
        return attr


class IntArrayKind(Kind[tuple[int, ...]]):
    """`array<i64: 1, 2>`, written `[1, 2]`."""

    def __init__(self, element: Type) -> None:
        super().__init__(f"{element} dense array attribute")
        self.element = element

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, DenseArrayAttr) and attr.element is self.element

    def unwrap(self, attr: Attribute) -> tuple[int, ...]:
        return cast("DenseArrayAttr", attr).values

    def wrap(self, value: Any) -> Attribute:
        return DenseArrayAttr.get([int(item) for item in value], self.element)

    def starts(self, p: Parser) -> bool:
        return p.peek("[")

    def parse(self, p: Parser) -> Attribute:
        return self.wrap(p.delimited("[", p.integer, "]"))

    def format(self, f: Formatter, attr: Attribute) -> str:
        return f"[{cast('DenseArrayAttr', attr).format_values()}]"


class ArrayOf(Kind[list[T]]):
    def __init__(self, item: Kind[T], description: str) -> None:
        super().__init__(description)
        self.item = item

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, ArrayAttr) and all(self.item.accepts(item) for item in attr.items)

    def can_store(self, attr: Attribute) -> bool:
        return isinstance(attr, ArrayAttr)

    def unwrap(self, attr: Attribute) -> list[T]:
        return [self.item.unwrap(item) for item in cast("ArrayAttr", attr).items]

    def wrap(self, value: Any) -> Attribute:
        return ArrayAttr.get([v if isinstance(v, Attribute) else self.item.wrap(v) for v in value])

    def starts(self, p: Parser) -> bool:
        return p.peek("[")


@mypyc_attr(allow_interpreted_subclasses=True)
class IntEnum(Kind[str]):
    """A keyword that is stored as an integer: its position in `cases`, or its number in a dict."""

    def __init__(
        self, cases: Sequence[str] | dict[str, int], description: str = "", type: Type = types.i64
    ) -> None:
        numbers = cases if isinstance(cases, dict) else {case: n for n, case in enumerate(cases)}
        listed = ", ".join([str(number) for number in numbers.values()])
        width = types.bit_width(type)
        super().__init__(description or f"allowed {width}-bit signless integer cases: {listed}")
        self.attrs = {case: IntegerAttr.get(number, type) for case, number in numbers.items()}
        self.cases: dict[Attribute, str] = {attr: case for case, attr in self.attrs.items()}

    def accepts(self, attr: Attribute) -> bool:
        return attr in self.cases

    def unwrap(self, attr: Attribute) -> str:
        return self.cases[attr]

    def wrap(self, value: Any) -> Attribute:
        return self.attrs[value]

    def starts(self, p: Parser) -> bool:
        return p.peek_keyword() in self.attrs

    def parse(self, p: Parser) -> Attribute:
        start = p.position
        quoted = p.peek('"')
        case = p.string() if quoted else p.optional_keyword()
        if quoted and case not in self.attrs:
            raise p.op_error(f'invalid {p.property_name} attribute specification: "{case}"', start)
        if case not in self.attrs:
            message = "expected string or keyword containing one of the following enum values"
            raise p.op_error(
                f"{message} for attribute '{p.property_name}' [{', '.join(self.attrs)}]", start
            )
        return self.attrs[case]

    def format(self, f: Formatter, attr: Attribute) -> str:
        return keyword_or_string(self.cases[attr])


ANY_ATTR: Final[Kind[Attribute]] = Kind("any attribute")
UNIT: Final = UnitKind("unit attribute")
BOOL_ATTR: Final = BoolKind("bool attribute")
I32_ATTR: Final = IntKind(types.i32, "32-bit signless integer attribute")
I64_ATTR: Final = IntKind(types.i64, "64-bit signless integer attribute")
ALIGNMENT: Final = I64_ATTR.where(
    lambda n: n > 0 and not n & (n - 1),
    "whose value is positive and whose value is a power of two > 0",
)
INDEX_ATTR: Final = IntKind(types.index, "index attribute")
INTEGER_ATTR: Final = AttrOf(IntegerAttr, "arbitrary integer attribute")
FLOAT_ATTR: Final = AttrOf(FloatAttr, "arbitrary float attribute")
TYPED_ATTR: Final = AttrOf(TypedAttr, "TypedAttr instance")
STRING_ATTR: Final = StringKind("string attribute")
SYMBOL_NAME: Final = SymbolNameKind("string attribute")
FLAT_SYMBOL_REF: Final = FlatSymbolKind("flat symbol reference attribute")
SYMBOL_REF: Final = AttrOf(SymbolRefAttr, "symbol reference attribute")
TYPE_ATTR: Final = AttrOf(Type, "any type attribute")
DICT_ATTR: Final = AttrOf(DictAttr, "dictionary of named attribute values")
MAP_ATTR: Final = AttrOf(AffineMap, "AffineMap attribute")
SET_ATTR: Final = AttrOf(IntegerSet, "IntegerSet attribute")
I32_ARRAY: Final = IntArrayKind(types.i32)
I64_ARRAY: Final = IntArrayKind(types.i64)
ARRAY_ATTR: Final = ArrayOf(ANY_ATTR, "array attribute")
I64_LIST: Final = ArrayOf(I64_ATTR, "64-bit integer array attribute")
DICT_LIST: Final = ArrayOf(DICT_ATTR, "Array of dictionary attributes")
MAP_LIST: Final = ArrayOf(MAP_ATTR, "AffineMap array attribute")
