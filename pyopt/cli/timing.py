"""The reports of --mlir-timing and --mlir-pass-statistics."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from pyopt.cli.terminal import Line, show
from pyopt.ir.core import Operation
from pyopt.passes.manager import Observer
from pyopt.passes.pipeline import Pass, Pipeline
from pyopt.passes.registry import PassInfo


def _banner(title: str) -> list[Line]:
    rule: Line = [("===" + "-" * 73 + "===", "dim")]
    return [rule, [(f"... {title} ...".center(80).rstrip(), "bold")], rule]


class _Span:
    def __init__(self, name: str) -> None:
        self.name = name
        self.seconds = 0.0
        self.children: dict[object, _Span] = {}

    def flattened(self, depth: int = 0) -> list[tuple[int, _Span]]:
        return [
            row
            for child in self.children.values()
            for row in [(depth, child), *child.flattened(depth + 1)]
        ]


class Timer(Observer):
    def __init__(self) -> None:
        self.start = perf_counter()
        self.pass_start = 0.0
        self.root = _Span("Total")
        self.root.children["Parser"] = _Span("Parser")
        self.spans: dict[Pass, list[_Span]] = {}  # a pass's row, and those that it is under

    def before_pipeline(self, pipeline: Pipeline, op: Operation) -> None:
        if not self.spans.keys() >= set(pipeline.passes()):
            self._add_rows(pipeline.merged(), [self.root])

    @contextmanager
    def measuring(self, name: str) -> Iterator[None]:
        start = perf_counter()
        try:
            yield
        finally:
            self.root.children.setdefault(name, _Span(name)).seconds += perf_counter() - start

    def _add_rows(self, pipeline: Pipeline, outer: list[_Span]) -> None:
        for step in pipeline.steps:
            name = step.info.title if isinstance(step, Pass) else f"'{step.anchor}' Pipeline"
            span = outer[-1].children[step] = _Span(name)
            if isinstance(step, Pass):
                self.spans[step] = [*outer[1:], span]
            else:
                self._add_rows(step, [*outer, span])

    def before_pass(self, step: Pass, op: Operation) -> None:
        self.pass_start = perf_counter()

    def after_pass(self, step: Pass, op: Operation, failed: bool) -> None:
        seconds = perf_counter() - self.pass_start
        for span in self.spans[step]:
            span.seconds += seconds

    def show(self, as_list: bool, as_json: bool) -> None:
        total = self.root.seconds = perf_counter() - self.start
        rest = _Span("Rest")
        rest.seconds = total - sum(span.seconds for span in self.root.children.values())
        if as_list:
            merged: dict[object, _Span] = {}
            for _, span in self.root.flattened():
                merged.setdefault(span.name, _Span(span.name)).seconds += span.seconds
            self.root.children = dict(sorted(merged.items(), key=lambda item: -item[1].seconds))
        if as_json:
            entries = [_as_json(span, total) for span in (*self.root.children.values(), rest)]
            print(
                json.dumps([*entries, _as_json(self.root, total, False)], indent=1), file=sys.stderr
            )
            return
        lines = _banner("Execution time report")
        lines += [
            [(f"  Total Execution Time: {total:.4f} seconds", "")],
            [],
            [("  ----Wall Time----  ----Name----", "bold")],
        ]
        for depth, span in [*self.root.flattened(), (0, rest), (0, self.root)]:
            time = f"  {span.seconds:8.4f} ({100 * span.seconds / total:5.1f}%)  "
            lines.append([(time, "green"), ("  " * depth + span.name, "")])
        show(lines, sys.stderr)


def _as_json(span: _Span, total: float, nested: bool = True) -> dict[str, Any]:
    wall = {"duration": round(span.seconds, 4), "percentage": round(100 * span.seconds / total, 1)}
    passes = [_as_json(child, total) for child in span.children.values()] if nested else []
    return {"wall": wall, "name": span.name} | ({"passes": passes} if passes else {})


def show_statistics(pipeline: Pipeline, as_list: bool) -> None:
    lines = _banner("Pass statistics report")
    if as_list:
        passes = sorted(pipeline.passes(), key=lambda step: step.info.title)
        for info in dict.fromkeys(step.info for step in passes if step.info.statistics):
            counts: Counter[str] = Counter()
            for step in passes:
                counts.update(step.report.statistics if step.info is info else {})
            lines += _statistic_lines(info, counts, "  ")
    else:
        lines += _pipeline_lines(pipeline, "")
    show([*lines, []], sys.stderr)


def _pipeline_lines(pipeline: Pipeline, indent: str) -> list[Line]:
    lines: list[Line] = []
    for step in pipeline.steps:
        if isinstance(step, Pass):
            lines += _statistic_lines(step.info, step.report.statistics, indent)
        else:
            lines += [
                [(f"{indent}'{step.anchor}' Pipeline", "bold")],
                *_pipeline_lines(step, indent + "  "),
            ]
    return lines


def _statistic_lines(info: PassInfo, counts: Mapping[str, int], indent: str) -> list[Line]:
    lines: list[Line] = [[(indent + info.title, "bold")]]
    name_width = max(map(len, info.statistics), default=0)
    count_width = max((len(str(count)) for count in counts.values()), default=1)
    for name, meaning in sorted(info.statistics.items()):
        count = f"{indent}  (S) {counts.get(name, 0):{count_width}} "
        lines.append([(count, "green"), (f"{name:{name_width}} - {meaning}", "")])
    return lines
