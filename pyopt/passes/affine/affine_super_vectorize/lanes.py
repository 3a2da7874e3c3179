"""Whether the lanes of a vector do what the iterations that they stand for did."""

from collections.abc import Sequence

from pyopt.analysis import solver
from pyopt.analysis.conditions import all_of, at_least, equal, less, linear_form
from pyopt.analysis.known_bounds import is_at_least, known_sizes
from pyopt.analysis.nest_variables import NestVariables
from pyopt.analysis.trip_counts import TripCount
from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import as_dimension
from pyopt.dialects.affine.composition import canonical, composed, difference, fully_composed
from pyopt.ir import Operation, Value, affine_dim
from pyopt.ir.reports import place_of


class Declined(Exception):
    """The message says why a loop is not vectorized."""


def _depends_on(value: Value, variable: Value) -> bool:
    source = value.producer
    if isinstance(source, affine.Apply):
        return variable in composed(source.applied).operands
    return value is variable


def varying_subscripts(access: affine.Access, variable: Value) -> list[int]:
    """The position of each subscript that depends on `variable`, once for each operand that does."""
    at = access.subscripts
    varying = sum(1 << n for n, value in enumerate(at.operands) if _depends_on(value, variable))
    positions = []
    for position, result in enumerate(at.map.results):
        used = result.dims | result.symbols << at.map.dim_count
        positions += [position] * (used & varying).bit_count()
    return positions


class Lanes:
    """The loops that are vectorized in the nest of `root`, each with its dimension of `shape`."""

    def __init__(
        self, root: affine.For, dimensions: dict[affine.For, int], shape: Sequence[int]
    ) -> None:
        self.dimensions = dimensions
        self.shape = shape
        self._moving: dict[tuple[Operation, Operation], int | None] = {}
        for loop in dimensions:
            if loop.step != 1:
                raise Declined(f"the loop at {place_of(loop)} has a step other than 1")
            if any(dimensions[outer] == dimensions[loop] for outer in self.around(loop)):
                raise Declined("two nested loops would share a dimension of the vector")
        self.have_tails = {
            loop for loop, dim in dimensions.items() if TripCount(loop).divisor % shape[dim]
        }
        for op in root.body_block.walk():
            if isinstance(op, affine.For):
                self._check_bounds(op)
            elif isinstance(op, affine.Access):
                self._check_access(op)

    def around(self, op: Operation) -> list[affine.For]:
        """The vectorized loops around `op`, innermost first."""
        return [
            loop
            for loop in op.ancestors()
            if isinstance(loop, affine.For) and loop in self.dimensions
        ]

    def subscript_of(self, access: affine.Access, loop: affine.For) -> int | None:
        """The one that moves with `loop`."""
        if (access, loop) not in self._moving:
            varying = varying_subscripts(access, loop.induction_var)
            self._moving[access, loop] = varying[0] if varying else None
        return self._moving[access, loop]

    def _check_bounds(self, inner: affine.For) -> None:
        inputs = [*composed(inner.lower_bound).operands, *composed(inner.upper_bound).operands]
        if any(loop.induction_var in inputs for loop in self.around(inner)):
            raise Declined(f"the bounds of the loop at {place_of(inner)} differ between lanes")

    def _check_access(self, access: affine.Access) -> None:
        moving = {loop: self.subscript_of(access, loop) for loop in self.around(access)}
        positions = [position for position in moving.values() if position is not None]
        if len(set(positions)) < len(positions):
            raise Declined(f"a subscript at {place_of(access)} varies with two of the loops")
        if isinstance(access, affine.Write) and len(positions) < len(self.shape):
            raise Declined(f"several lanes would store to one element at {place_of(access)}")
        if isinstance(access, affine.Read) and not access.is_used:
            return
        for loop, position in moving.items():
            if position is not None and not self._is_contiguous(_subscript(access, position), loop):
                raise Declined(f"the lanes at {place_of(access)} do not touch adjacent elements")

    def _is_contiguous(self, subscript: Applied, loop: affine.For) -> bool:
        """f(i + lane) = f(i) + lane, for each i at which a vector starts."""
        counter, lane, vector_number = affine_dim(0), affine_dim(1), affine_dim(2)
        variables = NestVariables()
        variables.exprs[loop.induction_var] = counter
        expr = variables.results(subscript)[0]
        if expr is None:
            return False
        terms = linear_form(expr).terms
        if [term for term in terms if term.dims] == [counter]:
            return terms[counter] == 1
        starts = variables.results(loop.lower_bound)
        width = self.shape[self.dimensions[loop]]
        facts = [at_least(lane, 0), less(lane, width)]
        if len(starts) == 1 and starts[0] is not None:
            facts.append(equal(counter, starts[0] + vector_number * width))
        return solver.implies(
            all_of(facts), equal(expr.substitute([counter + lane], ()), expr + lane)
        )

    def may_overrun(self, store: affine.Access, loop: affine.For) -> bool:
        """Whether a lane past the upper bound of `loop` could still be within the memref."""
        position = self.subscript_of(store, loop)
        if loop not in self.have_tails or position is None:
            return False
        subscript, end = _subscript(store, position), loop.upper_bound
        offset = canonical(difference(subscript, as_dimension(loop.induction_var)))
        if loop.induction_var in offset.operands:
            return True
        for size in known_sizes(store.memref, position):
            if is_at_least(difference(end, difference(size, offset)), 0, store):
                return False
        return True


def _subscript(access: affine.Access, position: int) -> Applied:
    at = access.subscripts
    return canonical(fully_composed(at.with_results([at.map.results[position]])))
