"""pyopt-run, as a user calls it."""

import ctypes.util
import signal
import subprocess

import pytest
from support.command import script

ANSWER = """
func.func @main() -> f32 {
  vector.print str "start\\n"
  %0 = arith.constant 42.0 : f32
  return %0 : f32
}
func.func @other() -> i64 {
  %0 = arith.constant -7 : i64
  return %0 : i64
}
"""


def run(text, *flags):
    command = [script("pyopt-run"), *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("level", ["-O0", "--O3"])
def test_lowers_runs_and_prints_the_result(level):
    done = run(ANSWER, level)
    assert (done.returncode, done.stdout) == (0, "start\n4.200000e+01\n")


def test_another_entry_point():
    assert run(ANSWER, "-e", "other", "-entry-point-result=i64").stdout == "-7\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-e=mian"], "did you mean 'main'?"),
        (["--entry-point-result=void"], "<stdin>:2:1: error: the entry point 'main' returns f32"),
        (["--shared-libs=/no/such.so"], "cannot load the shared library '/no/such.so'"),
    ],
)
def test_refusals(flags, message):
    done = run(ANSWER, *flags)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


def test_an_undefined_symbol_is_named_before_anything_runs():
    done = run("""
        func.func private @printMemrefF33(i32)
        func.func @main() {
          vector.print str "start\\n"
          %0 = arith.constant 0 : i32
          call @printMemrefF33(%0) : (i32) -> ()
          return
        }""")
    assert (done.returncode, done.stdout) == (1, "")
    assert "<stdin>:6:11: error: undefined symbol 'printMemrefF33'" in done.stderr


def test_symbols_from_a_shared_library():
    text = """
        llvm.func @crc32(i64, !llvm.ptr, i32) -> i64
        llvm.mlir.global constant @text("abc")
        llvm.func @main() -> i64 {
          %0 = llvm.mlir.zero : i64
          %1 = llvm.mlir.addressof @text : !llvm.ptr
          %2 = llvm.mlir.constant(3 : i32) : i32
          %3 = llvm.call @crc32(%0, %1, %2) : (i64, !llvm.ptr, i32) -> i64
          llvm.return %3 : i64
        }"""
    library = ctypes.util.find_library("z") or pytest.skip("zlib is not installed")
    assert run(text, f"--shared-libs={library}").stdout == f"{0x352441C2}\n"


@pytest.mark.parametrize(
    ("body", "number", "printed"),
    [
        ('%f = arith.constant false\ncf.assert %f, "broken"', signal.SIGABRT, "start\nbroken\n"),
        (
            "%p = llvm.mlir.zero : !llvm.ptr\nllvm.store volatile %p, %p : !llvm.ptr, !llvm.ptr",
            signal.SIGSEGV,
            "start\n",
        ),
    ],
)
def test_a_crash_is_explained_and_loses_no_output(body, number, printed):
    done = run(f'func.func @main() {{\nvector.print str "start\\n"\n{body}\nreturn\n}}', "-O0")
    assert (done.returncode, done.stdout) == (128 + number, printed)
    assert f"the program crashed with {number.name}" in done.stderr


def test_constructors_and_destructors_run_around_the_entry_point():
    functions = "".join(
        f'llvm.func @{name}() {{\nvector.print str "{name} "\nllvm.return\n}}\n'
        for name in ("early", "late", "main", "last")
    )
    lists = """
        llvm.mlir.global_ctors ctors = [@late, @early], priorities = [2 : i32, 1 : i32],
          data = [#llvm.zero, #llvm.zero]
        llvm.mlir.global_dtors dtors = [@last], priorities = [0 : i32], data = [#llvm.zero]"""
    assert run(functions + lists).stdout == "early late main last "
