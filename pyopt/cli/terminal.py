"""Text for people: coloured by rich on a terminal, and plain anywhere else."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TextIO

from pyopt.ir.attribute import to_bytes

Line = list[tuple[str, str]]
"""Pieces of text, each with a rich style or ""."""

use_colors: bool | None = None
"""What --color says, if it is given."""


def show(lines: Iterable[Line], stream: TextIO) -> None:
    if not (stream.isatty() if use_colors is None else use_colors):
        write_plain("".join(["".join([text for text, _ in line]) + "\n" for line in lines]), stream)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, soft_wrap=True, force_terminal=use_colors)
    for line in lines:
        console.print(
            Text.assemble(
                *[(to_bytes(text).decode(errors="replace"), style) for text, style in line]
            )
        )


def write_plain(text: str, stream: TextIO) -> None:
    """As UTF-8 whatever the locale, with bytes of the input that were not UTF-8 as they were."""
    stream.flush()
    stream.buffer.write(to_bytes(text))
    stream.buffer.flush()
