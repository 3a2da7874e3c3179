"""Turning scf.forall into other loops."""

from collections.abc import Callable

from pyopt.dialects import scf
from pyopt.dialects.arith.builders import as_value
from pyopt.dialects.scf.builders import build_loop_nest, build_parallel
from pyopt.ir import Operation, Value
from pyopt.ir.reports import remark_missed
from pyopt.rewrite.rewriter import Rewriter


def _bounds(rw: Rewriter, loop: scf.Forall) -> list[list[Value]]:
    assert not loop.results
    rw.before(loop)
    rw.locate(loop)
    lists = loop.lower_bounds, loop.upper_bounds, loop.steps
    return [[as_value(rw, item) for item in items] for items in lists]


def _move_body(rw: Rewriter, loop: scf.Forall, before: Operation, variables: list[Value]) -> None:
    body = loop.body
    rw.erase(body.terminator)
    rw.inline_block(body, before, variables)
    rw.erase(loop)


def forall_to_for(rw: Rewriter, loop: scf.Forall) -> None:
    """`scf.forall (%i, %j) in (%m, %n)`, without shared outputs, becomes a nest of two scf.for."""
    lowers, uppers, steps = _bounds(rw, loop)
    nest, _ = build_loop_nest(rw, lowers, uppers, steps)
    inside = nest[-1].body.terminator if nest else loop
    _move_body(rw, loop, inside, [level.induction_var for level in nest])


def forall_to_parallel(rw: Rewriter, loop: scf.Forall) -> scf.Parallel | None:
    """Likewise, to one scf.parallel. A loop with no dimensions leaves only its body."""
    lowers, uppers, steps = _bounds(rw, loop)
    if not steps:
        _move_body(rw, loop, loop, [])
        return None
    parallel = build_parallel(rw, lowers, uppers, steps)
    parallel.set_attr("mapping", loop.attrs.get("mapping"))
    _move_body(rw, loop, parallel.body.terminator, parallel.body.args)
    return parallel


def convert_foralls(root: Operation, convert: Callable[[Rewriter, scf.Forall], object]) -> None:
    """Apply one of the above to each scf.forall in `root` that has no shared outputs."""
    rw = Rewriter()
    for loop in root.find_all(scf.Forall):
        if loop.results:
            remark_missed(loop, "not converted: it has shared outputs; bufferize it first")
        else:
            convert(rw, loop)
