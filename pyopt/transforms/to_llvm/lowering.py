"""The conversion that every `convert-*-to-llvm` pass runs."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Collection, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import TypeVar, cast

from mypy_extensions import mypyc_attr

from pyopt.dialects import builtin, llvm
from pyopt.dialects.dlti.layout import index_width
from pyopt.dialects.llvm.builders import index_constant
from pyopt.ir import Block, MemRefType, Operation, SymbolTables, Type, Value
from pyopt.ir.symbols import nearest_symbol_table
from pyopt.rewrite.conversion import Conversion, ConversionPattern, Target, convert
from pyopt.spec.op_table import OpTable
from pyopt.spec.registry import dialect_modules
from pyopt.transforms.to_llvm.descriptors import Descriptor
from pyopt.transforms.to_llvm.type_converter import LLVMTypes

T = TypeVar("T")

_NO_PATTERNS: OpTable[ConversionPattern] = OpTable()
_tables: dict[str, tuple[OpTable[ConversionPattern], OpTable[ConversionPattern]]] = {}


def _tables_of(dialect: str) -> tuple[OpTable[ConversionPattern], OpTable[ConversionPattern]]:
    if dialect not in _tables:
        name = "pyopt.transforms.to_llvm." + dialect
        module = import_module(name) if dialect in dialect_modules() and find_spec(name) else None
        patterns = getattr(module, "PATTERNS", _NO_PATTERNS)
        _tables[dialect] = (patterns, getattr(module, "REWRITES", _NO_PATTERNS))
    return _tables[dialect]


def has_lowering(dialect: str) -> bool:
    return _tables_of(dialect)[0] is not _NO_PATTERNS


@mypyc_attr(allow_interpreted_subclasses=True)
class Lowering(Conversion):
    """The rewriter of the patterns. `dialects` are those to lower; None is all that have patterns.

    `settings` are the options of the dialects' patterns: objects of classes that they define.
    """

    def __init__(
        self, types: LLVMTypes, dialects: Collection[str] | None, settings: Sequence[object] = ()
    ) -> None:
        super().__init__(types)
        self.types = types
        self.index = types.index
        self.dialects = dialects
        self.settings = {type(given): given for given in settings}
        self.symbols = SymbolTables(for_signatures=True)

    def patterns_for(self, op: Operation) -> list[ConversionPattern]:
        if self.dialects is not None and op.info.dialect not in self.dialects:
            return []
        return _tables_of(op.info.dialect)[0].all_for(op)

    def rewrites_for(self, op: Operation) -> list[ConversionPattern]:
        if self.dialects is not None and op.info.dialect not in self.dialects:
            return []
        return _tables_of(op.info.dialect)[1].all_for(op)

    def options(self, cls: builtins.type[T]) -> T:
        """The settings of that class, or its defaults."""
        if cls not in self.settings:
            self.settings[cls] = cls()
        return cast("T", self.settings[cls])

    def type(self, type: Type) -> Type:
        """The LLVM type of one that is known to have one, such as an operand's."""
        converted = self.types.convert(type)
        assert converted is not None, f"{type} has no LLVM type"
        return converted

    def index_constant(self, number: int) -> Value:
        return index_constant(self, number, self.index)

    def descriptor(self, memref: Value) -> Descriptor:
        """Of a ranked memref operand of the old op."""
        return Descriptor(self, self.converted(memref))

    def element_pointer(
        self, memref: Value, indices: Sequence[Value], flags: str = "none"
    ) -> Value:
        """The address of `memref[indices]`, which are operands of the old op."""
        type = memref.type
        assert isinstance(type, MemRefType)
        subscripts = self.converted_all(indices)
        return self.descriptor(memref).element(type, self.type(type.element), subscripts, flags)

    def function(
        self,
        user: Operation,
        name: str,
        params: Sequence[Type],
        result: Type = llvm.void,
        variadic: bool = False,
        place: Callable[[Block], None] | None = None,
    ) -> llvm.Func:
        """The function `name` of the module around `user`, which is declared if it is missing.

        That is at the module's start, unless `place` moves the builder elsewhere in its block.
        """
        table = nearest_symbol_table(user.parent)
        assert table is not None
        wanted = llvm.FuncType(result, tuple(params), variadic)
        symbols = self.symbols.symbols(table)
        found = symbols.get(name)
        if found is None or found.erased:
            with self.saved():
                if place is None:
                    self.at_start(table.regions[0].entry)
                    self.locate(table)
                else:
                    place(table.regions[0].entry)
                found = symbols[name] = self.op(llvm.Func, sym_name=name, function_type=wanted)
        if isinstance(found, llvm.Func) and found.function_type is wanted:
            return found
        have = found.attrs.get("function_type")
        clash = f"redefinition of function '{name}' of different type '{wanted}' is prohibited"
        if not isinstance(found, llvm.Func):
            clash = (
                f"the lowering needs '{name}' to be an llvm.func of type '{wanted}', not '{have}'"
            )
        raise found.plain_error(clash)


def llvm_types(op: Operation, index_bitwidth: int = 0, bare_pointers: bool = False) -> LLVMTypes:
    """An `index_bitwidth` of 0 takes the width from the data layout at `op`."""
    return LLVMTypes(index_bitwidth or index_width(op), bare_pointers)


def llvm_target() -> Target:
    return Target(legal=["llvm", builtin.UnrealizedConversionCast])


def lower_to_llvm(op: Operation, dialect: str, *settings: object, index_bitwidth: int = 0) -> None:
    """Lower what can be lowered of one dialect. Casts are left where its ops meet others."""
    convert(op, llvm_target(), Lowering(llvm_types(op, index_bitwidth), [dialect], settings))
