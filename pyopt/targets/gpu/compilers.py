"""Starts the processes that `backend` runs in, and talks to them."""

from __future__ import annotations

import marshal
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from pyopt.ir.attribute import from_bytes
from pyopt.ir.batching import processes

if TYPE_CHECKING:
    from pyopt.targets.gpu.backend import Request

_COMMAND = [sys.executable, "-P", os.path.join(os.path.dirname(__file__), "backend.py")]
_spare: list[subprocess.Popen[bytes]] = []


class Answer(NamedTuple):
    codes: list[bytes]
    """Of the modules up to the first that failed."""
    said: str
    status: int


class Compiler:
    """It loads LLVM while its request is being written."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process

    def send(self, request: Request) -> None:
        assert self.process.stdin is not None
        with suppress(BrokenPipeError):  # its answer will say why
            self.process.stdin.write(marshal.dumps(cast("Any", request)))
            self.process.stdin.flush()

    def answer(self) -> Answer:
        output, errors = self.process.communicate()
        codes, stream = [], BytesIO(output)
        while stream.tell() < len(output):
            codes.append(marshal.load(stream))
        return Answer(codes, from_bytes(errors).strip(), self.process.returncode)


def answers(compilers: list[Compiler]) -> list[Answer]:
    """Listens to all at once, as a compiler stops while its pipe is full."""
    if len(compilers) == 1:
        return [compilers[0].answer()]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(len(compilers)) as pool:
        return list(pool.map(Compiler.answer, compilers))


def _start() -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    return subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, stderr=pipe)


def warm_up() -> None:
    """Have LLVM load while the input is read. A compiler that gets no request ends with pyopt."""
    if processes.get() > 1 and not _spare:
        _spare.append(_start())


@contextmanager
def started(count: int) -> Iterator[list[Compiler]]:
    with ExitStack() as stack:
        compilers = []
        for _ in range(count):
            is_ours = _spare and processes.get() > 1  # and not that of a worker's parent
            process = stack.enter_context(_spare.pop() if is_ours else _start())
            stack.callback(process.kill)
            compilers.append(Compiler(process))
        yield compilers
