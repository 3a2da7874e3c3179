"""Runs numbered tasks in forked processes, which inherit all that the tasks need."""

from __future__ import annotations

import gc
import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import Any, BinaryIO, NoReturn

from pyopt.ir.batching import Abandoned, ending_workers, processes, reap_workers

_TASKS_PER_WORKER = 4  # fewer do not repay a fork, unless they are slow
_SLOW_SECONDS = 0.04
_SAMPLE = 4
_PATIENCE = 200_000  # new objects
_IMPORTED = 60_000  # if the first task makes no more objects, they are mostly those of dialects


class _Collector:
    """Collects after each task while tasks leave cycles behind. Else it would only visit caches."""

    def __init__(self) -> None:
        self.threshold = 0
        self.has_started = False

    def tidy(self) -> None:
        count = gc.get_count()[0]
        if not self.has_started and count < _IMPORTED:
            gc.freeze()
        elif count > self.threshold:
            self.threshold = 0 if gc.collect(0) else _PATIENCE
        self.has_started = True


_collector = _Collector()


def run_tasks(
    task: Callable[[int], Any], count: int, may_fork: Callable[[list[Any]], bool] | None = None
) -> list[Any]:
    """`[task(0), task(1), ...]`, for results that `marshal` can carry, and at most 2,048 tasks.

    Each process takes its tasks in rising order. If one raises, so does this. `may_fork` decides from
    the first few results whether to share out the rest.
    """
    gc.freeze()  # so that collecting after each task looks at nothing older
    most = processes.get() if hasattr(os, "fork") else 1
    results: list[Any] = []
    if may_fork is not None:
        results = [_run(task, number) for number in range(min(_SAMPLE, count))]
        most = most if may_fork(results) else 1
    workers = min(most, (count - len(results)) // _TASKS_PER_WORKER)
    while workers < 2 and len(results) < count:
        start = perf_counter()
        results.append(_run(task, len(results)))
        if perf_counter() - start > _SLOW_SECONDS:
            workers = min(most, count - len(results))
    return results + (_share(task, range(len(results), count), workers) if workers > 1 else [])


def _share(task: Callable[[int], Any], numbers: range, workers: int) -> list[Any]:
    reap_workers()
    leader = os.getpid()
    queue, filler = os.pipe()
    with open(filler, "wb") as file:  # no pipe holds less than this
        file.write(b"".join([number.to_bytes(2) for number in numbers]))
    children: dict[int, BinaryIO] = {}
    results: list[tuple[int, Any]] = []
    try:
        with suppress(OSError):  # fewer workers will do
            while len(children) < workers - 1:
                reader, writer = os.pipe()
                with open(writer, "wb") as answer:
                    pid = os.fork()
                    if pid == 0:
                        os.close(reader)
                        _serve(task, queue, leader, answer)
                children[pid] = open(reader, "rb")  # noqa: SIM115
        results = _drain(task, queue, leader)
        for pipe in children.values():
            while size := int.from_bytes(pipe.read(8)):
                data = pipe.read(size)
                if len(data) == size:  # or it was killed meanwhile
                    results.append(marshal.loads(data))
    finally:
        os.close(queue)
        for pipe in children.values():
            pipe.close()
        ending_workers.extend(children)
        if len(results) < len(numbers):
            reap_workers()
    if len(results) < len(numbers):
        raise Abandoned
    return [result for _, result in sorted(results)]


def _run(task: Callable[[int], Any], number: int) -> Any:
    token = processes.set(1)
    try:
        result = task(number)
    finally:
        processes.reset(token)
    _collector.tidy()
    return result


def _drain(task: Callable[[int], Any], queue: int, leader: int) -> list[tuple[int, Any]]:
    """A worker stops if the process that forked it has been killed."""
    results = []
    try:
        while leader in (os.getpid(), os.getppid()) and (ticket := os.read(queue, 2)):
            number = int.from_bytes(ticket)
            results.append((number, _run(task, number)))
    finally:
        os.read(queue, 1 << 16)  # after a failure, the others may as well stop
    return results


def _serve(task: Callable[[int], Any], queue: int, leader: int, answer: BinaryIO) -> NoReturn:
    try:
        for result in _drain(task, queue, leader):
            data = marshal.dumps(result)
            answer.write(len(data).to_bytes(8))
            answer.write(data)
        answer.close()
    finally:
        os._exit(0)
