"""--print-diff."""

from __future__ import annotations

import sys
from difflib import unified_diff

from pyopt.cli.terminal import Line, show
from pyopt.ir.core import Operation, Value
from pyopt.passes.manager import Observer
from pyopt.passes.pipeline import Pass
from pyopt.printer.file import print_op
from pyopt.printer.kept_names import KeptNames
from pyopt.printer.options import PrintOptions
from pyopt.spec.verifier import verify

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


class DiffPrinter(Observer):
    """A value keeps one name throughout, and aliases are spelled out, so nothing is renumbered."""

    def __init__(self, names: dict[Value, str], options: PrintOptions) -> None:
        self.options = PrintOptions(
            generic=options.generic,
            debug_info=options.debug_info,
            local_scope=True,
            hex_above=options.hex_above,
            elide_elements_above=options.elide_elements_above,
            rename=KeptNames(names, lasting=True).rename,
        )
        self.before: list[str] = []

    def before_pass(self, step: Pass, op: Operation) -> None:
        self.before = print_op(op, self.options).split("\n")

    def check_result(self, step: Pass, op: Operation) -> None:
        verify(op)  # as --verify-each=false may not have: custom forms need valid IR
        after = print_op(op, self.options).split("\n")
        rows = list(unified_diff(self.before, after, lineterm=""))[2:]
        lines: list[Line] = [[(row, _STYLES.get(row[0], ""))] for row in rows]
        title = f"// {step.describe_on(op)}"
        heading: Line = [(title, "bold")] if lines else [(f"{title}: no change", "dim")]
        show([heading, *lines], sys.stderr)
