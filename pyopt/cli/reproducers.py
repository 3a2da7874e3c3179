"""Reproducers: IR with its pipeline in an `mlir_reproducer` resource, as mlir-opt writes them."""

from __future__ import annotations

from pyopt.cli.arguments import Settings
from pyopt.cli.files import write_output
from pyopt.ir import IRError, Operation, Source, clone_op, error_at, quote, symbol_name
from pyopt.ir.locations import FileLoc
from pyopt.parser.scanner import unquote
from pyopt.passes.manager import Observer
from pyopt.passes.options import UsageError
from pyopt.passes.pipeline import Pass, Pipeline
from pyopt.printer.file import print_file
from pyopt.printer.options import PrintOptions

_GROUP = "mlir_reproducer"


def take_stored_pipeline(
    source: Source, given: Pipeline, settings: Settings
) -> tuple[Pipeline, bool]:
    """The stored passes and then those `given`, and whether to verify each. The resource is used up."""
    stored = source.external_resources.pop(_GROUP, {})
    start = FileLoc.get(source.name, source.first_line, 1)
    for key, value in stored.items():
        if key not in ("pipeline", "disable_threading", "verify_each"):
            raise error_at(start, f"unknown '{_GROUP}' resource key '{key}'")
        if value.startswith('"') != (key == "pipeline"):
            kind = "string" if key == "pipeline" else "'true' or 'false'"
            raise error_at(start, f"expected {kind} value for key '{key}'")
    verify_each = stored.get("verify_each", str(settings.verify_each).lower()) == "true"
    if "pipeline" not in stored or settings.pass_pipeline is not None:
        return given, verify_each
    try:
        pipeline = Pipeline.parse(unquote(stored["pipeline"]))
    except UsageError as error:
        raise error_at(start, f"in the reproducer's pipeline: {error}") from None
    pipeline.steps += given.steps
    return pipeline, verify_each


class Reproducer(Observer):
    """Writes the files that the settings ask for. Leaving it with an exception counts as a crash."""

    def __init__(self, settings: Settings, source: Source, verify_each: bool) -> None:
        self.settings = settings
        self.source = source
        self.verify_each = verify_each
        self.path: str | None = settings.mlir_pass_pipeline_crash_reproducer
        self.is_local = bool(self.path and settings.mlir_pass_pipeline_local_reproducer)
        self.pieces: list[str] = []
        self.place = ""  # of the pass that is running, or of the first that failed
        self.has_failed = False
        self.before: Operation | None = None

    def before_pipeline(self, pipeline: Pipeline, op: Operation) -> None:
        self.location = op.loc
        if self.settings.mlir_generate_reproducer:
            pieces = self._text(op, str(pipeline), verify_each=False)
            write_output(self.settings.mlir_generate_reproducer, pieces)
        if self.path:
            steps = ", ".join(map(str, pipeline.merged().steps))
            self.pieces = self._text(op, f"{op.name}({steps})", self.verify_each)

    def before_pass(self, step: Pass, op: Operation) -> None:
        if not self.has_failed:
            name = symbol_name(op)
            self.place = f"`{step.info.title}` on '{op.name}' operation" + f": @{name}" * bool(name)
            self.before = clone_op(op, {}) if self.is_local else None

    def after_pass(self, step: Pass, op: Operation, failed: bool) -> None:
        if failed and not self.has_failed and self.before is not None:
            pipeline = str(step)
            for anchor in op, *op.ancestors():
                pipeline = f"{anchor.name}({pipeline})"
            self.pieces = self._text_with(self.before, op, pipeline)
        self.has_failed |= failed

    def __enter__(self) -> Reproducer:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if not (self.path and self.pieces and isinstance(error, Exception)):
            return
        write_output(self.path, self.pieces)
        if not isinstance(error, IRError):
            error.add_note(f"A reproducer is in {self.path}; run it with --run-reproducer.")
            return
        place = self.place if self.is_local else f"[{self.place}]"
        note = f"Pipeline failed while executing {place}: reproducer generated at `{self.path}`"
        summary = "Failures have been detected while processing an MLIR pass pipeline"
        error.then(error_at(self.location, summary).note(self.location, note))

    def _text_with(self, earlier: Operation, op: Operation, pipeline: str) -> list[str]:
        """The whole module, as it was when `op` was still `earlier`."""
        if op.block is None:
            return self._text(earlier, pipeline, self.verify_each)
        earlier.move_before(op)
        op.detach()
        pieces = self._text(earlier.ancestors()[-1], pipeline, self.verify_each)
        op.move_before(earlier)
        earlier.detach()
        return pieces

    def _text(self, op: Operation, pipeline: str, verify_each: bool) -> list[str]:
        """Flags that leave parts out do not apply: the file must be whole."""
        settings = self.settings
        config = {
            "pipeline": quote(pipeline),
            "disable_threading": str(settings.mlir_disable_threading).lower(),
            "verify_each": str(verify_each).lower(),
        }
        options = PrintOptions(
            generic=settings.mlir_print_op_generic or (self.is_local and not verify_each),
            debug_info=settings.mlir_print_debuginfo,
        )
        return list(print_file(op, options, self.source.external_resources | {_GROUP: config}))
