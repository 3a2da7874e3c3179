"""Times whole processes of pyopt beside mlir-opt 22 and xdsl-opt, in one run.

    python benchmark/run.py [--only REGEX] [--runs N] [--xdsl PATH] [--shared FOLDER]

Run it with the Python of a compiled installation. It needs Debian's mlir-22-tools, and the folder
with `big-input` and `programs/`. It prints the table in docs/performance.md.
"""

import argparse
import os
import re
import shlex
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from workloads import WORKLOADS, Inputs

PYOPT = str(Path(sysconfig.get_path("scripts"), "pyopt"))


def run_once(command):
    """(seconds, peak megabytes), or None if the command fails."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return None if status else (time.perf_counter() - start, usage.ru_maxrss / 1024)


def measure(commands, runs):
    """The median of each command. They take turns, so that a busy moment slows them all."""
    samples = [[] for _ in commands]
    started = time.perf_counter()
    for turn in range(runs + 1):
        for command, taken in zip(commands, samples, strict=True):
            taken.append(run_once(command))
        if turn and time.perf_counter() - started > 15:
            break
    return [
        None if None in taken else tuple(map(statistics.median, zip(*taken[1:], strict=True)))
        for taken in samples
    ]


def milliseconds(result):
    return "fails" if result is None else f"{result[0] * 1000:,.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", default="", help="a regular expression for the workloads' names")
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--xdsl", help="the xdsl-opt command; without it, xDSL is left out")
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    options = parser.parse_args()
    print(subprocess.check_output([PYOPT, "--version"], text=True), file=sys.stderr)
    print("| workload | pyopt, ms | mlir-opt, ms | time ratio | memory ratio | xdsl-opt, ms |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(options.shared, Path(folder))
        for workload in (w for w in WORKLOADS if re.search(options.only, w.name)):
            path = inputs.path(workload.input)
            commands = [
                [PYOPT, path, *shlex.split(workload.flags)],
                ["mlir-opt-22", path, *shlex.split(workload.mlir_opt_flags or workload.flags)],
            ]
            ours, theirs, *_ = [*measure(commands[: 1 + workload.peer], options.runs), None]
            ratios = (
                [f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True)]
                if ours and theirs
                else ["", ""]
            )
            xdsl = (
                milliseconds(run_once([options.xdsl, path]))
                if options.xdsl and workload.xdsl
                else ""
            )
            cells = [
                workload.name,
                milliseconds(ours),
                milliseconds(theirs) if workload.peer else "",
                *ratios,
                xdsl,
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
