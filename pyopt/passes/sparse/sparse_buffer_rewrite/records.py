"""Comparing and moving the records that a sort works on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pyopt.ir import Value, i1
from pyopt.transforms.sparse.storage.emitter import Emitter


class Records(NamedTuple):
    """Each has `width` numbers in `buffers[0]`, and one in each other buffer.

    `keys` are the places of the numbers to compare, most significant first.
    """

    e: Emitter
    keys: list[int]
    width: int
    buffers: Sequence[Value]

    def _key_places(self, i: Value, j: Value, places: list[int]) -> Iterator[tuple[Value, Value]]:
        """Emits each pair of indices only when it is asked for."""
        e = self.e
        width = e.constant(self.width)
        first, second = e.multiply(i, width), e.multiply(j, width)
        for place in places:
            offset = e.constant(place)
            yield e.add(offset, first), e.add(offset, second)

    def fields(self, i: Value, j: Value) -> Iterator[tuple[Value, Value, Value]]:
        """A buffer and an index into it for each of two records, for all that they hold."""
        places = [*self.keys, *range(len(self.keys), self.width)]
        for first, second in self._key_places(i, j, places):
            yield self.buffers[0], first, second
        for buffer in self.buffers[1:]:
            yield buffer, i, j

    def swap(self, i: Value, j: Value) -> None:
        for buffer, first, second in self.fields(i, j):
            x, y = self.e.load(buffer, first), self.e.load(buffer, second)
            self.e.store(y, buffer, first)
            self.e.store(x, buffer, second)

    def copy(self, source: Value, target: Value) -> None:
        for buffer, first, second in self.fields(source, target):
            self.e.store(self.e.load(buffer, first), buffer, second)

    def is_less(self, i: Value, j: Value) -> Value:
        return self._compare("ult", self._key_places(i, j, self.keys), len(self.keys))

    def is_equal(self, i: Value, j: Value) -> Value:
        return self._compare("eq", self._key_places(i, j, self.keys), len(self.keys))

    def _compare(self, predicate: str, places: Iterator[tuple[Value, Value]], left: int) -> Value:
        """The first keys that differ decide."""
        e = self.e
        x, y = [e.load(self.buffers[0], place) for place in next(places)]
        if left == 1:
            return e.compare(predicate, x, y)
        return e.branch(
            e.compare("ne", x, y),
            lambda: [e.constant(0, i1) if predicate == "eq" else e.compare(predicate, x, y)],
            lambda: [self._compare(predicate, places, left - 1)],
        )[0]
