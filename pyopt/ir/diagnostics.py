"""Errors, warnings and remarks, and where they are reported."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from pyopt.ir.locations import Location, first_file_loc

if TYPE_CHECKING:
    from pyopt.ir.core import Operation


class Diagnostic:
    def __init__(
        self, severity: str, location: Location, message: str, op: Operation | None = None
    ) -> None:
        self.severity = severity  # error, warning, remark or note
        self.location = location
        self.message = message
        self.op = op
        self.ends_with_op = False  # the op's text completes the message
        self.notes: list[Diagnostic] = []
        self.hint = ""  # advice that mlir-opt does not give, so --verify-diagnostics ignores it

    def note(self, location: Location, message: str) -> Diagnostic:
        self.notes.append(Diagnostic("note", location, message))
        return self

    def __str__(self) -> str:
        place = first_file_loc(self.location)
        where = f"{place.file}:{place.line}:{place.column}" if place else "<unknown>:0"
        subject = self.op.name if self.op and self.ends_with_op else ""
        return f"{where}: {self.severity}: {self.message}{subject}"


class IRError(Exception):
    """The input is at fault. The command prints the diagnostics and exits with 1."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__()
        self.diagnostics = list(diagnostics)

    def note(self, location: Location, message: str) -> IRError:
        """`raise op.error("...").note(other.loc, "...")`"""
        self.diagnostics[-1].note(location, message)
        return self

    def hint(self, advice: str) -> IRError:
        self.diagnostics[-1].hint = advice
        return self

    def then(self, later: IRError) -> IRError:
        """This error, followed by one that it caused."""
        self.diagnostics += later.diagnostics
        return self

    def __str__(self) -> str:
        return "\n".join(str(part) for d in self.diagnostics for part in (d, *d.notes))


def error_at(location: Location, message: str) -> IRError:
    return IRError(Diagnostic("error", location, message))


_handler: ContextVar[Callable[[Diagnostic], None] | None] = ContextVar("handler", default=None)


def emit(diagnostic: Diagnostic) -> None:
    """Report something that does not stop the run."""
    handler = _handler.get()
    if handler is None:
        print(diagnostic, file=sys.stderr)
    else:
        handler(diagnostic)


@contextmanager
def handling(handler: Callable[[Diagnostic], None]) -> Iterator[None]:
    """Send what `emit` reports to `handler`."""
    token = _handler.set(handler)
    try:
        yield
    finally:
        _handler.reset(token)


def suggestion(word: str, known: Iterable[str]) -> str:
    """`did you mean 'x'?` for the nearest known words, or "" when none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, sorted(known), n=3)
    return f"did you mean {' or '.join(repr(name) for name in nearest)}?" if nearest else ""
