"""The folds of the llvm dialect, and the constants that they make."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.dialects._sparse_constants import sparse_element
from pyopt.dialects.llvm.memory import split_indices
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    DenseAttr,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    SparseElementsAttr,
    SymbolRefAttr,
    Type,
    TypedAttr,
    Value,
    VectorType,
    bit_width,
)
from pyopt.rewrite.boxes import box_at
from pyopt.rewrite.rules import IN_PLACE, Folded, folds, materializes
from pyopt.rewrite.updates import Updates
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, constant_of

_INSERTS = Updates(llvm.InsertValue, 0, lambda op: (None, box_at(op.position)))
_PLACEHOLDERS: dict[Attribute, type[llvm.Placeholder]] = {
    llvm.UndefAttr(): llvm.Undef,
    llvm.PoisonAttr(): llvm.Poison,
    llvm.ZeroAttr(): llvm.Zero,
}
_LARGEST_CONSTANT_INDEX = 1 << 28


@materializes("llvm")
def materialize_constant(b: Builder, attr: Attribute, type: Type) -> Value | None:
    if attr in _PLACEHOLDERS:
        return b.value(_PLACEHOLDERS[attr], res=type)
    if isinstance(attr, SymbolRefAttr) and isinstance(type, llvm.PointerType):
        return b.value(llvm.AddressOf, global_name=attr, res=type)
    is_number = isinstance(attr, (IntegerAttr, FloatAttr, ElementsAttr))
    if is_number and isinstance(attr, TypedAttr) and attr.type is type and llvm.is_compatible(type):
        return b.value(llvm.Constant, value=attr, res=type)
    return None


def _integer(value: Value) -> IntegerAttr | None:
    """In the value's own type: an llvm constant's attribute may be wider or narrower."""
    attr = constant_of(value)
    if isinstance(attr, IntegerAttr) and isinstance(value.type, IntegerType):
        return IntegerAttr.get(attr.value, value.type)
    return None


@folds(llvm.ICmp)
def fold_equality(op: llvm.ICmp) -> Folded:
    """x == x, and alloca != null. A null on the left moves to the right."""
    if op.predicate not in ("eq", "ne"):
        return None
    left, right = op.lhs.producer, op.rhs.producer
    if op.lhs is op.rhs:
        return int(op.predicate == "eq")
    if isinstance(left, llvm.Alloca) and isinstance(right, llvm.Zero) and op.lhs.type is llvm.ptr:
        return int(op.predicate == "ne")
    if isinstance(left, llvm.Zero) and isinstance(right, llvm.Alloca):
        op.set_operands([op.rhs, op.lhs])
        return IN_PLACE
    return None


@folds(llvm.Or)
def fold_or(op: llvm.Or) -> Folded:
    lhs, rhs = _integer(op.lhs), _integer(op.rhs)
    return None if lhs is None or rhs is None else lhs.value | rhs.value


@folds(llvm.Shl)
def fold_shift(op: llvm.Shl) -> Folded:
    lhs, rhs = _integer(op.lhs), _integer(op.rhs)
    if lhs is None or rhs is None or rhs.unsigned >= bit_width(op.res.type):
        return None
    return lhs.value << rhs.unsigned


@folds(llvm.ZExt)
def fold_zero_extension(op: llvm.ZExt) -> Folded:
    number = _integer(op.arg)
    return None if number is None else number.unsigned


@folds(llvm.Bitcast, llvm.AddrSpaceCast)
def fold_cast_chain(op: llvm.CastOp) -> Folded:
    """cast(x) = x to its own type, and cast(cast(x)) = cast(x)"""
    if op.arg.type is op.res.type:
        return op.arg
    inner = op.arg.producer
    if inner is None or inner.info is not op.info:
        return None
    if inner.operands[0].type is op.res.type:
        return inner.operands[0]
    op.set_operand(0, inner.operands[0])
    return IN_PLACE


@folds(llvm.GetElementPtr)
def fold_indices(op: llvm.GetElementPtr) -> Folded:
    """gep %p[0] = %p, and gep %p[%c2] = gep %p[2]"""
    indices: list[Mixed] = []
    for item in op.indices:
        known = _integer(item) if isinstance(item, Value) else None
        fits = (
            known is not None and -_LARGEST_CONSTANT_INDEX <= known.signed < _LARGEST_CONSTANT_INDEX
        )
        indices.append(known.signed if known is not None and fits else item)
    if indices == [0] and op.base.type is op.res.type:
        return op.base
    if indices == op.indices:
        return None
    dynamic, constants = split_indices(indices)
    op.update(dynamic_indices=dynamic, raw_constant_indices=constants)
    return IN_PLACE


@folds(llvm.ShuffleVector)
def fold_single_lane_shuffle(op: llvm.ShuffleVector) -> Folded:
    """shuffle(a, b)[0] = a, for vectors of one lane"""
    type = op.v1.type
    if isinstance(type, VectorType) and type.shape == (1,) and not type.is_scalable:
        return op.v1 if op.mask == (0,) else None
    return None


@folds(llvm.ExtractValue)
def fold_extraction(op: llvm.ExtractValue) -> Folded:
    """Looks through extractions, into constants, and past insertions elsewhere.

    extractvalue(extractvalue(x, [a]), [b]) = extractvalue(x, [a, b])
    extractvalue(insertvalue(v, x, [a]), [a]) = v
    """
    container, position = op.container, op.position
    producer = container.producer
    if isinstance(producer, llvm.ExtractValue):
        op.update(container=producer.container, position=producer.position + position)
        return IN_PLACE
    attr = constant_of(container)
    if attr is not None:
        return _member(attr, position)
    nearest = container
    while isinstance(producer, llvm.InsertValue):
        written = producer.position
        if written == position:
            return producer.value
        if written == position[: len(written)]:
            container, position = producer.value, position[len(written) :]
            attr = constant_of(container)
            member = None if attr is None else _member(attr, position)
            if member is not None:
                return member
        elif position == written[: len(position)]:
            break
        else:
            container = _INSERTS.past_others(producer.container, None, box_at(position))
            if position == op.position:
                nearest = container
        producer = container.producer
    if nearest is op.container:
        return None
    op.update(container=nearest)
    return IN_PLACE


def _member(attr: Attribute, position: tuple[int, ...]) -> Attribute | None:
    for number in position:
        if isinstance(attr, ArrayAttr) and number < len(attr.items):
            attr = attr.items[number]
        elif isinstance(attr, DenseAttr) and _is_row_of(attr, number):
            attr = attr.element(number)
        elif isinstance(attr, SparseElementsAttr) and _is_row_of(attr, number):
            element = sparse_element(attr, number)
            if element is None:
                return None
            attr = element
        elif attr not in _PLACEHOLDERS:
            return None
    return attr


def _is_row_of(attr: ElementsAttr, number: int) -> bool:
    return attr.shaped.rank == 1 and number < attr.shaped.shape[0]
