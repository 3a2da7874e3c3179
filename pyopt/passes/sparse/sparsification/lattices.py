"""Merge lattices: the cases that one loop has to tell apart.

The method is that of "The Tensor Algebra Compiler" (Kjolstad et al., 2017).
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from pyopt.passes.sparse.sparsification.expressions import Expr, Load
from pyopt.passes.sparse.sparsification.obstacles import Obstacle, densify_an_input

FEW_CASES = 64
MAX_CASES = 4096
"""Of one kernel. Their number grows exponentially with the sparse terms of a sum."""

Lattice = dict[frozenset[int], Expr]
"""What to compute, by the sparse operands that must have an entry. The first that fits applies."""


def too_many_cases() -> Obstacle:
    return Obstacle(f"its sparse operands combine in more than {MAX_CASES} ways", densify_an_input)


def lattice(root: Expr, sparse: frozenset[int]) -> Lattice:
    """For a * b + c, all sparse: {a, b, c}: a * b + c;  {a, b}: a * b;  {c}: c"""
    return _cases(root, sparse, {})


def _cases(expr: Expr, sparse: frozenset[int], known: dict[Expr, Lattice]) -> Lattice:
    if isinstance(expr, Load) or not expr.operands & sparse:
        return {expr.operands & sparse: expr}
    if expr not in known:
        known[expr] = _combine(expr, [_cases(arg, sparse, known) for arg in expr.args], sparse)
    return known[expr]


def _combine(expr: Expr, parts: list[Lattice], sparse: frozenset[int]) -> Lattice:
    found: Lattice = {}
    choices: list[list[Sequence[Expr | None]]] = [
        [list(part.values())] + ([] if frozenset() in part else [[None]]) for part in parts
    ]
    for groups in product(*choices):
        for args in product(*groups):
            case = expr.given(args)
            if case is not None:
                found.setdefault(case.operands & sparse, case)
            if len(found) ** 2 > 16 * MAX_CASES:
                raise too_many_cases()
    return found
