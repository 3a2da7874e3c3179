"""Functions that let Python call any signature: every scalar travels in an 8-byte slot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyopt.dialects import llvm
from pyopt.dialects.llvm.builders import call, extract_value, gep, pack
from pyopt.ir import UNIT_ATTR, Operation, SymbolTables, Type, Value, i64
from pyopt.spec.builder import Builder


def _members(type: Type) -> Sequence[Type] | None:
    if isinstance(type, llvm.ArrayType):
        return [type.element] * type.count
    return type.fields if isinstance(type, llvm.StructType) else None


class Thunks:
    """Adds functions `void (ptr slots)` to a module."""

    def __init__(self, module: Operation) -> None:
        self.module = module
        self.symbols = SymbolTables()
        self.b = Builder()

    def _start(self, place: Operation) -> tuple[str, Value]:
        b = self.b = Builder()
        b.locate(place)
        type = llvm.FuncType(llvm.void, (llvm.ptr,))
        thunk = b.op(llvm.Func, sym_name=f"pyopt.thunk.{len(self._table)}", function_type=type)
        return self.symbols.insert(self.module, thunk), b.new_block(thunk.body, type.params).args[0]

    @property
    def _table(self) -> dict[str, Operation]:
        return self.symbols.symbols(self.module)

    def _function(self, name: str) -> llvm.Func:
        function = self._table[name]
        assert isinstance(function, llvm.Func)
        return function

    def _slots(self, base: Value) -> Iterator[Value]:
        position = 0
        while True:
            yield gep(self.b, base, i64, [position])
            position += 1

    def calling(self, callee: str) -> str:
        """It reads the arguments from the slots, and writes the results over them. Returns its name."""
        function = self._function(callee)
        name, base = self._start(function)
        slots = self._slots(base)
        arguments = [self._load(type, slots) for type in function.input_types]
        for result in self._call(function, arguments):
            self._store(result, self._slots(base))
        self.b.op(llvm.Return)
        return name

    def running_structors(self, kind: type[llvm.Structors]) -> str:
        """It runs the module's constructors, or destructors, whose lists are removed."""
        lists = [op for op in self.module.regions[0].entry.ops if isinstance(op, kind)]
        entries = [pair for op in lists for pair in zip(op.priorities, op.functions, strict=True)]
        entries.sort(key=lambda entry: entry[0])
        name, _ = self._start(self.module)
        for _, callee in entries if kind is llvm.GlobalCtors else entries[::-1]:
            function = self._function(callee)
            if function.input_types:
                raise function.error("is run at load or exit, so it cannot take arguments")
            self._call(function, [])
        self.b.op(llvm.Return)
        for op in lists:
            op.erase()
        return name

    def _call(self, function: llvm.Func, arguments: list[Value]) -> list[Value]:
        made = call(self.b, function, arguments)
        for key in "CConv", "arg_attrs", "res_attrs":
            made.set_attr(key, function.attrs.get(key))
        made.set_attr("no_inline", UNIT_ATTR)  # or the function would be compiled twice
        return made.results

    def _load(self, type: Type, slots: Iterator[Value]) -> Value:
        members = _members(type)
        if members is None:
            return self.b.value(llvm.Load, next(slots), res=type)
        return pack(self.b, type, [self._load(member, slots) for member in members])

    def _store(self, value: Value, slots: Iterator[Value]) -> None:
        members = _members(value.type)
        if members is None:
            self.b.op(llvm.Store, value, next(slots))
        for position in range(len(members or ())):
            self._store(extract_value(self.b, value, position), slots)
