"""Walking every entry of some consecutive levels of one tensor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy

from pyopt.dialects.arith.builders import constant
from pyopt.dialects.sparse_tensor.levels import SINGLETON
from pyopt.ir import Value
from pyopt.spec.builder import Builder
from pyopt.spec.effects import is_dead
from pyopt.transforms.sparse.iterators import DenseIterator, Iterator, SparseIterator
from pyopt.transforms.sparse.level_arrays import Level, Place
from pyopt.transforms.sparse.loops import Loops

Visit = Callable[[Place, list[Value], list[Value]], Sequence[Value]]
"""`visit(place, coordinates, carried)` returns the values for the next entry."""


class Space:
    """The entries below `parent`. The bounds of the first level are read where this is created.

    With `flattens`, the singleton levels that end it share the loop of the level above them.
    """

    def __init__(self, b: Builder, levels: Sequence[Level], parent: Place, flattens: bool) -> None:
        self.levels = levels
        self.flattens = flattens
        first, *lower = levels
        self.is_flat = (
            flattens
            and bool(lower)
            and not first.type.is_dense
            and lower[-1].type.unique
            and all(level.type.format == SINGLETON and level.slice is None for level in lower)
        )
        self.first: Iterator = DenseIterator(first)
        if not first.type.is_dense:
            self.first = SparseIterator(first, first.has_runs and not self.is_flat)
        self.first.start(b, parent)

    def restart(self) -> Iterator:
        return copy(self.first)

    def walk(self, loops: Loops, carried: list[Value], visit: Visit) -> list[Value]:
        b, iterator, lower = loops.b, self.restart(), self.levels[1:]

        def at(coordinate: Value, carried: list[Value]) -> Sequence[Value]:
            if isinstance(iterator, DenseIterator):
                iterator.locate(b, coordinate)
            place, coordinates = iterator.place, [coordinate]
            if lower and not self.is_flat:
                inner = Space(b, lower, place, self.flattens)
                results: Sequence[Value] = inner.walk(
                    loops, carried, lambda end, rest, args: visit(end, coordinates + rest, args)
                )
            else:
                coordinates += [level.coordinate(b, place, place.indices[-1]) for level in lower]
                results = visit(place, coordinates, carried)
            for value in coordinates:
                if value not in results:
                    _erase_if_unused(value)
            return results

        if isinstance(iterator, DenseIterator):
            return loops.count(constant(b, 0), iterator.size(b), carried, at)
        return loops.walk(iterator, carried, at)


def _erase_if_unused(value: Value) -> None:
    if value.producer is not None and is_dead(value.producer):
        value.producer.erase()
