"""Puts the batches' results together as one run over the module leaves them."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.batches.runner import Addition, Part, Result
from pyopt.ir.batching import Abandoned
from pyopt.ir.numbered_names import TAG_LENGTH, TAG_START, NumberedNames
from pyopt.printer.segments import Frame, Segment


def merge(frame: Frame, results: list[Result], old_names: Iterable[str]) -> list[Segment]:
    backwards = {request[0] for result in results for request in result.requests if request[1]}
    # Each addition goes to the very start, or the very end, when it is first needed.
    front = _first_of_each([result.front[::-1] for result in results], backwards)[::-1]
    back = _first_of_each([result.back for result in results], backwards)
    if len([item for item in front + back if item[2]]) > 1:  # passes may add around a definition
        raise Abandoned
    body = _each_helper_once([part for result in results for part in result.body])
    names = [
        *old_names,
        *[item[0] for item in front + back],
        *[part[0] for part in body if part[0]],
    ]
    names += [name for result in results for name in result.new_names]
    frames = [result.frame for result in results if result.frame is not None]
    if len(set(names)) < len(names) or any(other != frames[0] for other in frames):
        raise Abandoned
    opening, closing = frames[0] if frames else frame
    segments = [
        opening,
        *[item[3] for item in front],
        *[part[2] for part in body],
        *[item[3] for item in back],
        closing,
    ]
    suffixes = _suffixes(results, backwards, set(names))
    return [(_untagged(segment[0], suffixes), *segment[1:]) for segment in segments]


def merged_messages(results: list[Result]) -> list[object]:
    steps = [[step for step, _ in result.messages] for result in results]
    return [results[batch].messages[n][1] for batch, n in _in_order_made(steps, set())]


def _in_order_made(steps: list[list[int]], backwards: set[int]) -> list[tuple[int, int]]:
    """Positions in `steps`, which says for each batch which step made each of its things."""
    made = [
        (step, -batch if step in backwards else batch, position)
        for batch, listed in enumerate(steps)
        for position, step in enumerate(listed)
    ]
    return [(abs(batch), position) for _, batch, position in sorted(made)]


def _first_of_each(additions: list[list[Addition]], backwards: set[int]) -> list[Addition]:
    kept: dict[str, Addition] = {}
    steps = [[item[1] for item in listed] for listed in additions]
    for batch, position in _in_order_made(steps, backwards):
        name, step, has_body, _, text = additions[batch][position]
        known = kept.setdefault(name, additions[batch][position])
        if known[4] != text or (has_body and known[1] != step):
            raise Abandoned
    return list(kept.values())


def _each_helper_once(parts: list[Part]) -> list[Part]:
    kept: dict[str, int] = {}
    for position, (name, keeps_last, _, text) in enumerate(parts):
        if name and parts[kept.setdefault(name, position)][3] != text:
            raise Abandoned
        if keeps_last:
            kept[name] = position
    return [part for position, part in enumerate(parts) if kept.get(part[0], position) == position]


def _suffixes(results: list[Result], backwards: set[int], others: set[str]) -> dict[str, str]:
    """What each tag stands for."""
    given: set[str] = set()

    def is_taken(name: str) -> bool:
        if name in others:  # it may not have been there at the time
            raise Abandoned
        return name in given

    counters: dict[int, NumberedNames] = {}
    suffixes: dict[str, str] = {}
    steps = [[request[0] for request in result.requests] for result in results]
    for batch, position in _in_order_made(steps, backwards):
        step, _, stem, tag = results[batch].requests[position]
        if stem + tag not in others:  # then its name may have been given out again
            raise Abandoned
        if tag not in suffixes:
            name = counters.setdefault(step, NumberedNames(None, is_taken)).new(stem)
            given.add(name)
            suffixes[tag] = name[len(stem) :]
    return suffixes


def _untagged(text: str, suffixes: dict[str, str]) -> str:
    if not suffixes:
        return text
    first, *parts = text.split(TAG_START)
    length = TAG_LENGTH - len(TAG_START)
    try:
        return first + "".join([suffixes[TAG_START + p[:length]] + p[length:] for p in parts])
    except KeyError:  # the input had what looks like a tag
        raise Abandoned from None
