"""What is known of index values where an op runs, from the loops and conditions around it."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.elimination import are_contradictory
from pyopt.analysis.nest_variables import NestVariables
from pyopt.dialects import affine
from pyopt.dialects.affine.applied import (
    Applied,
    condition_of,
    lower_bound_of,
    map_of,
    upper_bound_of,
)
from pyopt.dialects.affine.composition import difference
from pyopt.ir.affine_expr import CONSTANT, AffineExpr
from pyopt.ir.core import Operation, Value, parent_op
from pyopt.ir.limits import MAX_ANALYSED_DEPTH
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.traits import ISOLATED


def is_at_least(
    applied: Applied, minimum: int, op: Operation, ignoring: Operation | None = None
) -> bool:
    """Whether every result is provably `minimum` or more whenever `op` runs.

    With `ignoring`, also if `op` were moved out of that loop.
    """
    if all(result.kind == CONSTANT for result in applied.map.results):
        return all(result.value >= minimum for result in applied.map.results)
    facts = _Facts(op, ignoring)
    results = facts.variables.results(applied)
    facts.add_definitions()
    for result in results:
        if result is None or not are_contradictory((*facts.known, -result + minimum - 1)):
            return False
    return True


def always_iterates(loop: Operation) -> bool:
    """Whether an affine.for provably runs its body at least once."""
    lower, upper = lower_bound_of(loop), upper_bound_of(loop)
    starts = [lower.with_results([start]) for start in lower.map.results]
    return all(is_at_least(difference(upper, start), 1, loop) for start in starts)


def never_runs(op: Operation) -> bool:
    """Whether the loops and conditions around `op` provably rule it out."""
    return are_contradictory(tuple(_Facts(op).known))


def is_in_bounds(
    subscripts: Applied,
    sizes: Sequence[int],
    extents: Sequence[int],
    op: Operation,
    ignoring: Operation | None = None,
) -> bool:
    """Whether the block of `extents` elements that starts at `subscripts` is within `sizes`."""
    starts = subscripts.map.results
    if DYNAMIC in sizes:
        return False
    room = [-start + sizes[k] - extents[k] for k, start in enumerate(starts)]
    return is_at_least(subscripts.with_results([*starts, *room]), 0, op, ignoring)


class _Facts:
    """Expressions that are not negative."""

    def __init__(self, op: Operation, ignoring: Operation | None = None) -> None:
        self.variables = NestVariables()
        self.known: list[AffineExpr] = []
        for _ in range(MAX_ANALYSED_DEPTH):
            parent = parent_op(op)
            if parent is None or parent.info.traits & ISOLATED:
                break
            if parent is not ignoring:
                self._add_context(
                    parent, op.block is not None and op.block.region is parent.regions[0]
                )
            op = parent

    def _add_context(self, op: Operation, in_first_region: bool) -> None:
        name = op.info.name
        if name == "affine.for":
            self._add_range(op.regions[0].args[0], lower_bound_of(op), upper_bound_of(op))
        elif name == "scf.for" and "unsignedCmp" not in op.attrs:
            lower, upper = Applied.of(op.operands[0]), Applied.of(op.operands[1])
            self._add_range(op.regions[0].args[0], lower, upper)
        elif isinstance(op, affine.Parallel):
            for k, variable in enumerate(op.induction_vars):
                self._add_range(variable, op.lower_bounds[k], op.upper_bounds[k])
        elif name == "affine.if" and in_first_region:
            self.known += self.variables.known_results(Applied(condition_of(op).map, op.operands))

    def _add_range(self, variable: Value, lower: Applied, upper: Applied) -> None:
        counter = self.variables.expr_of(variable)
        if counter is not None:
            self.known += [counter - start for start in self.variables.known_results(lower)]
            self.known += [end - counter - 1 for end in self.variables.known_results(upper)]

    def add_definitions(self) -> None:
        """What the ops that give the values met so far guarantee."""
        for value, expr in list(self.variables.exprs.items()):
            op = value.producer
            if op is None or expr is None:
                continue
            name = op.info.name
            if name in ("memref.dim", "tensor.dim"):
                self.known.append(expr)
            elif name in ("affine.min", "affine.max"):
                bounds = self.variables.known_results(Applied(map_of(op), op.operands))
                self.known += [n - expr if name == "affine.min" else expr - n for n in bounds]
