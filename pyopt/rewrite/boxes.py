"""Boxes around the parts of a vector, a tensor or a struct, and whether they meet."""

from __future__ import annotations

from functools import reduce
from typing import Final, TypeAlias, final

Box: TypeAlias = "list[tuple[int, int] | None]"
"""A start and an end for each leading dimension. None, like a missing one, may be anywhere."""

_LEAF: Final = 4


def box_at(position: list[int] | tuple[int, ...]) -> Box:
    """Of all that starts with these indices. A negative one is unknown."""
    return [(index, index + 1) if index >= 0 else None for index in position]


def are_apart(first: Box, second: Box) -> bool:
    for dim in range(min(len(first), len(second))):
        one, other = first[dim], second[dim]
        if one is not None and other is not None and (one[1] <= other[0] or other[1] <= one[0]):
            return True
    return False


def around(first: Box, second: Box) -> Box:
    return [
        None if one is None or other is None else (min(one[0], other[0]), max(one[1], other[1]))
        for one, other in zip(first, second, strict=False)
    ]


@final
class BoxTree:
    """Many boxes, halved again and again in the order of their starts."""

    def __init__(self, ordered: list[Box]) -> None:
        self.boxes: list[Box] = []
        self.halves: list[BoxTree] = []
        if len(ordered) <= _LEAF:
            self.boxes = ordered
        else:
            middle = len(ordered) // 2
            self.halves = [BoxTree(ordered[:middle]), BoxTree(ordered[middle:])]
        self.reach: Box = reduce(around, self.boxes or [half.reach for half in self.halves])

    @staticmethod
    def of(boxes: list[Box]) -> BoxTree:
        return BoxTree(sorted(boxes, key=_starts))

    def misses(self, box: Box) -> bool:
        if are_apart(self.reach, box):
            return True
        for half in self.halves:
            if not half.misses(box):
                return False
        for own in self.boxes:
            if not are_apart(own, box):
                return False
        return True


def _starts(box: Box) -> list[int]:
    return [-1 if span is None else span[0] for span in box]
