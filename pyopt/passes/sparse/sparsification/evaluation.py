"""Emits the scalar ops of an expression."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.dialects import arith, complex, sparse_tensor
from pyopt.ir import ComplexType, FloatType, Value, ValueMap
from pyopt.passes.sparse.sparsification.expressions import (
    Expr,
    Formula,
    Function,
    Invariant,
    Load,
    LoopIndex,
    Negation,
)
from pyopt.passes.sparse.sparsification.payload import Payload
from pyopt.spec.builder import Builder
from pyopt.transforms.sparse.scalars import is_zero_attr, scalar_constant, subtract, zero

_LARGEST_TREE = 256
"""Up to this size a shared term is emitted for each use, as mlir-opt does."""

_FLAGS = ("fastmath", "overflowFlags")


class Evaluator:
    def __init__(
        self, b: Builder, payload: Payload, load: Callable[[Load], Value], loops: list[Value]
    ) -> None:
        self.b = b
        self.payload = payload
        self.load = load
        self.loops = loops

    def value(self, expr: Expr, shared: dict[object, Value] | None = None) -> Value:
        is_select = isinstance(expr, Function) and isinstance(expr.op, arith.Select)
        if shared is None and (expr.size > _LARGEST_TREE or is_select):
            shared = {}
        if shared is None:
            return self._emit(expr, None)
        key = expr.operand if isinstance(expr, Load) else expr
        if key not in shared:
            shared[key] = self._emit(expr, shared)
        return shared[key]

    def _emit(self, expr: Expr, shared: dict[object, Value] | None) -> Value:
        if isinstance(expr, Load):
            return self.load(expr)
        if isinstance(expr, Invariant):
            if shared is not None and is_zero_attr(expr.constant) and expr.constant:
                return scalar_constant(self.b, expr.constant, expr.type)  # as late as mlir-opt's
            return expr.value
        if isinstance(expr, LoopIndex):
            return self.loops[expr.loop]
        own = expr.args[: expr.arity] if isinstance(expr, Formula) else expr.args
        args = [self.value(arg, shared) for arg in own]
        if isinstance(expr, Function):
            return self._apply(expr, args)
        if isinstance(expr, Formula):
            result = self.inline(expr, args)
            if isinstance(expr.op, sparse_tensor.Select):
                return self.b.value(arith.Select, result, args[0], zero(self.b, expr.type))
            return result
        return self._negate(args[0]) if isinstance(expr, Negation) else zero(self.b, expr.type)

    def _apply(self, expr: Function, args: list[Value]) -> Value:
        op = expr.op
        if type(expr) is Function:
            copy = self.b.clone(op, dict(zip(expr.inputs, args, strict=True)))
            copy.set_operands(args[: len(op.operands)])
            return copy.results[expr.result.index]
        attrs = {key: attr for key, attr in op.attrs.items() if key not in _FLAGS}
        return self.b.generic(op.info, args, op.result_types, attrs).results[0]

    def _negate(self, value: Value) -> Value:
        if isinstance(value.type, FloatType | ComplexType):
            return self.b.value(
                arith.NegF if isinstance(value.type, FloatType) else complex.Neg, value
            )
        return subtract(self.b, zero(self.b, value.type), value)

    def inline(self, formula: Formula, args: list[Value]) -> Value:
        """What the region yields. A value of the kernel's body is computed just before its user."""
        block = formula.region.entry
        mapping: ValueMap = dict(zip(block.args, args, strict=True))
        captured = dict(zip(formula.captured, formula.args[formula.arity :], strict=True))
        for op in block.ops:
            used = [*op.operands, *(v for region in op.regions for v in region.captured_values())]
            for value in dict.fromkeys(used):
                if value.block is self.payload.block:
                    mapping[value] = self.value(
                        captured.get(value) or self.payload.expression(value)
                    )
            if op is not block.terminator:
                self.b.clone(op, mapping)
        result = block.terminator.operands[0]
        return mapping.get(result, result)
