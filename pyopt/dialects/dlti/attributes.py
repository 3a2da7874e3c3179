from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from pyopt.ir import Attribute, Formatter, IRError, StringAttr, Type
from pyopt.spec.declaration import Invalid
from pyopt.spec.parametric import DialectAttr

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


class Entry(DialectAttr, name="dlti.dl_entry"):
    """A value for a key, which is a type or a string."""

    key: Attribute
    value: Attribute

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        key = _parse_key(p)
        if key is None:
            raise p.error("expected a type or a quoted string")
        p.expect(",")
        entry = cls(key, p.attribute())
        p.expect(">")
        return entry

    def format_body(self, f: Formatter) -> str:
        return f"<{f.text(self.key)}, {f.text(self.value)}>"

    def children(self) -> Sequence[Attribute]:
        return (self.key, self.value)

    def with_children(self, children: Sequence[Attribute]) -> Attribute:
        return Entry(*children)


def _parse_key(p: Parser) -> Attribute | None:
    if p.peek('"'):
        return StringAttr.get(p.string())
    return p.type() if p.starts_type() else None


class Table(DialectAttr):
    """A list of entries, each written `key = value` or as a #dlti.dl_entry."""

    entries: tuple[Entry, ...]

    def get(self, key: str | Type) -> Attribute | None:
        wanted = StringAttr.get(key) if isinstance(key, str) else key
        return next((entry.value for entry in self.entries if entry.key is wanted), None)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        table = cls(tuple(p.delimited("<", lambda: cls._parse_entry(p), ">")))
        table.verify()
        return table

    @staticmethod
    def _parse_entry(p: Parser) -> Entry:
        start = p.position
        try:
            key = _parse_key(p)
        except IRError as error:
            raise error.then(p.error("error while parsing type DLTI key")) from None
        if key is not None:
            p.expect("=")
            return Entry(key, p.attribute())
        entry = p.attribute()
        if not isinstance(entry, Entry):
            raise p.error("invalid kind of attribute specified", start)
        return entry

    def format_body(self, f: Formatter) -> str:
        return f"<{', '.join([f'{f.text(e.key)} = {f.text(e.value)}' for e in self.entries])}>"

    def children(self) -> Sequence[Attribute]:
        return self.entries

    def with_children(self, children: Sequence[Attribute]) -> Attribute:
        return self.replace(entries=tuple(children))

    def verify(self) -> None:
        seen: set[Attribute] = set()
        for entry in self.entries:
            if entry.key is StringAttr.get(""):
                raise Invalid("empty string as DLTI key is not allowed")
            if entry.key in seen:
                raise Invalid(f"repeated DLTI key: {entry.key}")
            seen.add(entry.key)


class Spec(Table, name="dlti.dl_spec"):
    """The sizes and alignments of types, and other facts about how data is laid out."""


class Map(Table, name="dlti.map"):
    """Any information, by key."""


class DeviceSpec(Table, name="dlti.target_device_spec"):
    """The properties of one device."""

    def verify(self) -> None:
        if not self.entries:
            raise Invalid("no DLTI entries provided")
        for entry in self.entries:
            if isinstance(entry.key, Type):
                raise Invalid(f"type as DLTI key is not allowed: '{entry.key}'")
        super().verify()


class SystemSpec(Table, name="dlti.target_system_spec"):
    """The devices of a system, by name."""

    def verify(self) -> None:
        if not self.entries:
            raise Invalid("no DLTI entries provided")
        seen: set[Attribute] = set()
        for entry in self.entries:
            if isinstance(entry.key, Type):
                raise Invalid("non-string key of DLTI system spec")
            if not isinstance(entry.value, DeviceSpec):
                raise Invalid(f"value associated with key {entry.key} is not a DLTI device spec")
            if entry.key in seen:
                raise Invalid(f"repeated device ID in dlti.target_system_spec: {entry.key}")
            seen.add(entry.key)


class FunctionPointerAlignment(DialectAttr, name="dlti.function_pointer_alignment"):
    """The alignment of function pointers, in bits, and whether it follows the function's own."""

    alignment: int
    function_dependent: bool

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        alignment = p.integer()
        for token in ",", "function_dependent", "=":
            p.expect(token)
        attr = cls(alignment, bool(p.integer()))
        p.expect(">")
        return attr

    def format_body(self, f: Formatter) -> str:
        return f"<{self.alignment}, function_dependent = {str(self.function_dependent).lower()}>"
