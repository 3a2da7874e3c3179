"""Hearing of edits to any IR, to know what still holds of it."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64


@final
class _Edits:
    """Of ops, blocks, operands and attributes. A pass that retypes a value makes one of those too.

    A pass that made none need not be verified.
    """

    def __init__(self) -> None:
        self.count: i64 = 0


EDITS: Final = _Edits()


class UseWatcher:
    """A summary that rests on its op's result having one use."""

    def gained_use(self) -> None:
        raise NotImplementedError
