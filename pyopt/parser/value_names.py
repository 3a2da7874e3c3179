"""The names of values, found straight from the text.

A dictionary would have each mention cut out and hashed, which took a sixth of the time of parsing.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from pyopt.ir.core import Value
from pyopt.parser.scanner import SUFFIX, is_class

_EXACT_LENGTH: Final = 9  # a key holds eight characters after the `%`, and is a hash of more
_KEY_MASK: Final = (1 << 56) - 1


@final
class Name:
    def __init__(self, text: str, key: i64, next: Name | None) -> None:
        self.text = text
        self.length: i64 = len(text)
        self.key = key
        self.next = next  # in its bucket
        self.value: Value | None = None  # while it is in scope


@final
class Names:
    def __init__(self) -> None:
        self.all: list[Name] = []
        self._buckets: list[Name | None] = [None] * 509

    def named(self, text: str) -> Name:
        return self.at(text, 0, True)

    def at(self, text: str, start: i64, numbered: bool) -> Name:
        """The name whose `%` is at `start`. If `numbered`, it goes on through a `#1`."""
        size: i64 = len(text)
        end = start + 1
        key: i64 = 0
        digits_only = False
        while end < size:
            code: i64 = ord(text[end])
            if 48 <= code <= 57:
                digits_only = digits_only or end == start + 1
            elif code == 35 and numbered and end > start + 1 and _is_digit_at(text, end + 1):
                digits_only, numbered = True, False
            elif digits_only or not is_class(code, SUFFIX):
                break
            key = (key << 7 ^ key >> 49 ^ code) & _KEY_MASK
            end += 1
        count: i64 = len(self._buckets)
        name = self._buckets[key % count]
        while name is not None:
            if name.key == key and name.length == end - start:
                if name.length <= _EXACT_LENGTH or text[start:end] == name.text:
                    return name
            name = name.next
        return self._add(text[start:end], key)

    def _add(self, text: str, key: i64) -> Name:
        if len(self.all) >= len(self._buckets):
            self._buckets = [None] * (4 * len(self._buckets) + 3)
            for name in self.all:
                self._link(name)
        name = Name(text, key, None)
        self.all.append(name)
        self._link(name)
        return name

    def _link(self, name: Name) -> None:
        count: i64 = len(self._buckets)
        name.next = self._buckets[name.key % count]
        self._buckets[name.key % count] = name


def _is_digit_at(text: str, position: i64) -> bool:
    return position < len(text) and 48 <= ord(text[position]) <= 57
