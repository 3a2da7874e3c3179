"""Reads the body of a linalg.generic as an expression."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.dialects.sparse_tensor import encoding_of
from pyopt.ir import Operation, TensorType, Value
from pyopt.passes.sparse.sparsification.expressions import (
    BinaryFormula,
    Comparison,
    Difference,
    Expr,
    Formula,
    Function,
    Invariant,
    Load,
    LoopIndex,
    Product,
    Sum,
    UnaryFormula,
)
from pyopt.transforms.sparse.scalars import is_zero_attr
from pyopt.transforms.sparse.tensors import SEMIRING_OPS

_KEEP_ZERO = """
    arith.negf arith.truncf arith.extf arith.fptosi arith.fptoui arith.sitofp arith.uitofp
    arith.extsi arith.extui arith.index_cast arith.index_castui arith.trunci arith.bitcast
    math.absf math.absi math.ceil math.floor math.sqrt math.expm1 math.log1p math.sin math.tanh
    complex.abs complex.neg complex.re complex.im complex.sqrt complex.expm1 complex.log1p
    complex.sin complex.tanh complex.conj"""
_KINDS: dict[str, type[Function]] = {
    name: kind
    for kind, names in (
        (Product, "arith.mulf arith.muli arith.andi complex.mul" + _KEEP_ZERO),
        (Sum, "arith.addf arith.addi arith.ori arith.xori complex.add"),
        (Difference, "arith.subf arith.subi complex.sub"),
        (Comparison, "arith.cmpf arith.cmpi"),
    )
    for name in names.split()
}
_FORMULAS = {"sparse_tensor.unary": UnaryFormula, "sparse_tensor.binary": BinaryFormula}
_FLOAT_DIVISIONS = ("arith.divf", "complex.div")
_ZERO_IF_LEFT_IS = ("arith.divsi", "arith.divui", "arith.shli", "arith.shrsi", "arith.shrui")


class Payload:
    def __init__(self, op: linalg.Generic) -> None:
        self.op = op
        self.block = op.payload
        self.encoded = frozenset([n for n, value in enumerate(op.operands) if encoding_of(value)])
        self.computed: dict[Value, Expr] = {}
        for inner in self.block.body_ops:
            for result in inner.results:
                self.computed[result] = self._compute(inner, result)

    def expression(self, value: Value) -> Expr:
        """Each use of an operand is a load of its own."""
        if value in self.computed:
            return self.computed[value]
        if value.block is not self.block:
            return Invariant(value)
        operand = self.op.operands[value.index]
        is_scalar = not isinstance(operand.type, TensorType)
        return Invariant(operand) if is_scalar else Load(value.type, value.index)

    def _compute(self, op: Operation, result: Value) -> Expr:
        if isinstance(op, linalg.Index):
            return LoopIndex(result.type, op.dim)
        captured = [v for r in op.regions for v in r.captured_values() if v.block is self.block]
        captured = list(dict.fromkeys(captured))
        if isinstance(op, SEMIRING_OPS):
            return self._formula(op, captured)
        inputs = [*op.operands, *captured]
        args = [self.expression(value) for value in inputs]
        return self._kind(op, args)(result, inputs, args)

    def _kind(self, op: Operation, args: list[Expr]) -> type[Function]:
        if op.name in _FLOAT_DIVISIONS:  # 0 / 0 is not zero
            divisor = args[1].constant
            return Function if divisor is None or is_zero_attr(divisor) else Product
        if op.name in _ZERO_IF_LEFT_IS:
            return Function if args[1].operands & self.encoded else Product
        return _KINDS.get(op.name, Function)

    def _formula(self, op: Operation, captured: list[Value]) -> Formula:
        own = op.operands[:2]
        captured = [value for value in captured if self.expression(value).operands & self.encoded]
        args = [self.expression(value) for value in own + captured]
        return _FORMULAS.get(op.name, Formula)(op.regions[0], len(own), captured, args)
