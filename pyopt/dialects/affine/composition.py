"""Canonical forms of a map with its operands, and composing it with the ops that give them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from pyopt.dialects.affine.applied import Applied, map_of
from pyopt.dialects.affine.apply_chains import (
    apply_of,
    chain_of,
    long_chain_sources,
    producers_first,
)
from pyopt.dialects.affine.validity import Validity
from pyopt.ir.affine_expr import ADD, DIM, AffineExpr, affine_constant, affine_dim, affine_symbol
from pyopt.ir.affine_map import AffineMap, affine_dims, affine_symbols
from pyopt.ir.affine_simplify import simplify_map
from pyopt.ir.attributes import DenseArrayAttr
from pyopt.ir.core import Operation, Value
from pyopt.spec.mixed import Mixed, constant_int


def _input(is_dim: bool, position: int) -> AffineExpr:
    return affine_dim(position) if is_dim else affine_symbol(position)


def _rebound(
    map: AffineMap, inputs: list[AffineExpr], dims: list[Value], symbols: list[Value]
) -> Applied:
    """`map` with `inputs` for its dimensions and symbols, over new operands."""
    count = map.dim_count
    new = map.substitute(inputs[:count], inputs[count:], len(dims), len(symbols))
    return Applied(new, dims + symbols)


def bind(map: AffineMap, operands: Sequence[Mixed]) -> Applied:
    """`map` applied to values and constants; the constants become part of the map."""
    dims: list[Value] = []
    symbols: list[Value] = []
    inputs: list[AffineExpr] = []
    for position, operand in enumerate(operands):
        if isinstance(operand, int):
            inputs.append(affine_constant(operand))
        else:
            group = dims if position < map.dim_count else symbols
            inputs.append(_input(group is dims, len(group)))
            group.append(operand)
    return _rebound(map, inputs, dims, symbols)


def _moved(applied: Applied, positions: list[int], to_dims: bool) -> Applied:
    """Turns the inputs at `positions` into the last dimensions, or the last symbols."""
    if not positions:
        return applied
    map, operands = applied.map, applied.operands
    staying = [position for position in range(len(operands)) if position not in positions]
    dims: list[Value] = []
    symbols: list[Value] = []
    inputs = [affine_constant(0)] * len(operands)
    for position in staying + positions:
        is_dim = to_dims if position in positions else position < map.dim_count
        group = dims if is_dim else symbols
        inputs[position] = _input(is_dim, len(group))
        group.append(operands[position])
    return _rebound(map, inputs, dims, symbols)


def canonical(applied: Applied, known: Validity | None = None) -> Applied:
    """Makes symbols of the operands that may be, inlines constants, and drops unused and repeated ones.

    (d0, d1, d2) -> (d0 + d1 + d2) of (%i, %n, %c4)  =>  (d0)[s0] -> (d0 + s0 + 4) of (%i)[%n]
    """
    if not applied.operands:
        return applied
    valid = known or Validity()
    promoted = [n for n in range(applied.map.dim_count) if valid.is_symbol(applied.operands[n])]
    applied = _moved(applied, promoted, False)
    symbols = enumerate(applied.symbols, applied.map.dim_count)
    demoted = [n for n, value in symbols if not valid.is_symbol(value) and valid.is_dim(value)]
    applied = _moved(applied, demoted, True)
    return _compacted(applied)


def _compacted(applied: Applied) -> Applied:
    map = applied.map
    used = 0
    for result in map.results:
        used |= result.dims | result.symbols << map.dim_count
    dims: list[Value] = []
    symbols: list[Value] = []
    inputs: list[AffineExpr] = []
    for position, operand in enumerate(applied.operands):
        is_dim = position < map.dim_count
        constant = None if is_dim else constant_int(operand)
        if constant is not None or not used >> position & 1:
            inputs.append(affine_constant(constant or 0))
            continue
        group = dims if is_dim else symbols
        if operand not in group:
            group.append(operand)
        inputs.append(_input(is_dim, group.index(operand)))
    if len(dims) + len(symbols) == len(inputs):
        return applied
    return _rebound(map, inputs, dims, symbols)


class _Composer:
    """Replaces inputs one at a time. New ones go at the end, and the old places stay empty."""

    def __init__(self, applied: Applied) -> None:
        self.results = list(applied.map.results)
        self.dims: list[Value | None] = list(applied.dims)
        self.symbols: list[Value | None] = list(applied.symbols)
        self.validity = Validity()
        self.depths: dict[Value, int] = {}  # how many ops lead from each value to the map
        self.is_cyclic = False  # as ops in a graph region or an unreachable block can be

    def run(self) -> Applied:
        while self._expand_first(self.dims, True) or self._expand_first(self.symbols, False):
            if self.is_cyclic:
                break
        inputs = _renumbered(self.dims, True) + _renumbered(self.symbols, False)
        map = AffineMap.get(len(self.dims), len(self.symbols), self.results)
        dims = [value for value in self.dims if value is not None]
        return _rebound(map, inputs, dims, [value for value in self.symbols if value is not None])

    def _expand_first(self, group: list[Value | None], is_dim: bool) -> bool:
        for position, value in enumerate(group):
            producer = None if value is None else value.producer
            if value is None or producer is None:
                continue
            if producer.info.name == "affine.apply":
                self._note_depths(value, producer)
                group[position] = None
                self.inline(_input(is_dim, position), _definition(producer))
                return True
            splits = producer.info.name == "affine.delinearize_index"
            if splits and value is producer.results[-1] and self._rejoin(producer):
                self._note_depths(value, producer)
                return True
        return False

    def _note_depths(self, value: Value, producer: Operation) -> None:
        depth = self.depths.setdefault(value, 0) + 1
        for operand in producer.operands:
            self.depths[operand] = max(depth, self.depths.get(operand, 0))
        self.is_cyclic = depth > len(self.depths)

    def inline(self, input: AffineExpr, definition: Applied) -> None:
        inner = canonical(definition, self.validity)
        expr = inner.map.results[0].substitute(affine_dims(inner.map.dim_count, len(self.dims)), ())
        expr = expr.substitute((), affine_symbols(inner.map.symbol_count, len(self.symbols)))
        self.dims.extend(inner.dims)
        self.symbols.extend(inner.symbols)
        self.results = [result.replace({input: expr}) for result in self.results]

    def _rejoin(self, split: Operation) -> bool:
        """%q * 8 + %r = %x, where %q, %r = affine.delinearize_index %x into (4, 8)"""
        basis = split.attrs["static_basis"]
        digits = [self._input_for(result) for result in split.results]
        known = [digit for digit in digits if digit is not None]
        if len(split.operands) > 1 or len(known) < len(digits):
            return False
        assert isinstance(basis, DenseArrayAttr)
        terms: list[AffineExpr] = []
        stride = 1
        for place in range(1, len(known) + 1):
            terms.append(known[-place] * stride)
            stride *= basis.values[-place] if place < len(known) else 1
        is_dim = all(digit.kind == DIM for digit in known)
        group = self.dims if is_dim else self.symbols
        whole = _input(is_dim, len(group))
        results = [_with_sum_replaced(result, terms, whole) for result in self.results]
        if results == self.results:
            return False
        self.results = results
        group.append(split.operands[0])
        return True

    def _input_for(self, value: Value) -> AffineExpr | None:
        for group in (self.symbols, self.dims):
            for position in range(len(group) - 1, -1, -1):
                if group[position] is value:
                    return _input(group is self.dims, position)
        return None


def _definition(op: Operation) -> Applied:
    """Of an affine.apply: its own map, or that of the whole chain if it ends a long one."""
    if long_chain_sources(op) is None:
        return Applied(map_of(op), op.operands)
    for link in producers_first(op, lambda each: chain_of(each).inlined is None):
        map = map_of(link)
        parts = [_in_sources(value, n < map.dim_count) for n, value in enumerate(link.operands)]
        inputs = Applied.joined(parts)
        exprs = inputs.map.results
        expr = map.results[0].substitute(exprs[: map.dim_count], exprs[map.dim_count :])
        chain_of(link).inlined = simplified(inputs.with_results([expr]))
    return _in_sources(op.results[0], True)


def _in_sources(value: Value, is_dim: bool) -> Applied:
    """A value of a chain, in terms of those that the chain starts from."""
    op = apply_of(value)
    found = None if op is None else chain_of(op).inlined
    if found is None:
        constant = constant_int(value)
        found = bind(
            AffineMap.get(1, 0, [affine_dim(0)]), [value if constant is None else constant]
        )
    return found if is_dim else _moved(found, list(range(found.map.dim_count)), False)


def _renumbered(group: list[Value | None], is_dim: bool) -> list[AffineExpr]:
    inputs: list[AffineExpr] = []
    count = 0
    for value in group:
        inputs.append(affine_constant(0) if value is None else _input(is_dim, count))
        count += value is not None
    return inputs


def _with_sum_replaced(expr: AffineExpr, terms: list[AffineExpr], whole: AffineExpr) -> AffineExpr:
    """Puts `whole` in each sum that has all of `terms`, in their place."""
    if not expr.is_binary:
        return expr
    summands: list[AffineExpr] = []
    rest = expr
    while rest.kind == ADD:
        summands.append(rest.rhs)
        rest = rest.lhs
    summands.append(rest)
    if len(summands) == 1 or not all(term in summands for term in terms):
        lhs = _with_sum_replaced(expr.lhs, terms, whole)
        return expr.rebuilt(lhs, _with_sum_replaced(expr.rhs, terms, whole))
    for term in terms:
        summands.remove(term)
    rebuilt = whole
    for summand in summands[::-1]:
        rebuilt = rebuilt + _with_sum_replaced(summand, terms, whole)
    return rebuilt


def composed(applied: Applied) -> Applied:
    """With the affine.apply ops that give its operands inlined, then canonical and simplified."""
    for operand in applied.operands:
        if operand.producer is not None and operand.producer.info.dialect == "affine":
            composer = _Composer(applied)
            inlined = composer.run()
            applied = applied if composer.is_cyclic else inlined
            break
    return simplified(canonical(applied))


def simplified(applied: Applied) -> Applied:
    return Applied(simplify_map(applied.map), applied.operands)


def total(left: Applied, right: Applied) -> Applied:
    """The sum of two maps with one result each, composed as if affine.apply ops gave both."""
    return _remembered(_total, left, right)


def _total(left: Applied, right: Applied) -> Applied:
    composer = _Composer(Applied(AffineMap.get(2, 0, [affine_dim(0) + affine_dim(1)]), []))
    composer.dims = [None, None]
    composer.inline(affine_dim(0), left)
    composer.inline(affine_dim(1), right)
    return canonical(simplified(canonical(composer.run())))


def difference(left: Applied, right: Applied) -> Applied:
    """Each result of `left`, less the matching result of `right`, or less its only one."""
    return _remembered(_difference, fully_composed(left), fully_composed(right))


def _difference(left: Applied, right: Applied) -> Applied:
    both = concatenated([left, right])
    count = len(left.map.results)
    lefts, rights = both.map.results[:count], both.map.results[count:]
    results = [lefts[n] - rights[n % len(rights)] for n in range(count)]
    return simplified(canonical(both.with_results(results)))


_REMEMBERED: Final[dict[object, tuple[AffineMap, list[int]]]] = {}


def _remembered(
    combine: Callable[[Applied, Applied], Applied], left: Applied, right: Applied
) -> Applied:
    """`combine(left, right)`, cached by the maps and by what kind of value each operand is."""
    operands = left.operands + right.operands
    if any(v.producer is not None and v.producer.info.dialect == "affine" for v in operands):
        return combine(left, right)
    valid = Validity()
    kinds = [
        (operands.index(value), valid.is_symbol(value), valid.is_dim(value), constant_int(value))
        for value in operands
    ]
    key = (combine, left.map, right.map, tuple(kinds))
    known = _REMEMBERED.get(key)
    if known is None:
        result = combine(left, right)
        known = _REMEMBERED[key] = (result.map, [operands.index(v) for v in result.operands])
    return Applied(known[0], [operands[position] for position in known[1]])


def has_applied_operand(applied: Applied) -> bool:
    for operand in applied.operands:
        if apply_of(operand) is not None:
            return True
    return False


def fully_composed(applied: Applied) -> Applied:
    """As `composed`, but unchanged if no affine.apply gives an operand."""
    return composed(applied) if has_applied_operand(applied) else applied


def concatenated(parts: list[Applied]) -> Applied:
    """All their results, over all their operands."""
    dims: list[Value] = []
    symbols: list[Value] = []
    results: list[AffineExpr] = []
    for part in parts:
        new_dims = affine_dims(part.map.dim_count, len(dims))
        new_symbols = affine_symbols(part.map.symbol_count, len(symbols))
        results += [
            r.substitute(new_dims, ()).substitute((), new_symbols) for r in part.map.results
        ]
        dims += part.dims
        symbols += part.symbols
    return Applied(AffineMap.get(len(dims), len(symbols), results), dims + symbols)


def with_known_results(applied: Applied) -> Applied:
    """Each result that only constant operands decide becomes its value."""
    values = [constant_int(operand) for operand in applied.operands]
    results: list[AffineExpr] = []
    for result in applied.map.results:
        value = _evaluate(result, values, applied.map.dim_count)
        results.append(result if value is None else affine_constant(value))
    return applied.with_results(results)


def _evaluate(expr: AffineExpr, values: list[int | None], dim_count: int) -> int | None:
    used = expr.dims | expr.symbols << dim_count
    if any(value is None and used >> n & 1 for n, value in enumerate(values)):
        return None
    map = AffineMap.get(dim_count, len(values) - dim_count, [expr])
    results = map.evaluate([value or 0 for value in values])
    return None if results is None else results[0]


def fold_apply(applied: Applied) -> Mixed | None:
    """The operand or constant that a map with one result comes to, if it does."""
    expr = applied.map.results[0]
    if not expr.is_binary and (expr.dims or expr.symbols):
        return applied.operands[expr.value + (0 if expr.dims else applied.map.dim_count)]
    values = [constant_int(operand) for operand in applied.operands]
    return _evaluate(expr, values, applied.map.dim_count)


def fold_extremum(applied: Applied, is_max: bool) -> Mixed | Applied:
    """The constant or operand that the least or greatest result is; else the map, partly evaluated."""
    applied = with_known_results(applied)
    map = applied.map
    # Of the maps that give an operand, this is the one form that mlir-opt folds.
    if map.symbol_count == 1 and map.results == (affine_dim(0),):
        return applied.operands[0]
    values = [r.value for r in map.results if r is affine_constant(r.value)]
    if len(values) < len(map.results):
        return applied
    return max(values) if is_max else min(values)
