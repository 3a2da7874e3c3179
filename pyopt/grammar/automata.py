"""Turns a token's pattern into a table of states, which costs nothing at start-up, unlike `re`.

A table finds the longest match. Patterns have groups, `|`, `?`, `*`, `+`, classes of ASCII
characters, and `(?![...])`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from pyopt.grammar.tables import ACCEPTS, COLUMNS, END_OF_TEXT, Rule

Rest = tuple[Rule, ...]
"""What is still to be matched, on one way through a pattern."""

_CLASS = r"\[(?:\\.|[^]\\])+\]|\\."
_WORDS = re.compile(rf"\(\?!(?:{_CLASS})\)|{_CLASS}|.")


def automaton(pattern: str) -> bytes:
    """A row for each state, laid out as `tables` says."""
    words = _WORDS.findall(pattern)[::-1]
    states: list[frozenset[Rest]] = [frozenset(), frozenset([(_choice(words),)])]
    table = bytearray()
    for state in states:
        for code in range(COLUMNS):
            char = "" if code == END_OF_TEXT else chr(code)
            ways = [way for rest in state for way in _after(rest, char)]
            following = frozenset(way for way in ways if way is not None)
            if following not in states:
                states.append(following)
            table.append(states.index(following) | (ACCEPTS if None in ways else 0))
    assert len(states) <= ACCEPTS
    return bytes(table)


def _choice(words: list[str]) -> Rule:
    """Takes words from the end, through the `)` that closes the group."""
    choices: list[list[Rule]] = [[]]
    while words and (word := words.pop()) != ")":
        parts = choices[-1]
        if word == "|":
            choices.append([])
        elif word in "?*+":
            parts.append((word, "", (parts.pop(),)))
        elif word == "(":
            parts.append(_choice(words))
        else:
            assert word not in "{^$", "a table cannot count, or look back"
            parts.append(("unless", word[3:-1], ()) if word[0] == "(" else ("class", word, ()))
    return ("choice", "", tuple(("sequence", "", tuple(parts)) for parts in choices))


def _after(rest: Rest, char: str) -> Iterator[Rest | None]:
    """What may be left after `char`; None if the match may end before it."""
    if not rest:
        yield None
        return
    (kind, text, children), tail = rest[0], rest[1:]
    if kind == "class":
        if re.fullmatch(text, char, re.ASCII):
            yield tail
        return
    if kind == "unless":
        beginnings = [] if re.fullmatch(text, char, re.ASCII) else [children]
    elif kind == "choice":
        beginnings = [(child,) for child in children]
    else:
        once = (*children, ("*", "", children)) if kind in "*+" else children
        beginnings = [once, ()] if kind in "?*" else [once]
    for beginning in beginnings:
        yield from _after(beginning + tail, char)
