"""Exact dependences between the accesses of a nest.

A question about two accesses is a condition on both of their iterations: `source_counter(k)` and
`target_counter(k)` count the loop at depth k around each.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Final

from pyopt.analysis import solver
from pyopt.analysis.accesses import Access, Nest, Pattern, grouped_by_touch
from pyopt.analysis.conditions import (
    NEVER,
    Condition,
    all_equal,
    all_of,
    equal,
    less,
    linear_form,
    precedes,
)
from pyopt.analysis.touches import OUTPUT
from pyopt.ir import AffineExpr, Value, affine_dim
from pyopt.ir.affine_expr import DIM
from pyopt.ir.limits import MAX_ACCESS_PAIRS, MAX_NEST_QUESTIONS
from pyopt.ir.reports import place_of
from pyopt.spec.interfaces import Call


def source_counter(depth: int) -> AffineExpr:
    return affine_dim(2 * depth)


def target_counter(depth: int) -> AffineExpr:
    return affine_dim(2 * depth + 1)


def source_counters(count: int) -> list[AffineExpr]:
    return [source_counter(depth) for depth in range(count)]


def target_counters(count: int) -> list[AffineExpr]:
    return [target_counter(depth) for depth in range(count)]


class Obstacle:
    """Why a step is not legal. `describe` completes a remark such as "not tiled: "."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def describe(self) -> str:
        return self.reason


TOO_HARD: Final = Obstacle("the nest is too large to analyse")


class Dependence(Obstacle):
    """Where `condition` holds, `target` may touch what `source` touched, and one of them writes.

    It `is_certain` when both accesses are known exactly, and some iterations do meet the condition.
    """

    def __init__(self, source: Access, target: Access, condition: Condition, certain: bool) -> None:
        super().__init__("")
        self.source = source
        self.target = target
        self.condition = condition
        self.is_certain = certain

    def runs_back_unevenly(self) -> bool:
        """Whether on some loop the target is always behind the source, by more than one distance."""
        for difference in self._differences():
            if solver.implies(self.condition, less(difference, 0)):
                one = solver.example(self.condition, [difference])
                if one and not solver.implies(self.condition, equal(difference, one[0])):
                    return True
        return False

    def describe(self) -> str:
        source, target = describe_access(self.source), describe_access(self.target)
        if self.source.op is self.target.op:
            target = "itself"
        if OUTPUT in (self.source.touch.reach, self.target.touch.reach):
            return f"{source} must keep its order with {target}"
        if not self.is_certain:
            return f"{source} may reach {target}"
        distance = solver.example(self.condition, self._differences())
        at = f" at distance ({', '.join(map(str, distance))})" if distance else ""
        return f"{source} reaches {target}{at}"

    def _differences(self) -> tuple[AffineExpr, ...]:
        depths = range(common_depth(self.source, self.target))
        return tuple([target_counter(k) - source_counter(k) for k in depths])


def describe_access(access: Access) -> str:
    op = access.op
    if isinstance(op, Call):
        noun = "call"
    elif op.info.name.endswith(("load", "store", "print")):
        noun = "print" if access.touch.reach == OUTPUT else "store" if access.is_write else "load"
    else:
        noun = op.info.name
    return f"the {noun} at {place_of(op)}"


def common_depth(first: Access, second: Access) -> int:
    """How many loops of the nest are around both."""
    if first.loops is second.loops:
        return len(first.loops)
    depth, most = 0, min(len(first.loops), len(second.loops))
    while depth < most and first.loops[depth] is second.loops[depth]:
        depth += 1
    return depth


def dependence(nest: Nest, source: Access, target: Access, order: Condition) -> Dependence | None:
    """Between iterations that meet `order`. None only if there is provably none."""
    is_comparable = source.buffer is not None and source.buffer is target.buffer
    if not (source.is_write or target.is_write) or (order is NEVER and not nest.is_too_deep):
        return None
    if is_comparable and source.pattern.is_apart_from(target.pattern):
        return None
    if not (is_comparable or nest.may_overlap(source.touch, target.touch)):
        return None
    shared = source.private_depth if source.allocation is target.allocation else 0
    condition = _meeting(source.pattern, target.pattern, is_comparable, shared, order, nest.facts)
    if condition is NEVER and not nest.is_too_deep:
        return None
    nest.question_count += 1
    is_in_budget = nest.question_count <= MAX_NEST_QUESTIONS and not nest.is_too_deep
    answer = solver.is_satisfiable(condition) if is_in_budget else None
    if answer is False:
        return None
    is_certain = bool(answer) and is_comparable and source.is_exact and target.is_exact
    return Dependence(source, target, condition, is_certain)


@lru_cache(solver.CACHED_ANSWERS)
def _meeting(
    source: Pattern,
    target: Pattern,
    is_comparable: bool,
    shared: int,
    order: Condition,
    facts: Condition,
) -> Condition:
    """Both run, in `order`, and touch one element. They agree on the first `shared` counters."""
    earlier, later = source_counters(source.depth), target_counters(target.depth)
    parts = [order, all_equal(earlier[:shared], later[:shared])]
    for k in range(len(source.subscripts) if is_comparable else 0):
        written, read = source.subscripts[k], target.subscripts[k]
        if written is None or read is None:
            continue
        first, second = written.substitute(earlier, ()), read.substitute(later, ())
        if source.extents[k] == target.extents[k] == 1:
            parts.append(equal(second, first))
        else:
            parts += [less(second, first + source.extents[k])]
            parts += [less(first, second + target.extents[k])]
    if _contradicts(parts, 2 * max(source.depth, target.depth)):
        return NEVER
    domains = [source.domain.substitute(earlier), target.domain.substitute(later)]
    return all_of([*parts, *domains, facts])


def _contradicts(parts: list[Condition], dim_count: int) -> bool:
    """Most pairs need no solver: their subscripts fix distances, with which the rest is false."""
    values = [affine_dim(position) for position in range(dim_count)]
    for part in parts:
        for comparison in part.conjuncts():
            form = linear_form(comparison.expr)
            if comparison.is_equality and len(form.terms) == 2:
                (one, factor), (other, opposite) = form.terms.items()
                if one.kind == other.kind == DIM and factor == -opposite:
                    if form.constant % factor:
                        return True
                    values[one.value] = values[other.value] - form.constant // factor
    return all_of(parts).substitute(values) is NEVER


def conflicting_pairs(nest: Nest, accesses: Sequence[Access]) -> Iterator[tuple[Access, Access]]:
    """Each ordered pair that may touch one buffer, and has a write; an access pairs with itself."""
    buffers = grouped_by_touch(accesses, nest.memory)
    for writes in buffers.items:
        if not writes[0].is_write:
            continue
        for others in buffers.near(writes[0].touch.memref):
            if nest.may_overlap(writes[0].touch, others[0].touch):
                for write in writes:
                    for other in others:
                        yield write, other
                        if not other.is_write:
                            yield other, write


def distinct_accesses(accesses: Sequence[Access]) -> list[Access]:
    """One of each set that differ only in their position within an iteration."""
    kept: dict[object, Access] = {}
    for access in accesses:
        key = (access.pattern, access.loops, access.touch.key, stored_scalar(access))
        kept.setdefault(key, access)
    return list(kept.values())


def stored_scalar(access: Access) -> Value | None:
    is_store = access.op.info.name in ("affine.store", "memref.store")
    return access.op.operands[0] if is_store else None


def find_dependence(
    nest: Nest, accesses: Sequence[Access], order: Callable[[Access, Access], Condition]
) -> Obstacle | None:
    """The first dependence between iterations that meet `order(source, target)`."""
    for count, (source, target) in enumerate(conflicting_pairs(nest, accesses)):
        if count == MAX_ACCESS_PAIRS or nest.is_too_deep:
            return TOO_HARD
        found = dependence(nest, source, target, order(source, target))
        if found is not None:
            return found if nest.question_count <= MAX_NEST_QUESTIONS else TOO_HARD
    return None


@lru_cache(solver.CACHED_ANSWERS)
def carried_at(depth: int) -> Condition:
    """The loops outside `depth` are in the same iteration, and the one at `depth` in a later one."""
    outer = all_equal(source_counters(depth), target_counters(depth))
    return all_of([outer, less(source_counter(depth), target_counter(depth))])


def runs_before(source: Access, target: Access, outer: int = 0) -> Condition:
    """`source` runs first, within one iteration of the first `outer` loops."""
    return _runs_before(common_depth(source, target), source.number < target.number, outer)


@lru_cache(solver.CACHED_ANSWERS)
def _runs_before(common: int, is_above: bool, outer: int) -> Condition:
    earlier, later = source_counters(common), target_counters(common)
    same_outer = all_equal(earlier[:outer], later[:outer])
    return all_of([same_outer, precedes(earlier[outer:], later[outer:], is_above)])


def carried_dependence(nest: Nest, depth: int = 0) -> Obstacle | None:
    """What orders the iterations of the loop at `depth`, down to which the nest is perfect.

    This is about memory: the caller looks at `iter_args`.
    """
    order = carried_at(depth)
    return find_dependence(nest, distinct_accesses(nest.accesses), lambda source, target: order)
