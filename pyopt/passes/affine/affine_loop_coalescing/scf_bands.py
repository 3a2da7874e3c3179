"""Coalescing a band of scf.for loops."""

from itertools import pairwise
from math import prod

from pyopt.dialects import arith, scf
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import as_map, delinearize, folded_apply
from pyopt.dialects.affine.composition import bind, composed
from pyopt.dialects.affine.validity import is_valid_dim, is_valid_symbol
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.ir import Value, affine_dim, affine_symbols, bit_width, index
from pyopt.passes.affine.affine_loop_coalescing.extents import needs_clamping
from pyopt.rewrite.folding import create_or_fold
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, constant_int

_S0, _S1, _S2 = affine_symbols(3)
_TRIPS = as_map((_S1 - _S0).ceildiv(_S2))


def carries_through(outer: scf.For, inner: scf.For) -> bool:
    """Whether `inner` takes the iter_args of `outer`, and `outer` yields its results."""
    return outer.iter_args == inner.init_args and outer.body.terminator.operands == inner.results


class _ArithMath:
    """The index arithmetic of coalescing, for any integer type."""

    def __init__(self, b: Builder) -> None:
        self.b = b

    def trips(self, lower: Value, upper: Value, step: Value) -> tuple[Mixed, Mixed, Mixed]:
        """The range that counts them."""
        if constant_int(lower) == 0 and constant_int(step) == 1:
            return lower, upper, step
        span = create_or_fold(self.b, arith.SubI, upper, lower)
        return 0, create_or_fold(self.b, arith.CeilDivSI, span, step), 1

    def original(self, counter: Value, lower: Value, step: Value) -> Value:
        scaled = counter if constant_int(step) == 1 else self.b.value(arith.MulI, counter, step)
        return scaled if constant_int(lower) == 0 else self.b.value(arith.AddI, scaled, lower)

    def product(self, extents: list[Value]) -> Value:
        total, *rest = [n for n in extents if constant_int(n) != 1] or extents[:1]
        for extent in rest:
            total = self.b.value(arith.MulI, total, extent)
        return total

    def digits(self, whole: Value, extents: list[Value]) -> list[Value]:
        digits = []
        for extent in extents[:0:-1]:
            is_unit = constant_int(extent) == 1
            digits.append(
                constant(self.b, 0, whole.type)
                if is_unit
                else self.b.value(arith.RemSI, whole, extent)
            )
            whole = whole if is_unit else self.b.value(arith.DivSI, whole, extent)
        return [whole, *digits[::-1]]


class _AffineMath(_ArithMath):
    """The same with affine ops, for indices."""

    def trips(self, lower: Value, upper: Value, step: Value) -> tuple[Mixed, Mixed, Mixed]:
        return 0, folded_apply(self.b, _TRIPS, [lower, upper, step]), 1

    def original(self, counter: Value, lower: Value, step: Value) -> Value:
        original = folded_apply(self.b, affine_dim(0) * _S1 + _S0, [counter, lower, step])
        return as_value(self.b, original)

    def product(self, extents: list[Value]) -> Value:
        total: Mixed = 1
        for extent in extents:
            total = folded_apply(self.b, _S0 * _S1, [total, extent])
        return as_value(self.b, total)

    def digits(self, whole: Value, extents: list[Value]) -> list[Value]:
        return delinearize(self.b, whole, [constant_int(extent) or extent for extent in extents])


def coalesce_scf(band: list[scf.For]) -> str:
    """Returns why it could not, or ""."""
    obstacle = _obstacle(band)
    if obstacle:
        return obstacle
    outermost, innermost = band[0], band[-1]
    rw = Rewriter(outermost)
    is_index = outermost.induction_var.type is index
    inputs = [value for loop in band for value in loop.operands[:3]]
    # A product of two affine dimensions is not an affine expression.
    has_dims = any(is_valid_dim(value) and not is_valid_symbol(value) for value in inputs)
    math = (_AffineMath if is_index and not has_dims else _ArithMath)(rw)
    for loop, clamps in zip(band, needs_clamping([_span(n) for n in band], outermost), strict=True):
        _normalize(rw, math, loop, band, clamps)

    extents = [loop.upper_bound for loop in band]
    rw.before(outermost)
    rw.locate(outermost)
    outermost.update(upper_bound=math.product(extents))
    rw.at_start(innermost.body)
    old_uses = outermost.induction_var.uses
    digits = math.digits(outermost.induction_var, extents)
    for use in old_uses:
        use.set(digits[0])
    for loop, digit in zip(band[:0:-1], digits[::-1], strict=False):
        terminator = loop.body.terminator
        rw.inline_block(loop.body, loop, [digit, *loop.init_args])
        rw.replace(loop, terminator.operands)
        rw.erase(terminator)
    return ""


def _span(loop: scf.For) -> Applied:
    trips = loop.trip_count
    if trips:
        return Applied.of(trips)
    return composed(bind(as_map(_S1 - _S0), loop.operands[:2]))


def _obstacle(band: list[scf.For]) -> str:
    type = band[0].induction_var.type
    if any(loop.induction_var.type is not type or loop.unsigned_cmp for loop in band):
        return "the loops count in different types, or unsigned"
    counts = [loop.trip_count for loop in band]
    if 0 in counts:
        return "a loop never runs"
    if bit_width(type) < 64:
        spans = [
            (constant_int(n.upper_bound) or 0) - (constant_int(n.lower_bound) or 0) for n in band
        ]
        if None in counts or max(*spans, prod(filter(None, counts))) >> (bit_width(type) - 1):
            return f"the total trip count may not fit in {type}"
    for outer, inner in pairwise(band):
        if any(user is not inner for arg in outer.iter_args for user in arg.users):
            return "an inner loop reads a value that an outer one carries"
    return ""


def _normalize(
    rw: Rewriter, math: _ArithMath, loop: scf.For, band: list[scf.For], clamps: bool
) -> None:
    """Makes `loop` count from 0 by 1."""
    lower, upper, step = loop.operands[:3]
    rw.before(band[0])
    rw.locate(loop)
    start, count, stride = [as_value(rw, n, lower.type) for n in math.trips(lower, upper, step)]
    count = rw.value(arith.MaxSI, count, start) if clamps else count
    loop.update(lower_bound=start, upper_bound=count, step=stride)
    if constant_int(lower) != 0 or constant_int(step) != 1:
        rw.at_start(band[-1].body)
        old_uses = loop.induction_var.uses
        original = math.original(loop.induction_var, lower, step)
        for use in old_uses:
            use.set(original)
