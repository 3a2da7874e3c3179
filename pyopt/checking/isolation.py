"""Runs untrusted machine code in a child process, with limits."""

from __future__ import annotations

import os
import pickle
import resource
import signal
import sys
import tempfile
from collections.abc import Callable
from typing import BinaryIO, Generic, NamedTuple, NoReturn, TypeVar

from pyopt.targets.jit import runtime

T = TypeVar("T")

_LIMITS = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: 1 << 30, resource.RLIMIT_DATA: 8 << 30}
_FATAL = ("SIGALRM", "SIGINT", "SIGXFSZ", "SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGABRT")
MOST_PRINTED = 1 << 24


class Ended(NamedTuple, Generic[T]):
    """`status` is the exit status, or minus the signal. `value` is None if the work did not finish."""

    value: T | None
    status: int
    printed: str

    @property
    def timed_out(self) -> bool:
        return self.status == -signal.SIGALRM

    def describe(self) -> str:
        if self.status >= 0:
            return f"exits with status {self.status}"
        return f"crashes with {signal.Signals(-self.status).name}"


def in_child(work: Callable[[], T], seconds: float) -> Ended[T]:
    """An exception in `work` is raised here."""
    sys.stdout.flush()
    sys.stderr.flush()
    runtime.flush()
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as answer:
        child = os.fork()
        if not child:
            _serve(work, seconds, printed, answer)
        try:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        except KeyboardInterrupt:
            os.kill(child, signal.SIGKILL)
            raise
        printed.seek(0)
        answer.seek(0)
        value = pickle.load(answer) if status == 0 and answer.peek(1) else None
        if isinstance(value, Exception):
            raise value
        return Ended(value, status, printed.read(MOST_PRINTED).decode("latin-1"))


def _serve(
    work: Callable[[], object], seconds: float, printed: BinaryIO, answer: BinaryIO
) -> NoReturn:
    status = 1
    try:
        nothing = os.open(os.devnull, os.O_RDWR)
        for source, target in (nothing, 0), (printed.fileno(), 1), (nothing, 2):
            os.dup2(source, target)
        for name in _FATAL:  # machine code never checks Python's handlers
            signal.signal(signal.Signals[name], signal.SIG_DFL)
        for kind, limit in _LIMITS.items():
            soft, hard = resource.getrlimit(kind)
            if soft == resource.RLIM_INFINITY or soft > limit:
                resource.setrlimit(kind, (limit, hard))
        runtime.flush_each_line()
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            value = work()
        except Exception as error:
            value = error
        signal.setitimer(signal.ITIMER_REAL, 0)
        pickle.dump(value, answer, pickle.HIGHEST_PROTOCOL)
        answer.flush()
        status = 0
    finally:
        os._exit(status)
