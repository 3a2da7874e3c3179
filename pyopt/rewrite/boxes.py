"""Boxes around the parts of a vector, a tensor or a struct, and whether they meet."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate
from typing import TypeAlias, final

Box: TypeAlias = "list[tuple[int, int] | None]"
"""A start and an end for each leading dimension. None, like a missing one, may be anywhere."""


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
class BoxIndex:
    """Many boxes, sorted by their spans along `dim`. Those that share one are indexed along the next.

    A group's index is None if one of its boxes has no more dimensions, and so meets any box.
    """

    def __init__(self, boxes: list[Box], dim: int) -> None:
        unplaced: list[Box] = []
        groups: dict[tuple[int, int], list[Box]] = {}
        for box in boxes:
            span = box[dim]
            (unplaced if span is None else groups.setdefault(span, [])).append(box)
        spans = sorted(groups)
        self.dim = dim
        self.unplaced = [index_of(unplaced, dim + 1)] if unplaced else []
        self.placed = [index_of(groups[span], dim + 1) for span in spans]
        self.starts = [start for start, _ in spans]
        self.ends = [end for _, end in spans]
        self.reaches = list(accumulate(self.ends, max))


def index_of(boxes: list[Box], dim: int = 0) -> BoxIndex | None:
    for box in boxes:
        if len(box) == dim:
            return None
    return BoxIndex(boxes, dim)


def all_miss(index: BoxIndex | None, box: Box) -> bool:
    if index is None or index.dim == len(box):
        return False
    span = box[index.dim]
    if span is None:
        return all(all_miss(inner, box) for inner in index.unplaced + index.placed)
    start, end = span
    position = bisect_left(index.starts, end) - 1
    while position >= 0 and index.reaches[position] > start:
        if index.ends[position] > start and not all_miss(index.placed[position], box):
            return False
        position -= 1
    return not index.unplaced or all_miss(index.unplaced[0], box)
