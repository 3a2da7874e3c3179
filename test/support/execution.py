"""Executes programs, to check that a pass keeps what they compute."""

import os
import re
import signal
import sys
import tempfile
import traceback

from pyopt.dialects import llvm
from pyopt.ir import Source, SymbolTables
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes
from pyopt.spec.verifier import verify
from pyopt.targets.jit import runtime
from pyopt.targets.jit.program import Program

SECONDS = 60


def run_main(text, passes="", entry="main"):
    """What `entry` prints after `passes`, such as "cse,affine-loop-tile{tile-size=4}".

    The addresses in printMemref's headers are left out. A crash or a hang fails the test.
    """
    module = parse_source(Source("<test>", text))
    verify(module)
    if passes:
        run_passes(module, passes)
    run_passes(module, "lower-to-llvm")
    function = SymbolTables().lookup(module, entry)
    assert isinstance(function, llvm.Func), f"the program has no function {entry}"
    program = Program(module, [entry], 0)
    with tempfile.TemporaryFile() as output:
        status = _call_in_child(program, entry, output.fileno())
        output.seek(0)
        printed = output.read().decode(errors="replace")
    assert status == 0, f"the program ended with status {status} after printing:\n{printed}"
    return re.sub(r"base@ = \S+ ", "", printed)


def _call_in_child(program, entry, output):
    sys.stdout.flush()
    runtime.flush()
    child = os.fork()
    if child == 0:
        status = 1
        try:
            os.dup2(output, 1)
            for number in signal.SIGALRM, signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE:
                signal.signal(number, signal.SIG_DFL)
            signal.alarm(SECONDS)
            runtime.flush_each_line()
            program.call(entry, [], 16)
            status = 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def assert_same_output(text, passes, entry="main"):
    """The program prints something, and the same after `passes`. Returns what it prints."""
    before = run_main(text, entry=entry)
    assert before, "the program prints nothing, so the comparison would prove nothing"
    assert run_main(text, passes, entry) == before
    return before
