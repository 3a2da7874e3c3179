"""Folds of floating-point arithmetic."""

import math
from functools import partial

from pyopt.dialects import arith
from pyopt.dialects.arith.evaluation import Compute, evaluate_floats, uniform_float
from pyopt.ir import Operation, float_arithmetic
from pyopt.rewrite.rules import Folded, folds

_RIGHT_IDENTITY: dict[type[Operation], float] = {
    arith.AddF: -0.0,
    arith.SubF: 0.0,
    arith.MulF: 1.0,
    arith.DivF: 1.0,
    arith.MaximumF: -math.inf,
    arith.MinimumF: math.inf,
}


@folds(arith.MaximumF, arith.MinimumF, arith.MaxNumF, arith.MinNumF)
def extreme_of_itself(op: Operation) -> Folded:
    """max(x, x) = x"""
    lhs, rhs = op.operands
    return lhs if lhs is rhs else None


@folds(*_RIGHT_IDENTITY)
def drop_identity(op: Operation) -> Folded:
    """x + -0 = x;  x - 0 = x;  x * 1 = x;  maximum(x, -inf) = x"""
    constant = uniform_float(op.operands[1])
    identity = _RIGHT_IDENTITY[type(op)]
    if constant is None or constant.value != identity:
        return None
    format = constant.semantics
    same_sign = format.is_negative(constant.bits) == (math.copysign(1, identity) < 0)
    # `value` is rounded in the formats wider than a Python float.
    return op.operands[0] if same_sign and constant.bits == format.encode(identity) else None


@folds(arith.MaxNumF, arith.MinNumF)
def ignore_nan(op: Operation) -> Folded:
    """maxnum(x, NaN) = x"""
    constant = uniform_float(op.operands[1])
    return op.operands[0] if constant and constant.semantics.is_nan(constant.bits) else None


@folds(arith.MulF)
def multiply_by_zero(op: arith.MulF) -> Folded:
    """x * 0 = 0, under `nnan` and `nsz`"""
    constant = uniform_float(op.operands[1])
    if constant is None or not float_arithmetic.is_zero(constant.semantics, constant.bits):
        return None
    return op.rhs if {"nnan", "nsz"} <= op.fastmath.flags else None


_SEMANTICS: dict[type[Operation], Compute] = {
    arith.NegF: float_arithmetic.negate,
    arith.AddF: float_arithmetic.add,
    arith.SubF: float_arithmetic.subtract,
    arith.MulF: float_arithmetic.multiply,
    arith.DivF: float_arithmetic.divide,
    arith.RemF: float_arithmetic.remainder,
    arith.MaximumF: partial(float_arithmetic.extreme, greatest=True, ignore_nan=False),
    arith.MinimumF: partial(float_arithmetic.extreme, greatest=False, ignore_nan=False),
    arith.MaxNumF: partial(float_arithmetic.extreme, greatest=True, ignore_nan=True),
    arith.MinNumF: partial(float_arithmetic.extreme, greatest=False, ignore_nan=True),
}


@folds(*_SEMANTICS)
def compute(op: Operation) -> Folded:
    """0.5 + 0.25 = 0.75"""
    return evaluate_floats(op, _SEMANTICS[type(op)])
