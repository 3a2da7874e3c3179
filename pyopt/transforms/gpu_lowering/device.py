"""The conversion of a gpu.module, whatever its device."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import ClassVar

from pyopt.dialects import cf, func, gpu, llvm, nvvm
from pyopt.dialects.dlti.layout import index_width
from pyopt.dialects.llvm.builders import constant, gep
from pyopt.ir import UNIT_ATTR, Attribute, Operation, StringAttr, Type, Value, i8, i32
from pyopt.ir.attribute import to_bytes
from pyopt.ir.symbols import nearest_symbol_table
from pyopt.rewrite.conversion import ConversionPattern, Target, convert
from pyopt.rewrite.greedy import apply_greedily
from pyopt.spec.op_table import OpTable
from pyopt.transforms.gpu_lowering.preparation import EXPANSIONS
from pyopt.transforms.to_llvm.casting import resize_integer
from pyopt.transforms.to_llvm.func.c_interface import C_INTERFACE
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.type_converter import LLVMTypes

SHARED_PATTERNS: OpTable[ConversionPattern] = OpTable()
WORKGROUP_SPACE = 3


class DeviceLowering(Lowering):
    """Tries the device's patterns, and then those of `dialects` to llvm."""

    dialect: ClassVar[str]
    device_patterns: ClassVar[OpTable[ConversionPattern]]
    registers: ClassVar[Mapping[type[Operation], str]]
    """For each query along an axis, the op that answers it, less its axis."""
    private_space: ClassVar[int]
    dynamic_memory_alignment: ClassVar[int | None] = None
    types_class: ClassVar[type[LLVMTypes]] = LLVMTypes

    def __init__(
        self,
        module: Operation,
        index_bitwidth: int = 0,
        bare_pointers: bool = False,
        dialects: Collection[str] | None = None,
    ) -> None:
        width = index_bitwidth or index_width(module)
        super().__init__(self.types_class(width, bare_pointers, self._space_number), dialects)
        self.module = module
        self.expansions = EXPANSIONS
        self._strings: dict[tuple[str, int], llvm.Global] = {}
        self._suffixes: dict[str, int] = {}

    def _space_number(self, space: Attribute) -> int | None:
        if isinstance(space, gpu.AddressSpace):
            return {"global": 1, "workgroup": WORKGROUP_SPACE}.get(space.value, self.private_space)
        return nvvm.ADDRESS_SPACES[space.value] if isinstance(space, nvvm.MemorySpace) else None

    def patterns_for(self, op: Operation) -> list[ConversionPattern]:
        own = self.device_patterns.all_for(op)
        return own if isinstance(op, cf.Assert) else own + super().patterns_for(op)

    def kernel_attrs(self, kernel: gpu.Func) -> dict[str, Attribute]:
        """What marks a kernel for the device."""
        raise NotImplementedError

    def fail_assertion(self, op: cf.Assert) -> None:
        """Make the ops that stop the kernel."""
        raise NotImplementedError

    def prepare(self) -> None:
        """Expand the ops that have no pattern of their own."""
        for function in self.module.regions[0].entry.ops:
            if isinstance(function, func.Func):
                function.set_attr(C_INTERFACE, UNIT_ATTR)
        apply_greedily(self.module, self.expansions)

    def run(self) -> None:
        self.prepare()
        self.convert()

    def convert(self) -> None:
        target = Target(["llvm", self.dialect, gpu.Module, gpu.Yield], illegal=["gpu", func.Func])
        convert(self.module, target, self)

    # What patterns share

    def i32(self, number: int) -> Value:
        return constant(self, number, i32)

    def as_index(self, number: Value) -> Value:
        return resize_integer(self, number, self.index)

    def add_global(self, user: Operation, stem: str, type: Type, **fields: object) -> llvm.Global:
        """An internal one at the start of the module, named `stem` and a number."""
        table = nearest_symbol_table(user.parent)
        assert table is not None
        name = self.unused_name(table, stem)
        with self.saved():
            self.at_start(table.regions[0].entry)
            new = self.op(
                llvm.Global, sym_name=name, global_type=type, linkage="internal", **fields
            )
        self.symbols.symbols(table)[name] = new
        return new

    def unused_name(self, table: Operation, stem: str) -> str:
        number = self._suffixes.get(stem, 0)
        while f"{stem}{number}" in self.symbols.symbols(table):
            number += 1
        self._suffixes[stem] = number + 1
        return f"{stem}{number}"

    def address(self, variable: llvm.Global) -> Value:
        """Of a global array's first element."""
        pointer = llvm.PointerType(variable.addr_space)
        start = self.value(llvm.AddressOf, global_name=variable.sym_name, res=pointer)
        return gep(self, start, variable.global_type, [0, 0])

    def string(self, user: Operation, stem: str, text: str, space: int = 0) -> Value:
        """The address of `text` with a zero after it. Equal texts share a global."""
        variable = self._strings.get((text, space))
        if variable is None or variable.erased:
            type = llvm.ArrayType(len(to_bytes(text)) + 1, i8)
            value = StringAttr.get(text + "\0")
            variable = self.add_global(
                user, stem, type, constant=True, value=value, addr_space=space
            )
            self._strings[text, space] = variable
        return self.address(variable)
