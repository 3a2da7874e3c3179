"""The functions that a pass adds to a module, each made once."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import func
from pyopt.dialects.scf.builders import Yielded
from pyopt.ir import UNIT_ATTR, FunctionType, Operation, SymbolTables, Type, Value, types_of
from pyopt.ir.batching import note_helper
from pyopt.ir.symbols import nearest_symbol_table
from pyopt.spec.builder import Builder


class Functions:
    def __init__(self, backwards: bool = False) -> None:
        self.backwards = backwards  # whether the pass takes the module's functions last to first
        self.tables = SymbolTables()

    def call_external(
        self,
        b: Builder,
        name: str,
        arguments: Sequence[Value],
        results: Sequence[Type] = (),
        c_interface: bool = False,
    ) -> list[Value]:
        """It is declared at the top of the module."""
        table = _module_around(b)
        if name not in self.tables.symbols(table):
            top = Builder()
            top.locate(table)
            top.at_start(table.regions[0].entry)
            function = self._add(top, table, name, arguments, results)
            function.set_attr("llvm.emit_c_interface", UNIT_ATTR if c_interface else None)
        return b.op(func.Call, list(arguments), callee=name, outputs=list(results)).results

    def call_helper(
        self,
        b: Builder,
        name: str,
        arguments: Sequence[Value],
        results: Sequence[Type],
        body: Callable[..., Yielded],
    ) -> list[Value]:
        """`body(*parameters)` defines it, just before the first function that calls it."""
        table = _module_around(b)
        if name not in self.tables.symbols(table):
            with b.saved():
                assert b.block is not None
                caller = table.regions[0].entry.ancestor_of(b.block.parent) or b.anchor
                b.block, b.anchor = table.regions[0].entry, caller
                function = self._add(b, table, name, arguments, results)
                note_helper(table, name, self.backwards)
                entry = b.new_block(function.body, types_of(arguments))
                b.op(func.Return, list(body(*entry.args) or ()))
        return b.op(func.Call, list(arguments), callee=name, outputs=list(results)).results

    def _add(
        self,
        b: Builder,
        table: Operation,
        name: str,
        arguments: Sequence[Value],
        results: Sequence[Type],
    ) -> func.Func:
        signature = FunctionType.get(types_of(arguments), results)
        function = b.op(func.Func, sym_name=name, function_type=signature, sym_visibility="private")
        self.tables.symbols(table)[name] = function
        return function


def _module_around(b: Builder) -> Operation:
    assert b.block is not None
    table = nearest_symbol_table(b.block.parent)
    assert table is not None
    return table
