"""Unrolling an affine.for, and the steps of that which other loop transformations share."""

from __future__ import annotations

from typing import Final

from pyopt.analysis.trip_counts import TripCount
from pyopt.dialects.affine.applied import (
    Applied,
    inits_of,
    lower_bound_of,
    map_attrs,
    set_range,
    step_of,
    upper_bound_of,
)
from pyopt.dialects.affine.composition import total
from pyopt.ir.affine_expr import affine_dim
from pyopt.ir.affine_map import AffineMap
from pyopt.ir.attribute import Attribute
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.clone import ValueMap, clone_op
from pyopt.ir.core import Block, Operation, Value, create_op, erase_op, parent_op
from pyopt.ir.limits import MAX_GENERATED_OPS
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.ir.traits import ISOLATED
from pyopt.ir.types import index
from pyopt.spec.builder import Builder
from pyopt.spec.registry import op_named

_SHIFTS: Final[dict[int, dict[str, Attribute]]] = {}


def innermost_loops(root: Operation) -> list[Operation]:
    """The affine.for ops that have no other inside them, in order."""
    found: list[Operation] = []
    _collect_innermost(root, found)
    return found


def _collect_innermost(op: Operation, found: list[Operation]) -> None:
    before = len(found)
    for region in op.regions:
        for block in region.blocks:
            child = block.first_op
            while child is not None:
                if child.regions:
                    _collect_innermost(child, found)
                child = child.next_op
    if len(found) == before and op.info.name == "affine.for":
        found.append(op)


class Unrolling:
    """How many copies of its body each loop gets. A `factor` of None is the trip count.

    With `up_to`, a shorter loop is unrolled fully. With `avoid_cleanup`, so is one that `factor`
    does not divide.
    """

    def __init__(
        self, factor: int | None, up_to: bool = False, avoid_cleanup: bool = False
    ) -> None:
        self.factor = factor
        self.up_to = up_to
        self.avoid_cleanup = avoid_cleanup

    def factor_for(self, loop: Operation, count: TripCount) -> tuple[int, str]:
        """0 if the loop stays as it is, with the reason if there was something to do."""
        factor = self.factor
        if factor is not None and self.up_to:
            factor = factor if count.constant is None else min(count.constant, factor)
        elif factor is None or (
            self.avoid_cleanup and count.divisor % factor and not _is_empty(loop)
        ):
            factor = count.constant
        if factor is None:
            return 0, "not unrolled fully: the trip count is not a constant"
        if factor <= 1:
            return (factor if count.constant == 1 else 0), ""
        if _is_empty(loop):
            return 0, ""
        obstacle = widening_obstacle(loop, count, factor)
        return (0, f"not unrolled: {obstacle}") if obstacle else (factor, "")


def unroll_innermost(root: Operation, how: Unrolling, repetitions: int) -> None:
    """Stops at a repetition that changes nothing. The limit on growth is for all of them together.

    for i = 0 to 10 { f(i) }  =>  for i = 0 to 8 step 4 { f(i); f(i + 1); f(i + 2); f(i + 3) }
                                  for i = 8 to 10 { f(i) }
    """
    made = 0
    for done in range(repetitions):
        loops = [(loop, TripCount(loop), len(loop.walk()) - 1) for loop in innermost_loops(root)]
        foreseen = made
        rounds = 1 if how.avoid_cleanup else repetitions - done
        for loop, count, size in loops:  # refuse before any work
            copies = _compounded(loop, count, how.factor_for(loop, count)[0], rounds)
            foreseen = check_growth(loop, max(copies, 1), size, foreseen)
        changed = False
        for loop, count, size in loops:
            if changed and count.constant is None:  # a bound may be an earlier loop's result
                count = TripCount(loop)
            factor, reason = how.factor_for(loop, count)
            if factor:
                made = check_growth(loop, factor, size, made)
                _unroll(loop, count, factor)
                changed = True
            elif reason:
                remark_missed(loop, reason)
        if not changed:
            return


def _compounded(loop: Operation, count: TripCount, factor: int, rounds: int) -> int:
    """The copies that unrolling by `factor`, `rounds` times over, is sure to reach."""
    copies = factor
    while rounds > 1 and factor > 1 and not widening_obstacle(loop, count, copies * factor):
        copies *= factor
        rounds -= 1
    return copies


def _is_empty(loop: Operation) -> bool:
    body = loop.regions[0].blocks[0]
    return body.first_op is body.last_op


def _unroll(loop: Operation, count: TripCount, factor: int) -> None:
    if factor == 1:
        remark_passed(loop, "replaced by its one iteration")
        inline_single_iteration(loop)
        return
    is_full = count.constant == factor
    remark_passed(loop, f"unrolled fully, {factor} times" if is_full else f"unrolled by {factor}")
    is_read = [result.first_use is not None for result in loop.results]
    if count.divisor % factor:
        split_off_cleanup(loop, count, factor)
    step = step_of(loop)
    set_range(loop, lower_bound_of(loop), upper_bound_of(loop), step * factor)
    _repeat_body(loop, factor, step, is_read)
    if count.constant is not None and count.constant // factor == 1:
        inline_single_iteration(loop)


def widening_obstacle(loop: Operation, count: TripCount, factor: int) -> str:
    """Why `factor` iterations at a time cannot be made one; "" if they can."""
    if count.constant is not None and count.constant < factor:
        return f"it has {count.constant} iterations, fewer than the factor {factor}"
    if count.formula is None or (count.divisor % factor and len(count.formula.map.results) > 1):
        return "it has several bounds, and may leave iterations over"
    if step_of(loop) * factor >= 1 << 63:
        return "the new step would overflow"
    return ""


def check_growth(loop: Operation, factor: int, body_size: int = -1, made: int = 0) -> int:
    """The ops that `factor` copies of the body add to those `made`. Raises an error past the limit."""
    if body_size < 0:
        body_size = len(loop.walk()) - 1
    made += body_size * (factor - 1)
    if made > MAX_GENERATED_OPS:
        needs = f"would create about {made} operations"
        raise loop.plain_error(
            f"unrolling this loop {factor} times {needs}; the limit is {MAX_GENERATED_OPS}"
        )
    return made


def split_off_cleanup(loop: Operation, count: TripCount, factor: int) -> None:
    """Moves the iterations past the last multiple of `factor` to a copy of the loop, after it."""
    assert loop.block is not None
    lower, upper, step = lower_bound_of(loop), upper_bound_of(loop), step_of(loop)
    split = _split_point(lower, count, factor, step)
    cleanup = clone_op(loop, {})
    loop.block.insert(cleanup, loop.next_op)
    inits = cleanup.operand_uses[len(loop.operands) - len(loop.results) :]
    for result in loop.results:
        result.replace_uses(cleanup.results[result.index])
        inits[result.index].set(result)
    # In a range that is empty with room to spare, the split point falls below the lower bound.
    start = Applied.joined([lower, split]) if _may_be_negative(loop, count) else split
    set_range(cleanup, start, upper, step)
    set_range(loop, lower, split, step)
    promote_if_single_iteration(cleanup)


def _split_point(lower: Applied, count: TripCount, factor: int, step: int) -> Applied:
    start = lower.map.single_constant
    if start is not None and count.constant is not None:
        return Applied.of(start + count.constant // factor * factor * step)
    assert count.formula is not None
    trips = count.formula.map.results[0]
    covered = count.formula.with_results([(trips - trips % factor) * step])
    return total(lower, covered)


def _may_be_negative(loop: Operation, count: TripCount) -> bool:
    if count.constant is not None or count.formula is None:
        return False
    from pyopt.analysis.known_bounds import is_at_least  # most loops have constant bounds

    return not is_at_least(count.formula, 0, loop)


def shifted(loop: Operation, shift: int, block: Block, before: Operation | None) -> Value:
    """The induction variable plus `shift`."""
    attrs = _SHIFTS.get(shift)
    if attrs is None:
        attrs = _SHIFTS[shift] = map_attrs(AffineMap.get(1, 0, [affine_dim(0) + shift]))
    operands = loop.regions[0].blocks[0].args[:1]
    info = op_named("affine.apply")
    op = create_op(info, operands, [index], attrs, (), (), loop.origin, loop.offset)
    block.insert(op, before)
    return op.results[0]


def _repeat_body(loop: Operation, factor: int, step: int, is_read: list[bool]) -> None:
    body = loop.regions[0].blocks[0]
    originals, terminator = body.body_ops, body.terminator
    variable = body.args[0]
    yielded = terminator.operands.copy()
    is_observed = [is_read[n] or arg.first_use is not None for n, arg in enumerate(body.args[1:])]
    carried = yielded
    mapping: ValueMap = {}
    for copy in range(1, factor):
        for position, value in enumerate(carried):
            mapping[body.args[position + 1]] = value
        if variable.first_use is not None:
            mapping[variable] = shifted(loop, copy * step, body, terminator)
        for op in originals:
            body.insert(clone_op(op, mapping), terminator)
        carried = [mapping.get(value, value) for value in yielded]
    for use in terminator.operand_uses:
        # Like mlir-opt, go on yielding a block argument if nothing can tell the difference.
        if is_observed[use.index] or yielded[use.index].producer is not None:
            use.set(carried[use.index])


def promote_if_single_iteration(loop: Operation) -> bool:
    """Replaces a loop that runs exactly once by its body. Returns whether it did."""
    if TripCount(loop).constant != 1:
        return False
    inline_single_iteration(loop)
    return True


def inline_single_iteration(loop: Operation) -> None:
    """for i = 5 to 6 { f(i) }  =>  f(5)"""
    assert loop.block is not None
    body = loop.regions[0].blocks[0]
    if body.args[0].first_use is not None:
        body.args[0].replace_uses(_first_value(loop))
    for position, init in enumerate(inits_of(loop)):
        body.args[position + 1].replace_uses(init)
    for result in loop.results:
        result.replace_uses(body.terminator.operands[result.index])
    for op in body.body_ops:
        loop.block.insert(op, loop)
    erase_op(loop)


def _first_value(loop: Operation) -> Value:
    lower = lower_bound_of(loop)
    b = Builder(loop)
    start = lower.map.single_constant
    if start is not None:
        function = parent_op(loop)
        while function is not None and not function.info.traits & ISOLATED:
            function = parent_op(function)
        if function is not None and "function_type" in function.attrs:
            b.at_start(function.regions[0].blocks[0])
        value = IntegerAttr.get(start, index)
        return b.generic(op_named("arith.constant"), [], [index], {"value": value}).results[0]
    if lower.map is AffineMap.identity(1):
        return lower.operands[0]
    info = op_named("affine.apply")
    return b.generic(info, lower.operands, [index], map_attrs(lower.map)).results[0]


def unroll_short_loops(root: Operation, most_trips: int) -> None:
    """Fully unrolls every loop, at any depth, that has at most `most_trips` iterations."""
    plan = _ShortLoops(most_trips)
    plan.visit(root)
    fully = Unrolling(None)
    for loop in plan.loops:
        count = TripCount(loop)
        factor, reason = fully.factor_for(loop, count)
        if factor:
            _unroll(loop, count, factor)
        elif reason:
            remark_missed(loop, reason)


class _ShortLoops:
    def __init__(self, most_trips: int) -> None:
        self.most_trips = most_trips
        self.loops: list[Operation] = []
        self.made = 0

    def visit(self, op: Operation) -> int:
        """Returns how many ops `op` will become, so that too many are refused before any work."""
        size = 1
        for region in op.regions:
            for block in region.blocks:
                for child in block.ops:
                    size += self.visit(child)
        if op.info.name != "affine.for":
            return size
        trips = TripCount(op).constant
        if trips is None or trips > self.most_trips:
            remark_missed(op, f"not unrolled: it may have more than {self.most_trips} iterations")
            return size
        self.loops.append(op)
        if _is_empty(op) or not trips:
            return size
        self.made = check_growth(op, trips, size - 1, self.made)
        return (size - 1) * trips
