"""Joins a module's segments, and gives the aliases and the values their final names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from pyopt.ir.attribute import alias_name
from pyopt.ir.batching import Abandoned
from pyopt.printer.names import MARK
from pyopt.printer.segments import IF_ANY, Mention, Segment


class _Alias:
    """Printers name one alias differently, so it is known by its definition."""

    def __init__(self, mention: Mention, inner: dict[str, _Alias]) -> None:
        self.rank = mention[1]
        self.definition = mention[2]
        self.inner = inner  # by their names in the definition
        self.is_defined = False
        self.is_deferred = True
        self.text = ""


_NO_ALIASES: Final[dict[str, _Alias]] = {}
_Meanings = list[tuple[str, _Alias]]


def join_segments(segments: list[Segment]) -> Iterator[str]:
    """The file, from a module's opening, ops and closing. It uses up the segments' mentions."""
    if not any(segment[0] for segment in segments[1:-1]):  # an empty block may need a label
        raise Abandoned
    return _joined(segments)


def _joined(segments: list[Segment]) -> Iterator[str]:
    meanings, defined = _identified(segments)
    yield from _definitions([alias for alias in defined if not alias.is_deferred])
    values, arguments = sum([s[2] for s in segments]), sum([s[3] for s in segments])
    named: dict[str, _Alias] = {}
    for position, (text, _, own_values, own_arguments) in enumerate(segments):
        # Values are numbered from the last function to the first.
        values, arguments = values - own_values, arguments - own_arguments
        numbers = {f"%{n}": f"%{values + n}" for n in range(own_values)}
        numbers.update({f"%arg{n}": f"%arg{arguments + n}" for n in range(own_arguments)})
        named.update(meanings[position])
        yield _filled(text, named, numbers)
    yield from _definitions([alias for alias in defined if alias.is_deferred])


def _identified(segments: list[Segment]) -> tuple[list[_Meanings], list[_Alias]]:
    """What each segment's new names mean, and the aliases that the file defines, in order."""
    known: dict[object, _Alias] = {}
    named: dict[str, _Alias] = {}
    meanings: list[_Meanings] = []
    defined: list[_Alias] = []
    for _, mentions, _, _ in segments:
        for mention in sorted(mentions, key=lambda mention: mention[1][0]):
            named[mention[0]] = _alias_of(mention, named, known)
        meanings.append([(mention[0], named[mention[0]]) for mention in mentions])
        for name, _, _, _, is_deferred in mentions:
            if not name.startswith(IF_ANY):
                alias = named[name]
                alias.is_deferred = alias.is_deferred and is_deferred
                if not alias.is_defined:
                    alias.is_defined = True
                    defined.append(alias)
        mentions.clear()
    defined.sort(key=lambda alias: alias.rank)
    counts: dict[str, int] = {}
    for alias in defined:
        alias.text = alias.rank[1] + alias_name(alias.rank[2], counts)
    for alias in known.values():  # inner ones come first
        if not alias.is_defined:
            alias.text = _filled(alias.definition, alias.inner)
    return meanings, defined


def _alias_of(mention: Mention, named: dict[str, _Alias], known: dict[object, _Alias]) -> _Alias:
    _, _, definition, unprinted, _ = mention
    identity: object = (definition, unprinted) if unprinted else definition
    inner = _NO_ALIASES
    if MARK in definition:
        parts = definition.split(MARK)
        inner = {name: named[name] for name in parts[1::2]}
        identity = (unprinted, *parts[::2], *[inner[name] for name in parts[1::2]])
    return known.get(identity) or known.setdefault(identity, _Alias(mention, inner))


def _definitions(aliases: list[_Alias]) -> Iterator[str]:
    for start in range(0, len(aliases), 1000):
        some = aliases[start : start + 1000]
        yield "".join([f"{a.text} = {_filled(a.definition, a.inner)}\n" for a in some])


def _filled(text: str, aliases: dict[str, _Alias], numbers: dict[str, str] | None = None) -> str:
    parts: list[str] = []
    done = 0
    while True:  # `find` is many times faster than `split`
        start = text.find(MARK, done)
        if start < 0:
            return "".join([*parts, text[done:]]) if parts else text
        end = text.find(MARK, start + 1)
        name = text[start + 1 : end]
        parts.append(text[done:start])
        parts.append(numbers[name] if numbers and name in numbers else aliases[name].text)
        done = end + 1
