"""Prints a module in separate segments, whose aliases get their names when the segments are joined."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import count
from typing import Final

from pyopt.ir.attribute import Attribute, Formatted, alias_name
from pyopt.ir.batching import Abandoned
from pyopt.ir.clone import clone_op
from pyopt.ir.core import Block, Operation, is_self_contained
from pyopt.ir.locations import Location
from pyopt.ir.teardown import tear_down
from pyopt.printer.names import Namer
from pyopt.printer.options import PrintOptions
from pyopt.printer.printer import Printer

MARK: Final = "\0"
"""Goes on each side of an alias's provisional name. No output has it, if the input does not."""

Alias = tuple[str, tuple[int, str, str], str, str]
"""Its provisional name, its `Formatted.rank`, its definition, and what that leaves `unprinted`."""
_IF_ANY: Final = "?"
"""Starts the name of one that is used if the module has it, and else is spelled out."""

_OPS_IN_A_SEGMENT: Final = 32
_SERIALS: Final = count()

Segment = tuple[str, list[Alias]]
"""Text, and the aliases that its printer first met there."""


class SegmentPrinter(Printer):
    """For verified ops. Its segments must be joined in the order in which it printed them."""

    def __init__(self, options: PrintOptions, is_shared: bool = False, kind: str = "") -> None:
        super().__init__(options, Namer(options, prints_root=True))
        self.use_aliases = True
        self.blobs = None
        self.is_shared = is_shared  # by processes, or with other printers: their names must differ
        self.serial = next(_SERIALS)
        self.kind = kind
        self.reported = 0
        self.for_arguments = None if kind else SegmentPrinter(options, is_shared, _IF_ANY)

    def new_alias(self, entry: Formatted) -> str:
        if self.kind == _IF_ANY and isinstance(entry.attr, Location):
            raise Abandoned  # spelled out, it has two forms
        owner = f"{os.getpid()}:{self.serial}" if self.is_shared else ""
        return f"{MARK}{self.kind}{owner}.{len(self.aliased)}{MARK}"

    def argument_attrs(self, attrs: dict[str, Attribute]) -> str:
        return (self.for_arguments or self).attr_dict(attrs)

    def opening(self, module: Operation) -> Segment:
        """`module attributes {...} {`"""
        empty = clone_op(module, {}, False)
        empty.regions[0].insert(Block())
        self.operation(empty)
        text, aliases = self._segment()
        return text.removesuffix("\n}"), aliases

    def ops(self, ops: list[Operation]) -> Segment:
        """Each on a new line of the module. They must share no value with other ops."""
        self.indent = 1
        for op in ops:
            if not is_self_contained(op):
                raise Abandoned
            self.namer.name_regions(op)
            self.newline()
            self.operation(op)
        return self._segment()

    def consume(self, ops: list[Operation]) -> list[Segment]:
        """As `ops`, but frees them a few at a time, so that the text takes the place of the IR."""
        segments: list[Segment] = []
        for start in range(0, len(ops), _OPS_IN_A_SEGMENT):
            some = ops[start : start + _OPS_IN_A_SEGMENT]
            segments.append(self.ops(some))
            for op in some:
                op.detach()
                tear_down(op)
        return segments

    def _segment(self) -> Segment:
        if self.distinct_ids or self.resources or self.raw_properties:
            raise Abandoned  # their spelling depends on the rest of the module
        text = "".join(self.pieces)
        self.pieces = []
        met = self.aliased[self.reported :]
        self.reported = len(self.aliased)
        aliases = [(e.text[1:-1], e.rank, e.definition, e.attr.unprinted()) for e in met]
        return text, aliases + (self.for_arguments._segment()[1] if self.for_arguments else [])


def join_segments(segments: list[Segment]) -> Iterator[str]:
    """The file: the aliases' definitions, a module's opening and ops, and the module's end."""
    # Printers name one alias differently, so it is known by its definition, and given a number.
    numbers: dict[tuple[str, str], str] = {}
    ranks: dict[str, tuple[int, str, str]] = {}  # by number, in the order met
    marked: dict[str, str] = {}
    meanings: list[dict[str, str]] = []
    for _, aliases in segments:
        meaning: dict[str, str] = {}
        for name, _, definition, unprinted in sorted(aliases, key=lambda alias: alias[1]):
            identity = _filled(definition, marked), unprinted
            meaning[name] = numbers.setdefault(identity, str(len(numbers)))
            marked[name] = MARK + meaning[name] + MARK
        for name, rank, _, _ in aliases:
            if not name.startswith(_IF_ANY):
                ranks.setdefault(meaning[name], rank)
        meanings.append(meaning)
    definitions = {number: definition for (definition, _), number in numbers.items()}
    counts: dict[str, int] = {}
    final: dict[str, str] = {}
    for number in sorted(ranks, key=lambda number: ranks[number]):
        _, sigil, prefix = ranks[number]
        final[number] = sigil + alias_name(prefix, counts)
        yield f"{final[number]} = {_filled(definitions[number], final)}\n"
    for number, definition in definitions.items():  # inner ones come first
        if number not in final:
            final[number] = _filled(definition, final)
    names: dict[str, str] = {}
    for position, (text, _) in enumerate(segments):
        names.update({name: final[number] for name, number in meanings[position].items()})
        yield _filled(text, names)
    yield "\n}\n"


def _filled(text: str, names: dict[str, str]) -> str:
    parts: list[str] = []
    done = 0
    while True:  # `find` is many times faster than `split`
        start = text.find(MARK, done)
        if start < 0:
            return "".join([*parts, text[done:]])
        end = text.find(MARK, start + 1)
        parts.append(text[done:start])
        parts.append(names[text[start + 1 : end]])
        done = end + 1
