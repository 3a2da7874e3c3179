"""What every command does around its work: set the interpreter up, and turn failures into messages."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from pyopt.ir.diagnostics import IRError
from pyopt.ir.limits import RECURSION_LIMIT
from pyopt.passes.options import UsageError

INTERNAL_ERROR = 70
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def guarded(program: str, command: Callable[[Sequence[str]], int], argv: Sequence[str]) -> int:
    """The command's exit status. With PYOPT_TRACEBACK set, an internal error is left to Python."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    try:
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

    if isinstance(error, IRError):
        for diagnostic in error.diagnostics:
            Reporter().report(diagnostic)
        return 1
    if isinstance(error, UsageError | MemoryError):
        report_plain_error(program, str(error) or "out of memory")
        return 1
    if os.environ.get("PYOPT_TRACEBACK"):
        raise error
    context = "".join(f" {note}" for note in getattr(error, "__notes__", ()))
    advice = "This is a bug in pyopt; set PYOPT_TRACEBACK=1 to see where."
    report_plain_error(
        program, f"internal error{context}: {type(error).__name__}: {error}. {advice}"
    )
    return INTERNAL_ERROR


def run_and_exit(program: str, command: Callable[[Sequence[str]], int]) -> NoReturn:
    # The IR is one large cycle that lives to the end: collecting it, or freeing it, is wasted time.
    gc.disable()
    status = guarded(program, command, sys.argv[1:])
    if status != _BROKEN_PIPE:
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)
