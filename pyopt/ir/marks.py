"""Marks that a walk leaves on the ops and blocks that it has seen, in place of keeping a set."""

from __future__ import annotations

from itertools import count
from typing import Final

_MARKS: Final = count(1)


def new_mark() -> int:
    """One that no op or block has yet."""
    return next(_MARKS)
