"""Starts the processes that `backend` runs in, and talks to them."""

from __future__ import annotations

import gc
import marshal
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple, cast

from pyopt.grammar.tables import PACKAGE
from pyopt.ir.attribute import from_bytes
from pyopt.ir.batching import SIGKILL, current_batch, processes
from pyopt.targets.gpu.backend import DONE, Request, main

_SERVE = (
    "import sys; sys.path[:] = sys.argv[1:]; from pyopt.targets.gpu.backend import main; main()"
)


class Answer(NamedTuple):
    codes: list[bytes]
    """Empty if a module failed."""
    finished: int
    said: str
    status: int | None


def _spawn() -> Any:
    from subprocess import PIPE, Popen

    command = [sys.executable, "-I", "-S", "-c", _SERVE, *sys.path, os.path.dirname(PACKAGE)]
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE)


class _Fork:
    """As `_spawn`, but ready 20 ms sooner, as it has Python's own modules already."""

    def __init__(self) -> None:
        pipes = os.pipe(), os.pipe()[::-1], os.pipe()[::-1]
        self.pid = os.fork()
        for number, (theirs, ours) in enumerate(pipes):
            if self.pid == 0:
                os.dup2(theirs, number)
                os.close(ours)
            if self.pid or theirs != number:
                os.close(theirs)
        if self.pid == 0:
            gc.freeze()
            gc.enable()
            main()
        self.stdin, self.stdout, self.stderr = map(open, [p[1] for p in pipes], ["wb", "rb", "rb"])
        self.status: int | None = None

    def wait(self) -> int:
        if self.status is None:
            self.status = 0  # as Popen has it, if SIGCHLD is ignored
            with suppress(ChildProcessError):
                self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.status

    def kill(self) -> None:
        if self.status is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, SIGKILL)


class Compiler:
    """It loads LLVM while its first request is being written."""

    def __init__(self, process: Any) -> None:
        self.process = process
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
        self.process.kill()
        self.process.wait()
        for pipe in self.process.stdin, self.process.stdout, self.process.stderr:
            with suppress(BrokenPipeError):
                pipe.close()


_idle: list[Compiler] = []
"""They end with pyopt."""


def warm_up() -> None:
    """Have LLVM load while the input is read."""
    if processes.get() > 1 and not _idle:
        _idle.append(Compiler(_Fork() if hasattr(os, "fork") else _spawn()))


@contextmanager
def started(count: int, options: list[str]) -> Iterator[list[Compiler]]:
    """The command keeps them for later, and the library does not."""
    compilers = [compiler for compiler in _idle if compiler.suits(options)][:count]
    with ExitStack() as stack:
        for compiler in compilers:
            _idle.remove(compiler)
        compilers += [Compiler(_spawn()) for _ in range(count - len(compilers))]
        for compiler in compilers:
            stack.callback(compiler.close)
        yield compilers
        if processes.get() > 1 or current_batch.get() is not None:
            stack.pop_all()
            _idle.extend(compilers)
