"""Summaries of long chains of affine.apply, so that each link is followed once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, cast, final

from pyopt.dialects.affine.applied import Applied
from pyopt.ir.core import Operation, Value
from pyopt.ir.limits import LONG_CHAIN
from pyopt.spec.mixed import constant_int

_MAX_SOURCES: Final = 16  # or the summaries of a chain would take quadratic space


@final
class Chain:
    """`sources` are the values, other than constants, that it starts from; None if too many."""

    def __init__(self, sources: list[Value] | None) -> None:
        self.sources = sources
        self.inlined: Applied | None = None  # see `composition`


def apply_of(value: Value) -> Operation | None:
    op = value.producer
    return op if op is not None and op.info.name == "affine.apply" else None


def chain_of(op: Operation) -> Chain:
    """Of an affine.apply that has its summary."""
    return cast("Chain", op.summary)


def long_chain_sources(op: Operation) -> list[Value] | None:
    """None unless it is an affine.apply that ends a long chain, with few sources."""
    if op.info.name != "affine.apply" or not _is_long(op):
        return None
    for link in producers_first(op, lambda each: each.summary is None):
        link.summary = Chain(_sources(link))
    return chain_of(op).sources


def _is_long(op: Operation) -> bool:
    for _ in range(LONG_CHAIN):
        for operand in op.operands:
            earlier = apply_of(operand)
            if earlier is not None:
                op = earlier
                break
        else:
            return False
    return True


def producers_first(last: Operation, is_wanted: Callable[[Operation], bool]) -> list[Operation]:
    """The wanted applies that lead to `last` through wanted ones, with it."""
    found: list[Operation] = []
    seen: set[Operation] = set()
    pending = [(last, False)]
    while pending:
        op, is_open = pending.pop()
        if is_open:
            found.append(op)
        elif op not in seen and is_wanted(op):
            seen.add(op)
            pending.append((op, True))
            pending += [(each, False) for each in map(apply_of, op.operands) if each is not None]
    return found


def _sources(op: Operation) -> list[Value] | None:
    found: list[Value] = []
    for operand in op.operands:
        earlier = apply_of(operand)
        if earlier is None:
            found += [operand] if constant_int(operand) is None else []
            continue
        # Only in a cycle does it have no summary yet.
        inherited = None if earlier.summary is None else chain_of(earlier).sources
        if inherited is None:
            return None
        found += inherited
    found = list(dict.fromkeys(found))
    return found if len(found) <= _MAX_SOURCES else None
