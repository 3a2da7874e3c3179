"""Which functions tell their callers who owns the buffers that they return."""

from __future__ import annotations

from pyopt.dialects import func
from pyopt.ir.core import Operation
from pyopt.ir.symbols import SymbolTables, nearest_symbol_table, symbol_uses, symbol_visibility


class Boundaries:
    def __init__(self, root: Operation, dynamic: bool) -> None:
        self.functions = _definitions(root)
        self._dynamic = dynamic
        self._tables = SymbolTables()
        self._fixed_types: dict[Operation, set[str]] = {}

    def returns_ownership(self, function: Operation | None) -> bool:
        if not (self._dynamic and isinstance(function, func.Func)) or function.is_declaration:
            return False
        return symbol_visibility(function) == "private" and not self._has_fixed_type(function)

    def receives_ownership(self, call: Operation) -> bool:
        if not (self._dynamic and isinstance(call, func.Call)):
            return False
        return self.returns_ownership(self._tables.lookup(call, call.callee))

    def _has_fixed_type(self, function: func.Func) -> bool:
        """Whether anything but a direct call refers to it."""
        table = nearest_symbol_table(function)
        if table is None:
            return True
        if table not in self._fixed_types:
            self._fixed_types[table] = {
                name.root for user, name in symbol_uses(table) if not isinstance(user, func.Call)
            }
        return function.sym_name in self._fixed_types[table]


def _definitions(op: Operation) -> list[Operation]:
    if isinstance(op, func.Func):
        return [] if op.is_declaration else [op]
    children = [child for region in op.regions for block in region.blocks for child in block.ops]
    return [function for child in children for function in _definitions(child)]
