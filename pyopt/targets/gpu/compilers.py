"""Starts the processes that `backend` runs in, and talks to them."""

from __future__ import annotations

import marshal
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple, cast

from pyopt.grammar.tables import PACKAGE
from pyopt.ir.attribute import from_bytes
from pyopt.ir.batching import current_batch, processes
from pyopt.targets.gpu.backend import DONE, Request

_SERVE = (
    "import sys; sys.path[:] = sys.argv[1:]; from pyopt.targets.gpu.backend import main; main()"
)


class Answer(NamedTuple):
    codes: list[bytes]
    """Empty if a module failed."""
    finished: int
    said: str
    status: int | None


class Compiler:
    """It loads LLVM while its first request is being written."""

    def __init__(self) -> None:
        folders = [*sys.path, os.path.dirname(PACKAGE)]
        command = [sys.executable, "-I", "-S", "-c", _SERVE, *folders]
        pipe = subprocess.PIPE
        self.process: Any = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        self.owner = os.getpid()  # a forked worker cannot share it
        self.options: list[str] | None = None
        self.asked = 0

    def suits(self, options: list[str]) -> bool:
        return self.owner == os.getpid() and self.options in (None, options)

    def send(self, request: Request) -> None:
        self.options, self.asked = request["options"], len(request["modules"])
        with suppress(BrokenPipeError):  # its answer will say why
            self.process.stdin.write(marshal.dumps(cast("Any", request)))
            self.process.stdin.flush()

    def answer(self) -> Answer:
        said, finished = b"", 0
        while finished < self.asked and (line := self.process.stderr.readline()):
            finished += line.endswith(DONE)
            said += line.removesuffix(DONE)
        if finished < self.asked:
            return Answer([], finished, from_bytes(said).strip(), self.process.wait())
        return Answer(marshal.load(self.process.stdout), finished, from_bytes(said).strip(), None)

    def close(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()


_idle: list[Compiler] = []
"""They end with pyopt."""


def warm_up() -> None:
    """Have LLVM load while the input is read."""
    if processes.get() > 1 and not _idle:
        _idle.append(Compiler())


@contextmanager
def started(count: int, options: list[str]) -> Iterator[list[Compiler]]:
    """A batch leaves them for the next one."""
    compilers = [compiler for compiler in _idle if compiler.suits(options)][:count]
    with ExitStack() as stack:
        for compiler in compilers:
            _idle.remove(compiler)
        compilers += [Compiler() for _ in range(count - len(compilers))]
        for compiler in compilers:
            stack.callback(compiler.close)
        yield compilers
        if current_batch.get() is not None:
            stack.pop_all()
            _idle.extend(compilers)
