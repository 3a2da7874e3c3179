"""Cuts a module's ops into batches that no symbol reference joins, or none but calls."""

from __future__ import annotations

from typing import Final

BATCH_SIZE: Final = 16_000
"""In characters of input. Lowered, a batch of this size still fits in a level 2 cache."""
MAX_BATCHES: Final = 2000
_NEAR: Final = 4
"""Batches, within which a leaf stays with its user, and a callee tries to, as some passes need that."""


class Entry:
    """A symbol at the top of the module, with any nameless ops that follow it."""

    def __init__(self, name: str, start: int) -> None:
        self.name = name
        self.start = start  # in characters, or an estimate of them
        self.end = start
        self.references: list[str] = []
        self.is_leaf = False  # a declaration or a global, which any batch may have a copy of
        self.is_function = False  # for which a declaration can stand in


class Batch:
    """The entries from `first` up to `end`, and the leaves and callees elsewhere that they refer to."""

    def __init__(self, first: int, end: int, borrowed: list[int]) -> None:
        self.first = first
        self.end = end
        self.borrowed = borrowed


def plan_batches(entries: list[Entry], size: int, may_cut_calls: bool) -> tuple[list[Batch], bool]:
    """Also says whether calls cross them, which is tried if calls join most of the module."""
    joined = _plan(entries, size, False)
    share = _largest_share(entries, joined)
    if may_cut_calls and share > 0.5:
        cut = _plan(entries, size, True)
        if _largest_share(entries, cut) < 0.75 * share:
            return cut, True
    return joined, False


def _largest_share(entries: list[Entry], batches: list[Batch]) -> float:
    sizes = [entries[batch.end - 1].end - entries[batch.first].start for batch in batches]
    return max(sizes) / sum(sizes) if sizes else 1.0


def _plan(entries: list[Entry], size: int, cuts_calls: bool) -> list[Batch]:
    numbers = {entry.name: number for number, entry in enumerate(entries)}
    if len(numbers) < len(entries):
        return []
    must_reach = list(range(len(entries)))  # the last entry that must share its batch
    should_reach = must_reach.copy()
    borrowed: dict[int, list[int]] = {}
    for number, entry in enumerate(entries):
        for name in entry.references:
            other = numbers.get(name, number)
            target, low, high = entries[other], min(number, other), max(number, other)
            is_near = abs(target.start - entry.start) <= _NEAR * size
            may_stand_in = cuts_calls and target.is_function and not target.is_leaf
            if may_stand_in or (target.is_leaf and not is_near):
                borrowed.setdefault(number, []).append(other)
            else:
                must_reach[low] = max(must_reach[low], high)
            if is_near:
                should_reach[low] = max(should_reach[low], high)
    batches: list[Batch] = []
    size = max(size, entries[-1].start // MAX_BATCHES) if entries else size
    first = must = should = 0
    used: set[int] = set()
    for number in range(len(entries)):
        must, should = max(must, must_reach[number]), max(should, should_reach[number])
        if number in borrowed:
            used.update(borrowed[number])
        end = number + 1
        enough = size if should == number else 2 * _NEAR * size
        if end == len(entries) or (
            must == number and entries[number].end - entries[first].start >= enough
        ):
            batches.append(Batch(first, end, sorted([n for n in used if not first <= n < end])))
            first = end
            used = set()
    return batches
