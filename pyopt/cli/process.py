"""What every command does around its work: set the interpreter up, and turn failures into messages."""

from __future__ import annotations

import gc
import os
import sys
from importlib import import_module

from pyopt.cli.bundle import use_bundle

TYPE_CHECKING = False  # the collector is turned off before anything large is imported
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import NoReturn

INTERNAL_ERROR = 70
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def guarded(program: str, command: Callable[[Sequence[str]], int], argv: Sequence[str]) -> int:
    """The command's exit status. With PYOPT_TRACEBACK set, an internal error is left to Python."""
    try:
        from pyopt.ir.limits import RECURSION_LIMIT

        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
        sys.set_int_max_str_digits(0)  # an integer type may have millions of bits
        status = command(argv)
        sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _BROKEN_PIPE
    except Exception as error:
        return _explain(program, error)
    return status


def _explain(program: str, error: Exception) -> int:
    from pyopt.cli.reporter import Reporter, report_plain_error
    from pyopt.ir.diagnostics import IRError
    from pyopt.passes.options import UsageError
    from pyopt.spec.plugins import PluginError

    if isinstance(error, IRError):
        for diagnostic in error.diagnostics:
            Reporter().report(diagnostic)
        return 1
    if isinstance(error, UsageError | PluginError | MemoryError):
        report_plain_error(program, str(error) or "out of memory")
        return 1
    if os.environ.get("PYOPT_TRACEBACK"):
        raise error
    report_plain_error(program, _internal_error(program, error))
    return INTERNAL_ERROR


def _internal_error(program: str, error: Exception) -> str:
    from pyopt.passes.manager import IN_PASS
    from pyopt.spec.plugins import place_in_plugin

    notes = getattr(error, "__notes__", ())
    passes = [f" {note}" for note in notes if note.startswith(IN_PASS)]
    place = place_in_plugin(error)
    advice = [f"It came through a plugin, at {place}" if place else "This is a bug in pyopt"]
    advice[0] += "; set PYOPT_TRACEBACK=1 to see where."
    advice += [note for note in notes if not note.startswith(IN_PASS)]
    if passes and len(advice) == 1 and program == "pyopt":
        advice.append("For a reproducer, add --mlir-pass-pipeline-crash-reproducer=FILE.")
    return "\n".join([f"internal error{''.join(passes)}: {type(error).__name__}: {error}", *advice])


def _run_and_exit(program: str, module: str) -> NoReturn:
    # The IR is one large cycle that lives to the end: collecting it, or freeing it, is wasted time.
    gc.disable()
    use_bundle(os.path.dirname(os.path.dirname(__file__)))
    status = guarded(program, lambda argv: import_module(module).run(argv), sys.argv[1:])
    if status != _BROKEN_PIPE:
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)


def opt_main() -> NoReturn:
    _run_and_exit("pyopt", "pyopt.cli.opt")


def runner_main() -> NoReturn:
    _run_and_exit("pyopt-run", "pyopt.cli.runner")


def translate_main() -> NoReturn:
    _run_and_exit("pyopt-translate", "pyopt.cli.translate")
