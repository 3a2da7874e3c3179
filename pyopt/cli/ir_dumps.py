"""--mlir-print-ir-before and its relatives."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable

from pyopt.cli.arguments import Settings
from pyopt.cli.files import write_output
from pyopt.cli.terminal import show, write_plain
from pyopt.ir.core import Operation
from pyopt.ir.diagnostics import IRError
from pyopt.ir.symbols import symbol_name
from pyopt.passes.manager import Observer
from pyopt.passes.options import UsageError
from pyopt.passes.pipeline import Pass
from pyopt.passes.registry import find_pass
from pyopt.printer.file import print_op
from pyopt.printer.options import PrintOptions
from pyopt.spec.verifier import verify


def _pass_names(lists: tuple[str, ...]) -> set[str]:
    return {find_pass(name).name for listed in lists for name in listed.split(",")}


def _is_valid(op: Operation) -> bool:
    try:
        verify(op)
    except IRError:
        return False
    return True


class IRDumper(Observer):
    def __init__(
        self, settings: Settings, options: PrintOptions, report: Callable[[IRError], None]
    ) -> None:
        self.report = report
        self.settings = settings
        self.options = options
        self.before = _pass_names(settings.mlir_print_ir_before)
        self.after = _pass_names(settings.mlir_print_ir_after)
        self.snapshots: list[str] = []
        self.counts: dict[Operation, int] = {}

    def before_pass(self, step: Pass, op: Operation) -> None:
        if self.settings.mlir_print_ir_after_change:
            self.snapshots.append(_snapshot(op))
        if self.settings.mlir_print_ir_before_all or step.info.name in self.before:
            self._dump(f"Before {step.info.title}", step, op, self.options)

    def after_pass(self, step: Pass, op: Operation, failed: bool) -> None:
        settings = self.settings
        unchanged = settings.mlir_print_ir_after_change and self.snapshots.pop() == _snapshot(op)
        named = settings.mlir_print_ir_after_all or step.info.name in self.after
        if failed and (named or (settings.mlir_print_ir_after_failure and not self.after)):
            error = sys.exception()
            if isinstance(error, IRError):
                self.report(error)  # the cause comes before the IR
            options = self.options
            if not (settings.mlir_print_assume_verified or _is_valid(op)):
                options = options.as_generic()
            self._dump(f"After {step.info.title} Failed", step, op, options)
        elif named and not unchanged and not settings.mlir_print_ir_after_failure:
            self._dump(f"After {step.info.title}", step, op, self.options)

    def _dump(self, when: str, step: Pass, op: Operation, options: PrintOptions) -> None:
        subject, shown = "", op
        if self.settings.mlir_print_ir_module_scope:
            name = symbol_name(op)
            subject = f" ('{op.name}' operation{f': @{name}' if name else ''})"
            shown = [op, *op.ancestors()][-1]
        header = f"// -----// IR Dump {when} ({step.info.name}){subject} //----- //"
        text = print_op(shown, options) + "\n\n"
        if self.settings.mlir_print_ir_tree_dir:
            write_output(self._tree_path(step, op), [header, "\n", text])
        else:
            show([[(header, "bold cyan")]], sys.stderr)
            write_plain(text, sys.stderr)

    def _tree_path(self, step: Pass, op: Operation) -> str:
        """`builtin_module_no-symbol-name/func_func_f/0_1_cse.mlir`, numbered by dumps so far."""
        self.counts[op] = self.counts.get(op, -1) + 1
        chain = [op, *op.ancestors()][::-1]
        names = [f"{o.name.replace('.', '_')}_{symbol_name(o) or 'no-symbol-name'}" for o in chain]
        folder = os.path.join(
            self.settings.mlir_print_ir_tree_dir, *[re.sub(r"[^\w.$-]", "_", n) for n in names]
        )
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot create folder '{folder}': {error.strerror}") from None
        numbers = "".join(f"{self.counts[o]}_" for o in chain if o in self.counts)
        return os.path.join(folder, f"{numbers}{step.info.name}.mlir")


def _snapshot(op: Operation) -> str:
    return print_op(op, PrintOptions(generic=True, debug_info=True, local_scope=True))
