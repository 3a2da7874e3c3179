"""The `pyopt` command."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import chain

from pyopt.cli.arguments import Settings, read_settings
from pyopt.cli.files import read_source, split_source, write_output
from pyopt.cli.job import Job


def run(argv: Sequence[str]) -> int:
    settings = read_settings(argv)
    if settings.color:
        from pyopt.cli import terminal

        terminal.use_colors = settings.color == "true"
    if _answer_question(settings):
        return 0
    job = Job(settings)
    if settings.input == "-" and os.isatty(0):
        print("(processing input from stdin now, hit ctrl-c/ctrl-d to interrupt)", file=sys.stderr)
    source = read_source(settings.input)
    succeeded = True
    outputs: list[Iterable[str]] = []
    with ExitStack() as stack:
        if sys.stderr.isatty():
            from pyopt.cli.progress import Progress

            job.observers.insert(0, stack.enter_context(Progress(source.name)))
        if settings.compare_with is not None:
            from pyopt.cli.semantics import compare_files

            return compare_files(job, source)
        chunks = split_source(source, settings.split_input_file)
        for number, text in enumerate(job.process_ahead(chunks)):
            if number:
                outputs.append([settings.output_split_marker, "\n"])
            if text is None:
                succeeded &= job.process(chunks[number], outputs)
            else:
                outputs.append([text])
    if succeeded or settings.o == "-":
        with job.timed("Output"):
            write_output(settings.o, chain.from_iterable(outputs))
    job.finish()
    return 0 if succeeded else 1


def _answer_question(settings: Settings) -> bool:
    """Whether the flags ask about pyopt itself, rather than for work."""
    if settings.show_dialects or settings.list_passes:
        from pyopt.cli.help import list_dialects, list_passes

        list_dialects() if settings.show_dialects else list_passes()
    elif settings.completion or settings.complete is not None:
        from pyopt.cli.completion import SCRIPTS, continuations

        lines = [SCRIPTS[settings.completion]] if settings.completion else None
        sys.stdout.writelines(f"{line}\n" for line in lines or continuations(settings.complete))
    else:
        return False
    return True
