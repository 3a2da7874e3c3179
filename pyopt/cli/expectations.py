"""--verify-diagnostics: checks diagnostics against the `expected-*` comments of the input."""

from __future__ import annotations

import re

from pyopt.cli.regexes import compile_regex
from pyopt.cli.reporter import Reporter
from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import FileLoc, Location, Source, first_file_loc
from pyopt.printer.file import print_op

_COMMENT = re.compile(
    r"expected-(error|note|remark|warning)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}\s*$"
)


class Expectation:
    def __init__(self, match: re.Match[str], place: FileLoc) -> None:
        self.severity, is_regex, self.target, self.text = match.groups("")
        self.place = place
        self.line: int | None = place.line  # None for a diagnostic that has no place in a file
        self.met = False
        parts = re.split(r"\{\{(.*?)\}\}", self.text) if is_regex else [self.text]
        self.pattern = compile_regex(
            "".join(f"(?:{p})" if i % 2 else re.escape(p) for i, p in enumerate(parts))
        )


class Expectations:
    def __init__(self, source: Source, reporter: Reporter, only_expected: bool) -> None:
        self.source = source
        self.reporter = reporter
        self.only_expected = only_expected
        self.failed = False
        self.by_line: dict[int | None, list[Expectation]] = {}
        self.expected: list[Expectation] = []
        last_plain_line = source.first_line
        waiting: list[Expectation] = []
        for number, line in enumerate(source.text.split("\n"), source.first_line):
            match = _COMMENT.search(line)
            if match is None:
                last_plain_line = number
                while waiting:
                    waiting.pop().line = number
                continue
            place = FileLoc.get(source.name, number, match.start() + 1)
            try:
                expected = Expectation(match, place)
            except re.error as error:
                self._fail(place, f"invalid regex: {error}")
                continue
            if expected.target == "below":
                waiting.append(expected)
            elif expected.target in ("above", "unknown"):
                expected.line = last_plain_line if expected.target == "above" else None
            else:
                expected.line = number + int(expected.target or 0)
            self.expected.append(expected)
        for expected in self.expected:
            self.by_line.setdefault(expected.line, []).append(expected)

    def report(self, diagnostic: Diagnostic) -> None:
        for part in (diagnostic, *diagnostic.notes):
            self._match(part)

    def _match(self, diagnostic: Diagnostic) -> None:
        place = first_file_loc(diagnostic.location)
        here = place is None or place.file == self.source.name
        candidates = self.by_line.get(place.line if place else None, []) if here else []
        message = diagnostic.message
        if diagnostic.ends_with_op and diagnostic.op is not None:
            message += print_op(diagnostic.op, self.reporter.options)
        alike = [e for e in candidates if e.pattern.search(message)]
        same = [e for e in alike if e.severity == diagnostic.severity]
        if same:
            next((e for e in same if not e.met), same[0]).met = True
        elif self.only_expected:
            return
        elif alike:
            emitted = f"'{diagnostic.severity}' diagnostic emitted"
            self._fail(alike[-1].place, f"{emitted} when expecting a '{alike[-1].severity}'")
        else:
            self._fail(diagnostic.location, f"unexpected {diagnostic.severity}: {message}")

    def finish(self) -> bool:
        """Whether the diagnostics were exactly those expected."""
        for expected in self.expected:
            if not expected.met:
                self._fail(
                    expected.place,
                    f'expected {expected.severity} "{expected.text}" was not produced',
                )
        return not self.failed

    def _fail(self, location: Location, message: str) -> None:
        self.failed = True
        self.reporter.report(Diagnostic("error", location, message))
