"""Times pyopt on inputs of two sizes, one ten times the other, and adds the figures to a JSON file.

    python benchmark/growth.py [--only REGEX] [--count N] [--seed N] [--results FILE]

Every workload runs on one large function, and every pass on each of the shapes in shapes.py.
"""

import json
import math
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from inputs import FUNCTION_LINES
from measuring import measure
from run import BUILD, commands, input_for, saved_results, shared_options
from shapes import SHAPES
from workloads import GROUPS, Workload

GROWTH_RESULTS = BUILD / "benchmark-growth.json"
FUNCTION = "one function"
OTHER_PASSES = ("--fold-memref-alias-ops", "--linalg-fuse-elementwise-ops")
SUSPICIOUS = 11  # a factor from which both sizes are timed again, with more runs


def factors(pair: list) -> tuple[float, float]:
    """By which time and memory grow."""
    if any(isinstance(figures, str) for figures in pair):
        return math.inf, math.inf
    small, large = pair
    return large["seconds"] / small["seconds"], large["megabytes"] / small["megabytes"]


def jobs(count: int, seed: int) -> Iterator[tuple[str, list[tuple[Workload, str]]]]:
    """A title, and the workload and size of each of its two runs."""
    passes = [Workload(flag[2:], "", flag) for flag in OTHER_PASSES]
    for group, workloads in GROUPS.items():
        for workload in [each for each in workloads if not isinstance(each.material, str)]:
            chosen = workload.seeded(seed) if seed else workload
            runs = [(chosen, "function"), (chosen, f"function{10 * FUNCTION_LINES}")]
            yield f"{FUNCTION}: {workload.name}, {workload.material.name}", runs
            passes += [workload] * (group != "Whole jobs")
    for shape in SHAPES:
        for step in passes:
            sized = [step._replace(material=f"{shape} {n}", peer="") for n in (count, 10 * count)]
            yield f"{shape}: {step.name}", [(workload, "single") for workload in sized]


def main() -> None:
    parser = shared_options(__doc__)
    parser.add_argument("--count", type=int, default=500, help="of the smaller of two shapes")
    parser.add_argument("--results", type=Path, default=GROWTH_RESULTS)
    options = parser.parse_args()
    results = saved_results(options)
    with ProcessPoolExecutor(1) as maker:
        for name, runs in jobs(options.count, options.seed):
            if not re.search(options.only, name):
                continue
            paths = [input_for(maker, options, *run) for run in runs]
            both = [commands(runs[0][0], path, None)["pyopt"] for path in paths]
            pair = measure(both, 1, options.limit)
            if SUSPICIOUS < factors(pair)[0] < math.inf:
                pair = measure(both, 5, options.limit, options.limit)
            results[name] = pair
            options.results.write_text(json.dumps(results))
            words = "fails" if "fails" in pair else "{:5.1f} {:5.1f}".format(*factors(pair))
            print(f"{name:80} {words}", flush=True)


if __name__ == "__main__":
    main()
