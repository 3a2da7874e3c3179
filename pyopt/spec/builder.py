"""Creating ops at an insertion point."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar, cast

from mypy_extensions import mypyc_attr

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.clone import ValueMap, clone_op
from pyopt.ir.core import Block, Operation, OpInfo, Region, Value, create_op
from pyopt.ir.locations import UNKNOWN_LOC, Location
from pyopt.ir.op_attrs import with_attr
from pyopt.ir.traits import TERMINATOR
from pyopt.spec.declaration import as_list, declaration_of, with_segments
from pyopt.spec.fields import ONE, OPERAND, RESULT
from pyopt.spec.registry import op_named

OpT = TypeVar("OpT", bound=Operation)


def build_op(
    info: OpInfo, operands: Iterable[Any], fields: dict[str, Any], origin: Location, offset: int
) -> Operation:
    """A detached op from its fields, as `Builder.op` takes them."""
    declared = declaration_of(info)
    slots: list[Any] = [None] * (2 * len(declared.fields))
    for position, given in enumerate(operands):
        slots[declared.operands[position].slot] = given
    attrs = declared.defaults
    for name, given in fields.items():
        prop = declared.props.get(name)
        if prop is not None:
            attr = prop.attribute(given)
            if attr is not None:
                attrs = with_attr(attrs, prop.key, attr)
        elif name == "attrs":
            attrs = attrs | given
        else:
            field = declared.fields[name]
            slots[field.slot + (field.group == RESULT)] = given
    values: list[Value] = []
    sizes: list[int] = []
    for field in declared.operands:
        if field.arity == ONE:
            value: Value = slots[field.slot]
            values.append(value)
            slots[field.slot + 1] = value.type
            sizes.append(1)
        else:
            group: list[Value] = as_list(slots[field.slot])
            values += group
            slots[field.slot + 1] = [member.type for member in group]
            sizes.append(len(group))
    if declared.operand_segments:
        attrs = with_segments(attrs, OPERAND, sizes)
    for inference in declared.result_inferences:
        target = inference.target
        if slots[target.slot + 1] is None and (target.arity == ONE or inference.source):
            inference.run(slots)
    types: list[Type] = []
    attrs = declared.gather_results(slots, values, attrs, types)
    regions: list[Region] = []
    for field in declared.regions:
        regions += as_list(slots[field.slot]) or ([Region()] if field.arity == ONE else [])
    successors: list[Block] = []
    for field in declared.successors:
        successors += as_list(slots[field.slot])
    return create_op(info, values, types, attrs, tuple(regions), tuple(successors), origin, offset)


def ensure_terminator(region: Region, name: str, origin: Location, offset: int = 0) -> None:
    """End the region's last block with the op `name` unless it has a terminator; add a block if none."""
    block = region.blocks[-1] if region.blocks else region.insert(Block())
    last = block.last_op
    if last is None or not last.info.traits & TERMINATOR:
        info = op_named(name)
        block.insert(create_op(info, [], [], declaration_of(info).defaults, (), (), origin, offset))


@mypyc_attr(allow_interpreted_subclasses=True)
class Builder:
    """`Builder(op)` inserts before `op`, at its location. Moving a builder keeps its location."""

    def __init__(self, before: Operation | None = None) -> None:
        self.block: Block | None = None
        self.anchor: Operation | None = None  # new ops go before it; None is the block's end
        self.origin: Location = UNKNOWN_LOC
        self.offset = 0
        if before is not None:
            self.block = before.block
            self.anchor = before
            self.origin = before.origin
            self.offset = before.offset

    @property
    def loc(self) -> Location:
        return self.origin.at(self.offset)

    def locate(self, place: Operation | Location) -> None:
        if isinstance(place, Location):
            self.origin = place
        else:
            self.origin = place.origin
            self.offset = place.offset

    def before(self, op: Operation) -> None:
        self.block = op.block
        self.anchor = op

    def after(self, op: Operation) -> None:
        self.block = op.block
        self.anchor = op.next_op

    def at_start(self, block: Block) -> None:
        self.block = block
        self.anchor = block.first_op

    def at_end(self, block: Block) -> None:
        self.block = block
        self.anchor = None

    def after_value(self, value: Value) -> None:
        if value.producer is None:
            self.at_start(value.block)
        else:
            self.after(value.producer)

    def saved(self) -> SavedPoint:
        """`with b.saved():` puts the insertion point and the location back afterwards."""
        return SavedPoint(self)

    def inserted(self, op: Operation) -> None:
        """Called for each op that is inserted or moved. Drivers listen here."""

    def insert(self, op: OpT) -> OpT:
        """Without an insertion point, the op stays detached."""
        if self.block is not None:
            self.block.insert(op, self.anchor)
            self.inserted(op)
        return op

    def op(self, cls: type[OpT], /, *operands: Any, **fields: Any) -> OpT:
        """Create an op. Operand groups go in order or by name; every other field goes by name.

        A result field takes its type, and may be left out when it can be inferred. A property takes
        its Python value or an attribute. A region that is left out is empty. `attrs=` adds raw
        attributes.
        """
        info = cast("Any", cls).op_info
        return cast("OpT", self.insert(build_op(info, operands, fields, self.origin, self.offset)))

    def value(self, cls: type[Operation], /, *operands: Any, **fields: Any) -> Value:
        """`op`, returning the first result."""
        info = cast("Any", cls).op_info
        return self.insert(build_op(info, operands, fields, self.origin, self.offset)).results[0]

    def generic(
        self,
        info: OpInfo,
        operands: Iterable[Value],
        types: Iterable[Type],
        attrs: dict[str, Attribute],
        regions: Iterable[Region] = (),
        successors: Iterable[Block] = (),
    ) -> Operation:
        """Create an op from flat lists, as the generic form spells it."""
        attrs = declaration_of(info).defaults | attrs
        owned, targets = tuple(regions), tuple(successors)
        return self.insert(
            create_op(
                info, list(operands), list(types), attrs, owned, targets, self.origin, self.offset
            )
        )

    def clone(self, op: OpT, mapping: ValueMap | None = None) -> OpT:
        copy = self.insert(clone_op(op, {} if mapping is None else mapping))
        for region in copy.regions:
            for nested in region.walk():
                self.inserted(nested)
        return cast("OpT", copy)

    def new_block(
        self, region: Region, types: Iterable[Type] = (), before: Block | None = None
    ) -> Block:
        """Add a block, and move the builder into it."""
        block = region.insert(Block(), before)
        for type in types:
            block.add_arg(type, self.origin, self.offset)
        self.at_end(block)
        return block


class SavedPoint:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.block = builder.block
        self.anchor = builder.anchor
        self.origin = builder.origin
        self.offset = builder.offset

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.builder.block = self.block
        self.builder.anchor = self.anchor
        self.builder.origin = self.origin
        self.builder.offset = self.offset
