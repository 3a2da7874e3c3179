"""The attribute dictionaries of ops. Ops share them, so one is never changed once an op has it."""

from __future__ import annotations

from typing import Final, final

from pyopt.ir.attribute import Attribute


def with_attr(
    attrs: dict[str, Attribute], name: str, value: Attribute | None
) -> dict[str, Attribute]:
    """Ops that are built alike get the same dictionary, which would be a fifth of each one's size."""
    if value is None:
        return {key: attr for key, attr in attrs.items() if key != name}
    slot = (id(attrs) + (id(value) >> 4)) % _SLOTS
    last = _EXTENDED[slot]
    if last is None or last.base is not attrs or last.value is not value or last.name != name:
        last = _EXTENDED[slot] = _Extended(attrs, name, value)
    return last.attrs


@final
class _Extended:
    def __init__(self, base: dict[str, Attribute], name: str, value: Attribute) -> None:
        self.base = base
        self.name = name
        self.value = value
        self.attrs = base.copy()
        self.attrs[name] = value


_SLOTS: Final = 2039
_EXTENDED: Final[list[_Extended | None]] = [None] * _SLOTS
