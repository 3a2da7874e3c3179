"""The `pyopt-translate` command."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import click

from pyopt.cli.files import read_source, split_source, write_output
from pyopt.cli.flags import SPLIT_MARKER
from pyopt.cli.small_command import ALLOW_UNREGISTERED, INPUT, read_flags, reporting
from pyopt.ir.locations import Source
from pyopt.parser.file import parse_source
from pyopt.passes.options import UsageError
from pyopt.spec.verifier import verify
from pyopt.targets.llvm_ir import translate

COMMAND = click.Command(
    "pyopt-translate",
    help="Translates a module in the llvm dialect to LLVM IR, as mlir-translate does.",
    params=[
        INPUT,
        click.Option(["--mlir-to-llvmir"], is_flag=True, help="Translate to LLVM IR text."),
        click.Option(["-o", "--o", "output"], default="-", metavar="FILE", help="Write it here."),
        click.Option(
            ["--split-input-file"], is_flag=True, help=f"Take the parts between {SPLIT_MARKER}."
        ),
        ALLOW_UNREGISTERED,
    ],
)


def run(argv: Sequence[str]) -> int:
    flags = read_flags(COMMAND, argv)
    if not flags["mlir_to_llvmir"]:
        raise UsageError("no translation is named; give --mlir-to-llvmir")
    pieces: list[str] = []

    def process(source: Source) -> None:
        module = parse_source(source, flags["allow_unregistered_dialect"])
        verify(module)
        pieces.append(translate(module))

    marker = SPLIT_MARKER if flags["split_input_file"] else None
    parts = split_source(read_source(flags["input"]), marker)
    outcomes: list[bool] = []
    for part in parts:
        pieces += ["\n"] * bool(outcomes)
        outcomes.append(reporting(part, partial(process, part)))
    if all(outcomes) or flags["output"] == "-":
        write_output(flags["output"], pieces)
    return 0 if all(outcomes) else 1
