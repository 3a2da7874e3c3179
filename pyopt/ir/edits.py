"""Counts edits to any IR, so that a pass that made none need not be verified."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64


@final
class _Edits:
    """Of ops, blocks, operands and attributes. A pass that retypes a value makes one of those too."""

    def __init__(self) -> None:
        self.count: i64 = 0


EDITS: Final = _Edits()
