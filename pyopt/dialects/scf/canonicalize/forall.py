"""scf.forall."""

from collections.abc import Sequence

from pyopt.dialects import tensor
from pyopt.dialects._slice_lists import with_constants
from pyopt.dialects.arith.builders import as_value
from pyopt.dialects.scf.builders import build_forall, forall_bounds
from pyopt.dialects.scf.parallel import Forall
from pyopt.dialects.scf.trip_counts import constant_trip_count
from pyopt.dialects.tensor.casts import more_static_source
from pyopt.ir import Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import Mixed


def _empty_loop(
    rw: Rewriter, op: Forall, ranges: Sequence[tuple[Mixed, Mixed, Mixed]], outputs: list[Value]
) -> Forall:
    lowers, uppers, steps = [[bounds[part] for bounds in ranges] for part in range(3)]
    new = build_forall(rw, lowers, uppers, steps, outputs, op.mapping)
    rw.erase(new.in_parallel)
    return new


@canonicalizes(tensor.Dim)
def dim_of_forall(op: tensor.Dim, rw: Rewriter) -> bool:
    """dim(forall shared_outs(x))  =>  dim(x)"""
    loop = op.source.producer
    if not isinstance(loop, Forall):
        return False
    rw.update(op, source=loop.outputs[op.source.index])
    return True


@canonicalizes(Forall)
def share_uncast_tensors(op: Forall, rw: Rewriter) -> bool:
    """forall shared_outs(a = cast(x))  =>  cast(forall shared_outs(b = x) { a = cast(b) })"""
    outputs = [more_static_source(output) or output for output in op.outputs]
    if outputs == op.outputs:
        return False

    def cast_back(values: list[Value]) -> list[Value]:
        return [
            value if value.type is old.type else rw.value(tensor.Cast, value, dest=old.type)
            for value, old in zip(values, op.results, strict=True)
        ]

    new = _empty_loop(rw, op, op.ranges, outputs)
    for old, shared in zip(op.iter_args, new.iter_args, strict=True):
        for insert in op.combining_ops(old):
            rw.update(insert, dest=shared)
    rw.at_end(new.body)
    rw.merge_blocks(op.body, new.body, new.induction_vars + cast_back(new.iter_args))
    rw.after(new)
    rw.replace(op, cast_back(new.results))
    return True


@canonicalizes(Forall)
def make_bounds_static(op: Forall, rw: Rewriter) -> bool:
    """forall (i) in (%c4)  =>  forall (i) in (4)"""
    given = [op.lower_bounds, op.upper_bounds, op.steps]
    folded = [with_constants(items, negative=True) for items in given]
    if folded != given:
        rw.update(op, **forall_bounds(*folded))
    return folded != given


@canonicalizes(Forall)
def drop_idle_outputs(op: Forall, rw: Rewriter) -> bool:
    """A shared output that is never written, or whose result is unused, is just its init."""
    shared = op.iter_args
    live = [r.is_used and bool(op.combining_ops(shared[r.index])) for r in op.results]
    if all(live):
        return False
    for arg, is_live in zip(shared, live, strict=True):
        for insert in [] if is_live else op.combining_ops(arg):
            rw.erase(insert)
    outputs = list(zip(op.outputs, live, strict=True))
    new = _empty_loop(rw, op, op.ranges, [output for output, is_live in outputs if is_live])

    def spread(values: list[Value]) -> list[Value]:
        remaining = iter(values)
        return [next(remaining) if is_live else output for output, is_live in outputs]

    rw.merge_blocks(op.body, new.body, new.induction_vars + spread(new.iter_args))
    rw.replace(op, spread(new.results))
    return True


@canonicalizes(Forall)
def drop_trivial_forall_dimensions(op: Forall, rw: Rewriter) -> bool:
    """forall (i, j) in (1, n) { A(i, j) }  =>  forall (j) in (n) { A(0, j) }, unless it is mapped"""
    ranges = op.ranges
    trips = [constant_trip_count(*bounds) for bounds in ranges]
    if op.mapping or (trips and 0 not in trips and 1 not in trips):
        return False
    if 0 in trips:
        rw.replace(op, op.outputs)
        return True
    fixed = [as_value(rw, r[0]) if n == 1 else None for r, n in zip(ranges, trips, strict=True)]
    kept = [bounds for bounds, count in zip(ranges, trips, strict=True) if count != 1]
    if not kept:
        _run_once(rw, op)
        return True
    new = _empty_loop(rw, op, kept, op.outputs)
    new.attrs = new.attrs | op.discardable_attrs
    variables = iter(new.induction_vars)
    rw.merge_blocks(op.body, new.body, [v or next(variables) for v in fixed] + new.iter_args)
    rw.replace(op, new)
    return True


def _run_once(rw: Rewriter, op: Forall) -> None:
    """Put the body in the loop's place, with plain insertions for its parallel ones."""
    end = op.in_parallel
    inserts = [(insert, insert.operands[1].index - op.rank) for insert in end.body.ops]
    results = op.outputs
    rw.inline_block(op.body, op, [as_value(rw, lower) for lower in op.lower_bounds] + results)
    rw.after(op)
    for insert, position in inserts:
        source, _, *bounds = insert.operands
        operands, info = [source, results[position], *bounds], tensor.InsertSlice.op_info
        results[position] = rw.generic(info, operands, [operands[1].type], insert.attrs).results[0]
    rw.erase(end)
    rw.replace(op, results)


@canonicalizes(Forall)
def fix_single_trip_variables(op: Forall, rw: Rewriter) -> bool:
    """forall (i) in (1) { A(i) }  =>  forall (i) in (1) { A(0) }"""
    changed = False
    for variable, bounds in zip(op.induction_vars, op.ranges, strict=True):
        if variable.is_used and constant_trip_count(*bounds) == 1:
            rw.replace_uses(variable, as_value(rw, bounds[0]))
            changed = True
    return changed
