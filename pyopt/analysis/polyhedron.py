"""Systems of linear constraints, and projecting variables out of them.

A projection may hold more points than it should, but never fewer. Passes read the bounds that they
write into the IR from these systems, so the order of rows is that of mlir-opt's output.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import gcd
from typing import Final

from pyopt.analysis.conditions import NEVER, Condition, linked_groups
from pyopt.ir.affine_expr import AffineExpr
from pyopt.ir.affine_simplify import Flattener, Linear
from pyopt.ir.limits import MAX_CONSTRAINTS

_PLAIN_ROWS: Final[dict[Condition, Linear]] = {NEVER: Linear({}, -1)}
"""Of the comparisons that need no quotient."""


class Polyhedron:
    """Each of `equations` is 0, and each of `rows` at least 0. `quotients` are auxiliary variables.

    Methods return new systems, and never change this one.
    """

    def __init__(
        self, equations: list[Linear], rows: list[Linear], quotients: list[AffineExpr]
    ) -> None:
        self.equations = equations
        self.rows = rows
        self.quotients = quotients
        self._ranges: dict[AffineExpr, tuple[int | None, int | None]] = {}
        self._parts: list[Polyhedron] | None = None

    @staticmethod
    def of(comparisons: Iterable[Condition]) -> Polyhedron | None:
        """None if one is not linear, even with quotients by constants."""
        flattener = Flattener()
        system = Polyhedron([], [], [])
        for comparison in comparisons:
            row = _PLAIN_ROWS.get(comparison)
            if row is None:
                row = flattener.flatten(comparison.expr)
                if row is None or flattener.is_semi_affine:
                    return None
                if not flattener.locals:
                    _PLAIN_ROWS[comparison] = row
                for quotient in list(flattener.locals)[len(system.quotients) :]:
                    system.rows += quotient_rows(flattener, quotient)
                    system.quotients.append(quotient)
            own = Linear(row.terms, row.constant)  # equal rows are told apart by identity
            (system.equations if comparison.is_equality else system.rows).append(own)
        return system

    def parts(self) -> list[Polyhedron]:
        """Systems that share no variable, so that each is solved alone. Constant rows are in none."""
        if self._parts is None:
            both, count = self.equations + self.rows, len(self.equations)
            self._parts = [
                Polyhedron(
                    [both[k] for k in group if k < count],
                    [both[k] for k in group if k >= count],
                    self.quotients,
                )
                for group in linked_groups([_mask(row) for row in both])
            ]
        return self._parts

    @property
    def variables(self) -> list[AffineExpr]:
        return list(
            dict.fromkeys([term for row in self.equations + self.rows for term in row.terms])
        )

    def with_rows(self, rows: list[Linear]) -> Polyhedron:
        return Polyhedron(self.equations, rows, self.quotients)

    def bounds_on(self, variable: AffineExpr, sign: int) -> list[Linear]:
        """The rows that bound it from below, for a sign of 1, or from above, for -1."""
        return [row for row in self.rows if row.terms.get(variable, 0) * sign > 0]

    def equation_with(self, variable: AffineExpr) -> Linear | None:
        for equation in self.equations:
            if variable in equation.terms:
                return equation
        return None

    def without(self, variable: AffineExpr) -> Polyhedron:
        """By substitution if an equation has it, and else by pairing its lower and upper bounds."""
        quotients = [quotient for quotient in self.quotients if quotient is not variable]
        pivot = self.equation_with(variable)
        if pivot is not None:
            others = [equation for equation in self.equations if equation is not pivot]
            equations = [_reduced(_cancelled(variable, row, pivot)) for row in others]
            rows = [_tightened(_cancelled(variable, row, pivot)) for row in self.rows]
            return Polyhedron(equations, rows, quotients)
        lower, upper = self.bounds_on(variable, 1), self.bounds_on(variable, -1)
        if not lower and not upper:
            return Polyhedron(self.equations, self.rows, quotients)
        rows = []
        if len(lower) * len(upper) <= MAX_CONSTRAINTS:
            for high in upper:
                rows += [_cancelled(variable, _tightened(low), _tightened(high)) for low in lower]
        rows += [row for row in self.rows if variable not in row.terms]
        return Polyhedron(self.equations, strongest(rows), quotients)

    def without_all(self, variables: Sequence[AffineExpr]) -> Polyhedron:
        """Those that equations give go first, then those that make the fewest rows."""
        system = self
        left = []
        for variable in variables:
            if system.equation_with(variable) is None:
                left.append(variable)
            else:
                system = system.without(variable)
        while left:
            costs = [len(system.bounds_on(v, 1)) * len(system.bounds_on(v, -1)) for v in left]
            system = system.without(left.pop(costs.index(min(costs))))
        return system

    def constant_range(self, variable: AffineExpr) -> tuple[int | None, int | None]:
        """Its least and greatest values, where those are known."""
        known = self._ranges.get(variable)
        if known is None:
            known = None, None
            for part in self.parts():
                others = part.variables
                if variable in others:
                    others.remove(variable)
                    known = part.without_all(others)._only_range(variable)
                    break
            self._ranges[variable] = known
        return known

    def _only_range(self, variable: AffineExpr) -> tuple[int | None, int | None]:
        equation = self.equation_with(variable)
        if equation is not None and abs(equation.terms[variable]) == 1:
            value = -equation.constant * equation.terms[variable]
            return value, value
        lower = [-_tightened(row).constant for row in self.bounds_on(variable, 1)]
        upper = [_tightened(row).constant for row in self.bounds_on(variable, -1)]
        return max(lower) if lower else None, min(upper) if upper else None

    def is_empty(self) -> bool:
        """True only if no integers meet the constraints."""
        return self.is_plainly_empty() or any(part._ends_empty() for part in self.parts())

    def _ends_empty(self) -> bool:
        system = self
        for variable in self.variables:
            if system.is_plainly_empty():
                return True
            if system.equation_with(variable) is not None:
                system = system.without(variable)
        return system.is_plainly_empty() or system.without_all(system.variables).is_plainly_empty()

    def is_plainly_empty(self) -> bool:
        for equation in self.equations:
            common = gcd(*equation.terms.values())
            if equation.constant % common if common else equation.constant:
                return True
        return any(not row.terms and row.constant < 0 for row in self.rows)

    def irredundant(self) -> Polyhedron:
        """Without the rows that the others imply."""
        implied = {row for row in self.rows if not row.terms and row.constant >= 0}
        for part in self.parts():
            for row in part.rows:
                others = [other for other in part.rows if other is not row and other not in implied]
                if part.with_rows([*others, Linear({}, -1).plus(row, -1)])._ends_empty():
                    implied.add(row)
        return self.with_rows([row for row in self.rows if row not in implied])


def quotient_rows(flattener: Flattener, quotient: AffineExpr) -> list[Linear]:
    """q = x floordiv 4  =>  x - 4 * q >= 0, 3 - (x - 4 * q) >= 0"""
    local = flattener.locals[quotient]
    remainder = local.dividend.plus(Linear({quotient: 1}, 0), -local.divisor)
    return [remainder, Linear({}, local.divisor - 1).plus(remainder, -1)]


def _mask(row: Linear) -> int:
    mask = 0
    for term in row.terms:
        mask |= term.dims | term.symbols
    return mask


def _reduced(equation: Linear) -> Linear:
    common = equation.common_factor()
    return equation.divided(common) if common > 1 else equation


def _cancelled(variable: AffineExpr, row: Linear, other: Linear) -> Linear:
    """A positive multiple of `row`, plus the multiple of `other` that cancels `variable`."""
    own, others = row.terms.get(variable, 0), other.terms[variable]
    if not own:
        return row
    return Linear({}, 0).plus(row, abs(others)).plus(other, -own if others > 0 else own)


def _tightened(row: Linear) -> Linear:
    """2x - 1 >= 0  =>  x - 1 >= 0"""
    common = gcd(*row.terms.values())
    return row.divided(common) if common > 1 else row


def strongest(rows: Iterable[Linear]) -> list[Linear]:
    """Tightened, without those that always hold or that differ from a stronger one by a constant."""
    kept: dict[object, Linear] = {}
    for loose in rows:
        row = _tightened(loose)
        key = frozenset(row.terms.items())
        if key in kept and row.constant < kept[key].constant:
            del kept[key]
        if row.terms or row.constant < 0:
            kept.setdefault(key, row)
    return list(kept.values())
