"""The `pyopt` command."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import TYPE_CHECKING, NoReturn

from pyopt.cli.arguments import Settings, read_settings
from pyopt.cli.files import read_source, split_source, write_output
from pyopt.cli.process import run_and_exit
from pyopt.ir.core import Operation
from pyopt.ir.diagnostics import Diagnostic, IRError, emit, handling
from pyopt.ir.locations import Source
from pyopt.parser.file import parse_source
from pyopt.parser.pipeline import parse_options
from pyopt.passes.manager import Observer, PassManager
from pyopt.passes.options import UsageError
from pyopt.passes.pipeline import ANY, Pipeline
from pyopt.printer.file import print_file, print_op
from pyopt.printer.options import PrintOptions
from pyopt.spec.registry import dialect_modules
from pyopt.spec.verifier import verify

if TYPE_CHECKING:
    from pyopt.cli.reporter import Reporter
    from pyopt.cli.timing import Timer


def main() -> NoReturn:
    run_and_exit("pyopt", run)


def run(argv: Sequence[str]) -> int:
    settings = read_settings(argv)
    if settings.show_dialects:
        print("Available Dialects: " + ",".join(sorted(dialect_modules())))
        return 0
    if settings.list_passes:
        from pyopt.cli.help import list_passes

        list_passes()
        return 0
    job = Job(settings)
    if settings.input == "-" and sys.stdin.isatty():
        print("(processing input from stdin now, hit ctrl-c/ctrl-d to interrupt)", file=sys.stderr)
    succeeded = True
    outputs: list[Iterable[str]] = []
    for number, chunk in enumerate(
        split_source(read_source(settings.input), settings.split_input_file)
    ):
        if number:
            outputs.append([settings.output_split_marker, "\n"])
        succeeded &= job.process(chunk, outputs)
    if succeeded or settings.o == "-":
        with job.timed("Output"):
            write_output(settings.o, chain.from_iterable(outputs))
    job.finish()
    return 0 if succeeded else 1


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
        self.observers: list[Observer] = []
        self.timer: Timer | None = None
        if any(value for key, value in vars(settings).items() if key.startswith("mlir_print_ir_")):
            from pyopt.cli.ir_dumps import IRDumper

            self.observers.append(IRDumper(settings, self.print_options))
        if settings.mlir_timing:
            from pyopt.cli.timing import Timer

            self.timer = Timer(self.pipeline)
            self.observers.append(self.timer)
        self._listen_for_remarks()
        if settings.dump_pass_pipeline:
            count = len(self.pipeline.steps)
            print(
                f"Pass Manager with {count} passes:\n{self.pipeline.indented()}\n", file=sys.stderr
            )

    def _listen_for_remarks(self) -> None:
        settings = self.settings
        filters = {
            "passed": settings.remarks_filter_passed or settings.remarks_filter,
            "missed": settings.remarks_filter_missed or settings.remarks_filter,
        }
        try:
            patterns = {kind: re.compile(text) for kind, text in filters.items() if text}
        except re.error as error:
            raise UsageError(f"the remarks filter is not a regular expression: {error}") from None

        def on_remark(kind: str, name: str, op: Operation, message: str) -> None:
            if kind in patterns and patterns[kind].fullmatch(name):
                text = f'[{kind.title()}] {name} | Category:{name} | Remark="{message}"'
                emit(Diagnostic("remark", op.loc, text))

        for step in self.pipeline.passes() if patterns else ():
            step.report.on_remark = on_remark

    def timed(self, name: str) -> AbstractContextManager[None]:
        return nullcontext() if self.timer is None else self.timer.measuring(name)

    def process(self, source: Source, outputs: list[Iterable[str]]) -> bool:
        """Adds the result to `outputs`. Returns whether all went as it should."""
        expectations = None
        if self.settings.verify_diagnostics:
            from pyopt.cli.expectations import Expectations

            only_expected = self.settings.verify_diagnostics == "only-expected"
            expectations = Expectations(source, self._reporter(source), only_expected)
        report = expectations.report if expectations else lambda d: self._reporter(source).report(d)
        succeeded = True
        with handling(report):
            try:
                self._transform(source, outputs)
            except IRError as error:
                succeeded = False
                if self.settings.mlir_print_stacktrace_on_diagnostic:
                    _note_stack(error)
                for diagnostic in error.diagnostics:
                    report(diagnostic)
        return expectations.finish() if expectations else succeeded

    def _reporter(self, source: Source) -> Reporter:
        from pyopt.cli.reporter import Reporter

        settings = self.settings
        return Reporter(
            source,
            settings.mlir_diagnostic_verbosity_level,
            notes=not settings.mlir_disable_diagnostic_notes,
            ops=settings.mlir_print_op_on_diagnostic,
            options=self.print_options,
        )

    def _transform(self, source: Source, outputs: list[Iterable[str]]) -> None:
        settings = self.settings
        with self.timed("Parser"):
            op = self._parse(source)
        if settings.verify_roundtrip:
            self._check_round_trip(op)
        PassManager(settings.verify_each, self.observers).run(self.pipeline, op)
        if self.pipeline.steps and not settings.verify_each:
            verify(op)  # custom forms can only be printed from valid IR
        with self.timed("Output"):
            outputs += [print_file(op, self.print_options, source.external_resources), "\n"]

    def _parse(self, source: Source) -> Operation:
        settings = self.settings
        op = parse_source(
            source, settings.allow_unregistered_dialect, not settings.no_implicit_module
        )
        verify(op)
        return op

    def _check_round_trip(self, op: Operation) -> None:
        generic = PrintOptions(generic=True)
        reference = print_op(op, generic)
        for text in reference, print_op(op):
            if print_op(self._parse(Source("<round trip>", text)), generic) != reference:
                raise op.error("roundtrip testing roundtripped module differs from reference")

    def finish(self) -> None:
        if self.settings.mlir_pass_statistics:
            from pyopt.cli.timing import show_statistics

            show_statistics(
                self.pipeline.merged(), self.settings.mlir_pass_statistics_display == "list"
            )
        if self.timer is not None:
            as_list = self.settings.mlir_timing_display == "list"
            self.timer.show(as_list, as_json=self.settings.mlir_output_format == "json")


def _note_stack(error: IRError) -> None:
    import traceback

    stack = "".join(traceback.format_tb(error.__traceback__))
    error.note(error.diagnostics[-1].location, f"diagnostic emitted with trace:\n{stack}")
