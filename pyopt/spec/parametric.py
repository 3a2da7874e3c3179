"""How a dialect declares its own types and attributes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform

from pyopt.ir.attribute import Attribute, Formatter, Type, dialect_symbol
from pyopt.spec.kinds import AttrOf, Kind
from pyopt.spec.registry import SYMBOLS, declare_dialect

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


@dataclass_transform(eq_default=False)
class DialectAttr(Attribute):
    """`class Width(DialectAttr, name="demo.width")`, with its parameters as annotated fields.

    Calling the class interns, so parameters must be hashable. `parse` and `format_body` handle the
    text that follows the name.
    """

    sigil: ClassVar[str] = "#"
    dialect_name: ClassVar[str]
    mnemonic: ClassVar[str]
    parameter_names: ClassVar[tuple[str, ...]] = ()
    _interned: ClassVar[dict[tuple[Any, ...], Any]]

    def __init_subclass__(cls, name: str = "") -> None:
        own = [n for n, hint in cls.__annotations__.items() if "ClassVar" not in str(hint)]
        cls.parameter_names = tuple(dict.fromkeys([*cls.parameter_names, *own]))
        cls._interned = {}
        if name:
            cls.dialect_name, _, cls.mnemonic = name.partition(".")
            SYMBOLS[cls.sigil + name] = cls
            declare_dialect(cls.dialect_name, cls.__module__)

    if not TYPE_CHECKING:

        def __new__(cls, *given, **named):
            rest = cls.parameter_names[len(given) :]
            key = given + tuple([named.pop(n) if n in named else getattr(cls, n) for n in rest])
            if named:
                raise TypeError(f"{cls.__name__} has no parameter {', '.join(named)}")
            attr = cls._interned.get(key)
            if attr is None:
                # Not `super()`: compiled, a dialect's type cannot be allocated through Type.
                attr = cls._interned[key] = Attribute.__new__(cls)
                vars(attr).update(zip(cls.parameter_names, key, strict=True))
            return attr

        def __init__(self, *given, **named):
            pass

    def replace(self, **changes: Any) -> Self:
        return type(self)(**(vars(self) | changes))

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls()

    def format_body(self, f: Formatter) -> str:
        return ""

    def format(self, f: Formatter) -> str:
        return dialect_symbol(self.sigil, self.dialect_name, self.mnemonic + self.format_body(f))


class DialectType(DialectAttr, Type):
    sigil = "!"
    is_vector_element: ClassVar[bool] = False
    is_memref_element: ClassVar[bool] = False


class EnumAttr(DialectAttr):
    """One of `cases`: `#gpu.address_space<global>`, or, if not `angled`, `#gpu<dim x>`."""

    cases: ClassVar[Sequence[str]]
    angled: ClassVar[bool] = True
    enum_name: ClassVar[str] = ""
    """What mlir-opt's messages call it."""
    value: str

    @classmethod
    def parse(cls, p: Parser) -> Self:
        if not cls.angled:
            return cls(cls.parse_case(p))
        p.expect("<")
        case = cls.parse_case(p)
        p.expect(">")
        return cls(case)

    @classmethod
    def spellings(cls) -> Sequence[str]:
        return cls.cases

    @classmethod
    def parse_case(cls, p: Parser) -> str:
        start = p.position
        case = p.optional_keyword()
        if case not in cls.cases:
            name = cls.enum_name or f"{cls.dialect_name}.{cls.mnemonic}"
            raise p.op_error(f"expected {name} to be one of: {', '.join(cls.spellings())}", start)
        return case

    def format_body(self, f: Formatter) -> str:
        return f"<{self.value}>" if self.angled else " " + self.value


class FlagsAttr(EnumAttr):
    """A set of `cases`. `value` is its canonical text, such as `nsw, nuw` or `none`."""

    groups: ClassVar[Mapping[str, Sequence[str]]] = {"none": ()}
    """Names for whole sets."""
    separator: ClassVar[str] = ", "

    @classmethod
    def spellings(cls) -> Sequence[str]:
        empty = [name for name, group in cls.groups.items() if not group]
        return [*empty, *cls.cases, *(name for name in cls.groups if name not in empty)]

    @classmethod
    def spell(cls, flags: frozenset[str]) -> str:
        named = [name for name, group in cls.groups.items() if flags == frozenset(group)]
        return named[0] if named else cls.separator.join([c for c in cls.cases if c in flags])

    @classmethod
    def of(cls, flags: frozenset[str]) -> Self:
        return cls(cls.spell(flags))

    @property
    def flags(self) -> frozenset[str]:
        return frozenset(self.groups.get(self.value, self.value.split(self.separator)))

    @classmethod
    def parse_case(cls, p: Parser) -> str:
        flags: set[str] = set()
        while True:
            if p.peek_keyword() in cls.groups:
                flags.update(cls.groups[p.keyword()])
            else:
                flags.add(super().parse_case(p))
            if not p.accept(cls.separator.strip()):
                return cls.spell(frozenset(flags))


D = TypeVar("D", bound=DialectAttr)


class Stripped(AttrOf[D]):
    """A dialect attribute that an op's syntax shows without its `#dialect.name`."""

    def starts(self, p: Parser) -> bool:
        return p.peek("<") or p.peek("#") or p.peek_keyword() in getattr(self.cls, "cases", ())

    def parse(self, p: Parser) -> Attribute:
        return super().parse(p) if p.peek(self.cls.sigil) else self.cls.parse(p)

    def format(self, f: Formatter, attr: Attribute) -> str:
        assert isinstance(attr, DialectAttr)
        if f.use_aliases and attr.alias_prefix():
            return f.text(attr)
        return attr.format_body(f).lstrip()


class EnumKind(Kind[str]):
    """An EnumAttr whose Python value is its case. `bare` drops the angle brackets in the syntax."""

    def __init__(self, cls: type[EnumAttr], description: str, bare: bool = False) -> None:
        super().__init__(description)
        self.cls = cls
        self.bare = bare
        self.stripped = Stripped(cls, description)

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, self.cls)

    def unwrap(self, attr: Attribute) -> str:
        assert isinstance(attr, EnumAttr)
        return attr.value

    def wrap(self, value: Any) -> Attribute:
        return self.cls(value)

    def starts(self, p: Parser) -> bool:
        return self.stripped.starts(p)

    def parse(self, p: Parser) -> Attribute:
        return self.cls(self.cls.parse_case(p)) if self.bare else self.stripped.parse(p)

    def format(self, f: Formatter, attr: Attribute) -> str:
        return self.unwrap(attr) if self.bare else self.stripped.format(f, attr)
