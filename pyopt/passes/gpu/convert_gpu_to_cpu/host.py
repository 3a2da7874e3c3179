"""The gpu ops that need no thread, and the async dialect."""

from collections.abc import Callable
from typing import Any

from pyopt.dialects import arith, async_, builtin, func, gpu, llvm, memref
from pyopt.dialects.llvm.builders import call
from pyopt.dialects.memref.builders import mixed_sizes
from pyopt.dialects.scf.builders import build_loop_nest
from pyopt.ir import (
    FloatType,
    IntegerType,
    Operation,
    Region,
    StringAttr,
    SymbolTables,
    Value,
    f64,
    i1,
    i8,
    i32,
    i64,
    index,
)
from pyopt.ir.attribute import to_bytes
from pyopt.passes.gpu.convert_gpu_to_cpu.code import Code
from pyopt.spec.op_table import OpTable

_LOWERINGS: OpTable[Callable[[Code, Any], list[Value] | None]] = OpTable()
"""Each gives the values of the op's first results, or None to leave it. The rest are placeholders."""


def replace_op(c: Code, op: Operation, values: list[Value]) -> None:
    op.replace_uses(values + [c.flag(True) for _ in op.results[len(values) :]])
    op.erase()


def lower_host_ops(module: Operation) -> None:
    lowerings = OpTable(_LOWERINGS)
    lowerings.add(_Printer(module).lower, gpu.Printf)
    for op in module.walk_post():
        lower = lowerings.first_for(op)
        if lower is not None:
            c = Code(op)
            values = lower(c, op)
            if values is not None:
                replace_op(c, op, values)


@_LOWERINGS.on(gpu.Wait, gpu.HostMapping, gpu.SetDefaultDevice, async_.CreateGroup, async_.AwaitAll)
def _nothing_to_do(c: Code, op: Operation) -> list[Value]:
    return []


@_LOWERINGS.on(gpu.Alloc)
def _allocate(c: Code, op: gpu.Alloc) -> list[Value]:
    return [c.value(memref.Alloc, op.dynamic_sizes, op.symbol_operands, memref=op.memref.type)]


@_LOWERINGS.on(gpu.Dealloc)
def _free(c: Code, op: gpu.Dealloc) -> list[Value]:
    return c.op(memref.Dealloc, op.memref).results


@_LOWERINGS.on(gpu.Memcpy)
def _copy(c: Code, op: gpu.Memcpy) -> list[Value]:
    return c.op(memref.Copy, op.src, op.dst).results


@_LOWERINGS.on(gpu.Memset)
def _fill(c: Code, op: gpu.Memset) -> list[Value]:
    ends = [c.index(size) for size in mixed_sizes(c, op.dst)]
    starts, steps = [c.index(0)] * len(ends), [c.index(1)] * len(ends)
    build_loop_nest(c, starts, ends, steps, (), lambda _, at, __: c.store(op.value, op.dst, *at))
    return []


@_LOWERINGS.on(memref.MemorySpaceCast)
def _same_space(c: Code, op: memref.MemorySpaceCast) -> list[Value] | None:
    return op.operands[:1] if op.operand_types == op.result_types else None


@_LOWERINGS.on(async_.Execute)
def _execute_now(c: Code, op: async_.Execute) -> list[Value]:
    for arg, value in zip(op.body.args, op.body_operands, strict=True):
        arg.replace_uses(value)
    for inner in op.body.body_ops:
        inner.move_before(op)
    return [c.flag(True), *op.body.terminator.operands]


@_LOWERINGS.on(async_.Await)
def _await(c: Code, op: async_.Await) -> list[Value]:
    return op.operands[: len(op.results)]


@_LOWERINGS.on(async_.AddToGroup)
def _join_group(c: Code, op: async_.AddToGroup) -> list[Value] | None:
    return None if op.is_used else [c.index(0)]


@_LOWERINGS.on(async_.Return)
def _return(c: Code, op: async_.Return) -> list[Value]:
    function = op.parent
    assert isinstance(function, async_.Func)
    token = [c.flag(True)] * (len(function.output_types) - len(op.operands))
    return c.op(func.Return, token + op.operands).results


@_LOWERINGS.on(async_.Call)
def _call(c: Code, op: async_.Call) -> list[Value]:
    return c.generic(func.Call.op_info, op.operands, op.result_types, op.attrs).results


@_LOWERINGS.on(async_.Func)
def _function(c: Code, op: async_.Func) -> list[Value]:
    body = Region()
    body.take_blocks(op.body)
    return c.generic(func.Func.op_info, [], [], op.attrs, [body]).results


class _Printer:
    """gpu.printf, as a call to C's printf."""

    def __init__(self, module: Operation) -> None:
        self.module = module
        self.tables = SymbolTables()
        self.formats: dict[str, str] = {}

    def lower(self, c: Code, op: gpu.Printf) -> list[Value]:
        address = c.value(llvm.AddressOf, global_name=self._format(op), res=llvm.ptr)
        call(c, self._printf(op), [address, *[_promoted(c, value) for value in op.args]])
        return []

    def _printf(self, user: Operation) -> llvm.Func:
        type = llvm.FuncType(i32, (llvm.ptr,), True)
        known = self.tables.lookup(self.module, "printf")
        if known is None:
            known = Code().op(llvm.Func, sym_name="printf", function_type=type)
            self.tables.insert(self.module, known)
        if not (isinstance(known, llvm.Func) and known.function_type is type):
            raise user.error("needs C's printf, and the program's own @printf has another type")
        return known

    def _format(self, op: gpu.Printf) -> str:
        if op.format not in self.formats:
            text = Code().op(
                llvm.Global,
                sym_name=f"gpu.format.{len(self.formats)}",
                global_type=llvm.ArrayType(len(to_bytes(op.format)) + 1, i8),
                constant=True,
                linkage="private",
                value=StringAttr.get(op.format + "\0"),
            )
            self.formats[op.format] = self.tables.insert(self.module, text)
        return self.formats[op.format]


def _promoted(c: Code, value: Value) -> Value:
    """As C passes it to a variadic function."""
    type = value.type
    if type is index:
        return c.value(arith.IndexCast, value, out=i64)
    if isinstance(type, FloatType):
        return c.value(arith.ExtF, value, out=f64) if type.width < 64 else value
    assert isinstance(type, IntegerType)
    signless = IntegerType.get(type.width)
    if type is not signless:
        value = c.value(builtin.UnrealizedConversionCast, [value], outputs=[signless])
    if type.width >= 32:
        return value
    return c.value(arith.ExtUI if type is i1 or type.is_unsigned else arith.ExtSI, value, out=i32)
