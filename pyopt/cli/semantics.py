"""--verify-semantics and --compare-with."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from pyopt.cli.arguments import Settings
from pyopt.cli.files import read_source, split_source
from pyopt.cli.reporter import Reporter
from pyopt.cli.terminal import show
from pyopt.ir import Diagnostic, IRError, Operation, Source
from pyopt.passes.manager import Observer
from pyopt.passes.options import UsageError
from pyopt.passes.pipeline import Pass, Pipeline
from pyopt.targets.jit.engine import Unavailable, binding

if TYPE_CHECKING:
    from pyopt.checking.checker import Checker
    from pyopt.cli.job import Job

NOT_ALL_COMPARED = 2


def _checker(module: Operation, settings: Settings) -> Checker:
    try:
        binding()
    except Unavailable as error:
        raise UsageError(str(error)) from None
    from pyopt.checking.checker import Checker

    if module.name != "builtin.module":
        raise module.plain_error("only the functions of a 'builtin.module' can be run")
    return Checker(module, settings.semantics_seed, settings.semantics_timeout)


class SemanticsCheck(Observer):
    """Compares after each pass. Leaving it without an exception reports what was checked."""

    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        self.settings = settings
        self.reporter = reporter
        self.has_failed = False

    def before_pipeline(self, pipeline: Pipeline, op: Operation) -> None:
        self.module = op
        self.checker = _checker(op, self.settings)

    def check_result(self, step: Pass, op: Operation) -> None:
        # After a failure the other functions still go through their passes, and prove nothing.
        if not self.has_failed:
            self.checker.compare(self.module, f"pass '{step.info.name}'", op)

    def after_pass(self, step: Pass, op: Operation, failed: bool) -> None:
        self.has_failed |= failed

    def __enter__(self) -> SemanticsCheck:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if error is None:
            _summarize(self.checker, self.reporter)


def compare_files(job: Job, source: Source) -> int:
    settings = job.settings
    if job.pipeline.steps or settings.o != "-":
        raise UsageError("--compare-with takes no passes and writes no IR; see --verify-semantics")
    if settings.input == settings.compare_with == "-":
        raise UsageError("only one of the two files can be standard input")
    other = read_source(settings.compare_with)
    parts = split_source(source, settings.split_input_file)
    others = split_source(other, settings.split_input_file and settings.output_split_marker)
    if len(parts) != len(others):
        raise UsageError(f"the files have {len(parts)} and {len(others)} parts")
    statuses = {_compare_part(job, *pair) for pair in zip(parts, others, strict=True)}
    return 1 if 1 in statuses else max(statuses)


def _compare_part(job: Job, first: Source, second: Source) -> int:
    blamed = second
    try:
        later = job.parse(second)
        blamed = first
        checker = _checker(job.parse(first), job.settings)
        checker.compare(later, f"'{second.name}'")
    except IRError as error:
        for diagnostic in error.diagnostics:
            job.reporter(blamed).report(diagnostic)
        return 1
    return 0 if _summarize(checker, job.reporter(first)) else NOT_ALL_COMPARED


def _summarize(checker: Checker, reporter: Reporter) -> bool:
    """Whether there were functions, and each is unchanged or was run after every change."""
    histories = checker.histories.values()
    skipped = [history for history in histories if history.unchecked]
    for history in skipped:
        for gap in history.unchecked:
            message = f"{history.name} was not checked against {gap}"
            reporter.report(Diagnostic("warning", history.location, message))
    agreed = [history for history in histories if history.changed and not history.unchecked]
    calls = sum(history.calls for history in agreed)
    counts = (
        f"{len(agreed)} agreed in {calls} call{'s' * (calls != 1)}, "
        f"{len(histories) - len(agreed) - len(skipped)} unchanged, {len(skipped)} not checked"
    )
    style = "yellow" if skipped or not histories else "green"
    show([[("pyopt: functions: ", "bold"), (counts, style)]], sys.stderr)
    return bool(histories) and not skipped
