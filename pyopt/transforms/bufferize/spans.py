"""Stretches of the program, and finding those that overlap another without looking at the rest."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import Final

from pyopt.ir.core import NO_VALUES, Value
from pyopt.transforms.bufferize.model import Access
from pyopt.transforms.bufferize.sites import Site

_FEW: Final = 8


class Span:
    """A write while it runs, or a read for as long as what `definitions` wrote has to last."""

    def __init__(self, access: Access, site: Site, definitions: list[Value] = NO_VALUES) -> None:
        self.access = access
        self.site = site
        self.definitions = definitions
        self.low = site.start
        self.high = site.end


class _Sorted:
    def __init__(self) -> None:
        self.keys: list[int] = []
        self.spans: list[Span] = []
        self.lowest = 1 << 60

    def add(self, key: int, span: Span) -> None:
        position: int = bisect_right(self.keys, key)
        self.keys.insert(position, key)
        self.spans.insert(position, span)
        self.lowest = min(self.lowest, span.low)


class _Index:
    """An interval tree. A span is in the smallest aligned block of 2**level positions that holds it."""

    def __init__(self) -> None:
        self.by_low = _Sorted()
        self.levels: dict[int, dict[int, _Sorted]] = {}

    def add(self, span: Span) -> None:
        self.by_low.add(-span.low, span)  # the usual order of decisions then appends
        level = (span.low ^ span.high).bit_length()
        blocks = self.levels.setdefault(level, {})
        block = blocks.get(span.low >> level)
        if block is None:
            block = blocks[span.low >> level] = _Sorted()
        block.add(span.high, span)

    def overlapping(self, low: int, high: int) -> Iterator[Span]:
        for level, blocks in self.levels.items():
            block = blocks.get(low >> level)
            if block is not None and block.lowest <= low:
                position = len(block.keys) - 1
                while position >= 0 and block.keys[position] >= low:
                    if block.spans[position].low <= low:
                        yield block.spans[position]
                    position -= 1
        keys = self.by_low.keys
        position = bisect_right(keys, -low - 1) - 1
        while position >= 0 and -keys[position] <= high:
            yield self.by_low.spans[position]
            position -= 1


class Spans:
    def __init__(self) -> None:
        self.all: list[Span] = []
        self._index: _Index | None = None
        self._indexed = 0

    def overlapping(self, span: Span) -> Iterator[Span] | list[Span]:
        if len(self.all) <= _FEW:
            return [
                other for other in self.all if other.low <= span.high and span.low <= other.high
            ]
        index = self._index = self._index or _Index()
        while self._indexed < len(self.all):
            index.add(self.all[self._indexed])
            self._indexed += 1
        return index.overlapping(span.low, span.high)
