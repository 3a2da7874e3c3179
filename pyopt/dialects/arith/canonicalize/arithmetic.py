"""Patterns that shorten chains of arithmetic."""

from typing import NamedTuple

from pyopt.dialects import arith
from pyopt.dialects.arith import integers
from pyopt.dialects.arith.attributes import Overflow
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.arith.evaluation import is_int, made_by, width_of
from pyopt.ir import IntegerAttr, Operation, ShapedType, Value, element_type, index
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import constant_of


class _Step(NamedTuple):
    """An addi or subi with a constant: sign * variable + constant_sign * constant."""

    op: arith.WrappingBinary
    variable: Value
    sign: int
    constant: IntegerAttr
    constant_sign: int

    def offset(self, signed: bool) -> int:
        return self.constant_sign * (self.constant.signed if signed else self.constant.unsigned)


def _as_step(op: Operation | None) -> _Step | None:
    if not isinstance(op, arith.AddI | arith.SubI):
        return None
    lhs, rhs = op.operands
    subtracts = isinstance(op, arith.SubI)
    if isinstance(attr := constant_of(rhs), IntegerAttr):
        return _Step(op, lhs, 1, attr, -1 if subtracts else 1)
    if subtracts and isinstance(attr := constant_of(lhs), IntegerAttr):
        return _Step(op, rhs, -1, attr, 1)
    return None


def _keeps_flag(sign: int, offset: int, written: int, width: int, signed: bool) -> bool:
    """Whether `sign * x + offset`, known not to wrap, may say so once its constant is `written`."""
    lowest, highest = integers.bounds(width, signed)
    reach = sorted([sign * lowest + offset, sign * highest + offset])
    always_poison = reach[1] < lowest or reach[0] > highest
    return always_poison or integers.fits(written, width, signed)


@canonicalizes(arith.AddI, arith.SubI)
def merge_offsets(op: Operation, rw: Rewriter) -> bool:
    """(x + 1) + 2 = x + 3;  5 - (x + 1) = 4 - x;  (x - 1) - 2 = x - 3"""
    outer = _as_step(op)
    inner = _as_step(outer.variable.producer) if outer else None
    if outer is None or inner is None:
        return False
    x, sign = inner.variable, outer.sign * inner.sign
    # Only a subtraction from a subtraction is written as one.
    constant_sign = -1 if outer.constant_sign == inner.constant_sign == -1 else 1
    flags = set()
    for flag in outer.op.overflow.flags & inner.op.overflow.flags:
        signed = flag == "nsw"
        offset = outer.sign * inner.offset(signed) + outer.offset(signed)
        if _keeps_flag(sign, offset, constant_sign * offset, width_of(x), signed):
            flags.add(flag)
    offset = outer.sign * inner.offset(True) + outer.offset(True)
    merged = constant(rw, constant_sign * offset, x.type)
    cls = arith.AddI if sign == constant_sign == 1 else arith.SubI
    operands = (x, merged) if sign == 1 else (merged, x)
    rw.replace_with(op, cls, *operands, overflow=Overflow.of(frozenset(flags)))
    return True


@canonicalizes(arith.AddI)
def add_negated(op: Operation, rw: Rewriter) -> bool:
    """x + y * -1 = x - y"""
    for x, product in op.operands, op.operands[::-1]:
        factors = made_by(product, arith.MulI)
        if factors and is_int(factors[1], -1):
            rw.replace_with(op, arith.SubI, x, factors[0])
            return True
    return False


@canonicalizes(arith.SubI)
def subtract_minuend(op: arith.SubI, rw: Rewriter) -> bool:
    """(x - y) - x = 0 - y"""
    inner, type = op.lhs.producer, op.result.type
    if not isinstance(inner, arith.SubI) or inner.lhs is not op.rhs:
        return False
    if isinstance(type, ShapedType) and not type.is_static:
        return False
    flags = Overflow.of(op.overflow.flags & inner.overflow.flags)
    rw.replace_with(op, arith.SubI, constant(rw, 0, type), inner.rhs, overflow=flags)
    return True


@canonicalizes(arith.MulI)
def merge_factors(op: arith.MulI, rw: Rewriter) -> bool:
    """(x * 2) * 3 = x * 6"""
    inner = op.operands[0].producer
    if not isinstance(inner, arith.MulI):
        return False
    first, second = constant_of(inner.rhs), constant_of(op.rhs)
    if not (isinstance(first, IntegerAttr) and isinstance(second, IntegerAttr)):
        return False
    product = first.signed * second.signed
    flags = op.overflow.flags & inner.overflow.flags
    if product == 1 << width_of(op.rhs) >> 1:  # written as its negation, which -1 overflows
        flags -= {"nsw"}
    factor = constant(rw, product, op.rhs.type)
    rw.replace_with(op, arith.MulI, inner.lhs, factor, overflow=Overflow.of(flags))
    return True


@canonicalizes(arith.MulSIExtended)
def multiply_wide_by_one(op: arith.MulSIExtended, rw: Rewriter) -> bool:
    """x * 1 = (x, extsi(x < 0))"""
    x = op.lhs
    if not is_int(op.rhs, 1) or width_of(x) == 1 or element_type(x.type) is index:
        return False
    negative = rw.value(arith.CmpI, x, constant(rw, 0, x.type), predicate="slt")
    rw.replace(op, [x, rw.value(arith.ExtSI, negative, out=x.type)])
    return True


@canonicalizes(arith.Extended)
def drop_unused_high_half(op: Operation, rw: Rewriter) -> bool:
    """`%low, %unused = mului_extended x, y`  becomes  `%low = muli x, y`"""
    if op.results[1].is_used:
        return False
    cls = arith.AddI if isinstance(op, arith.AddUIExtended) else arith.MulI
    rw.replace_uses(op.results[0], rw.value(cls, *op.operands))
    rw.erase(op)
    return True


@canonicalizes(arith.MulF, arith.DivF)
def cancel_negations(op: arith.FloatBinary, rw: Rewriter) -> bool:
    """-x * -y = x * y"""
    sources = made_by(op.operands[0], arith.NegF) + made_by(op.operands[1], arith.NegF)
    if len(sources) != 2:
        return False
    rw.replace_with(op, type(op), *sources, fastmath=op.fastmath)
    return True
