"""--help, --list-passes and --version."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterable
from itertools import groupby

import pyopt
from pyopt.cli.flags import FLAG_GROUPS, Flag
from pyopt.cli.terminal import Line, show
from pyopt.ir import core
from pyopt.passes.options import Option
from pyopt.passes.registry import PassInfo, find_pass, pass_area, pass_names

_WIDTH = 100
_COLUMN = 42


def version_text() -> str:
    build = "pure Python" if str(core.__file__).endswith(".py") else "compiled with mypyc"
    return f"pyopt {pyopt.__version__} ({build}), compatible with mlir-opt 22"


def _entry(indent: int, name: str, help: str) -> Line:
    gap = max(_COLUMN - indent - len(name), 2)
    return [(" " * indent, ""), (name, "cyan"), (" " * gap + help, "")]


def _flag_line(flag: Flag) -> Line:
    value = "|".join(flag.choices) or flag.metavar
    if value:
        value = f" {value}" if flag.name == "o" else f"[={value}]" if flag.bare else f"={value}"
    return _entry(2, f"{'-' if flag.name == 'o' else '--'}{flag.name}{value}", flag.help)


def _option_line(option: Option) -> Line:
    default = (
        ""
        if option.default in (None, ())
        else f"; default {option.format(option.default) or 'empty'}"
    )
    return _entry(4, ", ".join(option.names), f"{option.help} ({option.describe_type()}{default})")


def _pass_lines(info: PassInfo) -> list[Line]:
    return [_entry(2, f"--{info.name}", info.summary), *map(_option_line, info.options)]


def list_passes() -> None:
    lines = [line for name in pass_names() for line in _pass_lines(find_pass(name))]
    show([[("Passes:", "bold")], *lines], sys.stdout)


def show_help(passes: Iterable[str]) -> None:
    """For the passes named, or else for the command."""
    lines: list[Line] = []
    for info in map(find_pass, passes):
        details = textwrap.dedent((info.function.__doc__ or "").partition("\n")[2]).strip()
        lines += [
            *_pass_lines(info),
            [],
            *([("    " + line, "")] for line in details.splitlines()),
            [],
        ]
    show(lines or _overview(), sys.stdout)


def _overview() -> list[Line]:
    lines: list[Line] = [
        [("Usage: ", "bold"), ("pyopt [FILE] [--PASS[='OPTION=VALUE ...']]... [FLAGS]", "")],
        [],
        [
            (
                "Reads MLIR, runs the passes in the order given, and prints the result, as mlir-opt 22 does.",
                "",
            )
        ],
        [("`pyopt --PASS --help` shows a pass's options. Flags take one dash or two.", "")],
    ]
    for title, flags in FLAG_GROUPS.items():
        lines += [[], [(title + ":", "bold")], *map(_flag_line, flags)]
    for area, names in groupby(sorted(pass_names(), key=pass_area), key=pass_area):
        wrapped = textwrap.wrap("  ".join(names), _WIDTH, break_on_hyphens=False)
        lines += [
            [],
            [(f"Passes ({area}):", "bold")],
            *([("  " + line, "cyan")] for line in wrapped),
        ]
    return lines
