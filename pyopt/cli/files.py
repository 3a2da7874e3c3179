"""Reading the input, and writing the output so that a failure loses nothing."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable
from typing import BinaryIO

from pyopt.ir.attribute import to_bytes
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
    chunks = []
    line = 1
    for text in source.text.split(marker):
        chunks.append(Source(source.name, text, line))
        line += text.count("\n")
    return chunks


def write_output(path: str, pieces: Iterable[str]) -> None:
    try:
        if path == "-":
            _write(sys.stdout.buffer, pieces)
        elif os.path.exists(path) and not stat.S_ISREG(os.stat(path).st_mode):
            with open(path, "wb") as device:
                _write(device, pieces)
        else:
            _replace(os.path.realpath(path), pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write output file '{path}': {error.strerror}") from None


def _replace(path: str, pieces: Iterable[str]) -> None:
    temporary = os.path.join(os.path.dirname(path), f".pyopt-{os.urandom(6).hex()}")
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(path):
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            _write(file, pieces)
        os.replace(temporary, path)
    finally:
        if os.path.exists(temporary):
            os.remove(temporary)


def _write(file: BinaryIO, pieces: Iterable[str]) -> None:
    file.writelines(map(to_bytes, pieces))
    file.flush()
