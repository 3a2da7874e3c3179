"""Reading the input, and writing the output so that a failure loses nothing."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable
from typing import BinaryIO

from pyopt.ir.attribute import to_bytes
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import FileLoc, Source
from pyopt.passes.options import UsageError


def read_source(path: str) -> Source:
    name = "<stdin>" if path == "-" else path
    text = ""
    try:
        target = 0 if path == "-" else path
        with open(
            target, encoding="utf-8-sig", errors="surrogateescape", newline="", closefd=target != 0
        ) as file:
            # One read would hold the file twice over, where `+=` grows the string in place.
            for part in iter(lambda: file.read(1 << 20), ""):
                text += part
    except OSError as error:
        raise UsageError(f"cannot open input file '{path}': {error.strerror}") from None
    start = FileLoc.get(name, 1, 1)
    if text.startswith("ML\udcefR"):
        advice = "convert it to text with mlir-opt"
        raise error_at(start, f"the input is MLIR bytecode, which pyopt cannot read; {advice}")
    if "\0" in text[:4]:
        raise error_at(start, "the input is UTF-16, or not text at all; save it as UTF-8")
    return Source(name, text)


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
