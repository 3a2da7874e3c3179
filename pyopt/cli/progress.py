"""A status line for a run that takes more than a moment. It is shown only on a terminal."""

from __future__ import annotations

import os
import signal
import sys
import time
from typing import Any

from pyopt.ir.core import Operation
from pyopt.passes.manager import Observer
from pyopt.passes.pipeline import Pass, Pipeline

_DELAY = 1.0
_INTERVAL = 0.2
_ERASE_LINE = "\r\x1b[K"


class Progress(Observer):
    """Stands in for `sys.stderr` while it lasts, to erase the line before anything else is written.

    A timer signal draws it, so a short run loads nothing for it, and no thread is alive at a fork.
    """

    def __init__(self, file: str) -> None:
        self.stream = sys.stderr
        self.start = time.monotonic()
        self.file = file
        self.numbers: dict[Pass, int] = {}
        self.current: tuple[Pass, Operation] | None = None
        self.is_shown = False

    def __enter__(self) -> Progress:
        if os.environ.get("TERM") != "dumb":
            sys.stderr = self
            signal.signal(signal.SIGALRM, self._draw)
            signal.setitimer(signal.ITIMER_REAL, _DELAY, _INTERVAL)
        return self

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        sys.stderr = self.stream
        self._erase()

    def __getattr__(self, name: str) -> Any:
        self._erase()
        return getattr(self.stream, name)

    def before_pipeline(self, pipeline: Pipeline, op: Operation) -> None:
        self.numbers = {step: number for number, step in enumerate(pipeline.passes(), 1)}

    def before_pass(self, step: Pass, op: Operation) -> None:
        self.current = step, op

    def _draw(self, *_: object) -> None:
        activity = self.file
        if self.current is not None:
            step, op = self.current
            activity = (
                f"pass {self.numbers.get(step, 0)} of {len(self.numbers)}: {step.describe_on(op)}"
            )
        text = f"pyopt: {time.monotonic() - self.start:.0f} s, {activity}"
        text = "".join(char if char.isascii() and char.isprintable() else "?" for char in text)
        self.is_shown = True
        self._write(_ERASE_LINE + text[: (os.get_terminal_size(2).columns or 80) - 1])

    def _erase(self) -> None:
        if self.is_shown:
            self.is_shown = False
            self._write(_ERASE_LINE)

    def _write(self, text: str) -> None:
        os.write(2, text.encode())  # a signal handler must not enter a buffered stream
