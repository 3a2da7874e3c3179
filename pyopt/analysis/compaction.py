"""Says a program of events with fewer dimensions and shorter times, as isl's work grows fast with both.

A slice that fusion copies is mostly loops of one iteration:

    for i { for j = i to i + 1 { a[j] } }  at (0, i, 0, j, 0)   =>   for i { a[i] }  at (i)
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.conditions import (
    ALL,
    Condition,
    are_pinned,
    linear_expr,
    linear_form,
    variables_in,
)
from pyopt.analysis.events import Event, Program
from pyopt.ir.affine_expr import CONSTANT, DIM, AffineExpr, affine_constant, affine_dim
from pyopt.ir.affine_map import affine_dims
from pyopt.ir.affine_simplify import Linear


def compacted(program: Program) -> Program:
    """It has the same instances, in the same order."""
    freed = [_substituted(event, _pinned(event.condition)) for event in program]
    times: list[list[AffineExpr]] = [[] for _ in program]
    _shorten([(event.time, times[n]) for n, event in enumerate(freed)], 0, 0)
    return tuple([_renumbered(e._replace(time=tuple(times[n]))) for n, e in enumerate(freed)])


def _pinned(condition: Condition) -> list[AffineExpr]:
    """Each dimension, or the only value that the earlier ones leave it."""
    values = list(affine_dims(condition.dims.bit_length()))
    parts = [part for part in condition.conjuncts() if part.kind < ALL and part.dims]
    parts.sort(key=lambda part: part.dims)
    forms = [linear_form(part.expr) for part in parts]
    for part, form, is_pinned in zip(parts, forms, are_pinned(parts, forms), strict=True):
        last = affine_dim(part.dims.bit_length() - 1)
        factor = form.terms.get(last, 0)
        if abs(factor) == 1 and is_pinned:
            value = linear_expr(Linear({last: 1}, 0).plus(form, -factor))
            if not value.dims & last.dims:
                values[last.value] = value.substitute(values, ())
    return values


def _renumbered(event: Event) -> Event:
    used = variables_in(event.condition, event.element + event.time + event.iteration)[0]
    ranks = [(used & (1 << k) - 1).bit_count() for k in range(used.bit_length())]
    return _substituted(event, [affine_dim(rank) for rank in ranks])


def _substituted(event: Event, dims: Sequence[AffineExpr]) -> Event:
    element, time, iteration = [
        tuple([expr.substitute(dims, ()) for expr in exprs])
        for exprs in (event.element, event.time, event.iteration)
    ]
    condition = event.condition.substitute(dims)
    return Event(event.is_write, condition, element, time, event.statement, iteration)


_Times = tuple[tuple[AffineExpr, ...], list[AffineExpr]]
"""An event's time, and what is kept of it."""


def _shorten(group: list[_Times], start: int, known: int) -> None:
    """Keeps the columns that order instances which tie before `start`, and so on the `known` dimensions."""
    for column in range(start, max([len(time) for time, _ in group])):
        exprs = [time[column] if column < len(time) else affine_constant(0) for time, _ in group]
        is_shared = len(set(exprs)) == 1
        if is_shared and not exprs[0].dims & ~known:
            continue
        for number, (_, kept) in enumerate(group):
            kept.append(exprs[number])
        if is_shared and exprs[0].kind == DIM:
            known |= exprs[0].dims
        if all(expr.kind == CONSTANT for expr in exprs):
            for value in dict.fromkeys(exprs):
                _shorten([t for n, t in enumerate(group) if exprs[n] is value], column + 1, known)
            return
