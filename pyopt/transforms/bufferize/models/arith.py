from __future__ import annotations

from pyopt.dialects import arith, memref
from pyopt.dialects._shaped import memref_type, tensor_type
from pyopt.ir import Attribute, MemRefType, Operation, Use, Value, i1
from pyopt.ir.numbered_names import NumberedNames
from pyopt.ir.symbols import nearest_symbol_table
from pyopt.spec.builder import Builder
from pyopt.transforms.bufferize.buffer_types import BufferTypes, plain_buffer
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import ONE_OF, Access, Model, models
from pyopt.transforms.bufferize.models._shared import View
from pyopt.transforms.bufferize.rewriter import Bufferizer


class _Globals:
    """The constant globals of one module, by what they hold."""

    def __init__(self, module: Operation, symbols: dict[str, Operation]) -> None:
        self.block = module.regions[0].entry
        self.symbols = symbols
        self.numbered = NumberedNames(module, symbols.__contains__, backwards=True)
        self.names: dict[tuple[Attribute | None, MemRefType, int], str] = {}
        for op in self.block.ops:
            if isinstance(op, memref.Global) and op.constant:
                self.names.setdefault((op.initial_value, op.type, op.alignment or 0), op.sym_name)

    def holding(self, constant: arith.Constant, type: MemRefType, alignment: int) -> str:
        key = (constant.value, type, alignment)
        if key not in self.names:
            stem = f"__constant_{'x'.join(map(str, type.shape))}x{type.element}"
            name = self.names[key] = self.numbered.new(stem, key)
            b = Builder(constant)
            b.at_start(self.block)
            self.symbols[name] = b.op(
                memref.Global,
                sym_name=name,
                sym_visibility="private",
                type=type,
                initial_value=constant.value,
                constant=True,
                alignment=alignment or None,
            )
        return self.names[key]


@models(arith.Constant)
class Constant(Model[arith.Constant]):
    def is_writable(self, op: arith.Constant, value: Value, flow: Flow) -> bool:
        return False

    def bufferize(self, op: arith.Constant, rw: Bufferizer) -> None:
        """arith.constant dense<...> -> memref.get_global @__constant_4xf32"""
        type = plain_buffer(op.result.type, rw.types.default_space(op.result))
        module = nearest_symbol_table(op)
        if module is None or not type.is_static:
            raise op.error("needs a static shape, and a module to put its elements in")
        caches, key = rw.context.caches, (_Globals, module)
        if key not in caches:
            caches[key] = _Globals(module, rw.context.tables.symbols(module))
        name = caches[key].holding(op, type, rw.options.alignment)
        rw.finish(op, [rw.value(memref.GetGlobal, symbol=name, result=type)])


@models(arith.IndexCast)
class IndexCast(View[arith.IndexCast]):
    def buffer_type(
        self, op: arith.IndexCast, value: Value, types: BufferTypes
    ) -> MemRefType | Value:
        return types.of(op.operands[0]).with_element(tensor_type(value).element)

    def bufferize(self, op: arith.IndexCast, rw: Bufferizer) -> None:
        rw.use_buffers(op)
        element = tensor_type(op.results[0]).element
        rw.retype(op.results[0], memref_type(op.operands[0]).with_element(element))


@models(arith.Select)
class Select(Model[arith.Select]):
    def access(self, op: arith.Select, use: Use, flow: Flow) -> Access:
        return Access(aliases=op.results, relation=ONE_OF) if use.index else Access(True)

    def buffer_type(self, op: arith.Select, value: Value, types: BufferTypes) -> MemRefType | Value:
        type = types.common(value, map(types.of, op.operands[1:]))
        if type is None:
            raise op.plain_error("inconsistent memory space on true/false operands")
        return type

    def bufferize(self, op: arith.Select, rw: Bufferizer) -> None:
        if op.condition.type is not i1:
            error = op.error("only i1 condition values are supported")
            raise error.hint("run --convert-elementwise-to-linalg first")
        buffers = [rw.buffer(value) for value in op.operands[1:]]
        type = rw.types.of(op.result)
        choices = [rw.cast(buffer, type) for buffer in buffers]
        rw.finish(op, [rw.value(arith.Select, op.condition, *choices)])
