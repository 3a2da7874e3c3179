"""Prints a module in separate segments, with provisional names that `joining` makes final."""

from __future__ import annotations

import os
from itertools import count
from typing import Final

from pyopt.ir.attribute import Attribute, Formatted, quote
from pyopt.ir.batching import Abandoned
from pyopt.ir.core import Operation, Region, is_self_contained
from pyopt.ir.elements import ELIDED
from pyopt.ir.locations import Location, Source
from pyopt.ir.teardown import tear_down
from pyopt.printer.names import MARK, Namer
from pyopt.printer.options import PrintOptions
from pyopt.printer.printer import Printer

Mention = tuple[str, tuple[int, str, str], str, str, bool]
"""Of an alias: its provisional name, its `Formatted.rank`, its definition, what that leaves
`unprinted`, and whether it is deferred.
"""
IF_ANY: Final = "?"
"""Starts the name of one that is used if the module has it, and else is spelled out."""

_OPS_IN_A_SEGMENT: Final = 32
_SERIALS: Final = count()
_RANK_OF_A_PLACE: Final = 1, "#", "loc"

Segment = tuple[str, list[Mention], int, int]
"""Text, the aliases that its printer met anew there, and how many values and arguments in it have
provisional numbers.
"""
Frame = tuple[Segment, Segment]
"""A module's text before its ops, and after them."""


class SegmentPrinter(Printer):
    """For verified ops. Its segments must be joined in the order in which it printed them."""

    def __init__(self, options: PrintOptions, is_shared: bool = False, kind: str = "") -> None:
        super().__init__(options, Namer(options, prints_root=True, is_part=True))
        self.use_aliases = not options.local_scope
        self.blobs = None
        self.is_shared = is_shared  # by processes, or with other printers: their names must differ
        self.serial = next(_SERIALS)
        self.kind = kind
        self.stem = ""
        self.named = 0
        self.met: list[Formatted | Mention] = []
        self.passing: list[Formatted] = []  # which may be deferred
        self.for_arguments = None if kind else SegmentPrinter(options, is_shared, IF_ANY)

    def new_alias(self, entry: Formatted) -> str:
        if self.kind == IF_ANY and isinstance(entry.attr, Location):
            raise Abandoned  # spelled out, it has two forms
        self.met.append(entry)
        return MARK + self._new_name() + MARK

    def _new_name(self) -> str:
        if not self.stem:
            self.stem = (
                f"{self.kind}{os.getpid()}:{self.serial}." if self.is_shared else self.kind + "."
            )
        self.named += 1
        return f"{self.stem}{self.named}"

    def first_visit(self, attr: Attribute) -> Formatted:
        entry = super().first_visit(attr)
        if self.deferring:
            self.passing.append(entry)
        if entry.prefix and self.elide_above >= 0 and ELIDED in entry.definition:
            raise Abandoned  # its definition does not tell it from others
        return entry

    def location(self, origin: Location, offset: int, trails: bool) -> str:
        """A place in the input is seldom met twice, so it is not worth an attribute."""
        if not isinstance(origin, Source) or self.options.pretty_debug_info:
            return super().location(origin, offset, trails)
        line, column = origin.place(offset)
        text = f"loc({quote(origin.name)}:{line}:{column})"
        if self.use_aliases:
            name = self._new_name()
            self.met.append((name, _RANK_OF_A_PLACE, text, "", trails))
            if trails:
                return f" loc({MARK}{name}{MARK})"
        return " " + text

    def argument_attrs(self, attrs: dict[str, Attribute]) -> str:
        return (self.for_arguments or self).attr_dict(attrs)

    def ops(self, ops: list[Operation]) -> Segment:
        """Each on a new line of the module. They must share no value with other ops."""
        if not all(is_self_contained(op) for op in ops):
            raise Abandoned
        self.indent = 1
        if self.options.unique_ids:  # which count from the last function to the first
            for op in ops[::-1]:
                self.namer.name_regions(op)
        for op in ops:
            if not self.options.unique_ids:
                self.namer.name_regions(op)
            self.newline()
            self.operation(op)
        return self.segment()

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

    def segment(self) -> Segment:
        if self.distinct_ids or self.resources or self.raw_properties:
            raise Abandoned  # their spelling depends on the rest of the module
        mentions = [_mention(met) if isinstance(met, Formatted) else met for met in self.met]
        mentions += self.for_arguments.segment()[1] if self.for_arguments else []
        found = "".join(self.pieces), mentions, self.namer.next_value, self.namer.next_argument
        for entry in self.passing:
            if entry.deferred:  # so that a later use which pins it is mentioned
                del self.known[entry.attr]
        self.pieces, self.met, self.passing, self.aliased = [], [], [], []
        self.stem = ""  # the next may be printed by another process
        self.namer.next_value = self.namer.next_argument = 0
        return found


def _mention(e: Formatted) -> Mention:
    return e.text[1:-1], e.rank, e.definition, e.attr.unprinted(), e.deferred


class _FramePrinter(SegmentPrinter):
    """Leaves two marks in place of the module's ops."""

    def __init__(self, options: PrintOptions) -> None:
        super().__init__(options, kind="frame")
        self.met_before = 0

    def region(
        self,
        region: Region,
        entry_args: bool = True,
        terminator: bool = True,
        empty_block: bool = False,
    ) -> None:
        self.met_before = len(self.met)
        self.write(f"{{{MARK}{MARK}\n}}")


def frame_of(module: Operation, options: PrintOptions) -> Frame:
    printer = _FramePrinter(options)
    printer.operation(module)
    printer.write("" if options.local_scope else "\n")
    text, mentions, _, _ = printer.segment()
    opening, _, closing = text.partition(MARK + MARK)
    cut = printer.met_before
    return (opening, mentions[:cut], 0, 0), (closing, mentions[cut:], 0, 0)
