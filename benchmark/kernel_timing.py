"""Times a kernel under `pyopt-run -O3` beside mlir-opt's code for it under `mlir-runner -O3`.

A program repeats its kernel, and after each repetition prints the nanoseconds that its thread spent
on it and a checksum of the result. The first repetition only warms up; the median of the others is the
process's time. The two sides take turns for several rounds, in a new process each time, since where the
pages fall changes the time too. The figures are medians over the rounds.
"""

import statistics
import subprocess
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple

RUNTIME = "/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1"
OURS = [str(Path(sysconfig.get_path("scripts"), "pyopt-run")), "-O3"]
THEIRS = ["mlir-runner-22", "-O3", "--entry-point-result=void", f"--shared-libs={RUNTIME}"]
HEADINGS = "pyopt, ms | mlir-opt, ms | ratio | range of the rounds | same bits"
CLOCK = f"""
    llvm.func @clock_gettime(i32, !llvm.ptr) -> i32
    func.func @nanoseconds() -> i64 {{
      %clock = arith.constant {time.CLOCK_THREAD_CPUTIME_ID} : i32
      %billion = arith.constant 1000000000 : i64
      %one = arith.constant 1 : i64
      %place = llvm.alloca %one x !llvm.array<2 x i64> : (i64) -> !llvm.ptr
      %status = llvm.call @clock_gettime(%clock, %place) : (i32, !llvm.ptr) -> i32
      %time = llvm.load %place : !llvm.ptr -> !llvm.array<2 x i64>
      %seconds = llvm.extractvalue %time[0] : !llvm.array<2 x i64>
      %rest = llvm.extractvalue %time[1] : !llvm.array<2 x i64>
      %whole = arith.muli %seconds, %billion : i64
      %total = arith.addi %whole, %rest : i64
      return %total : i64
    }}"""


class Comparison(NamedTuple):
    """Each list has an entry for each round."""

    our_milliseconds: list[float]
    their_milliseconds: list[float]
    checksums: set[int]

    @property
    def ratios(self) -> list[float]:
        return [a / b for a, b in zip(self.our_milliseconds, self.their_milliseconds, strict=True)]

    @property
    def ratio(self) -> float:
        return statistics.median(self.ratios)

    def cells(self) -> str:
        times = [f"{statistics.median(side):.2f}" for side in self[:2]]
        spread = f"{min(self.ratios):.2f} to {max(self.ratios):.2f}"
        same = "yes" if len(self.checksums) == 1 else "no"
        return " | ".join([*times, f"{self.ratio:.2f}", spread, same])


def timed(call: str) -> str:
    """The lines that run `call`, and print its nanoseconds."""
    return f"""%start = func.call @nanoseconds() : () -> i64
      {call}
      %end = func.call @nanoseconds() : () -> i64
      %elapsed = arith.subi %end, %start : i64
      vector.print %elapsed : i64"""


def output(command: list[str], text: str) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def compare(program: str, their_flags: list[str], rounds: int) -> Comparison:
    """Each tool lowers `program` itself."""
    found = Comparison([], [], set())
    lowered = output(["mlir-opt-22", *their_flags], program)
    sides = [(OURS, program, found.our_milliseconds), (THEIRS, lowered, found.their_milliseconds)]
    for _ in range(rounds):
        for command, text, milliseconds in sides:
            numbers = [int(word) for word in output(command, text).split()]
            milliseconds.append(statistics.median(numbers[2::2]) / 1e6)
            found.checksums.update(numbers[1::2])
        sides.reverse()
    return found
