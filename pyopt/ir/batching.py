"""What a pass may know of how the work is shared out. See `pyopt.batches`."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Final

from pyopt.ir.core import Operation

SIGKILL: Final = 9  # as the `signal` module is slow to import


class Abandoned(Exception):
    """The job cannot be done in batches."""


Request = tuple[int, bool, str, str]
"""For a numbered name: the step, whether that takes functions last to first, a stem, and a tag."""


class CurrentBatch:
    def __init__(self, number: int, module: Operation, borrowed: list[Operation]) -> None:
        self.number = number
        self.module = module
        self.borrowed = borrowed  # copies of declarations and globals that belong to other batches
        self.step = -1  # until the first pass
        self.requests: list[Request] = []


current_batch: ContextVar[CurrentBatch | None] = ContextVar("current_batch", default=None)
processes: ContextVar[int] = ContextVar("processes", default=1)
"""How many may work at once. The command raises it; the library does not."""


def require_whole_module() -> None:
    """For a separable pass to call where it turns to something that all functions share."""
    if current_batch.get() is not None:
        raise Abandoned
