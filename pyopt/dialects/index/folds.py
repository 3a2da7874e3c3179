"""Folds of index. A target's index has 32 or 64 bits, so a fold must hold for both."""

from collections.abc import Callable

from pyopt.dialects.arith import integers
from pyopt.dialects.index import ops
from pyopt.ir import (
    Attribute,
    IntegerAttr,
    Operation,
    Type,
    Value,
    bit_width,
    i1,
    index,
    to_signed,
    to_unsigned,
)
from pyopt.rewrite.rules import Folded, folds, materializes
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_int, constant_of

_NARROW, _WIDE = 32, 64


@materializes("index")
def materialize_index(b: Builder, attr: Attribute, type: Type) -> Value | None:
    if not isinstance(attr, IntegerAttr) or attr.type is not type or type not in (index, i1):
        return None
    return b.value(ops.Constant if type is index else ops.BoolConstant, value=attr)


_SEMANTICS: dict[type[Operation], integers.Binary] = {
    ops.Add: integers.add,
    ops.Sub: integers.subtract,
    ops.Mul: integers.multiply,
    ops.DivS: integers.divide_signed,
    ops.DivU: integers.divide_unsigned,
    ops.CeilDivS: integers.ceiling_signed,
    ops.CeilDivU: integers.ceiling_unsigned,
    ops.FloorDivS: integers.floor_signed,
    ops.RemS: integers.remainder_signed,
    ops.RemU: integers.remainder_unsigned,
    ops.MaxS: integers.max_signed,
    ops.MaxU: integers.max_unsigned,
    ops.MinS: integers.min_signed,
    ops.MinU: integers.min_unsigned,
    ops.Shl: integers.shift_left,
    ops.ShrS: integers.shift_right_signed,
    ops.ShrU: integers.shift_right_unsigned,
    ops.And: integers.bitwise_and,
    ops.Or: integers.bitwise_or,
    ops.XOr: integers.bitwise_xor,
}


def _at_both_widths(compute: Callable[[int], int | None]) -> int | None:
    """The 64-bit result, if its low half is the 32-bit result."""
    narrow, wide = compute(_NARROW), compute(_WIDE)
    if narrow is None or wide is None or to_unsigned(narrow - wide, _NARROW):
        return None
    return int(wide)


def _of_constants(op: Operation, function: integers.Binary) -> int | None:
    a, b = map(constant_int, op.operands)
    if a is None or b is None:
        return None
    return _at_both_widths(
        lambda width: function(width, to_unsigned(a, width), to_unsigned(b, width))
    )


@folds(*_SEMANTICS)
def compute(op: Operation) -> Folded:
    return _of_constants(op, _SEMANTICS[type(op)])


@folds(ops.Add, ops.Sub, ops.Mul)
def drop_identity(op: ops.Binary) -> Folded:
    """x + 0 = x;  x * 1 = x;  x * 0 = 0"""
    rhs = constant_int(op.rhs)
    if isinstance(op, ops.Mul):
        return op.lhs if rhs == 1 else 0 if rhs == 0 else None
    return op.lhs if rhs == 0 else None


@folds(ops.Conversion)
def convert(op: ops.Conversion) -> Folded:
    """From index, only if the result does not depend on the target's width."""
    attr = constant_of(op.input)
    if not isinstance(attr, IntegerAttr):
        return None
    read = to_signed if isinstance(op, ops.CastS) else to_unsigned
    if op.output.type is index:
        return read(attr.value, bit_width(attr.type))
    narrow, wide = read(attr.value, _NARROW), read(attr.value, _WIDE)
    return None if to_unsigned(narrow - wide, bit_width(op.output.type)) else wide


@folds(ops.Cmp)
def compare(op: ops.Cmp) -> Folded:
    """Of constants, or of a value with itself."""
    if op.lhs is op.rhs:
        return int(integers.holds_for_equals(op.pred))
    return _of_constants(op, integers.COMPARISONS[op.pred])


def _decide(op: ops.Cmp, extreme: ops.Binary, limit: int, bound: int, width: int) -> int | None:
    """The comparison's answer, if it is the same for every value that `extreme` can give."""
    signed = isinstance(extreme, ops.MaxS | ops.MinS)
    read = to_signed if signed else to_unsigned
    low, high = integers.bounds(width, signed)
    if isinstance(extreme, ops.MaxS | ops.MaxU):
        low = read(limit, width)
    else:
        high = read(limit, width)
    # The answer can change only at the bound, or where signed and unsigned order part.
    half = 1 << width >> 1
    turning_points = [
        read(point, width) for point in (bound - 1, bound, bound + 1, -1, 0, half - 1, half)
    ]
    samples = [low, high, *[point for point in turning_points if low <= point <= high]]
    test = integers.COMPARISONS[op.pred]
    answers = {test(width, to_unsigned(x, width), to_unsigned(bound, width)) for x in samples}
    return answers.pop() if len(answers) == 1 else None


@folds(ops.Cmp)
def compare_extreme(op: ops.Cmp) -> Folded:
    """max(x, 1) > 0 is true"""
    extreme, bound = op.lhs.producer, constant_int(op.rhs)
    if bound is None or not isinstance(extreme, ops.MaxS | ops.MaxU | ops.MinS | ops.MinU):
        return None
    limit = constant_int(extreme.rhs)
    if limit is None:
        return None
    return _at_both_widths(lambda width: _decide(op, extreme, limit, bound, width))
