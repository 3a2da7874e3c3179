"""Quick proofs that comparisons with quotients and remainders have no solution.

They come from reshapes and tiles. Most need no isl once the digits of a number are written alike.
"""

from __future__ import annotations

from pyopt.analysis.conditions import ALL, Condition, are_pinned, linear_expr, linear_form
from pyopt.analysis.elimination import are_contradictory
from pyopt.ir.affine_expr import CEILDIV, MOD, AffineExpr
from pyopt.ir.affine_simplify import Linear


def is_refuted(condition: Condition) -> bool:
    """True only if no integers meet it. Its disjunctions are not looked at."""
    parts = [part for part in condition.conjuncts() if part.kind < ALL]
    forms = [_unnested(part.expr) for part in parts]
    non_negative: list[AffineExpr] = []
    zero: list[AffineExpr] = []
    # Elimination loses less by an equation than by two opposite bounds.
    for form, is_pinned in zip(forms, are_pinned(parts, forms), strict=True):
        (zero if is_pinned else non_negative).append(linear_expr(form))
    return are_contradictory(tuple(non_negative), tuple(zero))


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
