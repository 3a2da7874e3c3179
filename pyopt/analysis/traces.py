"""Runs a short program of events, to see which write gives each read its value."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.conditions import variables_in
from pyopt.analysis.events import Program
from pyopt.analysis.points import Point, all_points, symbols_in
from pyopt.ir.affine_expr import AffineExpr, affine_constant


class Trace:
    """An access is known by its origin: its statement and iteration in the original program.

    Origins and elements start with the values of the symbols, so that all runs share one trace.
    """

    def __init__(self) -> None:
        self.reads: list[tuple[Point, Point | None]] = []  # each with its source
        self.last_writes: dict[Point, Point] = {}  # by element

    def agrees_with(self, old: Trace, starts_undefined: bool, keeps_end: bool) -> bool:
        """As `dataflow.keeps_values`."""
        if keeps_end and self.last_writes != old.last_writes:
            return False
        expected = dict(old.reads)
        for origin, source in self.reads:
            wanted = expected.get(origin)
            if wanted != source and not (wanted is None and starts_undefined):
                return False
        return True


def traces(programs: Sequence[Program]) -> list[Trace] | None:
    """None unless they are all short."""
    mask = 0
    for program in programs:
        for event in program:
            mask |= variables_in(event.condition, event.time + event.element + event.iteration)[1]
    found: list[Trace] = []
    for program in programs:
        trace = _trace(program, symbols_in(mask))
        if trace is None:
            return None
        found.append(trace)
    return found


def _trace(program: Program, symbols: tuple[AffineExpr, ...]) -> Trace | None:
    width = max([len(event.time) for event in program])
    rows: list[Point] = []  # time, whether it writes, element, origin
    for event in program:
        exprs = [*event.time, *[affine_constant(0)] * (width - len(event.time))]
        exprs += [affine_constant(int(event.is_write)), *symbols, *event.element]
        exprs += [*symbols, affine_constant(event.statement), *event.iteration]
        points = all_points(event.condition, exprs)
        if points is None:
            return None
        rows += points
    rows.sort()
    trace = Trace()
    end = width + 1 + len(symbols) + len(program[0].element)
    for row in rows:
        element, origin = row[width + 1 : end], row[end:]
        if row[width]:
            trace.last_writes[element] = origin
        else:
            trace.reads.append((origin, trace.last_writes.get(element)))
    return trace
