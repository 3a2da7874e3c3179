"""Among many things that each touch a buffer, finding the few that may touch a given one."""

from __future__ import annotations

from typing import Generic, TypeVar

from pyopt.analysis.aliasing import Aliases, Origin
from pyopt.ir import Value

T = TypeVar("T")


class ByBuffer(Generic[T]):
    """Each item has its memref, or None if it may touch any."""

    def __init__(self, aliases: Aliases, items: list[tuple[Value | None, T]]) -> None:
        self._aliases = aliases
        self.items = [item for _, item in items]
        self._numbers: dict[Origin | None, list[int]] = {None: []}
        for number, (memref, _) in enumerate(items):
            self._numbers.setdefault(self._origin(memref), []).append(number)

    def _origin(self, memref: Value | None) -> Origin | None:
        return None if memref is None else self._aliases.separate_origin(memref)

    def near(self, memref: Value | None) -> list[T]:
        """In order, without those that plainly touch another buffer."""
        origin = self._origin(memref)
        if origin is None:
            return self.items
        return [self.items[n] for n in sorted(self._numbers.get(origin, []) + self._numbers[None])]
