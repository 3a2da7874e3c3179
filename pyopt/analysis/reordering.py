"""Whether the iterations of a nest may run in another order: interchanged, tiled or jammed."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from functools import lru_cache

from pyopt.analysis import solver
from pyopt.analysis.accesses import Access, Nest
from pyopt.analysis.conditions import (
    ALWAYS,
    NEVER,
    Condition,
    all_of,
    any_of,
    equal,
    less,
    precedes,
)
from pyopt.analysis.dependences import (
    Dependence,
    Obstacle,
    carried_at,
    common_depth,
    distinct_accesses,
    find_dependence,
    source_counter,
    source_counters,
    stored_scalar,
    target_counter,
    target_counters,
)
from pyopt.ir import AffineExpr, Operation, Value


def reordering_obstacle(nest: Nest, depth: int, times: Sequence[AffineExpr]) -> Obstacle | None:
    """What keeps the `depth` outer loops, perfectly nested, from running in the order of `times`.

    Iterations with equal times keep their order. Times (d1, d0) interchange two loops, and
    (d0 floordiv 4, d1 floordiv 4) tile them.
    """
    return _order_obstacle(nest, _reversed_by(depth, tuple(times)))


def tiling_obstacle(nest: Nest, depth: int, times: Sequence[AffineExpr]) -> Obstacle | None:
    """As `reordering_obstacle`, but a buffer's accesses may change places if no value changes.

    for i { for j { t[0] = a[i, j]; b[i, j] = t[0] } } may run in any order that ends as it does.
    The loops must be rectangular, and no time may fall as a counter rises, so that they do end so.
    """
    reversal = _reversed_by(depth, tuple(times))
    traced: list[Value | None] = []
    while True:
        found = _order_obstacle(nest, reversal, traced)
        buffer = found.source.buffer if isinstance(found, Dependence) else None
        if buffer is None or buffer in traced or not _keeps_values(nest, buffer, depth, times):
            return found
        traced.append(buffer)


def _keeps_values(nest: Nest, buffer: Value, depth: int, times: Sequence[AffineExpr]) -> bool:
    # A nest that reads first is a sum or a stencil, which is not worth loading isl for.
    if not next(access for access in nest.accesses if access.buffer is buffer).is_write:
        return False
    from pyopt.analysis.dataflow import is_filled_first, is_overwritten_alike, keeps_values
    from pyopt.analysis.events import accesses_to, events, is_traceable

    accesses = accesses_to(nest, buffer)
    if not is_traceable(accesses, nest):
        return False
    before = tuple(events(accesses, nest.facts))
    band = nest.places[accesses[0].loops[depth - 1].regions[0].entry]
    if is_filled_first(before, depth) and is_overwritten_alike(before, depth, band.domain):
        return True
    after = [event._replace(time=(*times, *event.time)) for event in before]
    return keeps_values(before, tuple(after), False, True)


def _order_obstacle(
    nest: Nest, reversal: Condition, exempt: Container[Value | None] = ()
) -> Obstacle | None:
    """Two runs of one store of a fixed value, such as setting a flag, can change places."""

    def order(source: Access, target: Access) -> Condition:
        value = stored_scalar(source)
        is_flag = source is target and value is not None and nest.variables.is_fixed(value)
        is_exempt = source.buffer is target.buffer and source.buffer in exempt
        return NEVER if is_flag or is_exempt else reversal

    return find_dependence(nest, distinct_accesses(nest.accesses), order)


@lru_cache(solver.CACHED_ANSWERS)
def _reversed_by(depth: int, times: tuple[AffineExpr, ...]) -> Condition:
    earlier, later = source_counters(depth), target_counters(depth)
    source_times = [time.substitute(earlier, ()) for time in times]
    target_times = [time.substitute(later, ()) for time in times]
    return all_of([precedes(earlier, later), precedes(target_times, source_times)])


def permutation_obstacle(nest: Nest, depth: int) -> Obstacle | None:
    """None if the `depth` outer loops, perfectly nested, may run in any order, or be tiled anyhow."""
    return _order_obstacle(nest, _runs_backwards(depth))


@lru_cache(solver.CACHED_ANSWERS)
def _runs_backwards(depth: int) -> Condition:
    backwards = [less(target_counter(k), source_counter(k)) for k in range(depth)]
    return any_of([all_of([carried_at(k), any_of(backwards[k + 1 :])]) for k in range(depth)])


def jam_obstacle(
    nest: Nest, group: AffineExpr | None, piece: Callable[[Operation], int]
) -> Obstacle | None:
    """What keeps iterations of the outermost loop from being interleaved inside the inner loops.

    Iterations with the same `group`, such as `d0 floordiv 4`, are interleaved; None means any. The
    inner affine.for loops are shared. `piece(op)` numbers, in order, the run of ops between them
    that holds `op`: each run is done for all the iterations of a group before the next starts.
    """
    together = ALWAYS
    if group is not None:
        first, second = source_counters(1), target_counters(1)
        together = equal(group.substitute(first, ()), group.substitute(second, ()))
    carried = all_of([carried_at(0), together])

    def overtakes(source: Access, target: Access) -> Condition:
        common = common_depth(source, target)
        shared = 1
        while shared < common and _is_jammed(source.loops[shared], source.loops[shared - 1]):
            shared += 1
        earlier, later = source_counters(shared)[1:], target_counters(shared)[1:]
        return all_of([carried, precedes(later, earlier, piece(target.op) < piece(source.op))])

    return find_dependence(nest, nest.accesses, overtakes)


def _is_jammed(loop: Operation, outer: Operation) -> bool:
    return loop.info.name == "affine.for" and loop.parent is outer
