"""Which functions tell their callers who owns the buffers that they return."""

from __future__ import annotations

from pyopt.analysis.copies import Copies
from pyopt.dialects import func
from pyopt.dialects.bufferization.attributes import MANUAL_DEALLOCATION
from pyopt.ir.clone import clone_op
from pyopt.ir.core import Operation, Value
from pyopt.ir.reports import remark_passed
from pyopt.ir.symbols import SymbolTables, nearest_symbol_table, symbol_uses, symbol_visibility


class Boundaries:
    """Without `callers_own`, a function returns buffers as they are, and no caller frees them."""

    is_strict = True
    """Whether to refuse all that mlir-opt does: cycles, switches, frees and unknown effects."""

    def __init__(self, root: Operation, dynamic: bool, callers_own: bool = True) -> None:
        self.callers_own = callers_own
        self._dynamic = dynamic
        self._tables = SymbolTables()
        self._fixed_types: dict[Operation, set[str]] = {}
        self._sharing: set[Operation] = set()
        if not isinstance(root, func.Func):
            for function in Copies().sharing_functions(root):
                self._keep_sharing(function)
        self.functions = _definitions(root)

    def _keep_sharing(self, function: Operation) -> None:
        """Its callers rely on getting no copy. If its type cannot change, they get a private twin."""
        assert isinstance(function, func.Func)
        table = nearest_symbol_table(function)
        assert table is not None
        remark_passed(function, "returns ownership flags: its callers would notice a copy")
        if not self._may_change_type(function):
            name, twin = function.sym_name, clone_op(function, {})
            assert isinstance(twin, func.Func)
            twin.update(sym_visibility="private")
            self._tables.insert(table, twin, function.next_op)
            for user, _ in symbol_uses(table):
                if isinstance(user, func.Call) and user.callee == name:
                    user.update(callee=twin.sym_name)
            function = twin
        self._sharing.add(function)

    def is_manual(self, op: Operation, buffer: Value) -> bool:
        """Whether a buffer that `op` makes is left for the program to free."""
        return MANUAL_DEALLOCATION in op.attrs

    def caller_owns(self, position: int) -> bool:
        return self.callers_own

    def returns_ownership(self, function: Operation | None) -> bool:
        if not isinstance(function, func.Func) or function.is_declaration:
            return False
        return function in self._sharing or (self._dynamic and self._may_change_type(function))

    def receives_ownership(self, call: Operation) -> bool:
        if not ((self._dynamic or self._sharing) and isinstance(call, func.Call)):
            return False
        return self.returns_ownership(self._tables.lookup(call, call.callee))

    def _may_change_type(self, function: func.Func) -> bool:
        """Whether only direct calls refer to it."""
        table = nearest_symbol_table(function)
        if table is None or symbol_visibility(function) != "private":
            return False
        if table not in self._fixed_types:
            self._fixed_types[table] = {
                name.root for user, name in symbol_uses(table) if not isinstance(user, func.Call)
            }
        return function.sym_name not in self._fixed_types[table]


def _definitions(op: Operation) -> list[Operation]:
    if isinstance(op, func.Func):
        return [] if op.is_declaration else [op]
    children = [child for region in op.regions for block in region.blocks for child in block.ops]
    return [function for child in children for function in _definitions(child)]
