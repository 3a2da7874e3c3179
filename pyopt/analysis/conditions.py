"""Interned formulas over affine expressions: what iteration domains and questions are made of."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from pyopt.ir.affine_expr import ADD, CONSTANT, MUL, AffineExpr, affine_constant
from pyopt.ir.affine_simplify import Linear

NON_NEGATIVE: Final = 0
ZERO: Final = 1
ALL: Final = 2
ANY: Final = 3


class Condition:
    """`expr >= 0`, `expr == 0`, or all or any of `parts`."""

    def __init__(self, kind: int, expr: AffineExpr, parts: tuple[Condition, ...]) -> None:
        self.kind = kind
        self.expr = expr
        self.parts = parts
        self.dims = expr.dims
        self.symbols = expr.symbols
        for part in parts:
            self.dims |= part.dims
            self.symbols |= part.symbols

    @property
    def is_equality(self) -> bool:
        return self.kind == ZERO

    def conjuncts(self) -> list[Condition]:
        if self.kind != ALL:
            return [self]
        return [conjunct for part in self.parts for conjunct in part.conjuncts()]

    def substitute(self, dims: Sequence[AffineExpr]) -> Condition:
        if self.kind < ALL:
            return _comparison(self.kind, self.expr.substitute(dims, ()))
        return _combination(self.kind, [part.substitute(dims) for part in self.parts])

    def negated(self) -> Condition:
        if self.kind == NON_NEGATIVE:
            return less(self.expr, 0)
        if self.kind == ZERO:
            return any_of([less(self.expr, 0), at_least(self.expr, 1)])
        return _combination(ALL + ANY - self.kind, [part.negated() for part in self.parts])


ALWAYS: Final = Condition(ALL, affine_constant(0), ())
NEVER: Final = Condition(ANY, affine_constant(0), ())
_INTERNED: Final[dict[object, Condition]] = {}


def _comparison(kind: int, expr: AffineExpr) -> Condition:
    key = (kind, expr)
    known = _INTERNED.get(key)
    if known is None:
        form = linear_form(expr)
        if form.terms:
            known = Condition(kind, expr, ())
        else:
            holds = form.constant == 0 if kind == ZERO else form.constant >= 0
            known = ALWAYS if holds else NEVER
        _INTERNED[key] = known
    return known


def _combination(kind: int, parts: Iterable[Condition]) -> Condition:
    neutral, decisive = (ALWAYS, NEVER) if kind == ALL else (NEVER, ALWAYS)
    kept = tuple([part for part in parts if part is not neutral])
    if decisive in kept:
        return decisive
    if len(kept) < 2:
        return kept[0] if kept else neutral
    key = (kind, kept)
    return _INTERNED.get(key) or _INTERNED.setdefault(key, Condition(kind, ALWAYS.expr, kept))


def at_least(left: AffineExpr, right: AffineExpr | int) -> Condition:
    key = (">=", left, right)
    return _INTERNED.get(key) or _INTERNED.setdefault(key, _comparison(NON_NEGATIVE, left - right))


def less(left: AffineExpr, right: AffineExpr | int) -> Condition:
    key = ("<", left, right)
    return _INTERNED.get(key) or _INTERNED.setdefault(key, at_least(-left + right, 1))


def equal(left: AffineExpr, right: AffineExpr | int) -> Condition:
    key = ("==", left, right)
    return _INTERNED.get(key) or _INTERNED.setdefault(key, _comparison(ZERO, left - right))


def all_of(parts: Iterable[Condition]) -> Condition:
    return _combination(ALL, parts)


def any_of(parts: Iterable[Condition]) -> Condition:
    return _combination(ANY, parts)


def all_equal(left: Sequence[AffineExpr], right: Sequence[AffineExpr]) -> Condition:
    return all_of([equal(left[k], right[k]) for k in range(len(left))])


def precedes(
    left: Sequence[AffineExpr], right: Sequence[AffineExpr], if_equal: bool = False
) -> Condition:
    """Lexicographic order."""
    count = len(left)
    ways = [all_of([all_equal(left[:k], right[:k]), less(left[k], right[k])]) for k in range(count)]
    return any_of([*ways, all_equal(left, right)] if if_equal else ways)


def in_range(
    variable: AffineExpr, lower: Sequence[AffineExpr], upper: Sequence[AffineExpr], step: int
) -> Condition:
    """The iterations of `for variable = max(lower) to min(upper) step step`."""
    parts = [at_least(variable, bound) for bound in lower]
    parts += [less(variable, bound) for bound in upper]
    if step > 1 and lower:
        starts = []
        for start in lower:
            is_greatest = [at_least(start, other) for other in lower]
            starts.append(all_of([*is_greatest, equal((variable - start) % step, 0)]))
        parts.append(any_of(starts))
    return all_of(parts)


def variables_in(condition: Condition, exprs: Iterable[AffineExpr]) -> tuple[int, int]:
    """Masks of the dimensions and of the symbols that it, or any of them, uses."""
    dims, symbols = condition.dims, condition.symbols
    for expr in exprs:
        dims |= expr.dims
        symbols |= expr.symbols
    return dims, symbols


def positions_in(mask: int) -> list[int]:
    return [k for k in range(mask.bit_length()) if mask >> k & 1]


def linked_groups(masks: list[int]) -> list[list[int]]:
    """The positions of `masks`, rising, in as many groups as can be without two sharing a bit."""
    unions: list[int] = []
    for mask in masks:
        apart = []
        for union in unions:
            if union & mask:
                mask |= union
            else:
                apart.append(union)
        apart.append(mask)
        unions = apart
    return [[k for k, mask in enumerate(masks) if mask & union] for union in unions if union]


_FORMS: Final[dict[AffineExpr, Linear]] = {}


def linear_form(expr: AffineExpr) -> Linear:
    """Its terms are dimensions, symbols, and whole quotients and remainders."""
    form = _FORMS.get(expr)
    if form is None:
        form = _FORMS[expr] = Linear({}, 0)
        _accumulate(form, expr, 1)
        form.terms = {term: factor for term, factor in form.terms.items() if factor}
    return form


def linear_expr(form: Linear) -> AffineExpr:
    total = affine_constant(form.constant)
    for term, factor in form.terms.items():
        total = total + term * factor
    return total


def are_pinned(comparisons: list[Condition], forms: list[Linear]) -> list[bool]:
    """Whether each one's form is 0: by an equation, or by opposite bounds, as in a loop that runs once."""
    present = {_multiple(form, 1) for form in forms}
    pairs = zip(comparisons, forms, strict=True)
    return [comparison.is_equality or _multiple(form, -1) in present for comparison, form in pairs]


def _multiple(form: Linear, sign: int) -> object:
    terms = frozenset([(term, sign * factor) for term, factor in form.terms.items()])
    return terms, sign * form.constant


def constant_spans(
    domain: Condition, exprs: Sequence[AffineExpr | None]
) -> list[tuple[int, int] | None]:
    """A least and a greatest value of each, where the domain plainly bounds all its terms."""
    bounds: dict[tuple[AffineExpr, bool], int] = {}  # by term, and whether it is from above
    for part in domain.conjuncts():
        form = linear_form(part.expr)
        if part.kind == NON_NEGATIVE and len(form.terms) == 1:
            for term, factor in form.terms.items():
                if abs(factor) == 1:
                    bounds[term, factor < 0] = -factor * form.constant
    return [None if expr is None else _span(linear_form(expr), bounds) for expr in exprs]


def _span(form: Linear, bounds: dict[tuple[AffineExpr, bool], int]) -> tuple[int, int] | None:
    least = greatest = form.constant
    for term, factor in form.terms.items():
        low, high = bounds.get((term, factor < 0)), bounds.get((term, factor > 0))
        if low is None or high is None:
            return None
        least += factor * low
        greatest += factor * high
    return least, greatest


def _accumulate(form: Linear, expr: AffineExpr, factor: int) -> None:
    if expr.kind == CONSTANT:
        form.constant += factor * expr.value
    elif expr.kind == ADD:
        _accumulate(form, expr.lhs, factor)
        _accumulate(form, expr.rhs, factor)
    elif expr.kind == MUL and expr.rhs.kind == CONSTANT:
        _accumulate(form, expr.lhs, factor * expr.rhs.value)
    else:
        form.terms[expr] = form.terms.get(expr, 0) + factor
