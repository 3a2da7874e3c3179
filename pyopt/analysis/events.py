"""The accesses to one buffer as a program: when each runs, and which element it touches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.analysis.accesses import Access, Nest
from pyopt.analysis.conditions import Condition, all_of
from pyopt.analysis.dependences import common_depth
from pyopt.analysis.touches import BUFFER, Touch
from pyopt.ir import AffineExpr, Value, affine_constant, affine_dim
from pyopt.ir.limits import MAX_DATAFLOW_ACCESSES


class Event(NamedTuple):
    """An access to `element` at `time`, in each iteration where `condition` holds.

    It is iteration `iteration` of the access numbered `statement` in the original program.
    """

    is_write: bool
    condition: Condition
    element: tuple[AffineExpr, ...]
    time: tuple[AffineExpr, ...]
    statement: int
    iteration: tuple[AffineExpr, ...]


Program = tuple[Event, ...]


def accesses_to(nest: Nest, buffer: Value) -> list[Access]:
    """All that may touch it. Freeing it is left out: nothing valid reads it afterwards."""
    whole = Touch(BUFFER, buffer, True)
    return [
        access
        for access in nest.accesses_near(buffer)
        if nest.may_overlap(access.touch, whole) and access.op.info.name != "memref.dealloc"
    ]


def is_traceable(accesses: Sequence[Access], nest: Nest) -> bool:
    """Whether they have subscripts into one buffer, and it is known exactly what each write covers."""
    if nest.is_too_deep or len(accesses) > MAX_DATAFLOW_ACCESSES:
        return False
    for access in accesses:
        if access.buffer is None or access.buffer is not accesses[0].buffer or access.private_depth:
            return False
        is_ordered = all(loop.info.name in ("affine.for", "scf.for") for loop in access.loops)
        if access.is_write and not (access.is_exact and is_ordered):
            return False
    return True


def events(accesses: Sequence[Access], facts: Condition) -> list[Event]:
    """Of traceable accesses in the order of their numbers, each as its own statement."""
    found = []
    positions: list[int] = []
    for number, access in enumerate(accesses):
        shared = common_depth(accesses[number - 1], access) if number else 0
        positions = positions[:shared] + [number] * (len(access.loops) + 1 - shared)
        counters = tuple([affine_dim(k) for k in range(len(access.loops))])
        time = [affine_constant(positions[0])]
        for k, counter in enumerate(counters):
            time += [counter, affine_constant(positions[k + 1])]
        condition, element = access.pattern.image()
        when = all_of([condition, facts])
        # The element tells apart the lanes of a vector access.
        found.append(Event(access.is_write, when, element, tuple(time), number, counters + element))
    return found
