"""Cuts a module's ops into batches that no symbol reference joins."""

from __future__ import annotations

from typing import Final

BATCH_SIZE: Final = 16_000
"""In characters of input. Lowered, a batch of this size still fits in a level 2 cache."""
MAX_BATCHES: Final = 2000
_NEAR: Final = 4  # batches, within which a leaf stays with its user, as some passes need it to


class Entry:
    """A symbol at the top of the module, with any nameless ops that follow it."""

    def __init__(self, name: str, start: int) -> None:
        self.name = name
        self.start = start  # in characters, or an estimate of them
        self.references: list[str] = []
        self.is_leaf = False  # a declaration or a global, which any batch may have a copy of


class Batch:
    """The entries from `first` up to `end`, and the leaves elsewhere that they refer to."""

    def __init__(self, first: int, end: int, borrowed: list[int]) -> None:
        self.first = first
        self.end = end
        self.borrowed = borrowed


def plan_batches(entries: list[Entry], size: int) -> list[Batch]:
    numbers = {entry.name: number for number, entry in enumerate(entries)}
    if len(numbers) < len(entries):
        return []
    joined_to = list(range(len(entries)))  # the last entry that must share its batch
    leaves: dict[int, list[int]] = {}
    for number, entry in enumerate(entries):
        for name in entry.references:
            other = numbers.get(name, number)
            if entries[other].is_leaf and abs(entries[other].start - entry.start) > _NEAR * size:
                leaves.setdefault(number, []).append(other)
            else:
                low = min(number, other)
                joined_to[low] = max(joined_to[low], number, other)
    batches: list[Batch] = []
    size = max(size, entries[-1].start // MAX_BATCHES) if entries else size
    first = reach = 0
    used: set[int] = set()
    for number in range(len(entries)):
        reach = max(reach, joined_to[number])
        if number in leaves:
            used.update(leaves[number])
        end = number + 1
        if end == len(entries) or (
            reach == number and entries[end].start - entries[first].start >= size
        ):
            batches.append(Batch(first, end, sorted([n for n in used if not first <= n < end])))
            first = end
            used = set()
    return batches
