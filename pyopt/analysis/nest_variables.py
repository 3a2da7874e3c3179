"""Index values as affine expressions in the loop counters of a nest, and in values fixed during it."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.conditions import Condition, in_range
from pyopt.dialects.affine.applied import Applied, lower_bound_of, map_of, step_of, upper_bound_of
from pyopt.ir.affine_expr import (
    ADD,
    CONSTANT,
    MUL,
    AffineExpr,
    affine_binary,
    affine_constant,
    affine_symbol,
)
from pyopt.ir.core import Block, Operation, Value
from pyopt.ir.limits import MAX_ANALYSED_DEPTH
from pyopt.ir.types import index
from pyopt.spec.effects import is_effect_free
from pyopt.spec.mixed import constant_int


class NestVariables:
    """The counter of the loop at depth k is dimension k. A value from outside the nest is a symbol.

    Anything else, such as an index loaded inside the nest, has no expression: None.
    """

    def __init__(self) -> None:
        self.inner_blocks: set[Block] = set()
        self.exprs: dict[Value, AffineExpr | None] = {}
        self.facts: list[Condition] = []  # about the symbols that count outer loops
        self._symbols: dict[object, AffineExpr] = {}
        self._fixed: dict[Value, bool] = {}
        self._depth = 0

    def expr_of(self, value: Value) -> AffineExpr | None:
        if value in self.exprs:
            return self.exprs[value]
        self._depth += 1
        expr = self._computed(value) if self._depth < MAX_ANALYSED_DEPTH else None
        if expr is None and self.is_fixed(value):
            expr = self.exprs[value] = self.symbol_for(self._identity(value))
            self._note_range(value, expr)
        self._depth -= 1
        self.exprs[value] = expr
        return expr

    def results(self, applied: Applied) -> list[AffineExpr | None]:
        inputs = [self.expr_of(value) for value in applied.operands]
        if applied.map.is_identity:
            return inputs[: applied.map.dim_count]
        dim_count = applied.map.dim_count
        return [self._composed(result, inputs, dim_count) for result in applied.map.results]

    def known_results(self, applied: Applied) -> list[AffineExpr]:
        return [expr for expr in self.results(applied) if expr is not None]

    def combine(
        self, kind: int, lhs: AffineExpr | None, rhs: AffineExpr | None
    ) -> AffineExpr | None:
        """`lhs kind rhs`, if isl can reason about it. A product of symbols is a new symbol."""
        if lhs is None or rhs is None:
            return None
        if kind == MUL:
            is_affine = lhs.kind == CONSTANT or rhs.kind == CONSTANT
        else:
            is_affine = kind == ADD or (rhs.kind == CONSTANT and rhs.value > 0)
        expr = affine_binary(kind, lhs, rhs)
        if is_affine and expr.depth <= MAX_ANALYSED_DEPTH:
            return expr
        return None if expr.dims else self.symbol_for(expr)

    def is_fixed(self, value: Value) -> bool:
        """Whether it has one value throughout a run of the nest."""
        if value.block not in self.inner_blocks:
            return True
        if value not in self._fixed:
            self._fixed[value] = False
            op = value.producer
            if op is not None and not op.regions and is_effect_free(op):
                self._depth += 1
                if self._depth < MAX_ANALYSED_DEPTH:
                    self._fixed[value] = all(self.is_fixed(operand) for operand in op.operands)
                self._depth -= 1
        return self._fixed[value]

    def _composed(
        self, expr: AffineExpr, inputs: Sequence[AffineExpr | None], dim_count: int
    ) -> AffineExpr | None:
        if expr.kind == CONSTANT:
            return expr
        if not expr.is_binary:
            return inputs[expr.value if expr.dims else dim_count + expr.value]
        lhs = self._composed(expr.lhs, inputs, dim_count)
        return self.combine(expr.kind, lhs, self._composed(expr.rhs, inputs, dim_count))

    def _computed(self, value: Value) -> AffineExpr | None:
        op = value.producer
        if op is None or value.type is not index:
            return None
        name = op.info.name
        if name == "affine.apply":
            return self.results(Applied(map_of(op), op.operands))[0]
        if name in ("arith.addi", "arith.subi", "arith.muli"):
            lhs, rhs = self.expr_of(op.operands[0]), self.expr_of(op.operands[1])
            if name == "arith.subi" and rhs is not None:
                rhs = -rhs
            return self.combine(MUL if name == "arith.muli" else ADD, lhs, rhs)
        number = constant_int(value)
        return None if number is None else affine_constant(number)

    def _identity(self, value: Value) -> object:
        """Front ends repeat a cast or a size query before each loop: those are one symbol."""
        op = value.producer
        if op is None or op.info.name not in ("arith.index_cast", "memref.dim"):
            return value
        axes = [self.expr_of(axis) or axis for axis in op.operands[1:]]
        return (op.info, value.type, op.operands[0], *axes)

    def symbol_for(self, key: object) -> AffineExpr:
        return self._symbols.setdefault(key, affine_symbol(len(self._symbols)))

    def _note_range(self, value: Value, symbol: AffineExpr) -> None:
        loop: Operation | None = None if value.producer or value.index else value.block.parent
        if loop is not None and loop.info.name == "affine.for" and self._depth < MAX_ANALYSED_DEPTH:
            self.facts.append(self.counter_range(symbol, loop)[0])

    def counter_range(self, counter: AffineExpr, loop: Operation) -> tuple[Condition, bool]:
        """Of an affine.for, and whether that is exact."""
        lower, upper = self.results(lower_bound_of(loop)), self.results(upper_bound_of(loop))
        return known_range(counter, lower, upper, step_of(loop))


def known_range(
    counter: AffineExpr,
    lower: Sequence[AffineExpr | None],
    upper: Sequence[AffineExpr | None],
    step: int,
) -> tuple[Condition, bool]:
    """`in_range` without the bounds that are unknown, and whether all are known."""
    starts = [bound for bound in lower if bound is not None]
    ends = [bound for bound in upper if bound is not None]
    has_start = len(starts) == len(lower)
    condition = in_range(counter, starts, ends, step if has_start else 1)
    return condition, has_start and len(ends) == len(upper)
