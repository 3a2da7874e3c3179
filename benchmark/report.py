"""Turns the figures that run.py and growth.py saved into the tables of docs/performance.md, and a chart.

    python benchmark/report.py [--seeded RESULTS...] [--real RESULTS...] [--growth RESULTS...]
                               [--page FILE] [--chart FILE]

Later result files win over earlier ones. With --page, the tables replace whatever stands between
that file's two marker comments; without it, they are printed.
"""

import argparse
import json
from pathlib import Path
from statistics import geometric_mean

from chart import chart
from growth import FUNCTION, GROWTH_RESULTS, factors
from run import RESULTS, SEEDED_RESULTS, title
from workloads import GROUPS, Workload

SIZES = {
    "small": "small file",
    "50000": "50,000 lines",
    "500000": "500,000 lines",
    "function": "one function",
}
WHOLE, SINGLE = "Whole jobs", "Single inputs"
MARKER = "<!-- benchmark/report.py -->"
WORST = 10
UNEQUAL = 1.5


def ratio(result: dict, key: str, of: str = "pyopt", to: str = "peer") -> float | None:
    if isinstance(result.get(of), dict) and isinstance(result.get(to), dict):
        return result[of][key] / result[to][key]
    return None


def is_unequal(result: dict) -> bool:
    """Whether one tool printed far more, as it transformed what the other left alone."""
    lines = [result[tool]["lines"] for tool in ("pyopt", "peer")]
    return max(lines) > UNEQUAL * min(lines)


def ratios(results: dict, workloads: list[Workload], size: str, key: str = "seconds") -> dict:
    """By title, wherever both tools finished much the same work."""
    found = {name: results.get(name, {}) for name in (title(w, size) for w in workloads)}
    return {n: value for n, r in found.items() if (value := ratio(r, key)) and not is_unequal(r)}


def number(value: float | None, digits: int = 2) -> str:
    return "" if value is None else f"{value:,.{digits}f}"


def milliseconds(figures: dict | str) -> str:
    return figures if isinstance(figures, str) else number(figures["seconds"] * 1000, 0)


def mean(values: list[float]) -> str:
    return number(geometric_mean(values)) if values else ""


def table(heading: str, header: list[str], rows: list[list[str]]) -> str:
    rows = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return f"### {heading}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def ratios_cell(result: dict) -> str:
    if ratio(result, "seconds"):
        text = " / ".join(number(ratio(result, key)) for key in ("seconds", "megabytes"))
        return text + " †" * is_unequal(result)
    names = {"pyopt": "pyopt", "peer": "mlir-opt"}
    return "; ".join(f"{names[t]} {result[t]}" for t in names if isinstance(result.get(t), str))


def pass_row(results: dict, workload: Workload) -> list[str]:
    found = {size: results.get(title(workload, size), {}) for size in SIZES}
    ours = {size: result.get("pyopt", "") for size, result in found.items()}
    growth = [ratio(ours, key, "500000", "50000") for key in ("seconds", "megabytes")]
    name = workload.name + (f", {workload.material.name}" if workload.name == "round trip" else "")
    return [
        name + (f" (lines ÷ {workload.shrink})" if workload.shrink > 1 else ""),
        *map(ratios_cell, found.values()),
        milliseconds(ours["50000"]),
        " / ".join(number(factor, 1) for factor in growth if factor),
    ]


def single_row(name: str, result: dict) -> list[str]:
    times = (milliseconds(result.get(tool, "")) for tool in ("pyopt", "peer"))
    return [name, *times, ratios_cell(result)]


def summary(results: dict, groups: dict[str, list[Workload]]) -> str:
    everything = [workload for workloads in groups.values() for workload in workloads]
    lines = [(group, workloads, "seconds") for group, workloads in groups.items()]
    for name, key in (("time", "seconds"), ("CPU time", "cpu_seconds"), ("memory", "megabytes")):
        lines.append((f"**All, {name}**", everything, key))
    rows = []
    for name, workloads, key in lines:
        columns = [list(ratios(results, workloads, size, key).values()) for size in SIZES]
        rows.append([name, *map(mean, columns), mean([x for column in columns for x in column])])
    return table("Geometric means", ["ratio to mlir-opt", *SIZES.values(), "all"], rows)


def listed(results: dict, heading: str, names: list[str]) -> str:
    header = ["workload", "pyopt, ms", "mlir-opt, ms", "time / memory"]
    return table(heading, header, [single_row(name, results[name]) for name in names])


def by_pass(results: dict, heading: str, workloads: list[Workload]) -> str:
    header = ["time / memory", *SIZES.values(), "ms at 50,000", "growth to 500,000"]
    return table(heading, header, [pass_row(results, workload) for workload in workloads])


def seeded_tables(results: dict, groups: dict[str, list[Workload]]) -> list[str]:
    parts = [summary(results, groups)]
    for heading, key, count in (("time", "seconds", WORST), ("memory", "megabytes", WORST // 2)):
        worst = sorted(results, key=lambda name: -(ratio(results[name], key) or 0))[:count]
        parts.append(listed(results, f"The worst in {heading}", worst))
    return parts + [by_pass(results, group, workloads) for group, workloads in groups.items()]


def real_tables(results: dict) -> list[str]:
    singles = [workload.name for workload in GROUPS[SINGLE] if workload.name in results]
    beside_xdsl = [
        [
            name,
            *map(milliseconds, (result["pyopt"], result["xdsl"])),
            number(ratio(result, "seconds", "xdsl", "pyopt"), 0),
        ]
        for name, result in results.items()
        if "xdsl" in result
    ]
    return [
        by_pass(results, WHOLE, GROUPS[WHOLE]),
        listed(results, SINGLE, singles),
        table("xDSL", ["workload", "pyopt, ms", "xdsl-opt, ms", "times as fast"], beside_xdsl),
    ]


def growth_tables(results: dict) -> list[str]:
    """For each shape, the pass whose time grows the most, and the most that any one's memory does."""
    by_shape: dict[str, dict] = {}
    for name, pair in results.items():
        shape, _, step = name.partition(": ")
        if "fails" not in pair:
            by_shape.setdefault(shape, {})[step] = pair
    header = ["ms", "ms at ten times the size", "time", "memory"]

    def row(step: str, pair: list, memory: float) -> list[str]:
        return [step, *map(milliseconds, pair), number(factors(pair)[0], 1), number(memory, 1)]

    def worst_first(pairs: dict) -> list[tuple[str, list]]:
        return sorted(pairs.items(), key=lambda item: -factors(item[1])[0])

    functions = worst_first(by_shape.pop(FUNCTION))[: WORST // 2]
    shapes = [
        [shape, *row(*worst_first(pairs)[0], max(factors(pair)[1] for pair in pairs.values()))]
        for shape, pairs in by_shape.items()
    ]
    return [
        table(
            "The worst on one function",
            ["workload", *header],
            [row(step, pair, factors(pair)[1]) for step, pair in functions],
        ),
        table("The worst on each shape", ["shape", "pass", *header], shapes),
    ]


def read(paths: list[Path]) -> dict:
    return {k: v for path in paths for k, v in json.loads(path.read_text()).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeded", nargs="+", type=Path, default=[SEEDED_RESULTS])
    parser.add_argument("--real", nargs="+", type=Path, default=[RESULTS])
    parser.add_argument("--growth", nargs="+", type=Path, default=[GROWTH_RESULTS])
    parser.add_argument("--page", type=Path, help=f"a Markdown file with two of {MARKER}")
    parser.add_argument("--chart", type=Path, help="the SVG file to write")
    options = parser.parse_args()
    seeded, real = read(options.seeded), read(options.real)
    groups = {group: workloads for group, workloads in GROUPS.items() if group != SINGLE}
    parts = ["## On random programs\n", *seeded_tables(seeded, groups)]
    parts += ["## On real programs\n", *real_tables(real)]
    text = "\n".join([*parts, "## Growth\n", *growth_tables(read(options.growth))])
    if options.page:
        before, _, after = options.page.read_text().split(MARKER)
        options.page.write_text(f"{before}{MARKER}\n\n{text}\n{MARKER}{after}")
    else:
        print(text)
    if options.chart:
        panels = {
            heading: {g: list(ratios(seeded, groups[g], size).values()) for g in groups}
            for size, heading in SIZES.items()
        }
        options.chart.write_text(chart(panels))


if __name__ == "__main__":
    main()
