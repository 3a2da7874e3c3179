"""The metadata of a module: its numbered nodes, and the named lists of them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from pyopt.dialects import llvm
from pyopt.targets.llvm_ir.annotations import loop_properties
from pyopt.targets.llvm_ir.spelling import string

Item = str | tuple["Item", ...] | list["Item"]
"""A value's text, or a node. Equal tuples are one node; a list is `distinct`."""

_FLAGS = "llvm.module.flags"
_VERSION = '!"Debug Info Version"'


def text_item(text: str) -> str:
    return "!" + string(text)


class Metadata:
    def __init__(self) -> None:
        self._named: dict[str, list[Item]] = {}
        self._names: dict[Hashable, str] = {}
        self.definitions: list[str] = []

    def add(self, name: str, *nodes: Item) -> None:
        self._named.setdefault(name, []).extend(nodes)

    def add_flag(self, behavior: int, key: str, value: Item) -> None:
        self.add(_FLAGS, (f"i32 {behavior}", text_item(key), value))

    def named_lists(self) -> list[str]:
        """Call it before `node`: LLVM numbers their nodes first."""
        if not any(flag[1] == _VERSION for flag in self._named.get(_FLAGS, ())):
            self.add(_FLAGS, ("i32 2", _VERSION, "i32 3"))
        return [
            f"!{name} = !{{{', '.join(map(self._text, nodes))}}}\n"
            for name, nodes in self._named.items()
        ]

    def node(self, *items: Item) -> str:
        """The name of the node `!{items}`."""
        return self._text(items)

    def loop(self, annotation: llvm.LoopAnnotation) -> str:
        """A loop's node lists itself first."""
        itself = f"!{len(self.definitions)}"
        properties = [(text,) for text in loop_properties(annotation)]
        return self._define(annotation, [itself, *properties])

    def _text(self, item: Item) -> str:
        return item if isinstance(item, str) else self._define(repr(item), item)

    def _define(self, key: Hashable, items: Sequence[Item]) -> str:
        if key not in self._names:
            number = len(self.definitions)
            self._names[key] = f"!{number}"
            self.definitions.append("")  # it is numbered before the nodes in it
            listed = ", ".join(map(self._text, items))
            kind = "distinct " if isinstance(items, list) else ""
            self.definitions[number] = f"!{number} = {kind}!{{{listed}}}\n"
        return self._names[key]
