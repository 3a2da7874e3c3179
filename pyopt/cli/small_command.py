"""What pyopt-run and pyopt-translate share: reading their flags, and reporting on their input."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import click

from pyopt.cli.help import version_text
from pyopt.cli.reporter import Reporter
from pyopt.ir.diagnostics import IRError, handling
from pyopt.ir.locations import Source
from pyopt.passes.options import UsageError

INPUT = click.Argument(["input"], default="-", metavar="[FILE]")
ALLOW_UNREGISTERED = click.Option(
    ["--allow-unregistered-dialect"], is_flag=True, help="Accept attributes of unknown dialects."
)


def read_flags(command: click.Command, argv: Sequence[str]) -> dict[str, Any]:
    """As in LLVM's tools, a flag takes one dash or two. Exits for --help and --version."""
    click.version_option(message=version_text(), version="")(command)
    long_names = {name for param in command.params for name in param.opts} | {"--help"}
    words = ["-" + word if "-" + word.partition("=")[0] in long_names else word for word in argv]
    try:
        return command.make_context(command.name, words).params
    except click.exceptions.Exit as done:
        raise SystemExit(done.exit_code) from None
    except click.UsageError as error:
        raise UsageError(error.format_message()) from None


def reporting(source: Source, work: Callable[[], object]) -> bool:
    """Do `work`, showing its diagnostics with their lines of `source`. Returns whether it succeeded."""
    report = Reporter(source).report
    with handling(report):
        try:
            work()
        except IRError as error:
            for diagnostic in error.diagnostics:
                report(diagnostic)
            return False
    return True
