from typing import Annotated

from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import apply
from pyopt.dialects.affine.composition import composed, difference
from pyopt.ir import AffineMap, Operation, Value, affine_dim
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.registry import define_pass
from pyopt.spec.builder import Builder
from pyopt.transforms.affine_unroll import promote_if_single_iteration

_DONE = "normalized to count from 0 by 1"


@define_pass(on="func.func")
def affine_loop_normalize(
    function: Operation,
    *,
    promote_single_iter: Annotated[bool, "Replace a loop that runs once by its body"] = True,
) -> None:
    """Make affine loops count from 0 in steps of 1.

    affine.for %i = 2 to 32 step 3 {  =>  affine.for %k = 0 to 10 {
      use(%i)                               use(%k * 3 + 2)
    }                                     }
    """
    for op in function.walk_post():
        if isinstance(op, affine.Parallel):
            _normalize_parallel(op)
        elif not isinstance(op, affine.For):
            continue
        elif promote_single_iter and promote_if_single_iteration(op):
            remark_passed(op, "replaced by its one iteration")
        else:
            _normalize_for(op)


def _normalize_for(loop: affine.For) -> None:
    lower, step = loop.lower_bound, loop.step
    if lower.map.single_constant == 0 and step == 1:
        return
    if len(lower.map.results) > 1:
        remark_missed(loop, "not normalized: it has several lower bounds")
        return
    spans = composed(difference(loop.upper_bound, lower))
    counts = spans.with_results([span.ceildiv(step) for span in spans.map.results])
    loop.set_range(Applied.of(0), counts, 1)
    negated = Applied(AffineMap.get(1, 0, [affine_dim(0) * -step]), [loop.induction_var])
    b = Builder(loop)
    b.at_start(loop.body_block)
    _redefine(b, loop.induction_var, composed(difference(lower, negated)))
    remark_passed(loop, _DONE)


def _normalize_parallel(loop: affine.Parallel) -> None:
    lower, upper, steps = loop.lower_bound, loop.upper_bound, loop.steps
    zeros = AffineMap.constant(*[0] * len(steps))
    if lower.map.results == zeros.results and all(step == 1 for step in steps):
        return
    if max(len(lower.map.results), len(upper.map.results)) > len(steps):
        remark_missed(loop, "not normalized: a variable has several lower or upper bounds")
        return
    spans = difference(upper, lower)
    b = Builder(loop)
    b.at_start(loop.body_block)
    count = lower.map.dim_count
    for variable, start, step in zip(loop.induction_vars, lower.map.results, steps, strict=True):
        map = AffineMap.get(count + 1, lower.map.symbol_count, [start + affine_dim(count) * step])
        _redefine(b, variable, Applied(map, [*lower.dims, variable, *lower.symbols]))
    counts = [span.ceildiv(step) for span, step in zip(spans.map.results, steps, strict=True)]
    loop.set_bounds(Applied(zeros, []), spans.with_results(counts))
    loop.update(steps=[1] * len(steps))
    remark_passed(loop, _DONE)


def _redefine(b: Builder, variable: Value, original: Applied) -> None:
    value = apply(b, original)
    variable.replace_uses(value, lambda use: use.op is not value.producer)
