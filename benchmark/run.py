"""Times whole processes of pyopt beside mlir-opt 22, and adds the figures to a JSON file.

    python benchmark/run.py [--only REGEX] [--sizes SIZE,...] [--seed N] [--results FILE]

Run it on Linux with the Python of a compiled installation. It needs Debian's mlir-22-tools and
mlir-19-tools, and the folder with `big-input`, `conformance/` and `programs/`.
`report.py` turns the file into the tables and the chart of docs/performance.md.
"""

import argparse
import json
import re
import shlex
import sys
import sysconfig
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path

import inputs
from measuring import measure
from workloads import GROUPS, Workload

SCRIPTS = Path(sysconfig.get_path("scripts"))
PYOPT = str(SCRIPTS / "pyopt")
RUNTIME = "/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1"
API = "import pyopt, sys; m = pyopt.read(sys.argv[1]); m.run(sys.argv[2]); print(m)"
BUILD = Path(__file__).parents[1] / "build"
RESULTS, SEEDED_RESULTS = BUILD / "benchmark.json", BUILD / "benchmark-seeded.json"


def title(workload: Workload, size: str) -> str:
    if size == "single":
        return workload.name
    return (
        f"{workload.name}, {workload.material.name} {f'{int(size):,}' if size.isdigit() else size}"
    )


def commands(workload: Workload, path: Path, xdsl: str | None) -> dict[str, list]:
    flags = shlex.split(workload.flags)
    ours = (
        [sys.executable, "-P", "-c", API] if workload.tool == "api" else [SCRIPTS / workload.tool]
    )
    their_path = path.with_suffix(".19") if workload.peer == "mlir-opt-19" else path
    theirs = [workload.peer, str(their_path), *(shlex.split(workload.peer_flags) or flags)]
    found = {"pyopt": [*ours, path, *flags]}
    if workload.tool == "pyopt-run":
        options = [*flags, "--entry-point-result=void"]
        runner = shlex.join(["mlir-runner-22", *options, f"--shared-libs={RUNTIME}"])
        found["pyopt"] = [*ours, path, *options]
        theirs = ["bash", "-o", "pipefail", "-c", f"{shlex.join(theirs)} | {runner}"]
    if workload.peer:
        found["peer"] = theirs
    if xdsl and workload.name.startswith("round trip") and "MB" not in workload.name:
        found["xdsl"] = [xdsl, path]
    return found


def in_words(figures: dict | str) -> str:
    if isinstance(figures, str):
        return f"{figures:>33}"
    return "{seconds:7.3f} s {cpu_seconds:7.3f} s CPU {megabytes:6.0f} MB".format(**figures)


def shared_options(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description.partition("\n")[0])
    add = parser.add_argument
    add("--only", default="", help="a regular expression for titles, such as 'unroll by 8, affine'")
    add("--seed", type=int, default=0, help="if not 0, random programs replace the real ones")
    add("--limit", type=float, default=40, help="seconds after which a process is stopped")
    add("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    add("--inputs", type=Path, default=BUILD / "inputs", help="where the inputs are kept")
    return parser


def parse_options() -> argparse.Namespace:
    parser = shared_options(__doc__)
    add = parser.add_argument
    add(
        "--sizes",
        default="small,50000,500000,function,single",
        help="any of these, other numbers of lines, or functionLINES (default: %(default)s)",
    )
    add("--runs", type=int, default=9, help="the most runs of one command")
    add("--budget", type=float, default=1, help="seconds after which a workload is not repeated")
    add("--xdsl", help="the xdsl-opt command, to time its round trips too")
    add("--results", type=Path, help=f"by default {RESULTS.name}, or {SEEDED_RESULTS.name}")
    add(
        "--commands",
        action="store_true",
        help="make the inputs and print the commands; time nothing",
    )
    options = parser.parse_args()
    options.results = options.results or (SEEDED_RESULTS if options.seed else RESULTS)
    return options


def saved_results(options: argparse.Namespace) -> dict:
    for folder in (options.inputs, options.results.parent):
        folder.mkdir(parents=True, exist_ok=True)
    return json.loads(options.results.read_text()) if options.results.exists() else {}


def input_for(maker: Executor, options: argparse.Namespace, workload: Workload, size: str) -> Path:
    """Linux starts a child's peak memory at its parent's, so another process makes the inputs."""
    path = inputs.path_of(options.shared, options.inputs, workload, size)
    if not path.exists():
        maker.submit(inputs.make, options.shared, path, workload, size).result()
    return path


def main() -> None:
    options = parse_options()
    results = saved_results(options)
    jobs = [
        (workload, size)
        for workloads in GROUPS.values()
        for workload in workloads
        for size in options.sizes.split(",")
        if (size == "single") == isinstance(workload.material, str)
        and re.search(options.only, title(workload, size))
    ]
    if options.seed:
        jobs = [
            (workload.seeded(options.seed), size) for workload, size in jobs if size != "single"
        ]
    with ProcessPoolExecutor(1) as maker:
        for workload, size in jobs:
            name = title(workload, size)
            tools = commands(workload, input_for(maker, options, workload, size), options.xdsl)
            if options.commands:
                print(f"# {name}", *(shlex.join(map(str, c)) for c in tools.values()), sep="\n")
                continue
            figures = measure(list(tools.values()), options.runs, options.limit, options.budget)
            results[name] = dict(zip(tools, figures, strict=True))
            options.results.write_text(json.dumps(results, indent=1))
            print(f"{name:62}", *map(in_words, figures), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
