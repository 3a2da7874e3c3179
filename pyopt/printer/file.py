"""Prints a whole op, with the aliases and resources that it needs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from pyopt.ir.attribute import BLOB_MARK, Attribute, Formatted, alias_name, keyword_or_string
from pyopt.ir.core import Operation, parent_op
from pyopt.ir.elements import ResourceAttr
from pyopt.ir.traits import ISOLATED
from pyopt.printer.names import Namer
from pyopt.printer.options import PrintOptions
from pyopt.printer.printer import Printer

Resources = dict[str, dict[str, str]]
"""Groups of named entries, each in its printed form."""


# Small enough to stay in the processor's cache.
_PIECES_AT_ONCE: Final = 1 << 13
_BYTES_AT_ONCE: Final = 1 << 15


class Printed:
    """Iterates over the text. Weights are spelled out only then, a part at a time."""

    def __init__(self, p: Printer) -> None:
        self.pieces = p.pieces
        self.blobs = p.blobs or []

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self.pieces), _PIECES_AT_ONCE):
            parts = "".join(self.pieces[start : start + _PIECES_AT_ONCE]).split(BLOB_MARK)
            yield parts[0]
            for number in range(1, len(parts), 2):
                blob = self.blobs[int(parts[number])]
                for offset in range(0, len(blob), _BYTES_AT_ONCE):
                    yield blob[offset : offset + _BYTES_AT_ONCE].hex().upper()
                yield parts[number + 1]


def print_op(op: Operation, options: PrintOptions | None = None) -> str:
    return "".join(print_file(op, options or PrintOptions(), {}))


class NamingOnce:
    """While the IR stays as it is, ops of one function that are printed in turn share its names."""

    def __enter__(self) -> None:
        _NAMED.append({})

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        _NAMED.pop()


_NAMED: Final[list[dict[tuple[Operation, PrintOptions], Namer]]] = []


def _namer_for(op: Operation, options: PrintOptions) -> Namer:
    scope = op
    parent = parent_op(scope)
    while parent is not None and not scope.info.traits & ISOLATED:
        scope, parent = parent, parent_op(parent)
    last = _NAMED[-1] if _NAMED else {}
    namer = None if scope is op else last.get((scope, options))
    if namer is None:
        last.clear()  # values hold only their latest names
        namer = Namer(options, prints_root=scope is op)
        namer.name_all(scope)
        if options.rename is not None:
            options.rename(scope)
        if scope is not op:
            last[scope, options] = namer
    return namer


def print_file(op: Operation, options: PrintOptions, external: Resources) -> Printed:
    """Only an op without a parent gets aliases, resources and a last newline."""
    namer = _namer_for(op, options)
    p = Printer(options, namer)
    whole_file = p.use_aliases = parent_op(op) is None and not options.local_scope
    p.root(op)
    if not whole_file:
        return Printed(p)
    # Aliases were numbered as they were met. In the rare case that sorting renumbers them, start over.
    aliases = _sorted_aliases(p)
    counts: dict[str, int] = {}
    renamed = any(entry.text != _next_name(entry, counts) for entry in aliases)
    distinct_ids = _distinct_ids(p, aliases)
    wanted = [p.known[attr] for attr in p.wanting_aliases if attr in p.known]
    if renamed or distinct_ids != p.distinct_ids or any(entry.prefix for entry in wanted):
        p = Printer(options, namer)
        p.use_aliases = True
        counts = {}
        p.alias_names = {entry.attr: _next_name(entry, counts) for entry in aliases}
        p.distinct_ids = distinct_ids
        p.root(op)
        aliases = _sorted_aliases(p)
    p.pieces[0] = "".join([f"{e.text} = {e.definition}\n" for e in aliases if not e.deferred])
    p.write("\n")
    for entry in aliases:
        if entry.deferred:
            p.pieces += (entry.text, " = ", entry.definition, "\n")
    _write_resources(p, external)
    return Printed(p)


def _next_name(entry: Formatted, counts: dict[str, int]) -> str:
    return entry.sigil + alias_name(entry.prefix, counts)


def _sorted_aliases(p: Printer) -> list[Formatted]:
    return sorted(p.aliased, key=lambda entry: entry.rank)


def _distinct_ids(p: Printer, aliases: list[Formatted]) -> dict[Attribute, int]:
    """Numbered as they stand in the text, where the alias definitions come first."""
    met = list(p.distinct_ids)
    if not met:
        return {}
    definitions = "".join([entry.definition for entry in aliases if not entry.deferred])
    first = [int(number) for number in re.findall(r"distinct\[(\d+)\]<", definitions)]
    order = dict.fromkeys([met[number] for number in first if number < len(met)] + met)
    return {attr: number for number, attr in enumerate(order)}


def _write_resources(p: Printer, external: Resources) -> None:
    limit = p.options.elide_resources_above
    blobs: dict[str, str] = {}
    for attr in p.resources:
        assert isinstance(attr, ResourceAttr)
        blob = attr.blob
        if blob.data is not None and blob.name not in blobs:
            header = p.hex(blob.alignment.to_bytes(4, "little"))
            too_long = 0 <= limit < len(f'"0x{header}"') + 2 * len(blob.data)
            blobs[blob.name] = "" if too_long else f'"0x{header}{p.hex(blob.data)}"'
    sections = {"dialect_resources": {"builtin": blobs}, "external_resources": external}
    if not any(entries for groups in sections.values() for entries in groups.values()):
        return
    shown: list[tuple[str, list[str]]] = []
    for section, groups in sections.items():
        members: list[tuple[str, list[str]]] = []
        for group, entries in groups.items():
            kept = [
                (name, [text])
                for name, text in entries.items()
                if text and not 0 <= limit < len(text)
            ]
            members += [(group, _braced(kept, "    "))] if kept else []
        shown += [(section, _braced(members, "  "))] if members else []
    p.pieces += ["\n{-#\n", *_listed(shown, "  "), "\n#-}\n"]


def _listed(entries: list[tuple[str, list[str]]], indent: str) -> list[str]:
    pieces: list[str] = []
    for name, value in entries:
        pieces += [",\n" if pieces else "", f"{indent}{keyword_or_string(name)}: ", *value]
    return pieces


def _braced(entries: list[tuple[str, list[str]]], indent: str) -> list[str]:
    return ["{\n", *_listed(entries, indent + "  "), f"\n{indent}}}"]
