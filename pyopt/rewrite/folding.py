"""Folding one op, and making the constants that it folds to."""

from __future__ import annotations

from typing import Any, cast

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.core import Operation, Region, Value, erase_op
from pyopt.ir.elements import DenseAttr
from pyopt.ir.locations import UNKNOWN_LOC
from pyopt.ir.shaped import ShapedType
from pyopt.ir.traits import (
    COMMUTATIVE,
    CONSTANT_LIKE,
    IDEMPOTENT,
    INVOLUTION,
    ISOLATED,
    UNREGISTERED,
)
from pyopt.ir.types import FloatType
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import FOLDS, IN_PLACE, MATERIALIZERS, load_rules
from pyopt.spec.builder import Builder, build_op
from pyopt.spec.interfaces import Cast
from pyopt.spec.mixed import constant_of


def constant_attr(number: int | float, type: Type) -> Attribute:
    """`number` in an integer, index or float type, or splat over a shaped one."""
    if isinstance(type, ShapedType):
        return DenseAttr.get(type, [constant_attr(number, type.element)])
    if isinstance(type, FloatType):
        return FloatAttr.get(float(number), type)
    return IntegerAttr.get(int(number), type)


def fold(op: Operation) -> list[Value | Attribute] | None:
    """What replaces each result; [] if the op was changed in place; None if nothing applies."""
    in_place = False
    for rule in FOLDS.all_for(op):
        folded = rule(op)
        if folded is None or (op.results and folded is op.results[0]):
            continue  # in a graph region, a value may be defined by itself
        if folded is IN_PLACE:
            in_place = True
            break
        if isinstance(folded, (Value, Attribute)):
            return [folded]
        if isinstance(folded, int):
            type = op.results[0].type
            if isinstance(type, ShapedType) and not type.is_static:
                continue
            return [constant_attr(folded, type)]
        return list(cast("Any", folded))
    value = _fold_by_traits(op)
    if value is not None and value.producer is not op:
        return [value]
    if op.info.traits & COMMUTATIVE and _move_constants_last(op):
        in_place = True
    return [] if in_place else None


def _fold_by_traits(op: Operation) -> Value | None:
    if len(op.results) != 1 or not op.operands:
        return None
    first = op.operands[0]
    if len(op.operands) == 1 and first.type is op.results[0].type and isinstance(op, Cast):
        return first
    has = op.info.traits
    producer = first.producer
    if has & IDEMPOTENT and len(op.operands) == 2:  # x & x = x
        return first if op.operands[1] is first else None
    if producer is None or producer.info is not op.info:
        return None
    if has & IDEMPOTENT:  # abs(abs(x)) = abs(x)
        return first
    return producer.operands[0] if has & INVOLUTION else None  # -(-x) = x


def _move_constants_last(op: Operation) -> bool:
    if len(op.operands) == 2 and constant_of(op.operands[0]) is None:
        return False
    constants = [value for value in op.operands if constant_of(value) is not None]
    if not constants:
        return False
    ordered = [value for value in op.operands if value not in constants] + constants
    if ordered == op.operands:
        return False
    for use in op.operand_uses:
        use.set(ordered[use.index])
    return True


def materialize(b: Builder, dialect: str, attr: Attribute, type: Type) -> Value | None:
    """A constant op of the dialect's choosing, or None if it has none for `attr`."""
    load_rules(dialect, "folds")
    materializer = MATERIALIZERS.get(dialect)
    return None if materializer is None else materializer(b, attr, type)


def materialize_folded(
    b: Builder, op: Operation, folded: list[Value | Attribute]
) -> list[Value] | None:
    """The results of `fold(op)` as values, with constants inserted by `b`: all of them, or none."""
    scratch = Builder()
    scratch.locate(op)
    values: list[Value] = []
    made: list[Operation] = []
    for result in op.results:
        item = folded[result.index]
        if isinstance(item, Attribute):
            constant = materialize(scratch, op.info.dialect, item, result.type)
            if constant is None or constant.producer is None:
                return None
            made.append(constant.producer)
            item = constant
        values.append(item)
    for constant_op in made:
        b.insert(constant_op)
    return values


def create_or_fold(b: Builder, cls: type[Operation], /, *operands: Any, **fields: Any) -> Value:
    """As `b.value`, but returns what the op folds to, if it does."""
    op = build_op(cast("Any", cls).op_info, operands, fields, b.origin, b.offset)
    return insert_or_fold(b, op)[0]


def insert_or_fold(b: Builder, op: Operation) -> list[Value]:
    """Insert a detached op, unless it folds away. Returns its results or their replacements."""
    assert b.block is not None
    b.block.insert(op, b.anchor)
    folded = None if op.info.traits & CONSTANT_LIKE else fold(op)
    while folded is not None and not folded:
        folded = fold(op)
    values = None if folded is None else materialize_folded(b, op, folded)
    if values is None:
        b.inserted(op)
        return op.results
    erase_op(op)
    return values


def constant_region(op: Operation) -> Region:
    """Where the constants that `op` uses are gathered."""
    region = op.region
    while True:
        assert region is not None
        owner = region.owner
        if owner is None or owner.block is None or owner.info.traits & (ISOLATED | UNREGISTERED):
            return region
        region = owner.block.region


class ConstantPool:
    """Keeps one op for each constant, at the start of its isolated region."""

    def __init__(self, rw: Rewriter) -> None:
        self.rw = rw
        self.constants: dict[object, Operation] = {}
        self.owned: set[Operation] = set()

    def adopt(self, op: Operation) -> bool:
        """Hoist a constant op, or replace it by its twin. Returns whether it still exists."""
        result = op.results[0]
        region = constant_region(op)
        key = (region, op.info.dialect, constant_of(result), result.type)
        twin = self.constants.get(key)
        if twin is not None and twin is not op and not twin.erased:
            self.rw.replace(op, twin)
            twin.origin = UNKNOWN_LOC
            return False
        entry = region.entry
        if op.block is not entry or (
            op.previous_op is not None and op.previous_op not in self.owned
        ):
            if op.block is not entry:
                op.origin = UNKNOWN_LOC
            entry.insert(op, entry.first_op)
        self.constants[key] = op
        self.owned.add(op)
        return True
