"""Reading constant operands, and applying a function to them element by element.

A scalar is an int: the unsigned bits of an integer, or the bit pattern of a float.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from pyopt.dialects._sparse_constants import densified
from pyopt.dialects.ub import POISON
from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.core import Operation, Value
from pyopt.ir.elements import (
    DenseAttr,
    SparseElementsAttr,
    element_size,
    pack_scalars,
    unpack_scalars,
)
from pyopt.ir.floats import FloatFormat
from pyopt.ir.limits import MAX_LISTED_ELEMENTS
from pyopt.ir.shaped import ShapedType, element_type
from pyopt.ir.types import FloatType, bit_width
from pyopt.spec.mixed import constant_of, scalar_or_splat

_RUN_LENGTH: Final = 1024

Compute = Callable[..., int | None]
"""From a scalar of each operand, that of the result. None stops the fold."""


def width_of(value: Value) -> int:
    return bit_width(element_type(value.type))


def format_of(value: Value) -> FloatFormat:
    element = element_type(value.type)
    assert isinstance(element, FloatType)
    return element.semantics


def uniform_int(value: Value) -> IntegerAttr | None:
    """An integer constant, or the element of a splat."""
    attr = scalar_or_splat(constant_of(value))
    return attr if isinstance(attr, IntegerAttr) else None


def uniform_float(value: Value) -> FloatAttr | None:
    attr = scalar_or_splat(constant_of(value))
    return attr if isinstance(attr, FloatAttr) else None


def is_int(value: Value, number: int) -> bool:
    """Whether every element is `number`. In i1, true is both 1 and -1."""
    attr = uniform_int(value)
    return attr is not None and number == (attr.signed if number < 0 else attr.unsigned)


def made_by(value: Value, cls: type[Operation]) -> list[Value]:
    """The operands of the op that gives `value`, if it is a `cls`; else none."""
    op = value.producer
    return op.operands if op is not None and isinstance(op, cls) else []


def _scalars(attr: Attribute, start: int, count: int) -> list[int]:
    """`count` of the constant's elements."""
    if isinstance(attr, IntegerAttr):
        return [attr.unsigned]
    if isinstance(attr, FloatAttr):
        return [attr.bits]
    assert isinstance(attr, DenseAttr)
    element = attr.shaped.element
    size, mask = element_size(element), (1 << bit_width(element)) - 1
    data = attr.data * count if attr.is_splat else attr.data[start * size : (start + count) * size]
    return [scalar & mask for scalar in unpack_scalars(data, element)]


def _compute_run(
    attrs: list[Attribute], start: int, count: int, compute: Compute
) -> list[int] | None:
    results: list[int] = []
    for row in zip(*[_scalars(attr, start, count) for attr in attrs], strict=True):
        scalar = compute(*row)
        if scalar is None:
            return None
        results.append(scalar)
    return results


def _compute_dense(attrs: list[Attribute], type: ShapedType, compute: Compute) -> DenseAttr | None:
    """A run at a time, so that a fold of large weights that gives up has unpacked few of them."""
    all_splats = all(isinstance(attr, DenseAttr) and attr.is_splat for attr in attrs)
    total = 1 if all_splats else type.element_count
    pieces: list[bytes] = []
    for start in range(0, total, _RUN_LENGTH):
        run = _compute_run(attrs, start, min(_RUN_LENGTH, total - start), compute)
        if run is None:
            return None
        pieces.append(pack_scalars(run, type.element))
    return DenseAttr.from_bytes(type, b"".join(pieces))


def evaluate(operands: Sequence[Value], type: Type, compute: Compute) -> Attribute | None:
    """A constant of `type` if all the operands are constants; poison if any is poison."""
    attrs: list[Attribute] = []
    for operand in operands:
        attr = constant_of(operand)
        if attr is POISON:
            return attr
        if (
            isinstance(attr, SparseElementsAttr)
            and attr.shaped.element_count <= MAX_LISTED_ELEMENTS
        ):
            attr = densified(attr)
        if isinstance(attr, (IntegerAttr, FloatAttr, DenseAttr)) and attr.type is operand.type:
            attrs.append(attr)
    if len(attrs) < len(operands):
        return None
    if isinstance(type, ShapedType):
        return _compute_dense(attrs, type, compute) if type.is_static else None
    run = _compute_run(attrs, 0, 1, compute)
    if run is None:
        return None
    if isinstance(type, FloatType):
        return FloatAttr.from_bits(run[0], type)
    return IntegerAttr.get(int(run[0]), type)


def unless_poison(attr: Attribute | None) -> Attribute | None:
    """For the ops that mlir-opt keeps when an operand is poison."""
    return None if attr is POISON else attr


def has_constant_operand(op: Operation) -> bool:
    """The quick test that most ops fail."""
    for operand in op.operands:
        if constant_of(operand) is not None:
            return True
    return False


def evaluate_integers(op: Operation, compute: Compute, result: int = 0) -> Attribute | None:
    """`compute` takes the operands' width, then their scalars."""
    if not has_constant_operand(op):
        return None
    width = width_of(op.operands[0])
    return evaluate(op.operands, op.results[result].type, lambda *row: compute(width, *row))


def evaluate_floats(op: Operation, compute: Compute) -> Attribute | None:
    """`compute` takes the operands' format, then their scalars."""
    if not has_constant_operand(op):
        return None
    format = format_of(op.operands[0])
    return evaluate(op.operands, op.results[0].type, lambda *row: compute(format, *row))
