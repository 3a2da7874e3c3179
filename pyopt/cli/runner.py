"""The `pyopt-run` command."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from pyopt.cli.files import read_source
from pyopt.cli.process import guarded
from pyopt.cli.reporter import report_plain_error
from pyopt.cli.small_command import ALLOW_UNREGISTERED, INPUT, read_flags, reporting
from pyopt.dialects import llvm
from pyopt.ir import Operation, SymbolTables
from pyopt.ir.diagnostics import suggestion
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes
from pyopt.passes.options import UsageError
from pyopt.spec.verifier import verify
from pyopt.targets.jit import runtime
from pyopt.targets.jit.engine import Unavailable
from pyopt.targets.jit.program import Program
from pyopt.targets.jit.words import from_word

PROGRAM = "pyopt-run"
_RESULTS = ("void", "i32", "i64", "f32", "f64")
_CAUSES: dict[int, str] = {
    signal.SIGSEGV: "an access out of bounds, a use after free, or a stack overflow",
    signal.SIGBUS: "a misaligned or invalid access",
    signal.SIGFPE: "an integer division by zero, or one that overflows",
    signal.SIGABRT: "a failed assertion, a bad free, or code that LLVM cannot compile",
    signal.SIGILL: "a trap, or code that should be unreachable",
    signal.SIGTRAP: "a trap, or code that should be unreachable",
}

COMMAND = click.Command(
    PROGRAM,
    help="Compiles an MLIR program for this machine and runs it, as mlir-runner does. "
    "A program that is not yet in the llvm dialect is lowered first.",
    params=[
        INPUT,
        click.Option(
            ["-e", "--e", "entry"], default="main", help="The function to call; main by default."
        ),
        click.Option(
            ["--entry-point-result"],
            type=click.Choice(_RESULTS),
            help="What that function must return. A result is printed.",
        ),
        *[
            click.Option([f"--O{level}", "level"], flag_value=str(level), help=text)
            for level, text in enumerate(
                [
                    "Do not optimise.",
                    "Optimise a little.",
                    "Optimise; the default.",
                    "Optimise most.",
                ]
            )
        ],
        click.Option(
            ["--shared-libs"],
            multiple=True,
            metavar="FILE,...",
            help="Libraries to take symbols from, ahead of the built-in runtime.",
        ),
        ALLOW_UNREGISTERED,
    ],
)


def run(argv: Sequence[str]) -> int:
    flags = read_flags(COMMAND, argv)
    source = read_source(flags["input"])

    def work() -> None:
        module = parse_source(source, flags["allow_unregistered_dialect"])
        verify(module)
        _execute(module, flags)

    return _in_child(lambda _: 0 if reporting(source, work) else 1)


def _in_child(command: Callable[[Sequence[str]], int]) -> int:
    """The command's status. It runs in another process, so that a crash can be explained."""
    child = os.fork()
    if not child:
        for number in signal.SIGINT, signal.SIGPIPE:  # machine code never checks Python's handlers
            signal.signal(number, signal.SIG_DFL)
        status = guarded(PROGRAM, command, ())
        sys.stderr.flush()
        os._exit(status)
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda received, _: os.kill(child, received))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if -status in _CAUSES:
        name = signal.Signals(-status).name
        report_plain_error(PROGRAM, f"the program crashed with {name}: likely {_CAUSES[-status]}")
    elif status == -signal.SIGKILL:
        report_plain_error(PROGRAM, "the program was killed, likely because memory ran out")
    return status if status >= 0 else 128 - status


def _execute(module: Operation, flags: dict[str, Any]) -> None:
    level = int(flags["level"] or 2)
    run_passes(module, f"lower-to-llvm{{interleave={level >= 2:d}}}")
    entry = _entry_point(module, flags["entry"], flags["entry_point_result"])
    libraries = [path for listed in flags["shared_libs"] for path in listed.split(",") if path]
    runtime.flush_each_line()
    try:
        program = Program(module, [entry.sym_name], level, libraries)
    except Unavailable as error:
        raise UsageError(str(error)) from None
    words = program.call(entry.sym_name, [], len(entry.output_types))
    for word, type in zip(words, entry.output_types, strict=True):
        value = from_word(word, type)
        print(f"{value:e}" if isinstance(value, float) else value)
    program.close()


def _entry_point(module: Operation, name: str, wanted: str | None) -> llvm.Func:
    symbols = SymbolTables().symbols(module)
    entry = symbols.get(name)
    if not isinstance(entry, llvm.Func) or entry.is_declaration:
        advice = suggestion(name, symbols) or "name another with -e"
        raise UsageError(
            f"entry point not found: the program defines no function '{name}'; {advice}"
        )
    if entry.input_types:
        raise entry.plain_error(f"the entry point '{name}' must take no arguments")
    result = str(entry.function_type.result).removeprefix("!llvm.")
    if result not in ([wanted] if wanted else _RESULTS):
        expected = wanted or "one of " + ", ".join(_RESULTS)
        raise entry.plain_error(f"the entry point '{name}' returns {result}, not {expected}")
    return entry
