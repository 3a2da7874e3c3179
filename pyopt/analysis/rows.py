"""The steps on rows `linear >= 0` that eliminating a variable takes."""

from __future__ import annotations

from collections.abc import Iterable
from math import gcd

from pyopt.ir.affine_expr import AffineExpr
from pyopt.ir.affine_simplify import Linear


def cancelled(variable: AffineExpr, row: Linear, other: Linear) -> Linear:
    """A positive multiple of `row`, plus the multiple of `other` that cancels `variable`."""
    own, others = row.terms.get(variable, 0), other.terms[variable]
    if not own:
        return row
    return Linear({}, 0).plus(row, abs(others)).plus(other, -own if others > 0 else own)


def tightened(row: Linear) -> Linear:
    """2x - 1 >= 0  =>  x - 1 >= 0"""
    common = gcd(*row.terms.values())
    return row.divided(common) if common > 1 else row


def strongest(rows: Iterable[Linear]) -> list[Linear]:
    """Tightened, without those that always hold or that differ from a stronger one by a constant."""
    kept: dict[object, Linear] = {}
    for loose in rows:
        row = tightened(loose)
        key = frozenset(row.terms.items())
        if key in kept and row.constant < kept[key].constant:
            del kept[key]
        if row.terms or row.constant < 0:
            kept.setdefault(key, row)
    return list(kept.values())
