"""The base of every attribute and type, and the formatter that turns them into text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from mypy_extensions import mypyc_attr

BLOB_MARK: Final = chr(0xD800)
"""A lone surrogate of a kind that no input decodes to."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Attribute:
    """Immutable and interned, so `is` is equality. Types, maps and locations are attributes too."""

    def format(self, f: Formatter) -> str:
        """The full text. Nested attributes go through `f.text`, which knows their aliases."""
        raise NotImplementedError

    def alias_prefix(self) -> str:
        """The stem of this attribute's alias (`map` for `#map1`), or "" to print it in place."""
        return ""

    def unprinted(self) -> str:
        """What tells it from other attributes that have the same text."""
        return "".join([child.unprinted() for child in self.children()])

    def children(self) -> Sequence[Attribute]:
        return ()

    def with_children(self, children: Sequence[Attribute]) -> Attribute:
        return self

    def __str__(self) -> str:
        return Formatter().text(self)

    def __repr__(self) -> str:
        return Formatter().text(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Type(Attribute):
    """The type of a value."""


class Formatted:
    """What a formatter remembers of an attribute that it has met."""

    def __init__(self, attr: Attribute, deferred: bool) -> None:
        self.attr = attr
        self.prefix = ""
        self.text = ""  # the alias if there is one, else the definition
        self.definition = ""
        self.depth = 0  # of aliases inside it: definitions are printed innermost first
        self.deferred = deferred  # used only by trailing locations, so defined at the file's end
        self.children = _NO_CHILDREN

    @property
    def sigil(self) -> str:
        return "!" if isinstance(self.attr, Type) else "#"

    @property
    def rank(self) -> tuple[int, str, str]:
        """Aliases are defined, and numbered, in this order: inner ones first, then types first."""
        return self.depth, self.sigil, self.prefix

    def pin(self) -> None:
        if self.deferred:
            self.deferred = False
            for child in self.children:
                child.pin()


_NO_CHILDREN: Final[list[Formatted]] = []


@mypyc_attr(allow_interpreted_subclasses=True)
class Formatter:
    """Formats each attribute once, and collects the aliases and resources that the text needs."""

    def __init__(self) -> None:
        self.use_aliases = False
        self.hex_above = 100
        self.elide_above = -1
        self.known: dict[Attribute, Formatted] = {}
        self.aliased: list[Formatted] = []
        self.alias_names: dict[Attribute, str] = {}
        self.alias_counts: dict[str, int] = {}
        self.enclosing: Formatted | None = None
        self.deferring = False
        self.distinct_ids: dict[Attribute, int] = {}
        self.resources: list[Attribute] = []
        self.blobs: list[bytes] | None = None  # with a list, `hex` leaves large data for later

    def text(self, attr: Attribute) -> str:
        known = self.known.get(attr)
        if known is None:
            known = self.first_visit(attr)
        elif known.deferred and not self.deferring:
            known.pin()
        if self.enclosing is not None and known.depth:
            if self.enclosing.children is _NO_CHILDREN:
                self.enclosing.children = []
            self.enclosing.children.append(known)
        return known.text

    def texts(self, attrs: Sequence[Attribute]) -> str:
        return ", ".join([self.text(attr) for attr in attrs])

    def hex(self, data: bytes) -> str:
        """The digits of `data`, or a mark that `printer.file.Printed` replaces with them."""
        if self.blobs is None or len(data) < 4096:
            return data.hex().upper()
        self.blobs.append(data)
        return f"{BLOB_MARK}{len(self.blobs) - 1}{BLOB_MARK}"

    def new_alias(self, entry: Formatted) -> str:
        known = self.alias_names.get(entry.attr)
        return known or entry.sigil + alias_name(entry.prefix, self.alias_counts)

    def first_visit(self, attr: Attribute) -> Formatted:
        entry = Formatted(attr, self.deferring)
        if self.use_aliases:
            entry.prefix = attr.alias_prefix()
        if entry.prefix:
            self.aliased.append(entry)
            entry.text = self.new_alias(entry)
            entry.depth = 1
        outer = self.enclosing
        self.enclosing = entry
        entry.definition = attr.format(self)
        self.enclosing = outer
        for child in entry.children:
            entry.depth = max(entry.depth, child.depth + 1)
        if not entry.prefix:
            entry.text = entry.definition
        self.known[attr] = entry
        return entry


def alias_name(prefix: str, counts: dict[str, int]) -> str:
    """The next one with that prefix, without its sigil."""
    count = counts.get(prefix, 0)
    counts[prefix] = count + 1
    return f"{prefix}{'_' if prefix[-1].isdigit() else ''}{count}" if count else prefix


_ESCAPES: Final = [
    "\\\\" if byte == 92 else chr(byte) if 32 <= byte < 127 and byte != 34 else f"\\{byte:02X}"
    for byte in range(256)
]


def to_bytes(text: str) -> bytes:
    """MLIR strings are bytes; those that are not UTF-8 are held as surrogate escapes."""
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def quote(text: str) -> str:
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return '"' + "".join([_ESCAPES[byte] for byte in to_bytes(text)]) + '"'


def keyword_or_string(text: str) -> str:
    """`text` bare if it is an identifier, else quoted."""
    plain = text[:1] + text[1:].replace(".", "_").replace("$", "_")
    return text if plain.isascii() and plain.isidentifier() else quote(text)


def dialect_symbol(sigil: str, dialect: str, body: str) -> str:
    """`#gpu.thread<x>` when the body is a name with an optional `<...>`, else `#gpu<dim x>`."""
    name, bracket, _ = body.partition("<")
    simple = name[:1].isalpha() and name.isascii() and name.replace(".", "_").isidentifier()
    if simple and (not bracket or body.endswith(">")):
        return f"{sigil}{dialect}.{body}"
    return f"{sigil}{dialect}<{body}>"


def walk_attribute(attr: Attribute) -> list[Attribute]:
    """`attr` and everything nested in it, outermost first."""
    found = [attr]
    for child in attr.children():
        found += walk_attribute(child)
    return found
