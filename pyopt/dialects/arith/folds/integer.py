"""Folds of integer arithmetic."""

from pyopt.dialects import arith
from pyopt.dialects.arith import integers
from pyopt.dialects.arith.evaluation import (
    evaluate_integers,
    is_int,
    made_by,
    uniform_int,
    unless_poison,
    width_of,
)
from pyopt.ir import Attribute, Operation, ShapedType, Value
from pyopt.rewrite.folding import constant_attr
from pyopt.rewrite.rules import Folded, folds

_SHIFTS = (arith.ShLI, arith.ShRUI, arith.ShRSI)
_RIGHT_IDENTITY: dict[type[Operation], int] = {
    **dict.fromkeys([arith.AddI, arith.SubI, arith.OrI, arith.XOrI], 0),
    **dict.fromkeys(_SHIFTS, 0),
    **dict.fromkeys([arith.MulI, arith.DivUI, arith.DivSI], 1),
    **dict.fromkeys([arith.CeilDivUI, arith.CeilDivSI, arith.FloorDivSI], 1),
    arith.AndI: -1,
}
_ABSORBING: dict[type[Operation], int] = {arith.MulI: 0, arith.AndI: 0, arith.OrI: -1}


@folds(*_ABSORBING)
def absorb(op: Operation) -> Folded:
    """x * 0 = 0;  x & 0 = 0;  x | -1 = -1"""
    rhs = op.operands[1]
    if not is_int(rhs, _ABSORBING[type(op)]):
        return None
    return -1 if isinstance(op, arith.OrI) else rhs  # a new constant, which moves to the front


@folds(*_RIGHT_IDENTITY)
def drop_identity(op: Operation) -> Folded:
    """x + 0 = x;  x * 1 = x;  x & -1 = x"""
    lhs, rhs = op.operands
    return lhs if is_int(rhs, _RIGHT_IDENTITY[type(op)]) else None


@folds(arith.SubI, benefit=2)
@folds(arith.XOrI)
def cancel_itself(op: Operation) -> Folded:
    """x - x = 0;  x ^ x = 0"""
    return 0 if op.operands[0] is op.operands[1] else None


def _other(pair: list[Value], known: Value) -> Value | None:
    """What is left of an op's two operands without `known`."""
    return None if known not in pair else pair[0] if pair[1] is known else pair[1]


@folds(arith.AddI)
def add_back(op: Operation) -> Folded:
    """(x - y) + y = x"""
    for difference, addend in op.operands, op.operands[::-1]:
        pair = made_by(difference, arith.SubI)
        if pair and pair[1] is addend:
            return pair[0]
    return None


@folds(arith.SubI)
def subtract_addend(op: Operation) -> Folded:
    """(x + y) - y = x"""
    return _other(made_by(op.operands[0], arith.AddI), op.operands[1])


@folds(arith.XOrI)
def xor_twice(op: Operation) -> Folded:
    """(x ^ y) ^ y = x"""
    lhs, rhs = op.operands
    return _other(made_by(lhs, arith.XOrI), rhs) or _other(made_by(rhs, arith.XOrI), lhs)


def _complement_mask(op: Operation) -> Value | None:
    """The -1, when one operand is the other's `x ^ -1`."""
    for value, complement in op.operands, op.operands[::-1]:
        pair = made_by(complement, arith.XOrI)
        if pair and pair[0] is value and is_int(pair[1], -1):
            return pair[1]
    return None


@folds(arith.AndI)
def and_complement(op: Operation) -> Folded:
    """x & ~x = 0"""
    return None if _complement_mask(op) is None else 0


@folds(arith.OrI)
def or_complement(op: Operation) -> Folded:
    """x | ~x = -1"""
    return _complement_mask(op)


@folds(arith.AndI)
def and_again(op: Operation) -> Folded:
    """(x & y) & y = x & y"""
    for inner, other in op.operands, op.operands[::-1]:
        if other in made_by(inner, arith.AndI):
            return inner
    return None


@folds(arith.DivUI, arith.DivSI)
def divide_product(op: Operation) -> Folded:
    """(x * y) / y = x, if the product does not wrap"""
    product = op.operands[0].producer
    flag = "nsw" if isinstance(op, arith.DivSI) else "nuw"
    if isinstance(product, arith.MulI) and flag in product.overflow.flags:
        return _other(product.operands, op.operands[1])
    return None


@folds(arith.RemUI, arith.RemSI)
def remainder_by_one(op: Operation) -> Folded:
    """x % 1 = 0"""
    return 0 if is_int(op.operands[1], 1) else None


@folds(arith.MaxSI, arith.MaxUI, arith.MinSI, arith.MinUI)
def known_extreme(op: Operation) -> Folded:
    """max(x, x) = x;  max(x, greatest) = greatest;  max(x, least) = x"""
    lhs, rhs = op.operands
    limit = uniform_int(rhs)
    if limit is None:
        return rhs if lhs is rhs else None
    signed = isinstance(op, arith.MaxSI | arith.MinSI)
    loser, winner = integers.bounds(width_of(rhs), signed)
    if isinstance(op, arith.MinSI | arith.MinUI):
        loser, winner = winner, loser
    number = limit.signed if signed else limit.unsigned
    return rhs if number == winner or lhs is rhs else lhs if number == loser else None


def _ceiling_signed(width: int, a: int, b: int) -> int | None:
    """mlir-opt leaves the op alone when an operand cannot be negated."""
    return None if a and 1 << width >> 1 in (a, b) else integers.ceiling_signed(width, a, b)


_SEMANTICS: dict[type[Operation], integers.Binary] = {
    arith.AddI: integers.add,
    arith.SubI: integers.subtract,
    arith.MulI: integers.multiply,
    arith.DivUI: integers.divide_unsigned,
    arith.DivSI: integers.divide_signed,
    arith.CeilDivUI: integers.ceiling_unsigned,
    arith.CeilDivSI: _ceiling_signed,
    arith.FloorDivSI: integers.floor_signed,
    arith.RemUI: integers.remainder_unsigned,
    arith.RemSI: integers.remainder_signed,
    arith.AndI: integers.bitwise_and,
    arith.OrI: integers.bitwise_or,
    arith.XOrI: integers.bitwise_xor,
    arith.ShLI: integers.shift_left,
    arith.ShRUI: integers.shift_right_unsigned,
    arith.ShRSI: integers.shift_right_signed,
    arith.MaxSI: integers.max_signed,
    arith.MaxUI: integers.max_unsigned,
    arith.MinSI: integers.min_signed,
    arith.MinUI: integers.min_unsigned,
}


@folds(*_SEMANTICS)
def compute(op: Operation) -> Folded:
    """2 + 3 = 5"""
    result = evaluate_integers(op, _SEMANTICS[type(op)])
    return unless_poison(result) if isinstance(op, _SHIFTS) else result


def _with_zero(low: Value, op: Operation) -> Folded:
    type = op.results[1].type
    if isinstance(type, ShapedType) and not type.is_static:
        return None
    return [low, constant_attr(0, type)]


def _compute_halves(op: Operation, whole: integers.Binary) -> Folded:
    def high(width: int, a: int, b: int) -> int:
        return (whole(width, a, b) or 0) >> width

    halves = [evaluate_integers(op, whole), evaluate_integers(op, high, result=1)]
    known: list[Attribute] = [half for half in halves if half is not None]
    return known if len(known) == 2 else None


@folds(arith.AddUIExtended)
def add_with_carry(op: Operation) -> Folded:
    """x + 0 = (x, no carry), and constants"""
    lhs, rhs = op.operands
    return _with_zero(lhs, op) if is_int(rhs, 0) else _compute_halves(op, integers.add)


@folds(arith.MulSIExtended, arith.MulUIExtended)
def multiply_wide(op: Operation) -> Folded:
    """x * 0 = (0, 0);  unsigned x * 1 = (x, 0);  and constants"""
    lhs, rhs = op.operands
    if is_int(rhs, 0):
        return [constant_attr(0, rhs.type)] * 2
    if isinstance(op, arith.MulSIExtended):
        return _compute_halves(op, integers.multiply_signed)
    return _with_zero(lhs, op) if is_int(rhs, 1) else _compute_halves(op, integers.multiply)
