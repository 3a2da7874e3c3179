"""Coalescing a band of affine.for loops."""

from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import apply, as_map
from pyopt.dialects.affine.validity import is_valid_symbol
from pyopt.ir import AffineExpr, AffineMap, Value, affine_constant, affine_dim, affine_symbol
from pyopt.passes.affine.affine_loop_coalescing.extents import needs_clamping
from pyopt.spec.builder import Builder

_D0, _S0 = affine_dim(0), affine_symbol(0)
_AT_LEAST_ZERO = AffineMap.get(0, 1, [_S0, affine_constant(0)])


def coalesce_affine(band: list[affine.For]) -> str:
    """Returns why it could not, or ""."""
    obstacle = _obstacle(band)
    if obstacle:
        return obstacle
    outermost, innermost = band[0], band[-1]
    b = Builder(outermost)
    bounds = [loop.upper_bound for loop in band]
    clamped = needs_clamping(bounds, outermost)
    total = _extent(b, bounds[0], clamped[0])
    extents = [total]
    for bound, clamps in zip(bounds[1:], clamped[1:], strict=True):
        extents.append(_extent(b, bound, clamps))
        total = _combine(b, _D0 * _S0, total, extents[-1])
    outermost.set_range(upper=Applied.of(total))

    b.at_start(outermost.body_block)
    old_uses = [loop.induction_var.uses for loop in band]
    rest = outermost.induction_var
    for position in reversed(range(len(band))):
        if position + 1 < len(band):
            rest = _combine(b, _D0 // _S0, rest, extents[position + 1])
        variable = _combine(b, _D0 % _S0, rest, extents[position]) if position else rest
        for use in old_uses[position]:
            use.set(variable)

    for loop in band[1:]:
        for arg, init in zip(loop.iter_args, loop.inits, strict=True):
            arg.replace_uses(init)
    for op in innermost.body_block.body_ops:
        op.move_before(band[1])
    band[1].erase()
    return ""


def _obstacle(band: list[affine.For]) -> str:
    for loop in band:
        if loop.step != 1 or loop.lower_bound_map.single_constant != 0:
            return "a loop does not count from 0 by 1"
        if not all(is_valid_symbol(value, band[0]) for value in loop.upper_bound_operands):
            return "a bound is not a symbol"
        for arg, use, result in zip(loop.iter_args, loop.yielded_uses, loop.results, strict=True):
            if use.value is not arg and (arg.is_used or result.is_used):
                return "a loop carries a value that would not restart with it"
            if result.is_used and loop is not band[0]:
                return "an inner loop has a result"
    return ""


def _extent(b: Builder, bound: Applied, clamps: bool) -> Value:
    cls = affine.Apply if len(bound.map.results) == 1 else affine.Min
    extent = b.value(cls, bound.operands, map=bound.map)
    return b.value(affine.Max, [extent], map=_AT_LEAST_ZERO) if clamps else extent


def _combine(b: Builder, expr: AffineExpr, dim: Value, symbol: Value) -> Value:
    return apply(b, Applied(as_map(expr), [dim, symbol]))
