"""What each value has been replaced by, and the casts that bridge the old types and the new."""

from __future__ import annotations

from pyopt.ir.attribute import Type
from pyopt.ir.core import Operation, Value, have_types
from pyopt.rewrite.conversion.casts import insert_cast, last_defined


class Bridge:
    """A cast that the conversion made. `original` is the old type, for one towards new types."""

    def __init__(self, cast: Operation, original: Type | None) -> None:
        self.cast = cast
        self.original = original


class ValueMapping:
    """Values form chains: the old one, its replacements, and last a cast of those."""

    def __init__(self) -> None:
        self.next: dict[object, list[Value]] = {}  # by value, or by tuple for several
        self.targets: set[Value] = set()
        self.bridges: list[Bridge] = []
        self.type_changes: set[Operation] = set()  # the casts that stand for their inputs
        self.journal: list[tuple[object, list[Value] | None]] = []

    def map(self, key: object, values: list[Value]) -> None:
        self.journal.append((key, self.next.get(key)))
        self.next[key] = self._skipping(values)
        for value in values:
            self.targets.add(value)

    def _skipping(self, values: list[Value]) -> list[Value]:
        """A link that has been replaced in its own type answers no question, and folds add many."""
        later = self.next.get(values[0]) if len(values) == 1 else None
        if later is None or len(later) != 1 or later[0].producer in self.type_changes:
            return values
        return later if later[0].type is values[0].type else values

    def undo(self, entries: int) -> None:
        """Go back to when the journal had that many."""
        while len(self.journal) > entries:
            key, before = self.journal.pop()
            if before is None:
                del self.next[key]
            else:
                self.next[key] = before

    def _follow(self, values: list[Value]) -> list[Value] | None:
        if len(values) == 1:
            return self.next.get(values[0])
        if any(value in self.next for value in values):
            return [new for value in values for new in self.next.get(value) or [value]]
        return self.next.get(tuple(values))

    def latest(self, value: Value, casts: bool) -> list[Value]:
        """The end of its chain, or, without `casts`, the last real replacement."""
        found = [value]
        current = self.next.get(value)
        while current is not None:
            if casts or current[0].producer not in self.type_changes:
                found = current
            current = self._follow(current)
        return found

    def with_types(self, value: Value, types: list[Type]) -> list[Value] | None:
        """The last link of its chain that has these types."""
        found = [value] if len(types) == 1 and value.type is types[0] else None
        current = self.next.get(value)
        while current is not None:
            if have_types(current, types):
                found = current
            current = self._follow(current)
        return found

    def bridge(
        self, inputs: list[Value], types: list[Type], source: Value, original: Type | None
    ) -> list[Value]:
        """Cast `inputs`, which stand for `source`, right after they are defined."""
        last = last_defined(inputs)
        cast = insert_cast(inputs, types, last.block, last.producer, source)
        self.bridges.append(Bridge(cast, original))
        self.type_changes.add(cast)
        self.map(inputs[0] if len(inputs) == 1 else tuple(inputs), cast.results)
        return cast.results

    def drop(self, value: Value) -> None:
        """Replace it by a cast from nothing, in case something still uses it."""
        cast = insert_cast([], [value.type], value.block, value.producer, value)
        self.bridges.append(Bridge(cast, None))
        self.map(value, cast.results)
