"""Where batches get their ops: from the text, or from a module that has been parsed."""

from __future__ import annotations

from typing import Final

from pyopt.batches.plan import Entry
from pyopt.ir.attribute import Attribute, to_bytes
from pyopt.ir.attributes import StringAttr
from pyopt.ir.batching import Abandoned
from pyopt.ir.clone import clone_op
from pyopt.ir.core import Operation, set_op_attr
from pyopt.ir.locations import Source
from pyopt.ir.symbols import symbol_name, symbol_references
from pyopt.ir.traits import SYMBOL_TABLE
from pyopt.parser.file import parse_aliases, parse_top_level
from pyopt.parser.parser import Parser
from pyopt.parser.scanner import WORD, WORD_START, is_class
from pyopt.spec.declaration import declaration_of

_CHARACTERS_PER_OP: Final = 50
_FUNCTIONS: Final = ("func.func", "llvm.func")


class Ops:
    def __init__(self, shell: Operation) -> None:
        self.shell = shell  # the module, whatever is in it
        self.entries: list[Entry] = []
        self.are_verified = False
        self._lent: dict[int, Operation] = {}

    def take(self, first: int, end: int) -> list[Operation]:
        """The ops of those entries."""
        raise NotImplementedError

    def held(self, first: int, end: int) -> int:
        """How many ops those entries had in memory before any was taken."""
        return 0

    def borrow(self, number: int) -> Operation:
        """A copy of a leaf, or a function's stand-in."""
        lent = self._lent.get(number)
        if lent is None:
            lent = self._lent[number] = self._lend(number)
        return clone_op(lent, {})

    def _lend(self, number: int) -> Operation:
        raise NotImplementedError


def _stand_in(header: Operation) -> Operation:
    """Changes a function that has no body: func.func @f(i32)  =>  func.func private @f(i32)"""
    set_op_attr(header, "sym_visibility", StringAttr.get("private"))
    for name in "linkage", "llvm.linkage":
        if name in header.attrs:
            set_op_attr(header, name, declaration_of(header.info).defaults.get(name))
    return header


def has_body(op: Operation) -> bool:
    for region in op.regions:
        if region.blocks:
            return True
    return False


class TextOps(Ops):
    """Finds the entries by their `@`s and indentation. That is a guess, which `take` checks."""

    def __init__(self, source: Source, allow_unregistered: bool) -> None:
        text = source.text
        p = self.parser = Parser(source, allow_unregistered)
        parse_aliases(p)
        if text.find("@", 0, p.position) >= 0:  # an alias may hide a reference
            raise Abandoned
        opening = p.position
        self.end = text.rfind("\n}") + 1
        if p.peek("module"):
            p.advance(text.find("\n", opening) + 1)
            p.depth = 1
        else:
            after = text.find("\n#", self.end)
            self.end = len(text) if after < 0 else after + 1
        # What comes before the module is blanked, and not cut, so that it keeps its location.
        line = text.rfind("\n", 0, opening) + 1
        blank = "\n" * text.count("\n", 0, line) + " " * len(to_bytes(text[line:opening]))
        outside = blank + text[opening : p.position] + text[self.end :]
        around = Source(source.name, outside, source.first_line, source.lead)
        frame = Parser(around, allow_unregistered)
        frame.aliases, frame.alias_depths = p.aliases.copy(), p.alias_depths.copy()
        shell = parse_top_level(frame, True)
        if self.end <= p.position or shell.regions[0].entry.first_op or "{-#" in frame.text:
            raise Abandoned
        super().__init__(shell)
        self.later_aliases: dict[str, Attribute] = frame.aliases
        self._find_entries(p.position)

    def _find_entries(self, start: int) -> None:
        p, text = self.parser, self.parser.text
        indent = text[text.rfind("\n", 0, start) + 1 : start]
        entries = self.entries
        searched = max(start - len(indent) - 1, 0)
        while True:
            sigil = text.find("@", searched, self.end)
            if sigil < 0:
                break
            if p.code_at(sigil + 1) == 34:
                raise Abandoned
            line = text.rfind("\n", searched, sigil) + 1
            searched = p.skip_class(sigil + 1, WORD)
            name = text[sigil + 1 : searched]
            head = line + len(indent)
            if (line or not entries) and is_class(p.code_at(head), WORD_START):
                if text.startswith(indent, line):
                    entries.append(Entry(name, head if entries else start))
                    continue
            if entries:
                entries[-1].references.append(name)
        for number, entry in enumerate(entries):
            end = entry.end = entries[number + 1].start if number + 1 < len(entries) else self.end
            stop = text.find("\n", entry.start, end)
            is_one_line = stop < 0 or (end - stop < 20 and text[stop:end].isspace())
            entry.is_leaf = is_one_line and not entry.references
            entry.is_function = text.startswith(_FUNCTIONS, entry.start)

    def _lend(self, number: int) -> Operation:
        p, entry = self.parser, self.entries[number]
        if entry.is_leaf:
            ops = self.take(number, number + 1)
            if len(ops) != 1 or has_body(ops[0]):
                raise Abandoned
            return ops[0]
        p.advance(entry.start)
        p.stops_at_body = True
        function = p.unnamed_operation(None)
        p.stops_at_body = False
        return _stand_in(function)

    def take(self, first: int, end: int) -> list[Operation]:
        p, stop = self.parser, self.entries[end - 1].end
        p.advance(self.entries[first].start)
        ops: list[Operation] = []
        while p.position < stop:
            ops.append(p.operation())
        p.finish(self.later_aliases)
        names = [name for name in [symbol_name(op) for op in ops] if name is not None]
        if p.position != stop or names != [entry.name for entry in self.entries[first:end]]:
            raise Abandoned
        return ops


class ParsedOps(Ops):
    """If only nested passes are left, none looks into a symbol table beside its own op."""

    def __init__(self, module: Operation, only_nested: bool) -> None:
        super().__init__(module)
        tops = module.regions[0].entry.ops
        tables = {symbol_name(op) for op in tops if only_nested and op.info.traits & SYMBOL_TABLE}
        self.are_verified = True
        self._ops: list[list[Operation]] = []
        start = 0
        for top in tops:
            name = symbol_name(top)
            if name is not None or not self.entries:
                self.entries.append(Entry(name or "", start))
                self._ops.append([])
            entry = self.entries[-1]
            self._ops[-1].append(top)
            ops = top.walk()
            start = entry.end = start + len(ops) * _CHARACTERS_PER_OP
            for op in ops:
                if op.attrs:
                    for reference in symbol_references(op):
                        if reference.root not in tables:
                            entry.references.append(reference.root)
            entry.is_leaf = len(self._ops[-1]) == 1 and not (entry.references or has_body(top))
            # Copies are made now, before a batch changes the originals.
            if entry.is_leaf:
                self._lent[len(self._ops) - 1] = clone_op(top, {})
            elif top.info.name in _FUNCTIONS:
                entry.is_function = True
                self._lent[len(self._ops) - 1] = _stand_in(clone_op(top, {}, False))

    def take(self, first: int, end: int) -> list[Operation]:
        return [op for ops in self._ops[first:end] for op in ops]

    def held(self, first: int, end: int) -> int:
        size = sum([entry.end - entry.start for entry in self.entries[first:end]])
        return size // _CHARACTERS_PER_OP
