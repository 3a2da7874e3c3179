"""Iterators over the levels of a tensor. Each method emits the code of one step."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.scf.builders import build_if, build_while
from pyopt.ir import Value, i1, index
from pyopt.spec.builder import Builder
from pyopt.transforms.sparse.level_arrays import Level, Place, Window
from pyopt.transforms.sparse.scalars import add, compare, subtract, successor


class DenseIterator:
    """Goes straight to any coordinate. `padding` is what lies before and after the stored ones."""

    def __init__(self, level: Level, padding: tuple[Value, Value] | None = None) -> None:
        self.level = level
        self.padding = padding
        self.place = Place()

    def size(self, b: Builder) -> Value:
        if self.padding is None:
            return self.level.size
        return add(b, add(b, self.level.size, self.padding[0]), self.padding[1])

    def start(self, b: Builder, parent: Place) -> None:
        self.parent = parent
        if not self.level.is_batch:
            self.first = self.level.span(b, parent)[0]

    def locate(self, b: Builder, coordinate: Value) -> None:
        stored, is_padding = coordinate, None
        if self.padding is not None:
            low = self.padding[0]
            stored = subtract(b, coordinate, low)
            is_before = compare(b, "ult", coordinate, low)
            is_after = compare(b, "uge", coordinate, add(b, self.level.size, low))
            is_padding = b.value(arith.OrI, is_before, is_after)
        if self.level.slice is not None:
            stored = self.level.slice.stored(b, stored)
        if self.level.is_batch:
            self.place = Place(
                (*self.parent.batch, stored), self.level.only_position, None, is_padding
            )
        else:
            self.place = Place(self.parent.batch, add(b, stored, self.first), None, is_padding)


class SparseIterator:
    """Visits the stored entries below one parent, in the order in which they are stored.

    `cursor` is what a loop has to carry: the position and, if `grouped`, the end of the run of
    entries with the same coordinate, which count as one.
    """

    def __init__(self, level: Level, grouped: bool) -> None:
        self.level = level
        self.grouped = grouped
        self.cursor: list[Value] = []
        self.window: Window | None = None
        self.skips = False

    @property
    def is_counted(self) -> bool:
        """Whether it just counts from its position to `end`, as an scf.for can."""
        return not self.grouped and not self.skips

    @property
    def place(self) -> Place:
        if self.level.is_batch:
            return Place((*self.parent.batch, self.cursor[0]), self.level.only_position)
        return Place(self.parent.batch, self.cursor[0], self.cursor[1] if self.grouped else None)

    def start(self, b: Builder, parent: Place, window: Window | None = None) -> None:
        self.parent = parent
        window = self.window = (
            self.level.slice if window is None else window.within(b, self.level.slice)
        )
        first, self.end = self.level.span(b, parent)
        self.skips = False
        if window is not None and window.size is not None:
            is_ordered = self.level.type.ordered
            self.skips = window.stride != 1 or not is_ordered
            self.limits = as_value(b, window.offset), window.stored(b, window.size)
            if is_ordered:
                if window.offset != 0:
                    first = self.level.search(b, parent, first, self.end, self.limits[0])
                self.end = self.level.search(b, parent, first, self.end, self.limits[1])
        self._settle(b, first)

    def is_live(self, b: Builder) -> Value:
        return compare(b, "ult", self.cursor[0], self.end)

    def read(self, b: Builder) -> Value:
        """The coordinate that it is at, which `coordinate` then remembers."""
        stored = self._stored(b, self.cursor[0])
        self.coordinate = stored if self.window is None else self.window.shown(b, stored)
        return self.coordinate

    def advance(self, b: Builder) -> None:
        self._settle(b, self.cursor[1] if self.grouped else successor(b, self.cursor[0]))

    def advance_if(self, b: Builder, condition: Value) -> None:
        before = self.cursor

        def advanced(b: Builder) -> list[Value]:
            self.advance(b)
            return self.cursor

        if self.is_counted:
            self.cursor = [b.value(arith.Select, condition, advanced(b)[0], before[0])]
        else:
            self.cursor = build_if(b, condition, advanced, lambda b: before).results

    def _stored(self, b: Builder, position: Value) -> Value:
        return self.level.coordinate(b, self.parent, position)

    def _settle(self, b: Builder, position: Value) -> None:
        """Point the cursor at the first entry that it may show, from `position` on."""
        if self.skips:
            position = self._skip_while(b, position, self._is_hidden)
        self.cursor = [position]

        def is_alike(b: Builder, other: Value) -> Value:
            return compare(b, "eq", self._stored(b, position), self._stored(b, other))

        if self.grouped:
            self.cursor.append(self._skip_while(b, position, is_alike))

    def _is_hidden(self, b: Builder, position: Value) -> Value:
        assert self.window is not None
        stored = self._stored(b, position)
        hidden = compare(b, "ne", self.window.stored(b, self.window.shown(b, stored)), stored)
        if not self.level.type.ordered:
            for predicate, limit in zip(("slt", "sge"), self.limits, strict=True):
                hidden = b.value(arith.OrI, hidden, compare(b, predicate, stored, limit))
        return hidden

    def _skip_while(
        self, b: Builder, position: Value, holds: Callable[[Builder, Value], Value]
    ) -> Value:
        def test(b: Builder, args: list[Value]) -> tuple[Value, Sequence[Value]]:
            in_bounds = compare(b, "ult", args[0], self.end)
            guarded = build_if(
                b, in_bounds, lambda b: [holds(b, args[0])], lambda b: [constant(b, 0, i1)]
            )
            return guarded.results[0], args

        loop = build_while(b, [position], [index], test, lambda b, args: [successor(b, args[0])])
        return loop.results[0]


Iterator = DenseIterator | SparseIterator
