"""Runs a pipeline."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.core import Operation
from pyopt.ir.diagnostics import IRError
from pyopt.ir.edits import EDITS
from pyopt.ir.reports import current_report
from pyopt.ir.teardown import FreeingErased
from pyopt.parser.pipeline import parse_pipeline
from pyopt.passes.pipeline import ANY, Pass, Pipeline
from pyopt.spec.declaration import Invalid
from pyopt.spec.verifier import verify

IN_PASS = "in pass "
"""Starts the note that an exception gains as it leaves a pass."""


class Observer:
    """Watches passes run: to time them, say, or to print the IR around them."""

    def before_pipeline(self, pipeline: Pipeline, op: Operation) -> None:
        pass

    def before_pass(self, step: Pass, op: Operation) -> None:
        pass

    def check_result(self, step: Pass, op: Operation) -> None:
        """May raise IRError, which counts as a failure of the pass."""

    def after_pass(self, step: Pass, op: Operation, failed: bool) -> None:
        pass


class PassManager:
    def __init__(self, verify_each: bool = True, observers: Sequence[Observer] = ()) -> None:
        self.verify_each = verify_each
        self.observers = observers

    def run(self, pipeline: Pipeline, op: Operation) -> None:
        """`op` must be valid. Raises IRError if a pass fails."""
        if pipeline.steps and pipeline.anchor not in (ANY, op.name):
            raise op.plain_error(f"can't run '{pipeline.anchor}' pass manager on '{op.name}' op")
        self.announce(pipeline, op)
        self._run_steps(pipeline.merged(), op)

    def announce(self, pipeline: Pipeline, op: Operation) -> None:
        for observer in self.observers:
            observer.before_pipeline(pipeline, op)

    def run_step(self, step: Pass | Pipeline, op: Operation) -> None:
        if isinstance(step, Pass):
            self._run_pass(step, op)
        else:
            self._run_on_children(step, op)

    def _run_steps(self, pipeline: Pipeline, op: Operation) -> None:
        for step in pipeline.steps:
            self.run_step(step, op)

    def _run_on_children(self, pipeline: Pipeline, op: Operation) -> None:
        """A failure in one function does not hide those in the others."""
        failure: IRError | None = None
        for child in [c for region in op.regions for block in region.blocks for c in block.ops]:
            if pipeline.runs_on(child.info):
                try:
                    self._run_steps(pipeline, child)
                except IRError as error:
                    failure = error if failure is None else failure.then(error)
        if failure is not None:
            raise failure

    def _run_pass(self, step: Pass, op: Operation) -> None:
        if not step.runs_on(op.info):
            raise op.error(
                f"trying to schedule pass '{step.info.name}' on an unsupported operation"
            )
        for observer in self.observers:
            observer.before_pass(step, op)
        failed = True
        token = current_report.set(step.report)
        try:
            with FreeingErased():
                edits = EDITS.count
                step.info.function(op, **step.arguments)
                if self.verify_each and (EDITS.count != edits or step.info.is_plugin):
                    verify(op)
            for observer in self.observers:
                observer.check_result(step, op)
            failed = False
        except Invalid as invalid:
            raise op.plain_error(f"{step.info.name}: {invalid}") from None
        except Exception as error:
            error.add_note(f"{IN_PASS}'{step.info.name}'")
            raise
        finally:
            current_report.reset(token)
            for observer in reversed(self.observers):
                observer.after_pass(step, op, failed)


def run_passes(op: Operation, passes: str, verify_each: bool = True) -> None:
    """Run `cse,affine-loop-tile{tile-size=8}` on `op`. Passes nest themselves, as flags do."""
    pipeline = Pipeline(op.name)
    pipeline.extend(parse_pipeline(passes), nest=True)
    PassManager(verify_each).run(pipeline, op)
