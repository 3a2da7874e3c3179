"""Constant limits on the bounds of inner loops, which a launch needs before it starts."""

from pyopt.dialects import affine, arith, scf
from pyopt.dialects.arith.builders import constant
from pyopt.ir import Operation, Value, affine_dims, affine_symbols
from pyopt.ir.affine_expr import CONSTANT
from pyopt.spec.builder import Builder
from pyopt.spec.effects import is_effect_free
from pyopt.spec.mixed import constant_int


def is_invariant(value: Value, nest: Operation) -> bool:
    return not nest.defines(value) or isinstance(value.producer, arith.Constant)


def upper_limit(value: Value) -> int | None:
    """min(4, x) <= 4, and products of such."""
    op = value.producer
    if isinstance(op, affine.Min):
        return next((result.value for result in op.map.results if result.kind == CONSTANT), None)
    if isinstance(op, arith.MinSI):
        return next((n for n in map(constant_int, op.operands) if n is not None), None)
    if isinstance(op, arith.MulI) and any(map(_is_non_negative, op.operands)):
        left, right = map(upper_limit, op.operands)
        if left is not None and right is not None and min(left, right) >= 0:
            return left * right if left * right < 1 << 63 else None
    return constant_int(value)


def build_upper_limit(b: Builder, value: Value) -> Value:
    """`upper_limit` as a value. As in mlir-opt, the limits of a product's factors are built too."""
    op, limit = value.producer, upper_limit(value)
    assert limit is not None
    if isinstance(op, arith.MinSI):
        return next(operand for operand in op.operands if constant_int(operand) is not None)
    if isinstance(op, arith.MulI):
        for factor in op.operands:
            build_upper_limit(b, factor)
    return value if isinstance(op, arith.Constant) else constant(b, limit)


def _is_non_negative(value: Value) -> bool:
    op = value.producer
    if isinstance(op, arith.MinSI):
        return all(map(_is_non_negative, op.operands))
    if isinstance(op, arith.SubI):
        return _is_loop_end(op.lhs, op.rhs)
    if isinstance(op, affine.Min):
        inputs = affine_dims(op.map.dim_count) + affine_symbols(op.map.symbol_count)
        named = list(zip(inputs, op.operands, strict=True))
        rests = [
            form
            for end, end_value in named
            for at, at_value in named
            if _is_loop_end(end_value, at_value)
            for form in (end - at, -at + end)
        ]
        return all(e.value >= 0 if e.kind == CONSTANT else e in rests for e in op.map.results)
    number = constant_int(value)
    return number is not None and number >= 0


def _is_loop_end(end: Value, counter: Value) -> bool:
    loop = counter.block.parent
    if counter.producer is not None or not isinstance(loop, scf.Parallel):
        return False
    bound = loop.upper_bound[counter.index]
    one, other = bound.producer, end.producer
    if one is None or other is None or one.regions or not is_effect_free(one):
        return bound is end
    is_same_op = (one.info, one.operands, one.attrs) == (other.info, other.operands, other.attrs)
    return is_same_op and bound.index == end.index
