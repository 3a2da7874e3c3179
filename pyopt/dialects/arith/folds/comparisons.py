"""Folds of comparisons and of select."""

from pyopt.dialects import arith, ub
from pyopt.dialects.arith import integers
from pyopt.dialects.arith.evaluation import evaluate_integers, is_int, unless_poison, width_of
from pyopt.ir import DenseAttr, FloatAttr, Operation, TensorType, i1
from pyopt.ir.elements import element_size
from pyopt.ir.float_arithmetic import EQUAL, GREATER, LESS, UNORDERED, compare
from pyopt.rewrite.rules import IN_PLACE, Folded, folds
from pyopt.spec.mixed import constant_of

_ORDERINGS = {
    "eq": {EQUAL},
    "gt": {GREATER},
    "ge": {GREATER, EQUAL},
    "lt": {LESS},
    "le": {LESS, EQUAL},
    "ne": {LESS, GREATER},
}
TRUE_FOR = {
    "false": set(),
    "ord": {LESS, EQUAL, GREATER},
    "uno": {UNORDERED},
    "true": {LESS, EQUAL, GREATER, UNORDERED},
    **{"o" + name: orderings for name, orderings in _ORDERINGS.items()},
    **{"u" + name: orderings | {UNORDERED} for name, orderings in _ORDERINGS.items()},
}


@folds(arith.CmpI)
def compare_itself(op: arith.CmpI) -> Folded:
    """x <= x is true;  x < x is false"""
    lhs, rhs = op.operands
    return int(integers.holds_for_equals(op.predicate)) if lhs is rhs else None


@folds(arith.CmpI)
def compare_boolean(op: arith.CmpI) -> Folded:
    """For an i1:  ext(b) != 0,  b != false  and  b == true  are all b"""
    lhs, rhs = op.operands
    if is_int(rhs, 0) and op.predicate == "ne":
        source = lhs.producer.in_ if isinstance(lhs.producer, arith.ExtSI | arith.ExtUI) else lhs
        if width_of(source) == 1 and not isinstance(source.type, TensorType):
            return source
        return lhs if width_of(lhs) == 1 else None
    return lhs if is_int(rhs, 1) and width_of(lhs) == 1 and op.predicate == "eq" else None


@folds(arith.CmpI)
def compare_integers(op: arith.CmpI) -> Folded:
    """3 < x  becomes  x > 3;  3 < 4 is true"""
    lhs, rhs = op.operands
    if constant_of(lhs) is None:
        return None
    if constant_of(rhs) is None:
        op.update(predicate=integers.mirrored(op.predicate), lhs=rhs, rhs=lhs)
        return IN_PLACE
    return unless_poison(evaluate_integers(op, integers.COMPARISONS[op.predicate]))


@folds(arith.CmpF)
def compare_floats(op: arith.CmpF) -> Folded:
    """Of two scalar constants, or of anything with NaN."""
    known = [attr for attr in map(constant_of, op.operands) if isinstance(attr, FloatAttr)]
    if not known:
        return None
    ordering = compare(known[0].semantics, known[0].bits, known[-1].bits)
    if len(known) == 2 or ordering == UNORDERED:
        return int(ordering in TRUE_FOR[op.predicate])
    return None


@folds(arith.Select)
def select_known(op: Operation) -> Folded:
    """c ? x : x = x;  true ? x : y = x;  c ? poison : y = y"""
    condition, if_true, if_false = op.operands
    if if_true is if_false or is_int(condition, 1):
        return if_true
    if is_int(condition, 0) or constant_of(if_true) is ub.POISON:
        return if_false
    return if_true if constant_of(if_false) is ub.POISON else None


@folds(arith.Select)
def select_condition(op: Operation) -> Folded:
    """c ? true : false = c"""
    condition, if_true, if_false = op.operands
    same = if_true.type is i1 and is_int(if_true, 1) and is_int(if_false, 0)
    return condition if same else None


@folds(arith.Select)
def select_compared(op: Operation) -> Folded:
    """x == y ? x : y = y;  x != y ? x : y = x"""
    condition, if_true, if_false = op.operands
    test = condition.producer
    if not isinstance(test, arith.CmpI) or set(test.operands) != {if_true, if_false}:
        return None
    return {"eq": if_false, "ne": if_true}.get(test.predicate)


@folds(arith.Select)
def select_elements(op: Operation) -> Folded:
    """[true, false] ? [1, 2] : [3, 4] = [1, 4]"""
    mask, if_true, if_false = map(constant_of, op.operands)
    if not (
        isinstance(mask, DenseAttr)
        and isinstance(if_true, DenseAttr)
        and isinstance(if_false, DenseAttr)
    ):
        return None
    size = element_size(if_true.shaped.element)
    chosen = bytearray()
    for position, bit in enumerate(mask.data):
        source = if_true if bit else if_false
        start = 0 if source.is_splat else position * size
        chosen += source.data[start : start + size]
    return DenseAttr.from_bytes(if_true.type, bytes(chosen))
