"""The constraints that affine loops put on their counters, gathered for a polyhedron."""

from __future__ import annotations

from pyopt.analysis.conditions import ALWAYS, Condition, at_least, equal, less
from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied, lower_bound_of, map_of, step_of, upper_bound_of
from pyopt.dialects.affine.composition import canonical, composed
from pyopt.dialects.affine.validity import loop_of
from pyopt.ir import AffineExpr, Operation, Value, affine_dim
from pyopt.ir.traits import AFFINE_SCOPE


class Formulas:
    """Expressions in the variables of a Space, and the values that those stand for."""

    def __init__(self, exprs: tuple[AffineExpr, ...], values: list[Value]) -> None:
        self.exprs = exprs
        self.values = values


class Counter:
    def __init__(self, lower: Formulas, upper: Formulas, step: int) -> None:
        self.lower = lower
        self.upper = upper
        self.step = step


class Space:
    """Gives each loop counter and symbol a variable: a dimension, numbered in order of first use.

    So nests of one shape give the same constraints, and share cached answers. It remembers the
    bounds of loops: make a new one after changing them.
    """

    def __init__(self) -> None:
        self.values: list[Value] = []
        self._variables: dict[Value, AffineExpr] = {}
        self._counters: dict[Value, Counter | None] = {}

    def variable(self, value: Value) -> AffineExpr:
        variable = self._variables.get(value)
        if variable is None:
            variable = self._variables[value] = affine_dim(len(self.values))
            self.values.append(value)
        return variable

    def formulas(self, applied: Applied) -> Formulas:
        """With the affine.apply ops and the constants among its operands inlined."""
        if not applied.operands:
            return Formulas(applied.map.results, [])
        plain = applied if _is_plain(applied) else canonical(composed(applied))
        inputs = [self.variable(value) for value in plain.operands]
        dims, symbols = inputs[: plain.map.dim_count], inputs[plain.map.dim_count :]
        exprs = [result.substitute(dims, symbols) for result in plain.map.results]
        return Formulas(tuple(exprs), plain.operands)

    def subscripts(self, access: Operation) -> Formulas:
        """Of an affine load or store."""
        return self.formulas(Applied(map_of(access), access.operands[2 - len(access.results) :]))

    def counter(self, value: Value) -> Counter | None:
        """None unless it counts an affine loop."""
        if value not in self._counters:
            loop = loop_of(value)
            counter = None
            if isinstance(loop, affine.Parallel):
                lower, upper = loop.lower_bounds[value.index], loop.upper_bounds[value.index]
                counter = Counter(self.formulas(lower), self.formulas(upper), 1)
            elif loop is not None:
                lower, upper = lower_bound_of(loop), upper_bound_of(loop)
                step = 1 if lower.map.single_constant is None else step_of(loop)
                counter = Counter(self.formulas(lower), self.formulas(upper), step)
            self._counters[value] = counter
        return self._counters[value]


def _is_plain(applied: Applied) -> bool:
    """Whether it just lists different loop counters, as most subscripts do."""
    counters = {value for value in applied.operands if loop_of(value) is not None}
    return (
        applied.map.is_identity and len(counters) == len(applied.operands) == applied.map.dim_count
    )


class Constraints:
    """The bounds of some loops, and of the loops whose counters those bounds use."""

    def __init__(self, space: Space, values: list[Value]) -> None:
        self.space = space
        self.counters: list[Value] = []
        self.symbols: list[Value] = []
        self._comparisons: list[Condition] = []
        self.include(values)

    @property
    def comparisons(self) -> tuple[Condition, ...]:
        return tuple(self._comparisons)

    def add(self, comparison: Condition) -> None:
        if comparison is not ALWAYS:
            self._comparisons.append(comparison)

    def include(self, values: list[Value]) -> None:
        for value in self.declare(values):
            self.add_range(value)

    def declare(self, values: list[Value]) -> list[Value]:
        """Adds them without constraints. Returns those that are new."""
        new = []
        for value in values:
            group = self.symbols if self.space.counter(value) is None else self.counters
            if value not in group:
                group.append(value)
                new.append(value)
        return new

    def add_range(self, value: Value) -> None:
        counter = self.space.counter(value)
        if counter is not None:
            if counter.step > 1:
                offset = self.space.variable(value) - counter.lower.exprs[0]
                # Not `mod`, whose quotient would be that of a subscript `i floordiv step`.
                self.add(equal(offset, offset.ceildiv(counter.step) * counter.step))
            self.add_bounds(value, counter.lower, counter.upper)

    def add_bounds(self, value: Value, lower: Formulas, upper: Formulas) -> None:
        variable = self.space.variable(value)
        for operand in lower.values:
            self.include([operand])
        for bound in lower.exprs:
            self.add(at_least(variable, bound))
        for operand in upper.values:
            self.include([operand])
        for bound in upper.exprs:
            self.add(less(variable, bound))

    def variables(self, values: list[Value]) -> tuple[AffineExpr, ...]:
        return tuple([self.space.variable(value) for value in values])


def enclosing_counters(op: Operation) -> list[Value]:
    """Of the affine loops around it in its affine scope, outermost first."""
    counters: list[Value] = []
    outer = op.parent
    while outer is not None and not outer.info.traits & AFFINE_SCOPE:
        if outer.info.name == "affine.for":
            counters.append(outer.regions[0].blocks[0].args[0])
        elif outer.info.name == "affine.parallel":
            counters += outer.regions[0].blocks[0].args[::-1]
        outer = outer.parent
    return counters[::-1]
