"""--help, --list-passes and --version."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Iterable

import pyopt
from pyopt.cli.flags import FLAG_GROUPS, FLAGS, Flag
from pyopt.cli.terminal import Line, show
from pyopt.ir import core
from pyopt.passes.options import Option
from pyopt.passes.registry import PassInfo, find_pass, pass_area, pass_names
from pyopt.spec.plugins import DIALECTS, installed
from pyopt.spec.registry import dialect_modules

_WIDEST = 110
_COLUMN = 34
_COMMON_FLAGS = (
    "o pass-pipeline allow-unregistered-dialect split-input-file verify-diagnostics verify-semantics"
    " compare-with print-diff keep-names remarks-filter mlir-print-ir-after-all mlir-timing"
    " load-pass-plugin"
).split()
AREA_TITLES = {
    "general": "any dialect",
    "loops": "linalg and scf",
    "memory": "memref",
    "sparse": "sparse_tensor",
    "convert": "lowering",
}
"""For the packages of passes that are not named after their dialect."""


def version_text() -> str:
    build = "pure Python" if str(core.__file__).endswith(".py") else "compiled with mypyc"
    return f"pyopt {pyopt.__version__} ({build}), compatible with mlir-opt 22"


def _wrapped(text: str, margin: int) -> list[str]:
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST) - margin
    return textwrap.wrap(text, max(width, 30), break_on_hyphens=False, break_long_words=False)


def _entry(indent: int, name: str, help: str) -> Line:
    """Help starts in a column of its own: below the name, if that is too long."""
    margin = "\n" + " " * _COLUMN
    gap = _COLUMN - indent - len(name)
    text = (" " * gap if gap > 1 else margin) + margin.join(_wrapped(help, _COLUMN))
    return [(" " * indent, ""), (name, "cyan"), (text.rstrip(), "")]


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


def list_dialects() -> None:
    print("Available Dialects: " + ",".join(sorted({*dialect_modules(), *installed(DIALECTS)})))


def list_passes() -> None:
    lines = [line for name in pass_names() for line in _pass_lines(find_pass(name))]
    show([[("Passes:", "bold")], *lines], sys.stdout)


def passes_by_dialect() -> dict[str, list[str]]:
    """Those for any dialect come first, and lowerings and plugins last."""
    groups: dict[str, list[str]] = {}
    order = {"general": -1, "convert": 1, "plugins": 2}
    for name in sorted(pass_names(), key=lambda n: (order.get(pass_area(n), 0), pass_area(n))):
        groups.setdefault(AREA_TITLES.get(pass_area(name), pass_area(name)), []).append(name)
    return groups


def show_help(passes: Iterable[str], every_flag: bool = False) -> None:
    """For the passes named, or else for the command."""
    lines = [line for name in passes for line in _pass_help(find_pass(name))]
    show(lines[:-1] or _overview(every_flag), sys.stdout)


def _pass_help(info: PassInfo) -> list[Line]:
    usage = f"pyopt [FILE] --{info.name}" + "[='OPTION=VALUE ...']" * bool(info.options)
    lines: list[Line] = [[("Usage: ", "bold"), (usage, "")], []]
    for paragraph in filter(None, [info.summary, *info.details.split("\n\n")]):
        is_prose = not any(line[:1] in " -" for line in paragraph.splitlines())
        rows = _wrapped(paragraph, 0) if is_prose else paragraph.splitlines()
        lines += [*([(row, "" if is_prose else "green")] for row in rows), []]
    if info.anchor:
        lines += [[("Runs on: ", "bold"), (info.anchor, "")], []]
    if info.options:
        lines += [[("Options:", "bold")], *map(_option_line, info.options), []]
    return lines


def _overview(every_flag: bool) -> list[Line]:
    about = (
        "Reads MLIR, runs the passes in the order given, and prints the result, as mlir-opt 22 does."
        " --PASS --help explains a pass, and --help-hidden lists every flag."
    )
    lines: list[Line] = [
        [("Usage: ", "bold"), ("pyopt [FILE] [--PASS[='OPTION=VALUE ...']]... [FLAGS]", "")],
        *([(row, "")] for row in _wrapped(about, 0)),
    ]
    groups = FLAG_GROUPS if every_flag else {"Common flags": [FLAGS[n] for n in _COMMON_FLAGS]}
    for title, flags in groups.items():
        lines += [[], [(title + ":", "bold")], *map(_flag_line, flags)]
    lines.append([])
    for title, names in passes_by_dialect().items():
        lines.append([(f"Passes for {title}:" if title != "plugins" else "Plugins:", "bold")])
        lines += [[("  " + row, "cyan")] for row in _wrapped("  ".join(names), 2)]
    return lines
