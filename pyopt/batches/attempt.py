"""Decides whether a job suits batches, and tries it."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from pyopt.batches.merge import merge, merged_messages
from pyopt.batches.plan import BATCH_SIZE, plan_batches
from pyopt.batches.runner import Describe, Result, Runner
from pyopt.batches.sources import Ops, ParsedOps, TextOps
from pyopt.batches.workers import run_tasks
from pyopt.ir.batching import Abandoned
from pyopt.ir.core import Operation
from pyopt.ir.diagnostics import Diagnostic, IRError, handling
from pyopt.ir.locations import Source
from pyopt.ir.traits import SYMBOL_TABLE
from pyopt.parser.file import parse_source
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import ANY, Pass, Pipeline
from pyopt.printer.options import PrintOptions
from pyopt.printer.segments import MARK, Segment, SegmentPrinter, join_segments
from pyopt.spec.registry import find_op
from pyopt.spec.verifier import verify


class Done:
    def __init__(self, text: Iterable[str], messages: list[Any], caches: object = None) -> None:
        self.text = text
        self.messages = messages  # what `describe` made of each diagnostic
        self.caches = caches  # which take time to free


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
    together = _count_on_the_whole(steps)
    if pipeline.anchor not in (ANY, "builtin.module"):
        return None
    if together and pipeline.has_plugins:  # starting again would repeat what else they do
        return None
    if not options.allow_segments or _is_mostly_weights(source.text) or MARK in source.text:
        return None
    messages: list[Any] = []
    try:
        with handling(_abandon):
            ops: Ops = TextOps(source, allow_unregistered)
            batches = plan_batches(ops.entries, batch_size)
            if len(batches) < 2:  # but outlining may yet make many modules of one function
                together = _count_before(steps, _is_for_modules)
                if together in (0, len(steps)):
                    return None
            manager.announce(pipeline, ops.shell)
            if together:
                ops.entries.clear()  # they would add to the peak of memory
                with handling(lambda diagnostic: messages.append(describe(diagnostic))):
                    module = parse_source(source, allow_unregistered)
                    verify(module)
                    for step in steps[:together]:
                        manager.run_step(step, module)
                if together == len(steps):
                    if not manager.verify_each:
                        verify(module)
                    return Done(join_segments(_print_and_free(module, options)), messages)
                ops = ParsedOps(module, all(isinstance(s, Pipeline) for s in steps[together:]))
                batches = plan_batches(ops.entries, batch_size)
            runner = Runner(ops, steps[together:], manager, options, describe)
            header = runner.header(ops.shell)
            done = run_tasks(lambda n: tuple(runner.run(n, batches[n])), len(batches))
            results = [Result(*result) for result in done]
            segments = merge(header, results, [entry.name for entry in ops.entries])
            return Done(join_segments(segments), messages + merged_messages(results), runner)
    except (Abandoned, IRError):
        return None


def _print_and_free(module: Operation, options: PrintOptions) -> list[Segment]:
    """In this process, as workers would each copy the IR to free it."""
    printer = SegmentPrinter(options)
    return [printer.opening(module), *printer.consume(module.regions[0].entry.ops)]


def _count_before(steps: list[Pass | Pipeline], fits: Callable[[Pass | Pipeline], bool]) -> int:
    """How many come before the last run of steps that fit."""
    return next((n for n in range(len(steps), 0, -1) if not fits(steps[n - 1])), 0)


def _count_on_the_whole(steps: list[Pass | Pipeline]) -> int:
    """Each batch has its own copy of a helper, so only local passes may follow one that adds any."""
    earlier = steps[: max(_count_before(steps, _is_local) - 1, 0)]
    return max(
        _count_before(steps, lambda step: step.is_separable),
        _count_before(
            earlier, lambda step: isinstance(step, Pipeline) or not step.info.adds_helpers
        ),
    )


def _is_local(step: Pass | Pipeline) -> bool:
    return all(each.info.local for each in ([step] if isinstance(step, Pass) else step.passes()))


def _is_for_modules(step: Pass | Pipeline) -> bool:
    anchor = find_op(step.anchor) if isinstance(step, Pipeline) and step.is_separable else None
    return anchor is not None and anchor.traits & SYMBOL_TABLE != 0


def _is_mostly_weights(text: str) -> bool:
    """Batches would only copy them. The middle of such a file is in a very long line."""
    middle = len(text) // 2
    return text.find("\n", middle) - text.rfind("\n", 0, middle) > 100_000


def _abandon(_: Diagnostic) -> NoReturn:
    raise Abandoned
