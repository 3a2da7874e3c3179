"""affine.delinearize_index and affine.linearize_index as arith ops."""

from pyopt.dialects import affine, arith
from pyopt.dialects.affine.index_ops import MixedRadix
from pyopt.dialects.arith.attributes import Overflow
from pyopt.dialects.arith.builders import constant
from pyopt.ir import Operation, Value
from pyopt.spec.builder import Builder
from pyopt.spec.interfaces import Loop

_NO_SIGNED_WRAP = Overflow("nsw")


def expand_index_op(b: Builder, op: MixedRadix) -> list[Value]:
    """The values that replace its results."""
    if isinstance(op, affine.LinearizeIndex):
        return [_join_digits(b, op)]
    return _split_digits(b, op, op.operands[0])


def _strides(b: Builder, op: MixedRadix, is_non_negative: bool) -> list[Value]:
    """What each digit but the last is worth."""
    flags = Overflow("nsw, nuw") if is_non_negative else _NO_SIGNED_WRAP
    strides = []
    static = 1
    dynamic: Value | None = None
    for size in reversed(op.inner_basis):
        if isinstance(size, int):
            static *= size
        else:
            dynamic = (
                size if dynamic is None else b.value(arith.MulI, dynamic, size, overflow=flags)
            )
        if dynamic is None:
            strides.append(constant(b, static))
        elif static == 1:
            strides.append(dynamic)
        else:
            strides.append(b.value(arith.MulI, dynamic, constant(b, static), overflow=flags))
    return strides[::-1]


def _split_digits(b: Builder, op: MixedRadix, whole: Value) -> list[Value]:
    """x into (a, b, c)  =>  x floordiv (b * c), (x mod (b * c)) / c, x mod c"""
    if len(op.results) < 2:
        return [whole] * len(op.results)
    strides = _strides(b, op, True)
    zero = constant(b, 0)
    digits = [b.value(arith.FloorDivSI, whole, strides[0])]
    for stride, finer in zip(strides, [*strides[1:], None], strict=True):
        remainder = b.value(arith.RemSI, whole, stride)
        is_negative = b.value(arith.CmpI, remainder, zero, predicate="slt")
        raised = b.value(arith.AddI, remainder, stride, overflow=_NO_SIGNED_WRAP)
        rest = b.value(arith.Select, is_negative, raised, remainder)
        digits.append(rest if finer is None else b.value(arith.DivSI, rest, finer))
    return digits


def _join_digits(b: Builder, op: affine.LinearizeIndex) -> Value:
    """[i, j, k] by (a, b, c)  =>  i * (b * c) + j * c + k, adding first the terms that can be hoisted"""
    digits = op.multi_index
    if not digits:
        return constant(b, 0)
    terms = [
        b.value(arith.MulI, digit, stride, overflow=_NO_SIGNED_WRAP)
        for digit, stride in zip(digits, _strides(b, op, op.disjoint), strict=False)
    ]
    terms.append(digits[-1])
    order = sorted(range(len(digits)), key=lambda n: -_invariant_loops(digits[n], op))
    total = terms[order[0]]
    for position in order[1:]:
        total = b.value(arith.AddI, total, terms[position], overflow=_NO_SIGNED_WRAP)
    return total


def _invariant_loops(value: Value, user: Operation) -> int:
    """How many of the loops around `user` are entered after `value` is defined."""
    return sum(isinstance(op, Loop) and not op.defines(value) for op in user.ancestors())
