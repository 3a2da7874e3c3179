"""The loops that drive iterators: over a range, over one iterator, or over several in step."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.scf.builders import build_for, build_if, build_while
from pyopt.ir import Operation, StringAttr, Value, i1, types_of
from pyopt.spec.builder import Builder
from pyopt.transforms.sparse.iterators import SparseIterator
from pyopt.transforms.sparse.scalars import all_of, compare, successor

EMITTED_FROM = "Emitted from"
"""The attribute that marks these loops, for --sparse-vectorization to find."""

Body = Callable[[Value, list[Value]], Sequence[Value]]
"""`body(coordinate, carried)` returns the values for the next iteration."""

Case = tuple[Sequence[SparseIterator], Callable[[list[Value]], Sequence[Value]]]
"""The iterators that must all be at the current coordinate, and what to do then."""


def is_kernel_loop(loop: Operation) -> bool:
    """Whether --sparsification made it, so that it visits each coordinate at most once."""
    return loop.attrs.get(EMITTED_FROM) is StringAttr.get("linalg.generic")


class Loops:
    """Emits with `b`, and marks each loop as coming from the op named `source`, if there is one."""

    def __init__(self, b: Builder, source: str = "", carried_first: bool = False) -> None:
        self.b = b
        self.source = source
        self.carried_first = carried_first

    def mark(self, loop: Operation) -> list[Value]:
        if self.source:
            loop.set_attr(EMITTED_FROM, StringAttr.get(self.source))
        return loop.results

    def count(
        self, low: Value, high: Value, carried: list[Value], body: Body, step: Value | None = None
    ) -> list[Value]:
        step = step or constant(self.b, 1)
        return self.mark(
            build_for(self.b, low, high, step, carried, lambda b, i, args: body(i, args))
        )

    def walk(self, iterator: SparseIterator, carried: list[Value], body: Body) -> list[Value]:
        """Over the rest of one iterator's entries."""
        if not iterator.is_counted:
            return self.merge([iterator], carried, body)[0]
        return self.count(
            iterator.cursor[0], iterator.end, carried, self.at_position(iterator, body)
        )

    def at_position(self, iterator: SparseIterator, body: Body) -> Body:
        """`body` for a loop that counts the iterator's positions."""

        def visit(position: Value, carried: list[Value]) -> Sequence[Value]:
            iterator.cursor = [position]
            return body(iterator.read(self.b), carried)

        return visit

    def merge(
        self,
        iterators: Sequence[SparseIterator],
        carried: list[Value],
        body: Body,
        counter: Value | None = None,
    ) -> tuple[list[Value], Value | None]:
        """Visits coordinates in order until one of the iterators ends.

        They are those that some iterator has, or all of them from `counter` on. Returns the carried
        values and the counter; the iterators are left where they stopped.
        """
        iterators = sorted(iterators, key=lambda iterator: not iterator.grouped)

        def pack(values: Sequence[Value], count: Value | None) -> list[Value]:
            cursors = [value for iterator in iterators for value in iterator.cursor]
            packed = [*values, *cursors] if self.carried_first else [*cursors, *values]
            return packed if count is None else [*packed, count]

        def unpack(packed: list[Value]) -> tuple[list[Value], Value | None]:
            items = iter(packed)
            values = [next(items) for _ in carried] if self.carried_first else []
            for iterator in iterators:
                iterator.cursor = [next(items) for _ in iterator.cursor]
            return values or [next(items) for _ in carried], next(items, None)

        def test(b: Builder, args: list[Value]) -> tuple[Value, Sequence[Value]]:
            unpack(args)
            live = None
            for iterator in iterators:
                live = all_of(b, live, iterator.is_live(b))
            assert live is not None
            return live, args

        def step(b: Builder, args: list[Value]) -> list[Value]:
            values, count = unpack(args)
            coordinates = [iterator.read(b) for iterator in iterators]
            current = count or self._least(coordinates)
            results = body(current, values)
            for iterator, coordinate in zip(iterators, coordinates, strict=True):
                if coordinate is current and not self.source:
                    iterator.advance(b)
                else:
                    iterator.advance_if(b, compare(b, "eq", coordinate, current))
            return pack(results, count and successor(b, count))

        inits = pack(carried, counter)
        return unpack(self.mark(build_while(self.b, inits, types_of(inits), test, step)))

    def _least(self, coordinates: list[Value]) -> Value:
        least = coordinates[0]
        for other in coordinates[1:]:
            least = self.b.value(arith.Select, compare(self.b, "ult", other, least), other, least)
        return least

    def choose(self, coordinate: Value, cases: Sequence[Case], carried: list[Value]) -> list[Value]:
        """Runs the first case whose iterators are all at `coordinate`."""
        if not cases:
            return carried
        iterators, run = cases[0]
        matches = None if self.source else constant(self.b, 1, i1)
        for iterator in iterators:
            matches = all_of(
                self.b, matches, compare(self.b, "eq", iterator.coordinate, coordinate)
            )
        return build_if(
            self.b,
            matches or constant(self.b, 1, i1),
            lambda b: run(carried),
            lambda b: self.choose(coordinate, cases[1:], carried),
        ).results
