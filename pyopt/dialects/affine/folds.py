from pyopt.dialects import affine, memref, ub
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.composition import (
    canonical,
    composed,
    fold_apply,
    fold_extremum,
    fully_composed,
    with_known_results,
)
from pyopt.dialects.affine.index_ops import MixedRadix
from pyopt.dialects.affine.memory_ops import Subscripted
from pyopt.dialects.affine.ranges import without_redundant_bounds
from pyopt.dialects.arith.builders import materialize_constant
from pyopt.dialects.memref.casts import bypass_casts
from pyopt.ir import AffineExpr, DenseAttr, IntegerAttr, IntegerSet, Value, index
from pyopt.ir.affine_expr import ADD, CONSTANT, MOD, MUL
from pyopt.ir.symbols import find_symbol
from pyopt.rewrite.rules import IN_PLACE, Folded, folds, materializes
from pyopt.spec.mixed import constant_int, split_mixed

materializes("affine")(materialize_constant)


@folds(affine.Apply)
def evaluate_apply(op: affine.Apply) -> Folded:
    """(d0, d1) -> (d1) gives its second operand; constant operands give a constant, or poison."""
    folded = fold_apply(op.applied)
    if folded is None and _is_undefined(op.map.results[0], op.applied):
        return ub.POISON
    return folded


def _is_undefined(expr: AffineExpr, inputs: Applied) -> bool:
    """Whether it divides a constant by zero, or takes its remainder by a constant below 1."""
    if not expr.is_binary:
        return False
    if expr.kind not in (ADD, MUL):
        lhs, rhs = with_known_results(inputs.with_results([expr.lhs, expr.rhs])).map.results
        if lhs.kind == rhs.kind == CONSTANT:
            return rhs.value < 1 if expr.kind == MOD else rhs.value == 0
    return _is_undefined(expr.lhs, inputs) or _is_undefined(expr.rhs, inputs)


@folds(affine.Extremum)
def evaluate_extremum(op: affine.Extremum) -> Folded:
    """min(d0 + 1, d1) of (%c3, %n) = min(4, d1)"""
    folded = fold_extremum(op.applied, isinstance(op, affine.Max))
    if not isinstance(folded, Applied):
        return folded
    if folded.map is op.map:
        return None
    op.set_attr("map", folded.map)
    return IN_PLACE


def _canonical_bound(bound: Applied, is_lower: bool) -> Applied:
    if bound.map.single_constant is None:
        value = fold_extremum(bound, is_lower)
        bound = Applied.of(value) if isinstance(value, int) else bound
    if is_lower:
        bound = without_redundant_bounds(canonical(composed(bound)), True)
    else:
        bound = canonical(composed(without_redundant_bounds(bound, False)))
    results = bound.map.results
    return bound.with_results(
        [r for n, r in enumerate(results) if not n or results[n - 1] is not r]
    )


@folds(affine.For)
def simplify_loop(op: affine.For) -> Folded:
    """Brings the bounds to canonical form. A loop that does nothing gives what it would yield."""
    lower, upper = op.lower_bound, op.upper_bound
    changed = False
    if op.operands or op.constant_range is None:
        new_lower, new_upper = _canonical_bound(lower, True), _canonical_bound(upper, False)
        changed = new_lower.map is not lower.map or new_upper.map is not upper.map
        if changed:
            op.set_range(new_lower, new_upper)
    results = _results_of_idle_loop(op) if op.results else None
    return results or (IN_PLACE if changed else None)


def _results_of_idle_loop(op: affine.For) -> list[Value] | None:
    trips = op.trip_count
    if trips == 0:
        return op.inits
    yielded = op.body_block.terminator.operands
    if op.body_block.first_op is not op.body_block.last_op or op.induction_var in yielded:
        return None
    inits = dict(zip(op.iter_args, op.inits, strict=True))
    moved = [value for value, arg in zip(yielded, inits, strict=True) if value is not arg]
    if moved and (trips is None or (trips > 1 and any(value in inits for value in moved))):
        return None
    return [inits.get(value, value) for value in yielded]


@folds(affine.Parallel)
def simplify_parallel_bounds(op: affine.Parallel) -> Folded:
    lower, upper = composed(op.lower_bound), composed(op.upper_bound)
    if lower.is_same(op.lower_bound) and upper.is_same(op.upper_bound):
        return None
    op.set_bounds(lower, upper)
    return IN_PLACE


@folds(affine.If)
def simplify_condition(op: affine.If) -> Folded:
    constraints = canonical(fully_composed(op.constraints))
    if constraints.is_same(op.constraints):
        return None
    condition = IntegerSet.get(constraints.map, op.condition.equalities)
    op.update(condition=condition, inputs=constraints.operands)
    return IN_PLACE


@folds(affine.Load, affine.Store, affine.Prefetch, affine.Dma)
def access_through_cast(op: Subscripted) -> Folded:
    """load(memref.cast(m)) = load(m)"""
    return IN_PLACE if bypass_casts(op, 0 if isinstance(op, affine.Store) else -1) else None


@folds(affine.Load)
def load_from_constant_global(op: affine.Load) -> Folded:
    source = op.memref.producer
    found = find_symbol(source, source.symbol) if isinstance(source, memref.GetGlobal) else None
    if not (isinstance(found, memref.Global) and found.constant):
        return None
    contents = found.initial_value
    if not isinstance(contents, DenseAttr):
        return None
    position = 0
    for subscript, size in zip(op.map.results, contents.shaped.shape, strict=True):
        if not contents.is_splat and (
            subscript.kind != CONSTANT or not 0 <= subscript.value < size
        ):
            return None
        position = position * size + subscript.value
    return contents.element(position)


@folds(MixedRadix)
def inline_constant_sizes(op: MixedRadix) -> Folded:
    """into (%c4, %n) = into (4, %n)"""
    known = [constant_int(size) or 0 for size in op.basis]
    basis = [n if n > 0 else size for n, size in zip(known, op.basis, strict=True)]
    if basis == op.basis:
        return None
    dynamic, static = split_mixed(basis)
    op.update(dynamic_basis=dynamic, static_basis=static)
    return IN_PLACE


@folds(affine.DelinearizeIndex)
def split_constant(op: affine.DelinearizeIndex) -> Folded:
    if len(op.results) == 1:
        return op.linear_index
    rest = constant_int(op.linear_index)
    if rest is None or op.dynamic_basis:
        return None
    digits = []
    for size in op.static_basis[op.has_outer_bound :][::-1]:
        rest, digit = divmod(rest, size)
        digits.append(digit)
    return [IntegerAttr.get(digit, index) for digit in [rest, *digits[::-1]]]


@folds(affine.LinearizeIndex)
def join_constants(op: affine.LinearizeIndex) -> Folded:
    if len(op.multi_index) < 2:
        return op.multi_index[0] if op.multi_index else 0
    total = 0
    sizes = (1, *op.static_basis[op.has_outer_bound :])
    for size, value in zip(sizes, op.multi_index, strict=True):
        digit = constant_int(value)
        if digit is None or op.dynamic_basis:
            return None
        total = total * size + digit
    return total
