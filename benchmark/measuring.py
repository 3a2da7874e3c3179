"""Measures whole processes: wall time, processor time and peak memory."""

import contextlib
import os
import re
import select
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import BinaryIO

SAMPLING_SECONDS = 0.02


def process_tree(pid: int) -> list[int]:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(below for child in children for below in process_tree(int(child)))]


def kilobytes_of_tree(pid: int) -> int:
    """The memory of a process and its children, with shared pages counted once; 0 if it has none."""
    with contextlib.suppress(OSError):  # One of them has just ended.
        if len(tree := process_tree(pid)) > 1:
            text = "".join(Path(f"/proc/{member}/smaps_rollup").read_text() for member in tree)
            return sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", text)))
    return 0


def run_once(command: list, limit: float, output: BinaryIO | None = None) -> dict | str:
    """The figures of one run, or why there are none. With `output`, memory is sampled too."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command,
        stdout=output or subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    ended, tree, late = os.pidfd_open(process.pid), 0, False
    while not select.select([ended], [], [], SAMPLING_SECONDS if output else limit)[0]:
        tree = max(tree, kilobytes_of_tree(process.pid))
        if late := time.perf_counter() - start >= limit:
            os.killpg(process.pid, signal.SIGKILL)
            break
    _, process.returncode, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    os.close(ended)
    if process.returncode:
        return f"over {limit:g} s" if late else "fails"
    return {
        "seconds": seconds,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "megabytes": max(tree, usage.ru_maxrss) / 1024,
        "disturbed": tree > 0,
    }


def first_run(command: list, limit: float) -> dict | str:
    with tempfile.TemporaryFile() as output:
        figures = run_once(command, limit, output)
        output.seek(0)
        return figures if isinstance(figures, str) else figures | {"lines": sum(1 for _ in output)}


def measure(commands: list, runs: int, limit: float = 60, budget: float = 1) -> list[dict | str]:
    """The median times of each command. They take turns, so that a busy moment slows them all.

    The first run gives the memory. Its time counts too, unless there were children to sample.
    No new turn starts after `budget` seconds.
    """
    start = time.perf_counter()
    firsts = [first_run(command, limit) for command in commands]
    samples = [[] if isinstance(f, dict) and f.pop("disturbed") else [f] for f in firsts]
    for _ in range(runs):
        in_budget = time.perf_counter() - start < budget
        for command, taken in zip(commands, samples, strict=True):
            if not taken or (in_budget and len(taken) < runs and isinstance(taken[-1], dict)):
                taken.append(run_once(command, limit))
    return [summary(first, taken) for first, taken in zip(firsts, samples, strict=True)]


def summary(first: dict | str, samples: list) -> dict | str:
    if isinstance(samples[-1], str):
        return samples[-1]
    times = {key: statistics.median(s[key] for s in samples) for key in ("seconds", "cpu_seconds")}
    return first | times | {"runs": len(samples)}
