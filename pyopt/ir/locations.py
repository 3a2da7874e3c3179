"""Source locations."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Final

from pyopt.ir.attribute import Attribute, Formatter, quote, to_bytes


class Location(Attribute):
    def at(self, offset: int) -> Location:
        """Ops hold a location and an offset, so that line numbers cost nothing until asked for."""
        return self

    def format_bare(self, f: Formatter) -> str:
        raise NotImplementedError

    def format(self, f: Formatter) -> str:
        return f"loc({self.format_bare(f)})"

    def alias_prefix(self) -> str:
        return "loc"


def format_nested(f: Formatter, location: Location) -> str:
    """What goes inside `loc(...)`: an alias, or the bare form."""
    text = f.text(location)
    return text[4:-1] if text.startswith("loc(") else text


class UnknownLoc(Location):
    def format_bare(self, f: Formatter) -> str:
        return "unknown"


class FileLoc(Location):
    def __init__(self, file: str, line: int, column: int, end_line: int, end_column: int) -> None:
        self.file = file
        self.line = line
        self.column = column
        self.end_line = end_line
        self.end_column = end_column

    @staticmethod
    def get(file: str, line: int, column: int, end_line: int = -1, end_column: int = -1) -> FileLoc:
        key = (
            file,
            line,
            column,
            line if end_line < 0 else end_line,
            column if end_column < 0 else end_column,
        )
        return _FILES.get(key) or _FILES.setdefault(
            key, FileLoc(file, line, column, key[3], key[4])
        )

    def format_range(self) -> str:
        start = f"{self.line}:{self.column}"
        if self.end_line != self.line:
            return f"{start} to {self.end_line}:{self.end_column}"
        return start if self.end_column == self.column else f"{start} to :{self.end_column}"

    def format_bare(self, f: Formatter) -> str:
        return f"{quote(self.file)}:{self.format_range()}"


class NameLoc(Location):
    def __init__(self, name: str, child: Location) -> None:
        self.name = name
        self.child = child

    @staticmethod
    def get(name: str, child: Location) -> NameLoc:
        key = (name, child)
        return _NAMES.get(key) or _NAMES.setdefault(key, NameLoc(name, child))

    def format_bare(self, f: Formatter) -> str:
        if self.child is UNKNOWN_LOC:
            return quote(self.name)
        return f"{quote(self.name)}({format_nested(f, self.child)})"

    def children(self) -> Sequence[Attribute]:
        return (self.child,)


class CallSiteLoc(Location):
    def __init__(self, callee: Location, caller: Location) -> None:
        self.callee = callee
        self.caller = caller

    @staticmethod
    def get(callee: Location, caller: Location) -> CallSiteLoc:
        key = (callee, caller)
        return _CALL_SITES.get(key) or _CALL_SITES.setdefault(key, CallSiteLoc(callee, caller))

    def format_bare(self, f: Formatter) -> str:
        return f"callsite({format_nested(f, self.callee)} at {format_nested(f, self.caller)})"

    def children(self) -> Sequence[Attribute]:
        return (self.callee, self.caller)


class FusedLoc(Location):
    def __init__(self, parts: tuple[Location, ...], metadata: Attribute | None) -> None:
        self.parts = parts
        self.metadata = metadata

    @staticmethod
    def get(locations: Iterable[Location], metadata: Attribute | None = None) -> Location:
        """Flattens, drops repeats and unknowns, and returns a lone location as it is."""
        flat: list[Location] = []
        for location in locations:
            if isinstance(location, FusedLoc) and location.metadata is metadata:
                flat += location.parts
            elif location is not UNKNOWN_LOC:
                flat.append(location)
        parts = tuple(dict.fromkeys(flat)) or (UNKNOWN_LOC,)
        if len(parts) == 1 and metadata is None:
            return parts[0]
        key = (parts, metadata)
        return _FUSED.get(key) or _FUSED.setdefault(key, FusedLoc(parts, metadata))

    def format_bare(self, f: Formatter) -> str:
        metadata = "" if self.metadata is None else f"<{f.text(self.metadata)}>"
        return f"fused{metadata}[{', '.join([format_nested(f, part) for part in self.parts])}]"

    def children(self) -> Sequence[Attribute]:
        return self.parts


class Source(Location):
    """A text being read. With an offset it stands for a FileLoc."""

    def __init__(self, name: str, text: str, first_line: int = 1, lead: str = "") -> None:
        self.name = name
        self.text = text
        self.first_line = first_line
        self.lead = lead  # for a part of a file: what comes before it on its first line
        self.external_resources: dict[str, dict[str, str]] = {}  # kept to be printed back
        self._line_starts: list[int] = []

    def _starts(self) -> list[int]:
        if not self._line_starts:
            starts = [0]
            while after := self.text.find("\n", starts[-1]) + 1:  # `split` would copy the text
                starts.append(after)
            starts.append(len(self.text) + 1)
            self._line_starts = starts
        return self._line_starts

    def at(self, offset: int) -> FileLoc:
        line, column = self.place(offset)
        return FileLoc.get(self.name, line, column)

    def place(self, offset: int) -> tuple[int, int]:
        """The line and the column."""
        starts = self._starts()
        line = bisect_right(starts, offset) - 1
        column = offset - starts[line]
        if not self.text.isascii():  # columns count bytes
            column = len(to_bytes(self.text[starts[line] : offset]))
        if not line:
            column += len(to_bytes(self.lead))
        return line + self.first_line, column + 1

    def line(self, number: int) -> str | None:
        starts = self._starts()
        position = number - self.first_line
        if not 0 <= position < len(starts) - 1:
            return None
        text = self.text[starts[position] : starts[position + 1]].rstrip("\r\n")
        return text if position else self.lead + text


def first_file_loc(location: Attribute) -> FileLoc | None:
    """The place in a file that a message about `location` points at."""
    if isinstance(location, FileLoc):
        return location
    for child in location.children():
        found = first_file_loc(child)
        if found is not None:
            return found
    return None


UNKNOWN_LOC: Final = UnknownLoc()
_FILES: Final[dict[object, FileLoc]] = {}
_NAMES: Final[dict[object, NameLoc]] = {}
_CALL_SITES: Final[dict[object, CallSiteLoc]] = {}
_FUSED: Final[dict[object, FusedLoc]] = {}
