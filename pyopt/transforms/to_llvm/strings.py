"""Printing a constant string."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.dialects.llvm.builders import call, gep
from pyopt.ir import DenseAttr, Operation, TensorType, i8
from pyopt.ir.attribute import to_bytes
from pyopt.ir.batching import require_whole_module
from pyopt.ir.numbered_names import NumberedNames
from pyopt.ir.symbols import nearest_symbol_table
from pyopt.transforms.to_llvm.lowering import Lowering


class _Names:
    """As in mlir-opt, the strings of all modules share one counter."""

    def __init__(self) -> None:
        self.numbered: NumberedNames | None = None
        self.symbols: dict[str, Operation] = {}

    def new(self, table: Operation, symbols: dict[str, Operation], stem: str) -> str:
        if table.block is not None:
            require_whole_module()
        self.symbols = symbols
        self.numbered = self.numbered or NumberedNames(table, self._is_taken)
        return self.numbered.new(stem)

    def _is_taken(self, name: str) -> bool:
        return name in self.symbols and not self.symbols[name].erased


def print_string(rw: Lowering, user: Operation, stem: str, text: str, printer: str) -> None:
    """Put `text` in a global that is named after `stem`, and call the function `printer` on it."""
    table = nearest_symbol_table(user.parent)
    assert table is not None
    symbols = rw.symbols.symbols(table)
    name = rw.options(_Names).new(table, symbols, stem)
    data = to_bytes(text) + b"\0"
    type = llvm.ArrayType(len(data), i8)
    with rw.saved():
        rw.at_start(table.regions[0].entry)
        symbols[name] = rw.op(
            llvm.Global,
            sym_name=name,
            global_type=type,
            constant=True,
            linkage="private",
            value=DenseAttr.from_bytes(TensorType.get([len(data)], i8), data),
        )
    address = rw.value(llvm.AddressOf, global_name=name, res=llvm.ptr)
    start = gep(rw, address, type, [0])
    call(rw, rw.function(user, printer, [llvm.ptr]), [start])
