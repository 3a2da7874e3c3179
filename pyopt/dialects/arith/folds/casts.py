"""Folds of casts."""

from pyopt.dialects import arith
from pyopt.dialects.arith import integers
from pyopt.dialects.arith.attributes import Overflow
from pyopt.dialects.arith.evaluation import (
    evaluate,
    evaluate_floats,
    evaluate_integers,
    format_of,
    made_by,
    width_of,
)
from pyopt.ir import DenseAttr, Operation, ShapedType, float_arithmetic, to_signed
from pyopt.ir.floats import FloatFormat
from pyopt.rewrite.rules import IN_PLACE, Folded, folds
from pyopt.spec.mixed import constant_of


@folds(arith.ExtUI, arith.ExtSI)
def extend_once(op: Operation) -> Folded:
    """ext(ext(x)) = ext(x)"""
    inner = made_by(op.operands[0], type(op))
    if not inner:
        return None
    op.set_operand(0, inner[0])
    return IN_PLACE


@folds(arith.TruncI)
def truncate_resized(op: arith.TruncI) -> Folded:
    """trunc(ext(x)) = x or trunc(x);  trunc(trunc(x)) = trunc(x)"""
    inner = op.in_.producer
    if not isinstance(inner, arith.IntegerResize) or width_of(inner.in_) < width_of(op.out):
        return None
    if inner.in_.type is op.out.type:
        return inner.in_
    if isinstance(inner, arith.TruncI):
        # A flag on the outer op says nothing of the bits that the inner one dropped.
        op.update(overflow=Overflow.of(op.overflow.flags & inner.overflow.flags))
    op.set_operand(0, inner.in_)
    return IN_PLACE


@folds(arith.ExtUI, arith.TruncI, arith.IndexCastUI)
def resize_unsigned(op: Operation) -> Folded:
    return evaluate_integers(op, lambda width, a: a)


@folds(arith.ExtSI, arith.IndexCast)
def resize_signed(op: Operation) -> Folded:
    return evaluate_integers(op, lambda width, a: to_signed(a, width))


@folds(arith.ExtF)
def extend_truncated(op: arith.ExtF) -> Folded:
    """extf(truncf(x)) = x, if both allow contraction"""
    inner = op.in_.producer
    if not isinstance(inner, arith.TruncF) or inner.in_.type is not op.out.type:
        return None
    allowed = all(cast.fastmath and "contract" in cast.fastmath.flags for cast in (op, inner))
    return inner.in_ if allowed else None


@folds(arith.TruncF)
def truncate_extended(op: arith.TruncF) -> Folded:
    """truncf(extf(x)) = x or truncf(x), if the extension loses nothing"""
    inner = made_by(op.in_, arith.ExtF)
    if not inner or not float_arithmetic.is_subset(format_of(inner[0]), format_of(op.in_)):
        return None
    if width_of(inner[0]) > width_of(op.out):
        op.set_operand(0, inner[0])
        return IN_PLACE
    return inner[0] if inner[0].type is op.out.type else None


@folds(arith.ExtF, arith.TruncF)
def resize_float(op: Operation) -> Folded:
    """Only when the value is exact in the new type, so the rounding mode does not matter."""
    target = format_of(op.results[0])
    return evaluate_floats(
        op, lambda source, a: float_arithmetic.convert_exactly(source, target, a)
    )


@folds(arith.UIToFP, arith.SIToFP)
def integer_to_float(op: Operation) -> Folded:
    def convert(width: int, a: int) -> int | None:
        number = to_signed(a, width) if isinstance(op, arith.SIToFP) else a
        return float_arithmetic.from_ratio(format_of(op.results[0]), number)

    return evaluate_integers(op, convert)


@folds(arith.FPToUI, arith.FPToSI)
def float_to_integer(op: Operation) -> Folded:
    """A value out of the integer's range stays unfolded."""
    width, signed = width_of(op.results[0]), isinstance(op, arith.FPToSI)

    def convert(format: FloatFormat, a: int) -> int | None:
        whole = float_arithmetic.truncate(format, a)
        return whole if whole is not None and integers.fits(whole, width, signed) else None

    return evaluate_floats(op, convert)


@folds(arith.Bitcast)
def reinterpret(op: arith.Bitcast) -> Folded:
    constant = constant_of(op.in_)
    if isinstance(constant, DenseAttr):
        return constant.reshaped(op.out.type)
    if isinstance(op.out.type, ShapedType):
        return None
    return evaluate(op.operands, op.out.type, lambda a: a)
