"""What is known of index values where an op runs, from the loops and conditions around it."""

from __future__ import annotations

from typing import Final

from pyopt.analysis.elimination import are_contradictory
from pyopt.analysis.nest_variables import NestVariables
from pyopt.dialects import affine
from pyopt.dialects.affine.applied import (
    Applied,
    condition_of,
    lower_bound_of,
    map_of,
    step_of,
    upper_bound_of,
)
from pyopt.dialects.affine.composition import difference
from pyopt.ir.affine_expr import ADD, CONSTANT, MOD, MUL, AffineExpr, affine_constant, affine_dim
from pyopt.ir.core import Operation, Value, parent_op
from pyopt.ir.limits import MAX_ANALYSED_DEPTH
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.traits import ISOLATED
from pyopt.spec.mixed import constant_int

_ALLOCATIONS: Final = ("memref.alloc", "memref.alloca")


def is_at_least(
    applied: Applied, minimum: int, op: Operation, ignoring: Operation | None = None
) -> bool:
    """Whether every result is provably `minimum` or more whenever `op` runs.

    With `ignoring`, also if `op` were moved out of that loop.
    """
    if all(result.kind == CONSTANT for result in applied.map.results):
        return all(result.value >= minimum for result in applied.map.results)
    if minimum == 0:
        applied = applied.with_results([_undivided(result) for result in applied.map.results])
    facts = _Facts(op, ignoring)
    results = facts.variables.results(applied)
    facts.add_definitions()
    facts.add_allocated_sizes(op)
    for result in results:
        if result is None or not are_contradictory((*facts.known, -result + minimum - 1)):
            return False
    return True


def _undivided(expr: AffineExpr) -> AffineExpr:
    """If this is not negative, nor is `expr`: x for `x floordiv n`, as a divisor must be positive."""
    if (
        expr.is_pure
        or expr.kind in (ADD, MUL)
        or (expr.rhs.kind == CONSTANT and expr.rhs.value < 1)
    ):
        return expr
    return affine_constant(0) if expr.kind == MOD else _undivided(expr.lhs)


def always_iterates(loop: Operation) -> bool:
    """Whether an affine.for provably runs its body at least once."""
    lower, upper = lower_bound_of(loop), upper_bound_of(loop)
    starts = [lower.with_results([start]) for start in lower.map.results]
    return all(is_at_least(difference(upper, start), 1, loop) for start in starts)


def never_runs(op: Operation) -> bool:
    """Whether the loops and conditions around `op` provably rule it out."""
    return are_contradictory(tuple(_Facts(op).known))


def known_sizes(buffer: Value, position: int) -> list[Applied]:
    """The spellings, in its function, of the size of one dimension of a memref."""
    assert isinstance(buffer.type, MemRefType)
    shape = buffer.type.shape
    if shape[position] != DYNAMIC:
        return [Applied.of(shape[position])]
    queries = [user for user in buffer.users if user.info.name == "memref.dim"]
    sizes = [query.results[0] for query in queries if constant_int(query.operands[1]) == position]
    producer = buffer.producer
    if producer is not None and producer.info.name in _ALLOCATIONS:
        sizes.append(producer.operands[shape[:position].count(DYNAMIC)])
    return [Applied.of(size) for size in sizes]


def is_in_bounds(access: affine.Access, ignoring: Operation | None = None) -> bool:
    """Whether all that it touches is provably within its memref; `ignoring` as for `is_at_least`."""
    at = access.subscripts
    for position, extent in enumerate(access.extents):
        start = at.with_results([at.map.results[position]])
        rooms = [difference(size, start) for size in known_sizes(access.memref, position)]
        if not any(is_at_least(room, extent, access, ignoring) for room in rooms):
            return False
    return is_at_least(at, 0, access, ignoring)


class _Facts:
    """Expressions that are not negative."""

    def __init__(self, op: Operation, ignoring: Operation | None = None) -> None:
        self.variables = NestVariables()
        self.known: list[AffineExpr] = []
        path = [op]
        parent = parent_op(op)
        while parent is not None and not parent.info.traits & ISOLATED:
            if len(path) > MAX_ANALYSED_DEPTH:
                break
            path.append(parent)
            parent = parent_op(parent)
        self.counters = 0
        for position in range(len(path) - 1, 0, -1):
            outer, block = path[position], path[position - 1].block
            if outer is not ignoring and block is not None:
                self._add_context(outer, block.region is outer.regions[0])
            elif block is not None and block.args:
                self._counter(block.args[0])

    def _counter(self, variable: Value) -> AffineExpr:
        counter = self.variables.exprs[variable] = affine_dim(self.counters)
        self.counters += 1
        return counter

    def _add_context(self, op: Operation, in_first_region: bool) -> None:
        name = op.info.name
        if name == "affine.for":
            lower, upper = lower_bound_of(op), upper_bound_of(op)
            self._add_range(op.regions[0].args[0], lower, upper, step_of(op))
        elif name == "scf.for" and "unsignedCmp" not in op.attrs:
            lower, upper = Applied.of(op.operands[0]), Applied.of(op.operands[1])
            self._add_range(op.regions[0].args[0], lower, upper, constant_int(op.operands[2]) or 1)
        elif name == "affine.parallel" and isinstance(op, affine.Parallel):
            for k, variable in enumerate(op.induction_vars):
                self._add_range(variable, op.lower_bounds[k], op.upper_bounds[k], op.steps[k])
        elif name == "affine.if" and in_first_region:
            self.known += self.variables.known_results(Applied(condition_of(op).map, op.operands))

    def _add_range(self, variable: Value, lower: Applied, upper: Applied, step: int) -> None:
        counter, starts = self._counter(variable), self.variables.known_results(lower)
        if step > 1 and len(starts) == len(lower.map.results) == 1:
            counter = self.variables.exprs[variable] = starts[0] + counter * step
        self.known += [counter - start for start in starts]
        self.known += [end - counter - 1 for end in self.variables.known_results(upper)]

    def add_allocated_sizes(self, op: Operation) -> None:
        """A buffer that `op` uses, and that is made before it, has no negative size."""
        for value in dict.fromkeys([value for inner in op.walk() for value in inner.operands]):
            maker, type = value.producer, value.type
            if maker is not None and maker.info.name in _ALLOCATIONS and not op.contains(maker):
                assert isinstance(type, MemRefType)
                for size in maker.operands[: type.shape.count(DYNAMIC)]:
                    self.known += self.variables.known_results(Applied.of(size))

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
