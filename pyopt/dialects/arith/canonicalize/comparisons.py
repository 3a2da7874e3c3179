"""Patterns on comparisons and on select."""

from pyopt.dialects import arith
from pyopt.dialects.arith import integers
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.arith.canonicalize.casts import extension_of
from pyopt.dialects.arith.evaluation import is_int, made_by, width_of
from pyopt.ir import FALSE, TRUE, FloatAttr, IntegerType, Operation, Value, float_arithmetic, i1
from pyopt.ir.floats import IEEE
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import constant_of


@canonicalizes(arith.XOrI)
def negate_comparison(op: Operation, rw: Rewriter) -> bool:
    """not (x < y) = x >= y"""
    test = op.operands[0].producer
    if not isinstance(test, arith.CmpI) or constant_of(op.operands[1]) is not TRUE:
        return False
    rw.replace_with(op, arith.CmpI, *test.operands, predicate=integers.opposite(test.predicate))
    return True


@canonicalizes(arith.CmpI)
def compare_before_extension(op: arith.CmpI, rw: Rewriter) -> bool:
    """ext(x) == ext(y)  becomes  x == y"""
    found = extension_of(op)
    if found is None or op.predicate not in ("eq", "ne"):
        return False
    rw.replace_with(op, arith.CmpI, *found[1:], predicate=op.predicate)
    return True


def _rounding_matters(bound: FloatAttr, width: int, signed: bool) -> bool:
    """Whether converting an integer might round it onto, or past, `bound`."""
    format, value_bits = bound.semantics, width - signed
    if width <= format.precision:
        return False
    infinite = format.is_infinite(bound.bits)
    significand, scale = format.decompose(format.largest() if infinite else bound.bits)
    exponent = significand.bit_length() - 1 + scale
    if infinite:
        return exponent < value_bits
    # Without an infinity, an integer that is too large converts to NaN.
    overflows = (
        format.specials != IEEE
        and float_arithmetic.ratio(format, format.largest())[0] < 1 << value_bits
    )
    return overflows or (significand != 0 and format.precision <= exponent <= value_bits)


def _integer_test(
    relation: str, bound: FloatAttr, width: int, signed: bool
) -> bool | tuple[str, int]:
    """For an integer x, `x relation bound`: its answer, or a (relation, integer) that gives it."""
    format = bound.semantics
    negative = format.is_negative(bound.bits)
    whole = float_arithmetic.truncate(format, bound.bits)
    numerator, denominator = float_arithmetic.ratio(format, bound.bits)
    lowest, highest = integers.bounds(width, signed)
    if whole is None or not lowest * denominator <= numerator <= highest * denominator:
        return relation in (("ne", "gt", "ge") if negative else ("ne", "lt", "le"))
    if whole * denominator == numerator:
        return relation, whole
    if relation in ("eq", "ne"):
        return relation == "ne"
    if relation in ("lt", "le"):
        return "lt" if negative else "le", whole
    return "ge" if negative else "gt", whole


@canonicalizes(arith.CmpF)
def compare_before_conversion(op: arith.CmpF, rw: Rewriter) -> bool:
    """sitofp(x) < 4.4  becomes  x <= 4"""
    conversion, bound = op.operands[0].producer, constant_of(op.operands[1])
    if not (isinstance(conversion, arith.IntegerToFloat) and isinstance(bound, FloatAttr)):
        return False
    x, signed = conversion.in_, isinstance(conversion, arith.SIToFP)
    if bound.semantics.is_nan(bound.bits) or _rounding_matters(bound, width_of(x), signed):
        return False
    test: bool | tuple[str, int] = op.predicate in ("ord", "true")
    if op.predicate not in ("ord", "uno", "true", "false"):
        test = _integer_test(op.predicate[1:], bound, width_of(x), signed)
    if isinstance(test, bool):
        rw.replace(op, constant(rw, test, i1))
        return True
    relation, whole = test
    predicate = relation if relation in ("eq", "ne") else ("s" if signed else "u") + relation
    rw.replace_with(op, arith.CmpI, x, constant(rw, whole, x.type), predicate=predicate)
    return True


@canonicalizes(arith.Select, benefit=2)
def select_on_negation(op: Operation, rw: Rewriter) -> bool:
    """not c ? x : y = c ? y : x"""
    condition, if_true, if_false = op.operands
    negated = made_by(condition, arith.XOrI)
    if not (negated and constant_of(negated[1]) is TRUE):
        return False
    rw.replace_with(op, arith.Select, negated[0], if_false, if_true)
    return True


@canonicalizes(arith.Select)
def select_twice(op: Operation, rw: Rewriter) -> bool:
    """c ? x : (c ? y : z) = c ? x : z"""
    operands = list(op.operands)
    for side in (2, 1):
        inner = made_by(operands[side], arith.Select)
        if inner and inner[0] is operands[0]:
            operands[side] = inner[side]
            rw.replace_with(op, arith.Select, *operands)
            return True
    return False


def _negated(rw: Rewriter, condition: Value) -> Value:
    return rw.value(arith.XOrI, condition, constant(rw, 1, i1))


@canonicalizes(arith.Select, benefit=3)
def select_false_or_true(op: Operation, rw: Rewriter) -> bool:
    """c ? false : true = not c"""
    condition, if_true, if_false = op.operands
    if constant_of(if_true) is not FALSE or constant_of(if_false) is not TRUE:
        return False
    rw.replace(op, _negated(rw, condition))
    return True


@canonicalizes(arith.Select)
def select_one_or_zero(op: Operation, rw: Rewriter) -> bool:
    """c ? 1 : 0 = extui(c);  c ? 0 : 1 = extui(not c)"""
    condition, if_true, if_false = op.operands
    type = if_true.type
    if not isinstance(type, IntegerType) or type.width == 1:
        return False
    if is_int(if_true, 0) and is_int(if_false, 1):
        condition = _negated(rw, condition)
    elif not (is_int(if_true, 1) and is_int(if_false, 0)):
        return False
    rw.replace_with(op, arith.ExtUI, condition, out=type)
    return True
