"""Parses, transforms and prints each part of the input, as the flags say."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import TYPE_CHECKING

from pyopt.cli.arguments import Settings
from pyopt.ir.batching import processes, reap_workers
from pyopt.ir.core import Operation, Value
from pyopt.ir.diagnostics import Diagnostic, IRError, emit, handling
from pyopt.ir.locations import Source
from pyopt.parser.file import parse_source
from pyopt.parser.pipeline import parse_options
from pyopt.passes.manager import Observer, PassManager
from pyopt.passes.options import UsageError
from pyopt.passes.pipeline import ANY, Pipeline
from pyopt.printer.file import print_file, print_op
from pyopt.printer.options import PrintOptions
from pyopt.spec.verifier import verify

if TYPE_CHECKING:
    from pyopt.cli.reporter import Reporter
    from pyopt.cli.timing import Timer

LARGE_INPUT = 200_000
"""Characters from which batches and worker processes pay."""
_PASSES_PER_READING = 5  # that take about as long as reading and printing do
_MAX_PROCESSES = 8

_WATCHING = """keep_names mlir_generate_reproducer mlir_pass_pipeline_crash_reproducer
    mlir_pass_statistics no_implicit_module print_diff remarks_filter remarks_filter_missed
    remarks_filter_passed run_reproducer verify_diagnostics verify_roundtrip verify_semantics""".split()
"""The settings that need to see a module whole."""


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _pipeline(settings: Settings) -> Pipeline:
    if settings.pass_pipeline is not None:
        if settings.passes:
            raise UsageError("'-pass-pipeline' option can't be used with individual pass options")
        return Pipeline.parse(settings.pass_pipeline)
    pipeline = Pipeline(ANY if settings.no_implicit_module else "builtin.module")
    for name, options in settings.passes:
        pipeline.add(name, parse_options(options))
    return pipeline


class Job:
    """What the settings ask for, applied to each part of the input."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        processes.set(1 if settings.mlir_disable_threading else min(_processors(), _MAX_PROCESSES))
        self.pipeline = _pipeline(settings)
        self.print_options = PrintOptions(
            generic=settings.mlir_print_op_generic,
            debug_info=settings.mlir_print_debuginfo,
            pretty_debug_info=settings.mlir_pretty_debuginfo,
            local_scope=settings.mlir_print_local_scope,
            skip_regions=settings.mlir_print_skip_regions,
            unique_ids=settings.mlir_print_unique_ssa_ids,
            value_users=settings.mlir_print_value_users,
            names_from_locations=settings.mlir_use_nameloc_as_prefix,
            hex_above=settings.mlir_print_elementsattrs_with_hex_if_larger,
            elide_elements_above=settings.mlir_elide_elementsattrs_if_larger,
            elide_resources_above=settings.mlir_elide_resource_strings_if_larger,
        )
        self.timer: Timer | None = None
        if settings.mlir_timing:
            from pyopt.cli.timing import Timer

            self.timer = Timer()
        self._reporter: Reporter | None = None
        self._caches: object = None  # the last ones are never freed
        self.observers = list(self._standing_observers())
        self.is_unwatched = not self.observers and not any(vars(settings)[k] for k in _WATCHING)
        self.latest = self.pipeline  # which a reproducer may have added to
        if not settings.run_reproducer:
            self._prepare(self.pipeline)

    def _standing_observers(self) -> Iterator[Observer]:
        settings = self.settings
        if any(value for key, value in vars(settings).items() if key.startswith("mlir_print_ir_")):
            from pyopt.cli.ir_dumps import IRDumper

            yield IRDumper(settings, self.print_options, self._report)
        if self.timer is not None:
            yield self.timer

    def _prepare(self, pipeline: Pipeline) -> None:
        self.latest = pipeline
        self._listen_for_remarks(pipeline)
        if self.settings.dump_pass_pipeline:
            count = len(pipeline.steps)
            print(f"Pass Manager with {count} passes:\n{pipeline.indented()}\n", file=sys.stderr)

    def _listen_for_remarks(self, pipeline: Pipeline) -> None:
        settings = self.settings
        filters = {
            "passed": settings.remarks_filter_passed or settings.remarks_filter,
            "missed": settings.remarks_filter_missed or settings.remarks_filter,
        }
        if not any(filters.values()):
            return
        from pyopt.cli.regexes import compile_regex

        try:
            patterns = {kind: compile_regex(text) for kind, text in filters.items() if text}
        except re.error as error:
            raise UsageError(f"the remarks filter is not a regular expression: {error}") from None

        def on_remark(kind: str, name: str, op: Operation, message: str) -> None:
            if kind in patterns and patterns[kind].fullmatch(name):
                text = f'[{kind.title()}] {name} | Category:{name} | Remark="{message}"'
                emit(Diagnostic("remark", op.loc, text))

        for step in pipeline.passes():
            step.report.on_remark = on_remark

    def timed(self, name: str) -> AbstractContextManager[None]:
        return nullcontext() if self.timer is None else self.timer.measuring(name)

    def process_ahead(self, chunks: list[Source]) -> list[str | None]:
        """The outputs of those chunks that worker processes can see to."""
        sizes = [len(chunk.text) for chunk in chunks]
        pays = max(sizes) < LARGE_INPUT <= sum(sizes) and self.is_unwatched
        if not pays or self.pipeline.has_plugins:
            return [None] * len(chunks)
        from pyopt.batches.chunks import process_quiet_chunks

        return process_quiet_chunks(chunks, self.process)

    def process(self, source: Source, outputs: list[Iterable[str]]) -> bool:
        """Adds the result to `outputs`. Returns whether all went as it should."""
        self._reporter = None  # a chunk may be done twice, the first time unheard
        expectations = None
        if self.settings.verify_diagnostics:
            from pyopt.cli.expectations import Expectations

            only_expected = self.settings.verify_diagnostics == "only-expected"
            expectations = Expectations(source, self.reporter(source), only_expected)
        report = expectations.report if expectations else lambda d: self.reporter(source).report(d)
        succeeded = True
        with handling(report):
            try:
                self._transform(source, outputs)
            except IRError as error:
                succeeded = False
                self._report(error)
        return expectations.finish() if expectations else succeeded

    def _report(self, error: IRError) -> None:
        """Takes its diagnostics, so that an error that is reported early is not reported again."""
        if error.diagnostics and self.settings.mlir_print_stacktrace_on_diagnostic:
            _note_stack(error)
        for diagnostic in error.diagnostics:
            emit(diagnostic)
        error.diagnostics = []

    def reporter(self, source: Source) -> Reporter:
        from pyopt.cli.reporter import Reporter

        if self._reporter is None or self._reporter.source is not source:
            settings = self.settings
            self._reporter = Reporter(
                source,
                settings.mlir_diagnostic_verbosity_level,
                notes=not settings.mlir_disable_diagnostic_notes,
                ops=settings.mlir_print_op_on_diagnostic,
                options=self.print_options,
            )
        return self._reporter

    def _in_batches(self, source: Source) -> Iterable[str] | None:
        from pyopt.batches.attempt import run_in_batches

        done = run_in_batches(
            source,
            self.pipeline,
            PassManager(self.settings.verify_each, self.observers),
            self.print_options,
            lambda diagnostic: self.reporter(source).describe(diagnostic),
            self.settings.allow_unregistered_dialect,
        )
        if done is None:
            return None
        self._caches = done.caches
        for message in done.messages:
            self.reporter(source).tell(message)
        if done.error is not None:
            raise done.error
        return done.text

    def _transform(self, source: Source, outputs: list[Iterable[str]]) -> None:
        settings = self.settings
        weight = 1 + len(self.pipeline.passes()) // _PASSES_PER_READING
        if len(source.text) * weight >= LARGE_INPUT and self.is_unwatched:
            text = self._in_batches(source)
            if text is not None:
                outputs += [text, "\n"]
                return
        names: dict[Value, str] = {}
        with self.timed("Parser"):
            op = self.parse(source, names if settings.keep_names or settings.print_diff else None)
        if settings.verify_roundtrip:
            self._check_round_trip(op)
        if settings.keep_names:
            from pyopt.printer.kept_names import KeptNames

            self.print_options.rename = KeptNames(names).rename
        pipeline, verify_each = self.pipeline, settings.verify_each
        if settings.run_reproducer:
            from pyopt.cli.reproducers import take_stored_pipeline

            pipeline, verify_each = take_stored_pipeline(source, pipeline, settings)
            self._prepare(pipeline)
        with ExitStack() as stack:
            watchers = [stack.enter_context(w) for w in self._watchers(source, names, verify_each)]
            PassManager(verify_each, [*watchers, *self.observers]).run(pipeline, op)
            if pipeline.steps and not verify_each:
                verify(op)  # custom forms can only be printed from valid IR
        with self.timed("Output"):
            outputs += [
                print_file(op, self.print_options, source.external_resources),
                "\n",
            ]

    def _watchers(
        self, source: Source, names: dict[Value, str], verify_each: bool
    ) -> Iterator[AbstractContextManager[Observer]]:
        """The observers that last for one part of the input."""
        settings = self.settings
        if settings.mlir_generate_reproducer or settings.mlir_pass_pipeline_crash_reproducer:
            from pyopt.cli.reproducers import Reproducer

            yield Reproducer(settings, source, verify_each)
        if settings.print_diff:
            from pyopt.cli.diffs import DiffPrinter

            yield nullcontext(DiffPrinter(names, self.print_options))
        if settings.verify_semantics:
            from pyopt.cli.semantics import SemanticsCheck

            yield SemanticsCheck(settings, self.reporter(source))

    def parse(self, source: Source, names: dict[Value, str] | None = None) -> Operation:
        settings = self.settings
        op = parse_source(
            source, settings.allow_unregistered_dialect, not settings.no_implicit_module, names
        )
        verify(op)
        return op

    def _check_round_trip(self, op: Operation) -> None:
        generic = PrintOptions(generic=True)
        reference = print_op(op, generic)
        for text in reference, print_op(op):
            if print_op(self.parse(Source("<round trip>", text)), generic) != reference:
                raise op.error("roundtrip testing roundtripped module differs from reference")

    def finish(self) -> None:
        reap_workers()
        if self.settings.mlir_pass_statistics:
            from pyopt.cli.timing import show_statistics

            show_statistics(
                self.latest.merged(), self.settings.mlir_pass_statistics_display == "list"
            )
        if self.timer is not None:
            as_list = self.settings.mlir_timing_display == "list"
            self.timer.show(as_list, as_json=self.settings.mlir_output_format == "json")


def _note_stack(error: IRError) -> None:
    import traceback

    stack = "".join(traceback.format_tb(error.__traceback__))
    error.note(error.diagnostics[-1].location, f"diagnostic emitted with trace:\n{stack}")
