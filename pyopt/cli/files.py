"""Reading the input, and writing the output so that a failure loses nothing."""

from __future__ import annotations

import os
import re
import stat
import sys
from collections.abc import Iterable
from typing import BinaryIO

from pyopt.ir.attribute import to_bytes
from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import Source
from pyopt.parser.reading import read_file
from pyopt.passes.options import UsageError


def read_source(path: str) -> Source:
    try:
        return read_file(0, "<stdin>") if path == "-" else read_file(path, path)
    except OSError as error:
        raise UsageError(f"cannot open input file '{path}': {error.strerror}") from None


def split_source(source: Source, marker: str | None) -> list[Source]:
    if not marker:
        return [source]
    _warn_of_near_misses(source, marker)
    chunks = []
    line, lead = 1, ""
    for text in source.text.split(marker):
        chunks.append(Source(source.name, text, line, lead))
        line += text.count("\n")
        lead = text.rpartition("\n")[2] + marker
    return chunks


def _warn_of_near_misses(source: Source, marker: str) -> None:
    """`// ---` may have been meant for `// -----`."""
    stem, rest = marker[:-2], marker[-2:]
    if not stem or source.text.count(stem) == source.text.count(marker):
        return
    from pyopt.cli.reporter import Reporter

    reporter = Reporter(source)
    for found in re.finditer(f"{re.escape(stem)}(?!{re.escape(rest)})", source.text):
        place = source.at(found.end())
        reporter.report(Diagnostic("warning", place, "near miss with file split marker"))


def write_output(path: str, pieces: Iterable[str]) -> None:
    try:
        if path == "-":
            _write(sys.stdout.buffer, pieces)
        elif _is_stream(path):
            with open(path, "ab") as stream:
                _write(stream, pieces)
        else:
            # `realpath` would drop a last slash, and make a file of a missing folder.
            _replace(os.path.realpath(path) if os.path.islink(path) else path, pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write output file '{path}': {error.strerror}") from None


def _is_stream(path: str) -> bool:
    """Such as a pipe, or `/dev/stdout`: a file behind that is open, so it must not be replaced."""
    is_descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


def _replace(path: str, pieces: Iterable[str]) -> None:
    temporary = os.path.join(os.path.dirname(path), f".pyopt-{os.urandom(6).hex()}")
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(path):
                open(path, "ab").close()  # a read-only file is refused
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            _write(file, pieces)
        os.replace(temporary, path)
    finally:
        if os.path.exists(temporary):
            os.remove(temporary)


def _write(file: BinaryIO, pieces: Iterable[str]) -> None:
    file.writelines(map(to_bytes, pieces))
    file.flush()
