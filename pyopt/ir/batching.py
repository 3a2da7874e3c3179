"""What passes and the command may know of how the work is shared out. See `pyopt.batches`."""

from __future__ import annotations

import os
from contextlib import suppress
from contextvars import ContextVar
from typing import Final

from pyopt.ir.attributes import StringAttr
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
        self.stand_ins: set[str] = set()  # those that are declarations in place of definitions
        self.step = -1  # until the first pass
        self.requests: list[Request] = []
        self.helpers: dict[str, bool] = {}  # each with `backwards`; see `note_helper`


current_batch: ContextVar[CurrentBatch | None] = ContextVar("current_batch", default=None)
processes: ContextVar[int] = ContextVar("processes", default=1)
"""How many may work at once. The command raises it; the library does not."""
ending_workers: Final[list[int]] = []
"""Those that have answered. Each takes milliseconds to exit, in which the output can be written."""


def reap_workers() -> None:
    while ending_workers:
        pid = ending_workers.pop()
        with suppress(OSError):  # it is gone already if SIGCHLD is ignored
            if os.waitpid(pid, os.WNOHANG)[0] == 0:
                os.kill(pid, SIGKILL)
                os.waitpid(pid, 0)


def require_whole_module() -> None:
    """For a separable pass to call where it turns to something that all functions share."""
    if current_batch.get() is not None:
        raise Abandoned


def require_original(table: Operation, name: str) -> None:
    """For code that may look at more of a function than its signature."""
    batch = current_batch.get()
    if batch is not None and name in batch.stand_ins and table is batch.module:
        raise Abandoned


def note_helper(table: Operation, name: str, backwards: bool) -> None:
    """A function has been put before its first caller, or with `backwards` before its last."""
    batch = current_batch.get()
    if batch is not None and table is batch.module:
        batch.helpers[name] = backwards


def copied_helpers() -> list[Operation]:
    """Those added so far, of which other batches may have copies."""
    batch = current_batch.get()
    if batch is None or not batch.helpers:
        return []
    names = {StringAttr.get(name) for name in batch.helpers}
    return [op for op in batch.module.regions[0].entry.ops if op.attrs.get("sym_name") in names]
