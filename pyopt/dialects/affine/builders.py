"""Making affine ops.

A `Formula` is a map, or one expression over as many dimensions and symbols as it mentions. Its
operands may be values or ints: `folded_apply(b, affine_symbol(0) * 4, [size])`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied, loop_attrs, map_attrs
from pyopt.dialects.affine.composition import (
    bind,
    composed,
    concatenated,
    fold_apply,
)
from pyopt.ir import (
    AffineExpr,
    AffineMap,
    IntegerSet,
    MemRefType,
    Region,
    Type,
    Value,
    affine_constant,
    affine_symbol,
    index,
    types_of,
)
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, constant_int, split_mixed

Formula = AffineMap | AffineExpr
Bound = Applied | Value | int
"""A plain value is a symbol."""
Subscripts = Applied | Sequence[Value]
Yielded = Sequence[Value] | None


def as_map(formula: Formula) -> AffineMap:
    if isinstance(formula, AffineMap):
        return formula
    return AffineMap.get(formula.dims.bit_length(), formula.symbols.bit_length(), [formula])


def as_dimension(value: Value) -> Applied:
    return Applied(AffineMap.identity(1), [value])


def apply(b: Builder, applied: Applied) -> Value:
    """An affine.apply, exactly as given."""
    op = b.generic(affine.Apply.op_info, applied.operands, [index], map_attrs(applied.map))
    return op.results[0]


def composed_apply(b: Builder, formula: Formula, operands: Sequence[Mixed]) -> Value:
    """An affine.apply with those that give its operands inlined. It is made even if trivial."""
    return apply(b, composed(bind(as_map(formula), operands)))


def folded_apply(b: Builder, formula: Formula, operands: Sequence[Mixed]) -> Mixed:
    """As `composed_apply`, but makes no op where the result is a constant or an existing value."""
    applied = composed(bind(as_map(formula), operands))
    folded = fold_apply(applied)
    return apply(b, applied) if folded is None else folded


def folded_product(b: Builder, factors: Sequence[Mixed]) -> Mixed:
    product = affine_constant(1)
    operands: list[Value] = []
    for factor in factors:
        constant = constant_int(factor)
        if constant is not None:
            product *= constant
        elif isinstance(factor, Value):
            product *= affine_symbol(len(operands))
            operands.append(factor)
    return apply(b, Applied(as_map(product), operands)) if operands else product.value


def delinearize(
    b: Builder, value: Value, basis: Sequence[Mixed], outer_bound: bool = True
) -> list[Value]:
    """The digits of `value`. Without an `outer_bound` there is one more than sizes in `basis`."""
    dynamic, static = split_mixed(basis)
    types = [index] * (len(basis) + (not outer_bound))
    op = b.op(affine.DelinearizeIndex, value, dynamic, static_basis=static, multi_index=types)
    return op.results


def linearize(
    b: Builder, digits: Sequence[Value], basis: Sequence[Mixed], disjoint: bool = False
) -> Value:
    dynamic, static = split_mixed(basis)
    return b.value(
        affine.LinearizeIndex, list(digits), dynamic, static_basis=static, disjoint=disjoint
    )


def _as_subscripts(subscripts: Subscripts) -> Applied:
    if isinstance(subscripts, Applied):
        return subscripts
    return Applied(AffineMap.identity(len(subscripts)), list(subscripts))


def load(b: Builder, memref: Value, subscripts: Subscripts) -> Value:
    at = _as_subscripts(subscripts)
    assert isinstance(memref.type, MemRefType)
    return b.value(affine.Load, memref, at.operands, map=at.map, result=memref.type.element)


def store(b: Builder, value: Value, memref: Value, subscripts: Subscripts) -> affine.Store:
    at = _as_subscripts(subscripts)
    return b.op(affine.Store, value, memref, at.operands, map=at.map)


def build_for(
    b: Builder,
    lower: Bound,
    upper: Bound,
    step: int = 1,
    inits: Sequence[Value] = (),
    body: Callable[[Builder, Value, list[Value]], Yielded] | None = None,
) -> affine.For:
    """`body(b, induction variable, iter_args)` returns the values to yield, or None for none.

    Without `body`, the block has just an affine.yield, or is left empty if there are `inits`.
    """
    low, high, types = Applied.of(lower), Applied.of(upper), types_of(inits)
    attrs = loop_attrs(low.map, high.map, step, len(inits))
    operands = [*low.operands, *high.operands, *inits]
    loop = b.generic(affine.For.op_info, operands, types, attrs, [Region()])
    assert isinstance(loop, affine.For)
    with b.saved():
        variable, *carried = b.new_block(loop.body, [index, *types]).args
        if body is not None or not inits:
            values = None if body is None else body(b, variable, carried)
            b.at_end(loop.body_block)
            b.op(affine.Yield, list(values or ()))
    return loop


def build_loop_nest(
    b: Builder,
    lowers: Sequence[Bound],
    uppers: Sequence[Bound],
    steps: Sequence[int],
    body: Callable[[Builder, list[Value]], object] | None = None,
) -> list[affine.For]:
    """A perfect nest, outermost first, around `body(b, induction variables)`.

    Here plain values are dimensions, unless both bounds of their loop are constants.
    """
    loops: list[affine.For] = []
    with b.saved():
        for lower, upper, step in zip(lowers, uppers, steps, strict=True):
            bounds = [lower, upper]
            known = [None if isinstance(n, Applied) else constant_int(n) for n in bounds]
            if known[0] is None or known[1] is None:
                low, high = [as_dimension(n) if isinstance(n, Value) else n for n in bounds]
            else:
                low, high = known[0], known[1]
            loops.append(build_for(b, low, high, step))
            b.at_start(loops[-1].body_block)
        if body is not None:
            body(b, [loop.induction_var for loop in loops])
    return loops


def build_if(
    b: Builder,
    condition: IntegerSet,
    operands: Sequence[Value],
    types: Sequence[Type] = (),
    with_else: bool = False,
) -> affine.If:
    """Each block has just an affine.yield, or is left empty if there are result `types`."""
    op = b.op(affine.If, list(operands), condition=condition, outputs=list(types))
    with b.saved():
        for region in op.regions[: 1 + with_else]:
            b.new_block(region)
            if not types:
                b.op(affine.Yield)
    return op


def build_parallel(
    b: Builder,
    lowers: Sequence[Applied],
    uppers: Sequence[Applied],
    steps: Sequence[int],
    reductions: Sequence[str] = (),
    types: Sequence[Type] = (),
) -> affine.Parallel:
    """The block has just an affine.yield, or is left empty if there are result `types`."""
    lower, upper = concatenated(list(lowers)), concatenated(list(uppers))
    loop = b.op(
        affine.Parallel,
        lower.operands + upper.operands,
        reductions=reductions,
        lower_bounds_map=lower.map,
        lower_bounds_groups=[len(bound.map.results) for bound in lowers],
        upper_bounds_map=upper.map,
        upper_bounds_groups=[len(bound.map.results) for bound in uppers],
        steps=steps,
        outputs=list(types),
    )
    with b.saved():
        b.new_block(loop.body, [index] * len(steps))
        if not types:
            b.op(affine.Yield)
    return loop
