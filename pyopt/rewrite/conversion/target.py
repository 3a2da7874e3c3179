"""Which ops a conversion may leave."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Final, final

from pyopt.ir.core import Operation, OpInfo

LEGAL: Final = 0
ILLEGAL: Final = 1
UNKNOWN: Final = 2
"""Converted if it can be, and otherwise left alone."""

Ops = str | type[Operation]
"""A dialect by name, or a class of op."""


@final
class _Rule:
    def __init__(
        self, verdict: int, test: Callable[[Any], bool] | None = None, recursive: bool = False
    ) -> None:
        self.verdict = verdict
        self.test = test
        self.recursive = recursive


@final
class Target:
    """`Target(legal=["llvm"], illegal=[cf.Br])`. A rule for a class beats one for its dialect.

    With `others_legal`, ops without a rule are left alone, and not even folded.
    """

    def __init__(
        self, legal: Iterable[Ops] = (), illegal: Iterable[Ops] = (), others_legal: bool = False
    ) -> None:
        self._rules: dict[object, _Rule] = {}
        self._by_op: list[_Rule | None] = []  # by `OpInfo.number`
        self._otherwise = _Rule(LEGAL if others_legal else UNKNOWN)
        self._add(legal, _Rule(LEGAL))
        self._add(illegal, _Rule(ILLEGAL))

    def legal_if(self, test: Callable[[Any], bool], *ops: Ops, recursive: bool = False) -> None:
        """These are illegal unless they pass `test`; with none named, every op without a rule is.

        With `recursive`, what is inside a legal one is legal too.
        """
        if not ops:
            self._otherwise = _Rule(UNKNOWN, test, recursive)
        self._add(ops, _Rule(UNKNOWN, test, recursive))

    def _add(self, ops: Iterable[Ops], rule: _Rule) -> None:
        self._by_op = []
        for key in ops:
            self._rules[key] = rule

    def _rule(self, info: OpInfo) -> _Rule:
        rule = self._by_op[info.number] if info.number < len(self._by_op) else None
        if rule is None:
            keys = [key for key in [*info.cls.__mro__, info.dialect] if key in self._rules]
            self._by_op += [None] * (info.number + 1 - len(self._by_op))
            rule = self._by_op[info.number] = self._rules[keys[0]] if keys else self._otherwise
        return rule

    def verdict(self, op: Operation) -> int:
        rule = self._rule(op.info)
        if rule.test is None:
            return rule.verdict
        return LEGAL if rule.test(op) else ILLEGAL

    def is_always_legal(self, op: Operation) -> bool:
        return self._rule(op.info).verdict == LEGAL

    def covers_contents(self, op: Operation) -> bool:
        return self._rule(op.info).recursive and self.verdict(op) == LEGAL
