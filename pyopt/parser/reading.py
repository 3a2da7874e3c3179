"""Reads a file as it was saved."""

from __future__ import annotations

from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import FileLoc, Source


def read_file(path: str | int, name: str) -> Source:
    """Bytes that are not UTF-8 are kept, so a comment or a string may have them."""
    text = ""
    owned = isinstance(path, str)
    with open(
        path, encoding="utf-8-sig", errors="surrogateescape", newline="", closefd=owned
    ) as file:
        # One read would hold the file twice over, where the interpreter's `+=` grows it in place.
        # Small parts reuse the same memory. They grow, as `+=` copies under a debugger.
        while True:  # Python 3.11 does not optimize a loop with a condition
            part = file.read(max(1 << 16, len(text) >> 6))
            if not part:
                break
            text += part
    start = FileLoc.get(name, 1, 1)
    if text.startswith("ML\udcefR"):
        advice = "convert it to text with mlir-opt"
        raise error_at(start, f"the input is MLIR bytecode, which pyopt cannot read; {advice}")
    if "\0" in text[:4]:
        raise error_at(start, "the input is UTF-16, or not text at all; save it as UTF-8")
    return Source(name, text)
