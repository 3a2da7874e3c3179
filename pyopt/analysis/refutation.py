"""Quick proofs that comparisons with quotients and remainders have no solution.

They come from reshapes and tiles. Most need no isl once the digits of a number are written alike.
"""

from __future__ import annotations

from pyopt.analysis.conditions import Condition, linear_expr, linear_form
from pyopt.analysis.elimination import are_contradictory
from pyopt.ir.affine_expr import CEILDIV, MOD, AffineExpr
from pyopt.ir.affine_simplify import Linear


def is_refuted(conjunction: Condition) -> bool:
    """True only if no integers meet it."""
    parts = [(_unnested(part.expr), part.is_equality) for part in conjunction.conjuncts()]
    rows = {_key(form) for form, _ in parts}
    non_negative: list[AffineExpr] = []
    zero: list[AffineExpr] = []
    for form, is_equality in parts:
        # A loop of one iteration has two opposite bounds, which say more as an equation.
        is_pinned = is_equality or _key(Linear({}, 0).plus(form, -1)) in rows
        (zero if is_pinned else non_negative).append(linear_expr(form))
    return are_contradictory(tuple(non_negative), tuple(zero))


def _key(form: Linear) -> object:
    return frozenset(form.terms.items()), form.constant


def _unnested(expr: AffineExpr) -> Linear:
    """(x mod 48) floordiv 16  =>  x floordiv 16 - 3 * (x floordiv 48)"""
    form = linear_form(expr)
    total = Linear({}, form.constant)
    for term, factor in form.terms.items():
        total = total.plus(_division(term) if term.is_binary else Linear({term: 1}, 0), factor)
    return total


def _division(term: AffineExpr) -> Linear:
    divisor = term.rhs.value
    dividend = _unnested(term.lhs).plus(Linear({}, divisor - 1), int(term.kind == CEILDIV))
    whole = Linear({t: factor for t, factor in dividend.terms.items() if factor % divisor == 0}, 0)
    rest = linear_expr(dividend.plus(whole, -1))
    quotient = whole.divided(divisor).plus(linear_form(rest // divisor))
    return dividend.plus(quotient, -divisor) if term.kind == MOD else quotient
