"""Shares the chunks of a split input among worker processes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import redirect_stderr
from io import BytesIO, TextIOWrapper

from pyopt.batches.plan import MAX_BATCHES
from pyopt.batches.workers import run_tasks
from pyopt.ir.batching import Abandoned
from pyopt.ir.locations import Source

Process = Callable[[Source, list[Iterable[str]]], bool]
"""Adds a chunk's output to the list, and returns whether all went as it should."""


def process_quiet_chunks(chunks: list[Source], process: Process) -> list[str | None]:
    """Each chunk's output. One with anything to report gets None, to be done again in its turn."""

    def attempt(chunk: Source) -> str | None:
        outputs: list[Iterable[str]] = []
        said = BytesIO()
        with redirect_stderr(TextIOWrapper(said, errors="replace", write_through=True)):
            is_quiet = process(chunk, outputs) and not said.tell()
        return "".join([text for output in outputs for text in output]) if is_quiet else None

    size = len(chunks) // MAX_BATCHES + 1
    groups = [chunks[start : start + size] for start in range(0, len(chunks), size)]
    try:
        done = run_tasks(lambda n: list(map(attempt, groups[n])), len(groups))
    except Abandoned:
        return [None] * len(chunks)
    return [text for group in done for text in group]
