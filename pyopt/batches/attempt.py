"""Decides whether a job suits batches, and tries it."""

from collections.abc import Iterable
from typing import Any, NamedTuple, NoReturn

from pyopt.batches.merge import merge, merged_messages
from pyopt.batches.plan import BATCH_SIZE, plan_batches
from pyopt.batches.runner import Describe, Runner
from pyopt.batches.sources import Ops, ParsedOps, TextOps
from pyopt.batches.stages import (
    Step,
    count_before_ignoring_calls,
    count_before_inner_modules,
    count_before_separable,
)
from pyopt.ir.batching import Abandoned
from pyopt.ir.core import Operation
from pyopt.ir.diagnostics import Diagnostic, IRError, handling
from pyopt.ir.locations import Source
from pyopt.parser.file import parse_source
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import ANY, Pipeline
from pyopt.printer.joining import join_segments
from pyopt.printer.names import MARK
from pyopt.printer.options import PrintOptions
from pyopt.printer.segments import Segment, SegmentPrinter, frame_of
from pyopt.spec.verifier import verify


class Done(NamedTuple):
    text: Iterable[str]
    messages: list[Any]  # what `describe` made of each diagnostic
    error: IRError | None = None  # which follows the messages, in place of the text
    caches: object = None  # which take time to free


def run_in_batches(
    source: Source,
    pipeline: Pipeline,
    manager: PassManager,
    options: PrintOptions,
    describe: Describe,
    allow_unregistered: bool = False,
    batch_size: int = BATCH_SIZE,
) -> Done | None:
    """None if the job has to be done in the plain way."""
    steps = pipeline.merged().steps
    together = count_before_separable(steps, pipeline.has_plugins)
    if pipeline.anchor not in (ANY, "builtin.module"):
        return None
    if not options.allow_segments or _is_mostly_weights(source.text) or MARK in source.text:
        return None
    messages: list[Any] = []
    try:
        with handling(_abandon):
            ops: Ops = TextOps(source, allow_unregistered)
            following = max(together, count_before_ignoring_calls(steps))
            may_cut = following < max(len(steps), 1) and not pipeline.has_plugins
            batches, is_cut = plan_batches(ops.entries, batch_size, may_cut)
            if is_cut:
                together = following
            elif len(batches) < 2:
                together = _count_for_one_batch(steps, options, len(ops.entries))
                if not together:
                    return None
            # Starting again would repeat what else plugins do, and `distinct` would make it so.
            if together and (pipeline.has_plugins or "distinct[" in source.text):
                return None
            manager.announce(pipeline, ops.shell)
            if together:
                ops.entries.clear()  # they would add to the peak of memory
                try:
                    with handling(lambda diagnostic: messages.append(describe(diagnostic))):
                        module = _run_on_the_whole(
                            source, steps[:together], manager, allow_unregistered
                        )
                except IRError as error:
                    return Done((), messages, error)
                if together == len(steps):
                    if not manager.verify_each:
                        verify(module)
                    return Done(join_segments(_print_and_free(module, options)), messages)
                ops = ParsedOps(module, all(isinstance(s, Pipeline) for s in steps[together:]))
                batches, _ = plan_batches(ops.entries, batch_size, following <= together)
            runner = Runner(ops, steps[together:], manager, options, describe)
            frame = frame_of(ops.shell, options)
            results = runner.run_all(batches)
            segments = merge(frame, results, [entry.name for entry in ops.entries])
            return Done(join_segments(segments), messages + merged_messages(results), None, runner)
    except (Abandoned, IRError):
        return None


def _count_for_one_batch(steps: list[Step], options: PrintOptions, symbols: int) -> int:
    """How many steps to run on the whole module, if what is left then gains from going in parts."""
    count = count_before_inner_modules(steps)  # outlining may make many modules of one function
    if 0 < count < len(steps):
        return count
    prints_much = options.debug_info or options.generic
    return len(steps) if prints_much and symbols > 1 else 0


def _run_on_the_whole(
    source: Source, steps: list[Step], manager: PassManager, allow_unregistered: bool
) -> Operation:
    module = parse_source(source, allow_unregistered)
    verify(module)
    for step in steps:
        manager.run_step(step, module)
    return module


def _print_and_free(module: Operation, options: PrintOptions) -> list[Segment]:
    """In this process, as workers would each copy the IR to free it."""
    opening, closing = frame_of(module, options)
    return [opening, *SegmentPrinter(options).consume(module.regions[0].entry.ops), closing]


def _is_mostly_weights(text: str) -> bool:
    """Batches would only copy them. The middle of such a file is in a very long line."""
    middle = len(text) // 2
    return text.find("\n", middle) - text.rfind("\n", 0, middle) > 100_000


def _abandon(_: Diagnostic) -> NoReturn:
    raise Abandoned
