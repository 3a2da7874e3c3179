"""The fields of an op. Each is a descriptor: `op.lhs` is a Value, and `op.predicate` a str."""

from __future__ import annotations

from typing import Any, Final, Generic, TypeVar, cast

from pyopt.ir.attribute import Attribute
from pyopt.ir.attributes import DenseArrayAttr
from pyopt.ir.core import Block, Operation, Region, Value
from pyopt.spec.constraints import ANY, Constraint
from pyopt.spec.kinds import UNIT, Kind

T = TypeVar("T")

OPERAND: Final = 0
RESULT: Final = 1
REGION: Final = 2
SUCCESSOR: Final = 3

ONE: Final = 0
OPTIONAL: Final = 1
MANY: Final = 2

SEGMENT_SIZES: Final = ("operandSegmentSizes", "resultSegmentSizes")


class Field:
    """A group of operands, results, regions or successors. `effects` are on its values."""

    def __init__(self, constraint: Constraint = ANY, effects: int = 0) -> None:
        self.constraint = constraint
        self.effects = effects
        self.group, self.arity = self.shape()
        # The rest is set when the op's declaration is completed.
        self.name = ""
        self.position = 0  # among the fields of its group
        self.siblings = 1  # fields in the group
        self.variable = 0  # of those, the ones that are not ONE
        self.variable_before = 0
        self.segments = ""  # the attribute that holds the group's sizes, if it has one
        self.last_sizes: Attribute | None = None  # for which its span is the next two
        self.last_start = 0
        self.last_end = 0
        self.last_accepted: object = None  # the type that the verifier last found fit
        self.slot = 0  # where the parser keeps its items; their types are in the next slot

    def shape(self) -> tuple[int, int]:
        raise NotImplementedError

    def span(self, op: Operation, total: int) -> tuple[int, int]:
        """Where its items start and end among the `total` of its group."""
        if self.segments:
            sizes = op.attrs[self.segments]
            if sizes is not self.last_sizes:
                values = cast("DenseArrayAttr", sizes).values
                self.last_start = sum(values[: self.position])
                self.last_end = self.last_start + values[self.position]
                self.last_sizes = sizes
            return self.last_start, self.last_end
        size = (total - self.siblings) // self.variable + 1 if self.variable else 1
        start = self.position + self.variable_before * (size - 1)
        return start, start + (1 if self.arity == ONE else size)

    def first_index(self, op: Operation, total: int) -> int:
        return self.span(op, total)[0] if self.variable_before else self.position

    def value(self, op: Operation) -> Value:
        values = op.operands if self.group == OPERAND else op.results
        return values[self.first_index(op, len(values))]

    def values(self, op: Operation) -> list[Value]:
        values = op.operands if self.group == OPERAND else op.results
        start, end = self.span(op, len(values))
        return values[start:end]

    def items(self, op: Operation) -> list[Any]:
        if self.group <= RESULT:
            return self.values(op)
        items: list[Any] = list(op.regions) if self.group == REGION else list(op.successors)
        start, end = self.span(op, len(items))
        return items[start:end]


class Operand(Field):
    def shape(self) -> tuple[int, int]:
        return OPERAND, ONE

    def __get__(self, op: Operation, owner: object = None) -> Value:
        return self.value(op)


class OptionalOperand(Field):
    def shape(self) -> tuple[int, int]:
        return OPERAND, OPTIONAL

    def __get__(self, op: Operation, owner: object = None) -> Value | None:
        values = op.operands if self.group == OPERAND else op.results
        start, end = self.span(op, len(values))
        return values[start] if start < end else None


class Operands(Field):
    def shape(self) -> tuple[int, int]:
        return OPERAND, MANY

    def __get__(self, op: Operation, owner: object = None) -> list[Value]:
        return self.values(op)


class Result(Operand):
    def shape(self) -> tuple[int, int]:
        return RESULT, ONE


class OptionalResult(OptionalOperand):
    def shape(self) -> tuple[int, int]:
        return RESULT, OPTIONAL


class Results(Operands):
    def shape(self) -> tuple[int, int]:
        return RESULT, MANY


class Body(Field):
    """A region with any number of blocks."""

    def shape(self) -> tuple[int, int]:
        return REGION, ONE

    def __get__(self, op: Operation, owner: object = None) -> Region:
        return op.regions[self.first_index(op, len(op.regions))]


class BlockBody(Body):
    """A region with exactly one block."""


class OptionalBlockBody(Body):
    """A region with at most one block."""


class Bodies(Field):
    def shape(self) -> tuple[int, int]:
        return REGION, MANY

    def __get__(self, op: Operation, owner: object = None) -> list[Region]:
        return self.items(op)


class BlockBodies(Bodies):
    """Regions with exactly one block each."""


class Successor(Field):
    def shape(self) -> tuple[int, int]:
        return SUCCESSOR, ONE

    def __get__(self, op: Operation, owner: object = None) -> Block:
        return op.successors[self.first_index(op, len(op.successors))]


class Successors(Field):
    def shape(self) -> tuple[int, int]:
        return SUCCESSOR, MANY

    def __get__(self, op: Operation, owner: object = None) -> list[Block]:
        return self.items(op)


class Property:
    """An attribute that belongs to the op. `key` is its name in the IR, if not the field's."""

    def __init__(self, kind: Kind[Any], key: str, required: bool, default: Any) -> None:
        self.kind = kind
        self.key = key
        self.required = required
        self.stored = True
        self.default = self.attribute(default)
        self.last_accepted: Attribute | None = None  # the value that was last found fit

    def attribute(self, value: Any) -> Attribute | None:
        """What stands in `attrs` for a Python value: None for none."""
        if value is None or (value is False and self.kind is UNIT):
            return None
        return value if isinstance(value, Attribute) else self.kind.wrap(value)

    def read(self, op: Operation) -> Any:
        attr = op.attrs.get(self.key, self.default)
        return None if attr is None else self.kind.unwrap(attr)

    def is_set(self, op: Operation) -> bool:
        attr = op.attrs.get(self.key)
        return attr is not None and attr is not self.default


class Prop(Property, Generic[T]):
    """Required, unless it has a default. The generic form shows the default if it is `stored`."""

    def __init__(
        self, kind: Kind[T], key: str = "", default: Any = None, stored: bool = True
    ) -> None:
        super().__init__(kind, key, default is None, default)
        self.stored = stored

    def __get__(self, op: Operation, owner: object = None) -> T:
        return cast("T", self.read(op))


class OptionalProp(Property, Generic[T]):
    def __init__(self, kind: Kind[T], key: str = "") -> None:
        super().__init__(kind, key, False, None)

    def __get__(self, op: Operation, owner: object = None) -> T | None:
        return cast("T | None", self.read(op))


class Flag(Property):
    """A unit attribute: true when present."""

    def __init__(self, key: str = "") -> None:
        super().__init__(UNIT, key, False, None)

    def read(self, op: Operation) -> Any:
        return self.key in op.attrs

    def __get__(self, op: Operation, owner: object = None) -> bool:
        return self.key in op.attrs
