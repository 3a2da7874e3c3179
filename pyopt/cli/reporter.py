"""Shows diagnostics on standard error, with the source line and a caret."""

from __future__ import annotations

import sys

from pyopt.cli.terminal import Line, show
from pyopt.ir.attribute import from_bytes, to_bytes
from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import (
    UNKNOWN_LOC,
    CallSiteLoc,
    FileLoc,
    Location,
    NameLoc,
    Source,
    first_file_loc,
)
from pyopt.printer.file import print_op
from pyopt.printer.options import PrintOptions

_STYLES = {
    "error": "bold red",
    "warning": "bold magenta",
    "remark": "bold blue",
    "note": "bold cyan",
}
_SHOWN = {"errors": ("error",), "warnings": ("error", "warning"), "remarks": tuple(_STYLES)}
_LONGEST_LINE = 2000
_CALLERS = 10
_NOWHERE = "<unknown>:0"


class Reporter:
    def __init__(
        self,
        source: Source | None = None,
        level: str = "remarks",
        notes: bool = True,
        ops: bool = True,
        options: PrintOptions | None = None,
    ) -> None:
        self.source = source
        self.shown = _SHOWN[level]
        self.notes = notes
        self.ops = ops
        self.options = (options or PrintOptions()).for_messages()
        self._placeless: set[str] = set()

    def report(self, diagnostic: Diagnostic) -> None:
        self.tell(self.describe(diagnostic))

    def tell(self, lines: list[Line]) -> None:
        """A message that names no place would say nothing new the second time."""
        if lines and lines[0][0][0].startswith(_NOWHERE):
            if str(lines) in self._placeless:
                return
            self._placeless.add(str(lines))
        show(lines, sys.stderr)

    def describe(self, diagnostic: Diagnostic) -> list[Line]:
        if diagnostic.severity not in self.shown:
            return []
        location, message = diagnostic.location, diagnostic.message
        op = "" if diagnostic.op is None else print_op(diagnostic.op, self.options)
        op = "\n" + op if "\n" in op else op
        lines = self.lines(diagnostic.severity, location, message + op * diagnostic.ends_with_op)
        if self.notes:
            for caller in _callers(location):
                lines += self.lines("note", caller, "called from")
            if self.ops and op:
                lines += self.lines("note", location, f"see current operation: {op}", False)
            for note in diagnostic.notes:
                lines += self.lines(
                    "note", note.location, note.message, note.location is not location
                )
                location = note.location
            if diagnostic.hint:
                lines += self.lines("note", diagnostic.location, diagnostic.hint, False)
        return lines

    def lines(
        self, severity: str, location: Location, message: str, with_source: bool = True
    ) -> list[Line]:
        place = first_file_loc(location)
        where = _NOWHERE if place is None else f"{place.file}:{place.line}:{place.column}"
        if place is None and location is not UNKNOWN_LOC:
            message = f"{location}: {message}"
        lines: list[Line] = [
            [(where + ": ", "bold"), (severity + ": ", _STYLES[severity]), (message, "bold")]
        ]
        if with_source and place is not None:
            lines += self._excerpt(place)
        return lines

    def _excerpt(self, place: FileLoc) -> list[Line]:
        line = (
            self.source.line(place.line) if self.source and self.source.name == place.file else None
        )
        if line is None:
            return []
        before = from_bytes(to_bytes(line)[: max(place.column - 1, 0)])
        if len(line) > _LONGEST_LINE:
            start = max(len(before) - 60, 0)
            line, before = line[start : start + 120], before[start:]
        return [[(line.expandtabs(), "")], [(" " * len(before.expandtabs()) + "^", "bold green")]]


def _callers(location: Location) -> list[Location]:
    callers: list[Location] = []
    while len(callers) < _CALLERS:
        while isinstance(location, NameLoc):
            location = location.child
        if not isinstance(location, CallSiteLoc):
            break
        location = location.caller
        callers += [location] if first_file_loc(location) else []
    return callers


def report_plain_error(program: str, message: str) -> None:
    show([[(program + ": ", "bold"), ("error: ", _STYLES["error"]), (message, "")]], sys.stderr)
