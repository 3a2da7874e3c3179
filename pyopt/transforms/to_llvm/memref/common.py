"""What the memref patterns share."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import llvm
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.llvm.builders import gep, index_constant
from pyopt.ir import Type, Value, i64
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.mixed import Mixed
from pyopt.spec.op_table import OpTable
from pyopt.transforms.to_llvm.descriptors import UnrankedDescriptor
from pyopt.transforms.to_llvm.lowering import Lowering

PATTERNS: OpTable[ConversionPattern] = OpTable()


def converted_mixed(rw: Lowering, items: Sequence[Mixed]) -> list[Mixed]:
    return [item if isinstance(item, int) else rw.converted(item) for item in items]


def byte_count(rw: Lowering, element: Type, count: Mixed = 1, pointer: Type = llvm.ptr) -> Value:
    """The size of `count` elements: the address of the one after them, in an array at 0."""
    end = gep(rw, rw.value(llvm.Zero, res=pointer), rw.type(element), [count])
    return rw.value(llvm.PtrToInt, end, res=rw.index)


def pointer_type(rw: Lowering, memref: Value) -> Type:
    return rw.types.pointer(memref_type(memref)) or llvm.ptr


def on_stack(rw: Lowering, value: Value, one: Value | None = None) -> Value:
    """A pointer to a copy of `value`."""
    count = one or index_constant(rw, 1, i64)
    slot = rw.value(llvm.Alloca, count, elem_type=value.type, res=llvm.ptr)
    rw.op(llvm.Store, value, slot)
    return slot


def header_slot(rw: Lowering, descriptor: Value, pointer: Type, field: int) -> Value:
    """The address of either pointer, or of the offset, in a ranked descriptor of any rank."""
    return gep(rw, descriptor, pointer, [field]) if field else descriptor


def header_fields(rw: Lowering, memref: Value, fields: Sequence[int]) -> list[Value]:
    """Of a memref operand, ranked or not: any of ALLOCATED, ALIGNED and OFFSET."""
    if memref_type(memref).ranked:
        return [rw.descriptor(memref).get(field) for field in fields]
    descriptor = UnrankedDescriptor(rw, rw.converted(memref)).pointer()
    pointer = pointer_type(rw, memref)
    types = (pointer, pointer, rw.index)
    return [
        rw.value(llvm.Load, header_slot(rw, descriptor, pointer, field), res=types[field])
        for field in fields
    ]
