"""The builtin types that have no shape."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final, cast

from pyopt.ir.attribute import Attribute, Formatter, Type, dialect_symbol
from pyopt.ir.floats import FORMATS, FloatFormat

SIGNLESS: Final = "i"
SIGNED: Final = "si"
UNSIGNED: Final = "ui"


class IntegerType(Type):
    def __init__(self, width: int, signedness: str) -> None:
        self.width = width
        self.signedness = signedness
        self.is_signless = signedness == SIGNLESS
        self.is_unsigned = signedness == UNSIGNED

    @staticmethod
    def get(width: int, signedness: str = SIGNLESS) -> IntegerType:
        key = (width, signedness)
        return _INTEGERS.get(key) or _INTEGERS.setdefault(key, IntegerType(width, signedness))

    def format(self, f: Formatter) -> str:
        return f"{self.signedness}{self.width}"


class IndexType(Type):
    def __init__(self) -> None:
        self.width = 64  # of constants; a target may use fewer bits

    def format(self, f: Formatter) -> str:
        return "index"


class FloatType(Type):
    def __init__(self, semantics: FloatFormat) -> None:
        self.semantics = semantics
        self.width = semantics.width

    def format(self, f: Formatter) -> str:
        return self.semantics.name


class NoneType(Type):
    def format(self, f: Formatter) -> str:
        return "none"


class ComplexType(Type):
    def __init__(self, element: Type) -> None:
        self.element = element

    @staticmethod
    def get(element: Type) -> ComplexType:
        return _COMPLEXES.get(element) or _COMPLEXES.setdefault(element, ComplexType(element))

    def format(self, f: Formatter) -> str:
        return f"complex<{f.text(self.element)}>"


class TupleType(Type):
    def __init__(self, types: tuple[Type, ...]) -> None:
        self.types = types

    @staticmethod
    def get(types: Iterable[Type]) -> TupleType:
        key = tuple(types)
        return _TUPLES.get(key) or _TUPLES.setdefault(key, TupleType(key))

    def format(self, f: Formatter) -> str:
        return f"tuple<{f.texts(self.types)}>"

    def alias_prefix(self) -> str:
        return "tuple" if len(self.types) > 16 else ""

    def children(self) -> Sequence[Attribute]:
        return self.types

    def with_children(self, children: Sequence[Attribute]) -> Attribute:
        return TupleType.get(cast("Sequence[Type]", children))


class FunctionType(Type):
    def __init__(self, inputs: tuple[Type, ...], results: tuple[Type, ...]) -> None:
        self.inputs = inputs
        self.results = results

    @staticmethod
    def get(inputs: Iterable[Type], results: Iterable[Type]) -> FunctionType:
        key = (tuple(inputs), tuple(results))
        return _FUNCTIONS.get(key) or _FUNCTIONS.setdefault(key, FunctionType(key[0], key[1]))

    def format(self, f: Formatter) -> str:
        return f"({f.texts(self.inputs)}) -> {format_results(f, self.results)}"

    def children(self) -> Sequence[Attribute]:
        return self.inputs + self.results

    def with_children(self, children: Sequence[Attribute]) -> Attribute:
        types = cast("Sequence[Type]", children)
        return FunctionType.get(types[: len(self.inputs)], types[len(self.inputs) :])


def format_results(f: Formatter, types: Sequence[Type]) -> str:
    """What follows `->`: one type bare, anything else in parentheses."""
    if len(types) == 1 and not isinstance(types[0], FunctionType):
        return f.text(types[0])
    return f"({f.texts(types)})"


class OpaqueType(Type):
    """A type of an unregistered dialect, kept as text."""

    def __init__(self, dialect: str, body: str) -> None:
        self.dialect = dialect
        self.body = body

    @staticmethod
    def get(dialect: str, body: str) -> OpaqueType:
        key = (dialect, body)
        return _OPAQUES.get(key) or _OPAQUES.setdefault(key, OpaqueType(dialect, body))

    def format(self, f: Formatter) -> str:
        return dialect_symbol("!", self.dialect, self.body)


_INTEGERS: Final[dict[object, IntegerType]] = {}
_COMPLEXES: Final[dict[object, ComplexType]] = {}
_TUPLES: Final[dict[object, TupleType]] = {}
_FUNCTIONS: Final[dict[object, FunctionType]] = {}
_OPAQUES: Final[dict[object, OpaqueType]] = {}

FLOAT_TYPES: Final = {name: FloatType(semantics) for name, semantics in FORMATS.items()}
index: Final = IndexType()
none: Final = NoneType()
i1: Final = IntegerType.get(1)
i8: Final = IntegerType.get(8)
i16: Final = IntegerType.get(16)
i32: Final = IntegerType.get(32)
i64: Final = IntegerType.get(64)
bf16: Final = FLOAT_TYPES["bf16"]
f16: Final = FLOAT_TYPES["f16"]
f32: Final = FLOAT_TYPES["f32"]
f64: Final = FLOAT_TYPES["f64"]


def bit_width(type: Type) -> int:
    """The width of an integer, index or float type; 0 for any other."""
    if isinstance(type, (IntegerType, FloatType, IndexType)):
        return type.width
    return 0


def is_signless_integer(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.is_signless
