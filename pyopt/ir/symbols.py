"""Symbols: ops with a `sym_name`, found by name in the nearest symbol table."""

from __future__ import annotations

from typing import Final, final

from pyopt.ir.attribute import Attribute, walk_attribute
from pyopt.ir.attributes import StringAttr, SymbolRefAttr
from pyopt.ir.batching import require_original
from pyopt.ir.core import Operation, parent_op
from pyopt.ir.traits import SYMBOL_TABLE, TERMINATOR

_REFERENCES: Final[dict[Attribute, list[SymbolRefAttr]]] = {}


def symbol_name(op: Operation) -> str | None:
    name = op.attrs.get("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def symbol_visibility(op: Operation) -> str:
    """public, private or nested."""
    visibility = op.attrs.get("sym_visibility")
    return visibility.value if isinstance(visibility, StringAttr) else "public"


def nearest_symbol_table(op: Operation | None) -> Operation | None:
    """`op` itself if it is one."""
    while op is not None and not op.info.traits & SYMBOL_TABLE:
        op = parent_op(op)
    return op


def find_symbol(start: Operation, name: str) -> Operation | None:
    """For code that has no SymbolTables. The table keeps an index, which is rebuilt if it is wrong."""
    table = nearest_symbol_table(start)
    if table is None:
        return None
    block = table.regions[0].entry
    found = None if block.symbols is None else block.symbols.get(name)
    if found is None or found.block is not block or symbol_name(found) != name:
        block.symbols = SymbolTables().symbols(table)
        found = block.symbols.get(name)
    return found


@final
class SymbolTables:
    """Indexes each table on first use. Add and erase symbols through it to keep it right.

    `for_signatures` promises not to ask whether a function has a body, so a batch's stand-in will do.
    """

    def __init__(self, for_signatures: bool = False) -> None:
        self.for_signatures = for_signatures
        self.tables: dict[Operation, dict[str, Operation]] = {}
        self._next_suffixes: dict[tuple[Operation, str], int] = {}  # those below are taken

    def symbols(self, table: Operation) -> dict[str, Operation]:
        symbols = self.tables.get(table)
        if symbols is None:
            symbols = self.tables[table] = {}
            for block in table.regions[0].blocks:
                for op in block.ops:
                    name = symbol_name(op)
                    if name is not None:
                        symbols.setdefault(name, op)
        return symbols

    def lookup(self, start: Operation, reference: SymbolRefAttr | str) -> Operation | None:
        """What `reference` means at `start`."""
        found = nearest_symbol_table(start)
        for name in (reference,) if isinstance(reference, str) else reference.path:
            if found is None or not found.info.traits & SYMBOL_TABLE:
                return None
            if not self.for_signatures:
                require_original(found, name)
            found = self.symbols(found).get(name)
        return found

    def insert(self, table: Operation, symbol: Operation, before: Operation | None = None) -> str:
        """Add `symbol`, at the end if it is detached. A taken name gets a suffix; returns the name."""
        symbols = self.symbols(table)
        if symbol.block is None:
            block = table.regions[0].entry
            last = block.last_op
            if before is None and last is not None and last.info.traits & TERMINATOR:
                before = last
            block.insert(symbol, before)
        stem = name = symbol_name(symbol) or ""
        suffix = self._next_suffixes.get((table, stem), 0)
        while symbols.setdefault(name, symbol) is not symbol:
            name = f"{stem}_{suffix}"
            suffix += 1
        self._next_suffixes[table, stem] = suffix
        symbol.set_attr("sym_name", StringAttr.get(name))
        return name

    def erase(self, symbol: Operation) -> None:
        table = parent_op(symbol)
        if table is not None:
            self.symbols(table).pop(symbol_name(symbol) or "", None)
        self._next_suffixes.clear()
        symbol.erase()


def symbol_references(op: Operation) -> list[SymbolRefAttr]:
    """The references in the attributes of `op` alone."""
    found: list[SymbolRefAttr] = []
    for attr in op.attrs.values():
        references = _REFERENCES.get(attr)
        if references is None:
            references = [part for part in walk_attribute(attr) if isinstance(part, SymbolRefAttr)]
            _REFERENCES[attr] = references
        if references:
            found += references
    return found


def symbol_uses(scope: Operation) -> list[tuple[Operation, SymbolRefAttr]]:
    """Each reference inside `scope`, short of the bodies of nested symbol tables."""
    uses: list[tuple[Operation, SymbolRefAttr]] = []
    for region in scope.regions:
        for block in region.blocks:
            for op in block.ops:
                if op.attrs:
                    for reference in symbol_references(op):
                        uses.append((op, reference))
                if op.regions and not op.info.traits & SYMBOL_TABLE:
                    uses += symbol_uses(op)
    return uses


def replace_symbol_uses(scope: Operation, renamed: dict[str, str]) -> None:
    """Rename the root of each reference that `symbol_uses` finds."""
    for op in {op for op, reference in symbol_uses(scope) if reference.root in renamed}:
        op.attrs = {name: _renamed(attr, renamed) for name, attr in op.attrs.items()}


def _renamed(attr: Attribute, renamed: dict[str, str]) -> Attribute:
    if isinstance(attr, SymbolRefAttr):
        return SymbolRefAttr.get(renamed.get(attr.root, attr.root), *attr.path[1:])
    return attr.with_children([_renamed(child, renamed) for child in attr.children()])
