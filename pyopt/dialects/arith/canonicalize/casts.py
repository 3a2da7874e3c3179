"""Patterns that merge casts, or move work to the narrow side of one."""

from pyopt.dialects import arith
from pyopt.dialects.arith.attributes import Overflow
from pyopt.dialects.arith.evaluation import format_of, is_int, made_by, width_of
from pyopt.ir import Operation, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes

_SUBSUMED: dict[type[Operation], type[Operation]] = {
    arith.IndexCast: arith.ExtSI,
    arith.IndexCastUI: arith.ExtUI,
    arith.Bitcast: arith.Bitcast,
}


def extension_of(op: Operation) -> tuple[type[Operation], Value, Value] | None:
    """(ext, x, y) when the operands are ext(x) and ext(y), of one kind and from one type."""
    lhs, rhs = op.operands[0].producer, op.operands[1].producer
    if not isinstance(lhs, arith.ExtUI | arith.ExtSI) or rhs is None or rhs.info is not lhs.info:
        return None
    x, y = lhs.operands[0], rhs.operands[0]
    return (type(lhs), x, y) if x.type is y.type else None


@canonicalizes(arith.AndI, arith.OrI, arith.XOrI)
def narrow_bitwise(op: Operation, rw: Rewriter) -> bool:
    """ext(x) & ext(y) = ext(x & y)"""
    found = extension_of(op)
    if found is None:
        return False
    extend, x, y = found
    rw.replace_with(op, extend, rw.value(type(op), x, y), out=op.results[0].type)
    return True


@canonicalizes(arith.IndexConversion)
def cast_there_and_back(op: arith.IndexConversion, rw: Rewriter) -> bool:
    """index_cast(index_cast(x)) = x, if the type between is wide enough"""
    inner = made_by(op.in_, type(op))
    if not inner or inner[0].type is not op.out.type or width_of(op.in_) < width_of(op.out):
        return False
    rw.replace(op, inner[0])
    return True


@canonicalizes(*_SUBSUMED)
def skip_inner_cast(op: arith.Conversion, rw: Rewriter) -> bool:
    """index_cast(extsi(x)) = index_cast(x);  bitcast(bitcast(x)) = bitcast(x)"""
    inner = made_by(op.in_, _SUBSUMED[type(op)])
    if inner:
        rw.replace_with(op, type(op), inner[0], out=op.out.type)
    return bool(inner)


@canonicalizes(arith.ExtSI)
def extend_non_negative(op: arith.ExtSI, rw: Rewriter) -> bool:
    """extsi(extui(x)) = extui(x)"""
    inner = made_by(op.in_, arith.ExtUI)
    if inner:
        rw.replace_with(op, arith.ExtUI, inner[0], out=op.out.type)
    return bool(inner)


@canonicalizes(arith.TruncI)
def extend_less(op: arith.TruncI, rw: Rewriter) -> bool:
    """trunci(ext(x)) = ext(x), when the result is wider than x"""
    inner = op.in_.producer
    if not isinstance(inner, arith.ExtUI | arith.ExtSI) or width_of(inner.in_) >= width_of(op.out):
        return False
    rw.replace_with(op, type(inner), inner.in_, out=op.out.type)
    return True


@canonicalizes(arith.TruncI)
def take_high_bits_unsigned(op: arith.TruncI, rw: Rewriter) -> bool:
    """trunci(x >>s n) = trunci(x >>u n), when the n bits shifted in are those cut off"""
    shift = op.in_.producer
    if not isinstance(shift, arith.ShRSI):
        return False
    if not is_int(shift.rhs, width_of(op.in_) - width_of(op.out)):
        return False
    unsigned = rw.value(arith.ShRUI, *shift.operands, is_exact=shift.is_exact)
    # The bits cut off are now zeros, so they no longer match a negative result's sign.
    flags = Overflow.of(op.overflow.flags - {"nsw"})
    rw.replace_with(op, arith.TruncI, unsigned, out=op.out.type, overflow=flags)
    return True


@canonicalizes(arith.TruncF)
def convert_directly(op: arith.TruncF, rw: Rewriter) -> bool:
    """truncf(sitofp(x)) = sitofp(x), if only the truncation rounds"""
    inner = op.in_.producer
    if not isinstance(inner, arith.IntegerToFloat) or op.roundingmode is not None:
        return False
    if width_of(inner.in_) - isinstance(inner, arith.SIToFP) > format_of(op.in_).precision:
        return False
    rw.replace_with(op, type(inner), inner.in_, out=op.out.type)
    return True
