"""Replacing an op by a call to the C library."""

from pyopt.dialects import func
from pyopt.ir import UNKNOWN_LOC, Attribute, FunctionType, Operation, SymbolTables, Type, f32, f64
from pyopt.ir.symbols import nearest_symbol_table
from pyopt.rewrite.conversion import Conversion, ConversionPattern
from pyopt.spec.op_table import OpTable


class LibraryCalls(Conversion):
    """`declaration_attrs` go on each function that it declares."""

    def __init__(
        self, rewrites: OpTable[ConversionPattern], declaration_attrs: dict[str, Attribute]
    ) -> None:
        super().__init__(rewrites=rewrites)
        self.declaration_attrs = declaration_attrs
        self.symbols = SymbolTables()

    def replace_with_call(self, op: Operation, stem: str, real: Type) -> bool:
        """Calls `stem` if `real` is f64, and `stem` with an `f` if it is f32."""
        if real not in (f32, f64):
            return False
        name = stem + "f" if real is f32 else stem
        self._declare(op, name, FunctionType.get(op.operand_types, op.result_types))
        self.replace_with(op, func.Call, op.operands, callee=name, outputs=op.result_types)
        return True

    def _declare(self, user: Operation, name: str, type: FunctionType) -> None:
        table = nearest_symbol_table(user)
        assert table is not None
        symbols = self.symbols.symbols(table)
        found = symbols.get(name)
        if found is None or found.erased:
            with self.saved():
                self.at_start(table.regions[0].entry)
                self.locate(UNKNOWN_LOC)
                symbols[name] = self.op(
                    func.Func,
                    sym_name=name,
                    function_type=type,
                    sym_visibility="private",
                    attrs=self.declaration_attrs,
                )
        elif not (isinstance(found, func.Func) and found.function_type is type):
            needs = f"needs the C library's '{name}', of type '{type}'"
            raise user.error(f"{needs}, but that name is taken").note(found.loc, "by this symbol")
