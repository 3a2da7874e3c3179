"""scf.for."""

from pyopt.dialects import tensor
from pyopt.dialects.scf.builders import build_for
from pyopt.dialects.scf.inlining import replace_with_block
from pyopt.dialects.scf.ops import For, Yield
from pyopt.dialects.tensor.casts import more_static_source
from pyopt.ir import Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


@canonicalizes(For)
def simplify_trivial_loop(op: For, rw: Rewriter) -> bool:
    """A loop with no trips gives its inits, one with one trip is its body, and an empty one that
    yields outer values gives those."""
    trips = op.trip_count
    if trips is None:
        return False
    end = op.body.terminator
    if trips == 0:
        rw.replace(op, op.init_args)
    elif trips == 1:
        replace_with_block(rw, op, op.body, [op.lower_bound, *op.init_args])
    elif op.body.first_op is end and not any(value.block is op.body for value in end.operands):
        rw.replace(op, list(end.operands))
    else:
        return False
    return True


@canonicalizes(For)
def carry_uncast_tensor(op: For, rw: Rewriter) -> bool:
    """for iter_args(a = cast(x)) { yield y }  =>  cast(for iter_args(b = x) { a = cast(b); yield cast(y) })"""
    for result, init in zip(op.results, op.init_args, strict=True):
        source = more_static_source(init)
        if source is not None and source.type is not init.type and result.has_one_use:
            _carry_instead(rw, op, result.index, source)
            return True
    return False


def _carry_instead(rw: Rewriter, op: For, position: int, init: Value) -> None:
    def with_cast(values: list[Value], like: Value) -> list[Value]:
        cast = rw.value(tensor.Cast, values[position], dest=like.type)
        return [*values[:position], cast, *values[position + 1 :]]

    old, inits = op.results[position], op.init_args
    inits[position] = init
    new = build_for(rw, op.lower_bound, op.upper_bound, op.step, inits)
    new.attrs = op.attrs
    rw.at_end(new.body)
    rw.merge_blocks(op.body, new.body, [new.induction_var, *with_cast(new.iter_args, old)])
    end = new.body.terminator
    rw.before(end)
    rw.replace_with(end, Yield, with_cast(end.operands, init))
    rw.after(new)
    rw.replace(op, with_cast(new.results, old))
