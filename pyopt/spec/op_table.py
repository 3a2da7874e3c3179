"""Attaches behaviour to ops from outside: folds, patterns, or a pass's model of each op."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, Generic, TypeVar, final

from pyopt.ir.core import Operation, OpInfo

T = TypeVar("T")
F = TypeVar("F")


@final
class _Counts:
    """Only counts, so that a table made for one run can be freed."""

    def __init__(self) -> None:
        self.entries = 0
        self.changes = 0  # to tables that had been read


_COUNTS: Final = _Counts()


class _Entry:
    def __init__(self, item: Any, benefit: int) -> None:
        _COUNTS.entries += 1
        self.item = item
        # Which dialect was imported first must not decide the order.
        owner = str(getattr(item, "__module__", "")).split(".")[:3]
        self.rank = (
            -benefit,
            ".".join(owner[:2] if "dialects" not in owner else owner),
            _COUNTS.entries,
        )


@final
class OpTable(Generic[T]):
    """`@table.on(AddI, SubI)` registers for those ops; a base class or interface covers its ops.

    `OpTable(a, b)` also has whatever `a` and `b` have, now or later.
    """

    def __init__(self, *included: OpTable[T], load: Callable[[str], None] | None = None) -> None:
        self.included = included
        self.load = load  # imports what a dialect registers, when one of its ops is first met
        self.entries: dict[Any, list[_Entry]] = {}
        self.cache: list[list[T] | None] = []  # by `OpInfo.number`
        self.cached_at = 0
        self.was_read = False

    def add(self, item: Any, *classes: type[Operation], benefit: int = 1) -> None:
        entry = _Entry(item, benefit)
        _COUNTS.changes += self.was_read
        for cls in classes:
            self.entries.setdefault(cls, []).append(entry)

    def on(self, *classes: type[Operation], benefit: int = 1) -> Callable[[F], F]:
        def register(item: F) -> F:
            self.add(item, *classes, benefit=benefit)
            return item

        return register

    def filtered(self, keep: Callable[[T], bool]) -> OpTable[T]:
        """A table of what this one has now, less the items that `keep` refuses."""
        table: OpTable[T] = OpTable(*[included.filtered(keep) for included in self.included])
        for cls, entries in self.entries.items():
            table.entries[cls] = [entry for entry in entries if keep(entry.item)]
        return table

    def _matching(self, info: OpInfo) -> list[_Entry]:
        if self.load is not None:
            self.load(info.dialect)
        self.was_read = True
        inherited = [entry for table in self.included for entry in table._matching(info)]
        return inherited + [
            entry for cls in info.cls.__mro__ for entry in self.entries.get(cls, [])
        ]

    def all_for(self, op: Operation) -> list[T]:
        """Highest benefit first, then in the order registered."""
        if self.cached_at != _COUNTS.changes:
            self.cache = []
            self.cached_at = _COUNTS.changes
        number = op.info.number
        items = self.cache[number] if number < len(self.cache) else None
        return self._fill(op.info) if items is None else items

    def _fill(self, info: OpInfo) -> list[T]:
        entries = sorted(dict.fromkeys(self._matching(info)), key=lambda entry: entry.rank)
        items = [entry.item for entry in entries]
        self.cache += [None] * (info.number + 1 - len(self.cache))
        self.cache[info.number] = items
        return items

    def first_for(self, op: Operation) -> T | None:
        items = self.all_for(op)
        return items[0] if items else None
