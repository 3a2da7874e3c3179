"""Attributes that are written as a list of named entries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pyopt.ir import ArrayAttr, Attribute, Formatter
from pyopt.spec.declaration import Invalid
from pyopt.spec.kinds import (
    BOOL_ATTR,
    Confined,
    Kind,
)
from pyopt.spec.parametric import DialectAttr, Stripped
from pyopt.spec.registry import SYMBOLS

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


class Defaulted(Confined[Any]):
    """An entry that is left out when it has its default value."""

    def __init__(self, base: Kind[Any], default: Any) -> None:
        super().__init__(base, lambda value: True, base.description)
        self.default = base.wrap(default)


FALSE_BY_DEFAULT = Defaulted(BOOL_ATTR, False)


class Record(DialectAttr):
    """`<key = value, ...>`, with any of `keys`, printed in their order."""

    keys: ClassVar[Mapping[str, Kind[Any]]]
    required: ClassVar[Sequence[str]] = ()
    aliased: ClassVar[bool] = False
    entries: tuple[tuple[str, Attribute], ...]

    @classmethod
    def of(cls, **values: Any) -> Self:
        """From Python values or attributes."""
        given = [(key, kind, values[key]) for key, kind in cls.keys.items() if key in values]
        entries = [(k, v if isinstance(v, Attribute) else kind.wrap(v)) for k, kind, v in given]
        return cls(
            tuple([(k, v) for k, v in entries if v is not getattr(cls.keys[k], "default", None)])
        )

    def get(self, key: str) -> Any:
        """The Python value of an entry, or None."""
        attr = dict(self.entries).get(key)
        return None if attr is None else self.keys[key].unwrap(attr)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        values: dict[str, Attribute] = {}

        def entry() -> None:
            start = p.position
            key = p.keyword()
            if key not in cls.keys or key in values:
                raise p.error(f"duplicate or unknown struct parameter name: {key}", start)
            p.expect("=")
            values[key] = cls.keys[key].parse(p)
            if not cls.keys[key].accepts(values[key]):
                raise p.error("invalid kind of attribute specified", start)

        p.descend()
        p.delimited("<", entry, ">")
        p.depth -= 1
        for key in cls.required:
            if key not in values:
                raise Invalid(f"struct is missing required parameter: {key}")
        return cls.of(**values)

    def format_body(self, f: Formatter) -> str:
        parts = [f"{key} = {self.keys[key].format(f, attr)}" for key, attr in self.entries]
        return f"<{', '.join(parts)}>"

    def alias_prefix(self) -> str:
        return self.mnemonic if self.aliased else ""


class Nested(Kind[Attribute]):
    """Another record, by name, because they refer to each other in circles."""

    def __init__(self, mnemonic: str) -> None:
        super().__init__(mnemonic)

    @property
    def kind(self) -> Stripped[Record]:
        return Stripped(SYMBOLS["#llvm." + self.description], self.description)

    def parse(self, p: Parser) -> Attribute:
        return self.kind.parse(p)

    def format(self, f: Formatter, attr: Attribute) -> str:
        return self.kind.format(f, attr)


class Several(Kind[Attribute]):
    """One or more, with commas between and no brackets, so they are a record's last entry."""

    def __init__(self, item: Kind[Any]) -> None:
        super().__init__(item.description)
        self.item = item

    def parse(self, p: Parser) -> Attribute:
        return ArrayAttr.get(p.separated(lambda: self.item.parse(p)))

    def format(self, f: Formatter, attr: Attribute) -> str:
        return ", ".join([self.item.format(f, item) for item in attr.children()])


class Referring(Record):
    """A record that names symbols, which passes must be able to find in it."""

    def children(self) -> Sequence[Attribute]:
        return [attr for _, attr in self.entries]

    def with_children(self, children: Sequence[Attribute]) -> Attribute:
        return type(self)(tuple(zip(dict(self.entries), children, strict=True)))
