"""scf.parallel."""

from pyopt.dialects.scf.builders import build_parallel
from pyopt.dialects.scf.inlining import inline_reductions
from pyopt.dialects.scf.parallel import Parallel
from pyopt.dialects.scf.trip_counts import constant_trip_count
from pyopt.ir import Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


def _dimensions(op: Parallel) -> list[tuple[Value, Value, Value]]:
    return list(zip(op.lower_bound, op.upper_bound, op.step, strict=True))


def _empty_loop(
    rw: Rewriter, op: Parallel, dimensions: list[tuple[Value, Value, Value]]
) -> Parallel:
    lowers, uppers, steps = zip(*dimensions, strict=True)
    new = build_parallel(rw, lowers, uppers, steps, op.init_vals)
    if new.body.last_op is not None:
        rw.erase(new.body.last_op)
    return new


@canonicalizes(Parallel)
def drop_trivial_dimensions(op: Parallel, rw: Rewriter) -> bool:
    """parallel (i, j) = (0, 0) to (1, n) { A(i, j) }  =>  parallel (j) = (0) to (n) { A(0, j) }"""
    dimensions = _dimensions(op)
    trips = [constant_trip_count(*bounds) for bounds in dimensions]
    if 0 in trips:
        rw.replace(op, op.init_vals)
        return True
    if 1 not in trips:
        return False
    kept = [bounds for bounds, count in zip(dimensions, trips, strict=True) if count != 1]
    if not kept:
        reduce = op.reduce_op
        rw.inline_block(op.body, op, op.lower_bound)
        rw.replace(op, inline_reductions(rw, reduce, op.init_vals))
        return True
    new = _empty_loop(rw, op, kept)
    variables = iter(new.body.args)
    pairs = zip(op.lower_bound, trips, strict=True)
    rw.merge_blocks(
        op.body, new.body, [lb if count == 1 else next(variables) for lb, count in pairs]
    )
    rw.replace(op, new)
    return True


@canonicalizes(Parallel)
def merge_nested_loops(op: Parallel, rw: Rewriter) -> bool:
    """parallel (i) { parallel (j) { A } }  =>  parallel (i, j) { A }"""
    inner = op.body.first_op
    if not isinstance(inner, Parallel) or inner.next_op is not op.body.last_op:
        return False
    if op.results or inner.results or any(value.block is op.body for value in inner.operands):
        return False
    new = _empty_loop(rw, op, _dimensions(op) + _dimensions(inner))
    for old, variable in zip(op.body.args, new.body.args, strict=False):
        rw.replace_uses(old, variable)
    rw.merge_blocks(inner.body, new.body, new.body.args[len(op.body.args) :])
    rw.erase(op)
    return True
