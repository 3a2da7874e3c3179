"""What a pass reports besides its output: remarks on what it did or declined, and statistics."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

from pyopt.ir.core import Operation
from pyopt.ir.locations import first_file_loc

RemarkHandler = Callable[[str, str, Operation, str], None]
"""(kind, pass name, op, message)"""


class Report:
    """Of one pass in a pipeline."""

    def __init__(self, pass_name: str) -> None:
        self.pass_name = pass_name
        self.statistics: dict[str, int] = {}
        self.on_remark: RemarkHandler | None = None


current_report: ContextVar[Report | None] = ContextVar("current_report", default=None)


def wants_remarks() -> bool:
    """Ask before building a message that is costly."""
    report = current_report.get()
    return report is not None and report.on_remark is not None


def _remark(kind: str, op: Operation, message: str) -> None:
    report = current_report.get()
    if report is not None and report.on_remark is not None:
        report.on_remark(kind, report.pass_name, op, message)


def remark_passed(op: Operation, message: str) -> None:
    """What the pass did to `op`: "unrolled by 4"."""
    _remark("passed", op, message)


def remark_missed(op: Operation, message: str) -> None:
    """Why the pass left `op` alone: "not tiled: ..."."""
    _remark("missed", op, message)


def count_statistic(name: str, amount: int = 1) -> None:
    report = current_report.get()
    if report is not None:
        report.statistics[name] = report.statistics.get(name, 0) + amount


def place_of(op: Operation) -> str:
    """`12:7`, for a remark that mentions another op."""
    place = first_file_loc(op.loc)
    return "an unknown location" if place is None else f"{place.line}:{place.column}"
