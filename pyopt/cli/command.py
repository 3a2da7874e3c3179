"""`pyopt` as a click command: it converts and checks flags, and gives help and the version."""

from __future__ import annotations

from typing import Any

import click

from pyopt.cli.flags import FLAGS, REQUESTS, Flag
from pyopt.cli.help import show_help, version_text
from pyopt.ir.diagnostics import suggestion
from pyopt.passes.options import UsageError
from pyopt.passes.registry import is_pass, pass_names

_LACKING = {
    "has no bytecode": "emit-bytecode emit-bytecode-version elide-resource-data-from-bytecode",
    "loads dialects from Python, with --load-dialect-plugin": "irdl-file",
    "always verifies its input": "mlir-very-unsafe-disable-verifier-on-parsing",
    "has only passed and missed remarks, shown as diagnostics": "remark-format remark-policy"
    " remarks-filter-analyse remarks-filter-failed remarks-output-file",
    "does not trace actions": "log-actions-to log-mlir-actions-filter mlir-debug-counter"
    " mlir-enable-debugger-hook mlir-print-debug-counter profile-actions-to",
}
"""Why pyopt does not have these flags of mlir-opt."""


def _unknown_flag(word: str) -> UsageError:
    for reason, names in _LACKING.items():
        if word.lstrip("-") in names.split():
            return UsageError(f"mlir-opt's flag '{word}' is not supported: pyopt {reason}")
    near = suggestion(word, [f"--{name}" for name in (*FLAGS, *REQUESTS, *pass_names())])
    return UsageError(f"Unknown command line argument '{word}'; {near or 'see pyopt --help'}")


def _option(flag: Flag) -> click.Option:
    type: Any = click.BOOL if flag.is_switch else click.STRING
    if flag.choices:
        type = click.Choice(flag.choices)
    elif flag.metavar == "N":
        type = click.IntRange(min=flag.minimum)
    return click.Option(
        [f"--{flag.name}", flag.key],
        type=type,
        default=flag.default,
        multiple=flag.repeats,
        help=flag.help,
    )


COMMAND = click.Command(
    "pyopt",
    params=[
        click.Argument(["input"], type=click.Path(allow_dash=True, readable=False), default="-"),
        *map(_option, FLAGS.values()),
        *[click.Option([f"--{name}"], is_flag=True) for name in REQUESTS],
    ],
    add_help_option=False,
)


def parse_with_click(words: list[str], passes: list[str]) -> dict[str, Any]:
    try:
        values = COMMAND.make_context("pyopt", words).params
    except click.NoSuchOption as error:
        raise _unknown_flag(error.option_name) from None
    except click.UsageError as error:
        raise UsageError(error.format_message()) from None
    if values["help"] or values["h"] or values["help_hidden"]:
        named = [values["input"]] if is_pass(values["input"]) else []
        show_help(passes + named, every_flag=values["help_hidden"])
        raise SystemExit(0)
    if values.pop("version"):
        click.echo(version_text())
        raise SystemExit(0)
    return values
