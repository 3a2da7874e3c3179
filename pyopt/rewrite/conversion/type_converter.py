"""What each type becomes, and how values cross between the old types and the new."""

from __future__ import annotations

from collections.abc import Iterable

from mypy_extensions import mypyc_attr

from pyopt.ir.attribute import Type
from pyopt.ir.core import Operation, Value
from pyopt.spec.builder import Builder


@mypyc_attr(allow_interpreted_subclasses=True)
class TypeConverter:
    """Keeps every type. A subclass overrides `rule`, and perhaps the two `materialize` hooks."""

    def __init__(self) -> None:
        self.known: dict[Type, list[Type] | None] = {}

    def rule(self, type: Type) -> list[Type] | None:
        """Any number of types, or None if it cannot be converted. Called once for each type."""
        return [type]

    def materialize_source(self, b: Builder, type: Type, values: list[Value]) -> Value | None:
        """Rebuild a value of the old `type` for a user that stays. None leaves a cast."""
        return None

    def materialize_target(
        self, b: Builder, types: list[Type], values: list[Value], original: Type
    ) -> list[Value] | None:
        """Make values of the new `types` for what was of type `original`. None leaves a cast."""
        return None

    def expand(self, type: Type) -> list[Type] | None:
        """`rule`, remembered. The list is shared."""
        types = self.known.get(type)
        if types is None and type not in self.known:
            types = self.known[type] = self.rule(type)
        return types

    def convert(self, type: Type) -> Type | None:
        """None unless it becomes exactly one type."""
        types = self.expand(type)
        return types[0] if types is not None and len(types) == 1 else None

    def convert_all(self, types: Iterable[Type]) -> list[Type] | None:
        """Flattened; None if any cannot be converted."""
        converted: list[Type] = []
        for type in types:
            group = self.expand(type)
            if group is None:
                return None
            converted += group
        return converted

    def is_legal(self, types: Iterable[Type]) -> bool:
        """Whether they all stay as they are."""
        return all(self.convert(type) is type for type in types)

    def has_legal_types(self, op: Operation) -> bool:
        return self.is_legal([value.type for value in op.operands + op.results])
