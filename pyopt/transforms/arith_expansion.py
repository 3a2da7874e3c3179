"""Arith ops written with simpler ones. Each function returns the op's result."""

from collections.abc import Callable
from functools import partial

from pyopt.dialects import arith
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.arith.evaluation import uniform_float, width_of
from pyopt.ir import IntegerType, Operation, Value, float_arithmetic, with_element
from pyopt.spec.builder import Builder


def compare(b: Builder, predicate: str, x: Value, y: Value) -> Value:
    return b.value(arith.CmpI, x, y, predicate=predicate)


def bits_of(b: Builder, x: Value) -> Value:
    return b.value(arith.Bitcast, x, out=with_element(x.type, IntegerType.get(width_of(x))))


def divide_up_unsigned(b: Builder, n: Value, d: Value) -> Value:
    """n == 0 ? 0 : (n - 1) / d + 1"""
    zero = constant(b, 0, n.type)
    is_zero = compare(b, "eq", n, zero)
    one = constant(b, 1, n.type)
    quotient = b.value(arith.DivUI, b.value(arith.SubI, n, one), d)
    return b.value(arith.Select, is_zero, zero, b.value(arith.AddI, quotient, one))


def _divide_inexactly(b: Builder, n: Value, d: Value) -> tuple[Value, Value]:
    """n / d towards zero, and whether that leaves a remainder."""
    quotient = b.value(arith.DivSI, n, d)
    return quotient, compare(b, "ne", n, b.value(arith.MulI, quotient, d))


def _compare_signs(b: Builder, predicate: str, n: Value, d: Value, zero: Value) -> Value:
    return compare(b, predicate, compare(b, "slt", n, zero), compare(b, "slt", d, zero))


def divide_up_signed(b: Builder, n: Value, d: Value) -> Value:
    """n / d, plus 1 if it is inexact and positive"""
    zero, one = constant(b, 0, n.type), constant(b, 1, n.type)
    quotient, inexact = _divide_inexactly(b, n, d)
    adjust = b.value(arith.AndI, inexact, _compare_signs(b, "eq", n, d, zero))
    return b.value(arith.Select, adjust, b.value(arith.AddI, quotient, one), quotient)


def divide_down_signed(b: Builder, n: Value, d: Value) -> Value:
    """n / d, minus 1 if it is inexact and negative"""
    quotient, inexact = _divide_inexactly(b, n, d)
    adjust = b.value(arith.AndI, inexact, _compare_signs(b, "ne", n, d, constant(b, 0, n.type)))
    lowered = b.value(arith.AddI, quotient, constant(b, -1, n.type))
    return b.value(arith.Select, adjust, lowered, quotient)


def _integer_extreme(predicate: str, op: Operation, b: Builder) -> Value:
    """x > y ? x : y"""
    return b.value(arith.Select, compare(b, predicate, *op.operands), *op.operands)


def _float_extreme(predicate: str, tested: int, op: Operation, b: Builder) -> Value:
    """x > y or unordered ? x : y;  but y if operand number `tested` is NaN"""
    x, y = op.operands
    winner = b.value(arith.Select, b.value(arith.CmpF, x, y, predicate=predicate), x, y)
    is_nan = b.value(arith.CmpF, op.operands[tested], op.operands[tested], predicate="uno")
    return b.value(arith.Select, is_nan, y, winner)


def _may_tie_wrongly(op: arith.FloatBinary) -> bool:
    """A tie goes to y. That is wrong if x is the zero that should win, and y the other zero."""
    losing_sign = isinstance(op, arith.MaximumF)
    for operand, negative in (op.lhs, not losing_sign), (op.rhs, losing_sign):
        known = uniform_float(operand)
        if known is not None:
            format, bits = known.semantics, known.bits
            if not float_arithmetic.is_zero(format, bits) or format.is_negative(bits) != negative:
                return False
    return "nsz" not in op.fastmath.flags


def _ieee_extreme(op: Operation, b: Builder) -> Value:
    """As -0 is below +0, equal operands give the and (or, for a minimum) of their bits."""
    assert isinstance(op, arith.FloatBinary)
    greatest = isinstance(op, arith.MaximumF)
    result = _float_extreme("ugt" if greatest else "ult", 1, op, b)
    if not _may_tie_wrongly(op):
        return result
    tie = b.value(arith.CmpF, op.lhs, op.rhs, predicate="oeq")
    bits = b.value(arith.AndI if greatest else arith.OrI, bits_of(b, op.lhs), bits_of(b, op.rhs))
    return b.value(arith.Select, tie, b.value(arith.Bitcast, bits, out=result.type), result)


ROUNDING_DIVISIONS: dict[type[Operation], Callable[[Builder, Value, Value], Value]] = {
    arith.CeilDivUI: divide_up_unsigned,
    arith.CeilDivSI: divide_up_signed,
    arith.FloorDivSI: divide_down_signed,
}
EXTREMES: dict[type[Operation], Callable[[Operation, Builder], Value]] = {
    arith.MaxSI: partial(_integer_extreme, "sgt"),
    arith.MaxUI: partial(_integer_extreme, "ugt"),
    arith.MinSI: partial(_integer_extreme, "slt"),
    arith.MinUI: partial(_integer_extreme, "ult"),
    arith.MaximumF: _ieee_extreme,
    arith.MinimumF: _ieee_extreme,
    arith.MaxNumF: partial(_float_extreme, "ugt", 0),
    arith.MinNumF: partial(_float_extreme, "ult", 0),
}
