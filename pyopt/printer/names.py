"""Gives each value the name that it is printed with, and each block its number."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final, final

from pyopt.ir.attribute import walk_attribute
from pyopt.ir.core import Operation, Region, Value
from pyopt.ir.locations import NameLoc
from pyopt.ir.traits import ISOLATED
from pyopt.printer.options import PrintOptions
from pyopt.spec.declaration import declaration_of
from pyopt.spec.signatures import signature_of

MARK: Final = "\0"
"""Goes on each side of a provisional name. No output has it, if the input does not."""

_STEMS: Final[dict[str, str]] = {}


class _Series:
    """`%0`, `%1` and so on, each made once."""

    def __init__(self, stem: str, mark: str) -> None:
        self.stem = stem
        self.mark = mark
        self.names: list[str] = []

    def name(self, number: int) -> str:
        while number >= len(self.names):
            self.names.append(f"{self.mark}{self.stem}{len(self.names)}{self.mark}")
        return self.names[number]


_FINAL: Final = _Series("%", ""), _Series("%arg", "")
_PROVISIONAL: Final = _Series("%", MARK), _Series("%arg", MARK)


def _stem(hint: str) -> str:
    stem = _STEMS.get(hint)
    if stem is None:
        stem = _STEMS[hint] = "%" + _sanitized(hint)
    return stem


def _sanitized(name: str) -> str:
    if name.isascii() and name.isidentifier():
        return name
    escaped = re.sub(
        rb"[^\w$.-]", _escape, name.replace(" ", "_").encode("utf-8", "surrogateescape")
    )
    return ("_" if name[0].isdigit() else "") + escaped.decode()


def _escape(match: re.Match[bytes]) -> bytes:
    return b"%X" % match[0][0]


def _stem_of_leaf(op: Operation) -> str:
    """Of an op such as a constant, whose name follows from its signature."""
    signature = signature_of(op)
    if signature.result_stem is None:
        hints = declaration_of(op.info).result_names(op)
        signature.result_stem = _stem(hints[0]) if hints and hints[0] else ""
    return signature.result_stem


def shows_regions(op: Operation, options: PrintOptions) -> bool:
    return options.generic or declaration_of(op.info).implied_body is None


@final
class Namer:
    """Sibling regions reuse each other's names, unless the options ask for unique ones."""

    def __init__(
        self, options: PrintOptions, prints_root: bool = False, is_part: bool = False
    ) -> None:
        """If it `prints_root`, and no op within on its own, it names only what is about to show.

        If it `is_part` of a module's naming, numbers that must be unique are provisional.
        """
        self.values, self.arguments = _PROVISIONAL if is_part and options.unique_ids else _FINAL
        self.options = options
        self.may_postpone = prints_root and not (options.unique_ids or options.rename)
        self.names_hidden = options.value_users or not self.may_postpone
        self.postponed: set[Operation] = set()  # named as they are printed, while in the cache
        self.next_value = 0
        self.next_argument = 0
        self.next_conflict = 0
        self.taken: set[str] = set()
        self.taken_in_order: list[str] = []
        self.op_ids: dict[Operation, str] = {}  # of ops without results, for `value_users`

    def name_all(self, root: Operation) -> None:
        if root.results or (self.options.value_users and self.options.unique_ids):
            self.name_results(root)
        self.name_regions(root)

    def name_regions(self, owner: Operation) -> None:
        for index in range(len(owner.regions) - 1, -1, -1):
            self.name_region(owner, owner.regions[index])

    def name_region(self, owner: Operation, region: Region) -> None:
        saved = (self.next_value, self.next_argument, self.next_conflict)
        first_taken = len(self.taken_in_order)
        holders: list[Operation] = []
        for number, block in enumerate(region.blocks):
            block.number = number
            if block.args:
                self.name_arguments(owner, region, block.args, number == 0)
            op = block.first_op
            while op is not None:
                self.name_results(op)
                if op.regions and (self.names_hidden or shows_regions(op, self.options)):
                    holders.append(op)
                op = op.next_op
        is_blank = not (self.next_value or self.next_argument or self.taken)
        while holders:
            holder = holders.pop()
            if is_blank and self.may_postpone and holder.info.traits & ISOLATED:
                self.postponed.add(holder)
            else:
                self.name_regions(holder)
        while len(self.taken_in_order) > first_taken:
            self.taken.remove(self.taken_in_order.pop())
        if not self.options.unique_ids:
            self.next_value, self.next_argument, self.next_conflict = saved

    def name_arguments(
        self, owner: Operation, region: Region, args: list[Value], entry: bool
    ) -> None:
        hook = None if self.options.generic or not entry else declaration_of(owner.info).arg_names
        hints: Sequence[str] = () if hook is None else hook(owner, region)
        for arg in args:
            hint = hints[arg.index] if hook is not None and arg.index < len(hints) else ""
            if hint:
                arg.printed_name = self.unique(self.from_location(arg) or hint)
            elif self.options.names_from_locations:
                default = f"arg{self.next_argument}" if entry else ""
                self.next_argument += entry
                hint = self.from_location(arg) or default
                arg.printed_name = self.unique(hint) if hint else self.number()
            elif entry:
                arg.printed_name = self.arguments.name(self.next_argument)
                self.next_argument += 1
            else:
                arg.printed_name = self.number()

    def name_results(self, op: Operation) -> None:
        results = op.results
        if not results:
            if self.options.value_users:
                self.op_ids[op] = self.number()
            return
        declared = declaration_of(op.info)
        hint = ""
        if not self.options.generic:
            hint = declared.result_name
            if declared.result_names is not None:
                if len(results) == 1 and not (op.operands or op.regions):
                    if not self.options.names_from_locations:
                        stem = _stem_of_leaf(op)
                        results[0].printed_name = self.unique_from(stem) if stem else self.number()
                        return
                self.name_groups(results, declared.result_names(op))
                return
        if len(results) > 1 or self.options.names_from_locations:
            self.name_groups(results, (hint,))
        else:
            results[0].printed_name = self.unique(hint) if hint else self.number()

    def name_groups(self, results: list[Value], hints: Sequence[str]) -> None:
        """A named result starts a group, which the unnamed ones after it join as `%name#1`."""
        start = 0
        for end in range(1, len(results) + 1):
            if end < len(results) and not (end < len(hints) and hints[end]):
                continue
            hint = self.from_location(results[start]) or (hints[start] if hints else "")
            name = self.unique(hint) if hint else self.number()
            for index in range(start, end):
                results[index].printed_name = (
                    name if end - start == 1 else f"{name}#{index - start}"
                )
            start = end

    def from_location(self, value: Value) -> str:
        if not self.options.names_from_locations:
            return ""
        names = [part.name for part in walk_attribute(value.loc) if isinstance(part, NameLoc)]
        return names[0] if names else ""

    def number(self) -> str:
        self.next_value += 1
        return self.values.name(self.next_value - 1)

    def unique(self, hint: str) -> str:
        return self.unique_from(_stem(hint))

    def unique_from(self, stem: str) -> str:
        name = stem
        while name in self.taken:
            name = f"{stem}_{self.next_conflict}"
            self.next_conflict += 1
        self.taken.add(name)
        self.taken_in_order.append(name)
        return name
