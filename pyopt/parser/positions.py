"""Reads `loc("file":12:7)` without the grammar, when the one before it named the same file.

IR with debug information has one for nearly every op.
"""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from pyopt.ir.attribute import quote
from pyopt.ir.locations import FileLoc
from pyopt.parser.scanner import DIGIT, Scanner


@final
class Positions:
    def __init__(self) -> None:
        self.file = ""
        self.opener = 'loc("":'

    def note(self, parsed: object) -> None:
        if isinstance(parsed, FileLoc) and parsed.file != self.file:
            self.file = parsed.file
            self.opener = f"loc({quote(parsed.file)}:"

    def read(self, p: Scanner, start: i64) -> FileLoc | None:
        """Moves past the location at `start`, if it is of that plain kind."""
        line = start + len(self.opener)
        if p.text.find(self.opener, start, line) < 0:
            return None
        colon = p.skip_class(line, DIGIT)
        closer = p.skip_class(colon + 1, DIGIT)
        if p.code_at(colon) != 58 or p.code_at(closer) != 41:
            return None
        if not (0 < colon - line < 10 and 1 < closer - colon < 11):
            return None
        p.advance(closer + 1)
        return FileLoc.get(self.file, _number(p, line, colon), _number(p, colon + 1, closer))


def _number(p: Scanner, start: i64, end: i64) -> i64:
    value: i64 = 0
    for position in range(start, end):
        value = 10 * value + p.code_at(position) - 48
    return value
