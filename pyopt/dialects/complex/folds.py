"""Folds of complex. An identity that rounding can break needs fast-math flags, or constants."""

import math

from pyopt.dialects.arith.builders import materialize_constant
from pyopt.dialects.arith.evaluation import made_by
from pyopt.dialects.complex import ops
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    ComplexType,
    FloatAttr,
    Type,
    Value,
    float_arithmetic,
)
from pyopt.rewrite.rules import Folded, folds, materializes
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_of


@materializes("complex")
def materialize_complex(b: Builder, attr: Attribute, type: Type) -> Value | None:
    if isinstance(attr, ArrayAttr) and isinstance(type, ComplexType):
        return b.value(ops.Constant, value=attr, complex=type)
    return materialize_constant(b, attr, type)


def _parts(value: Value) -> list[FloatAttr]:
    """The real and imaginary parts of a constant; else none."""
    attr = constant_of(value)
    items = attr.items if isinstance(attr, ArrayAttr) else ()
    return [part for part in items if isinstance(part, FloatAttr)]


def _all_allow(flag: str, *users: ops.Binary | ops.Unary) -> bool:
    return all(flag in op.fastmath.flags for op in users)


@folds(ops.Re, ops.Im)
def take_part(op: ops.RealFunction) -> Folded:
    """re(create(x, y)) = x"""
    parts = _parts(op.complex) or made_by(op.complex, ops.Create)
    return parts[isinstance(op, ops.Im)] if parts else None


@folds(ops.Create)
def rejoin_parts(op: ops.Create) -> Folded:
    """create(re(z), im(z)) = z"""
    source = made_by(op.real, ops.Re)
    return source[0] if source and source == made_by(op.imaginary, ops.Im) else None


@folds(ops.Bitcast)
def same_type(op: ops.Bitcast) -> Folded:
    return op.operand if op.operand.type is op.result.type else None


def _is_unchanged(start: Value, other: Value, *steps: ops.Binary) -> bool:
    """Whether the constant `start` comes back from each step with the constant `other`."""
    if not (_parts(start) and _parts(other)):
        return False
    for part, operand in zip(_parts(start), _parts(other), strict=True):
        bits: int | None = part.bits
        for step in steps:
            compute = (
                float_arithmetic.add if isinstance(step, ops.Add) else float_arithmetic.subtract
            )
            bits = None if bits is None else compute(part.semantics, bits, operand.bits)
        if bits != part.bits:
            return False
    return True


@folds(ops.Add, ops.Sub)
def undo_step(op: ops.Binary) -> Folded:
    """(z - w) + w = z;  (z + w) - w = z"""
    adds = isinstance(op, ops.Add)
    for value, w in [op.operands, op.operands[::-1]] if adds else [op.operands]:
        inner = value.producer
        if not isinstance(inner, ops.Sub if adds else ops.Add) or inner.rhs is not w:
            continue
        if _all_allow("reassoc", op, inner) or _is_unchanged(inner.lhs, w, inner, op):
            return inner.lhs
    return None


@folds(ops.Add, ops.Sub)
def drop_zero(op: ops.Binary) -> Folded:
    """z - 0 = z;  z + 0 = z, unless that would turn -0 into 0"""
    parts = _parts(op.rhs)
    if not parts or not all(float_arithmetic.is_zero(p.semantics, p.bits) for p in parts):
        return None
    adds = isinstance(op, ops.Add)
    keeps_sign = all(part.semantics.is_negative(part.bits) == adds for part in parts)
    exact = keeps_sign or _all_allow("nsz", op) or _is_unchanged(op.lhs, op.rhs, op)
    return op.lhs if exact else None


@folds(ops.Mul, ops.Div)
def drop_one(op: ops.Binary) -> Folded:
    """z * 1 = z;  z / 1 = z"""
    parts = _parts(op.rhs)
    if not parts:
        return None
    format = parts[0].semantics
    is_one = parts[0].bits == format.encode(1.0) and float_arithmetic.is_zero(format, parts[1].bits)
    return op.lhs if is_one else None


def _round_trips(z: Value, through_exp: bool) -> bool:
    """Whether the constant `z` is, but for rounding, log(exp(z)) or exp(log(z))."""
    parts = _parts(z)
    if not parts or not all(math.isfinite(part.value) for part in parts):
        return False
    in_range = abs(parts[0].value) < (parts[0].semantics.bias - 1) * math.log(2)
    return not through_exp or (in_range and abs(parts[1].value) < math.pi)


@folds(ops.Log, ops.Exp)
def invert(op: ops.Function) -> Folded:
    """exp(log(z)) = z;  log(exp(z)) = z on the principal branch"""
    inner, is_log = op.complex.producer, isinstance(op, ops.Log)
    if not isinstance(inner, ops.Exp if is_log else ops.Log):
        return None
    allowed = not is_log and _all_allow("afn", op, inner)
    return inner.complex if allowed or _round_trips(inner.complex, is_log) else None
