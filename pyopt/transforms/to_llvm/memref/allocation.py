"""Buffers on the heap, on the stack and in globals."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from pyopt.dialects import llvm, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.llvm.builders import call, gep, index_constant
from pyopt.ir import (
    DYNAMIC,
    UNIT_ATTR,
    DenseAttr,
    Diagnostic,
    FloatType,
    MemRefType,
    Operation,
    Type,
    Value,
    emit,
    i64,
    index,
    is_signless_integer,
    to_signed,
)
from pyopt.ir.strides import has_identity_layout
from pyopt.ir.symbols import symbol_visibility
from pyopt.spec.mixed import Mixed
from pyopt.transforms.to_llvm.casting import in_space
from pyopt.transforms.to_llvm.descriptors import ALLOCATED, SIZES, STRIDES, Descriptor, field_types
from pyopt.transforms.to_llvm.layout import byte_size
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.memref.common import (
    PATTERNS,
    byte_count,
    converted_mixed,
    header_fields,
    pointer_type,
)

_MALLOC_ALIGNMENT = 16
_NOT_FREEABLE = 0xDEADBEEF
"""The allocated pointer of a global, so that freeing one crashes recognisably."""


class Allocator(NamedTuple):
    """Which functions give and take heap memory."""

    aligned: bool = False
    generic: bool = False


class Extent(NamedTuple):
    """Of a row-major buffer."""

    sizes: list[Value]
    strides: list[Value]
    elements: Value


def row_major_extent(rw: Lowering, type: MemRefType, given: Sequence[Mixed]) -> Extent:
    sizes = [rw.index_constant(n) if isinstance(n, int) else n for n in converted_mixed(rw, given)]
    running, known = rw.index_constant(1), 1
    strides = []
    for size, static in zip(sizes[::-1], type.shape[::-1], strict=True):
        strides.append(running)
        is_first = known == 1
        known = DYNAMIC if DYNAMIC in (known, static) else to_signed(known * static, 64)
        if is_first:
            running = size
        elif known == DYNAMIC:
            running = rw.value(llvm.Mul, running, size)
        else:
            running = rw.index_constant(known)
    return Extent(sizes, strides[::-1], running)


def describe(
    rw: Lowering, op: Operation, allocated: Value, aligned: Value, extent: Extent, *rest: Value
) -> bool:
    """Replace the memref that `op` makes by its descriptor, and any other results by `rest`."""
    descriptor = Descriptor.poison(rw, rw.type(op.results[0].type))
    descriptor.set_allocated(allocated)
    descriptor.set_aligned(aligned)
    descriptor.set_offset(0)
    for field, values in (SIZES, extent.sizes), (STRIDES, extent.strides):
        for dim, value in enumerate(values):
            descriptor.put(value, field, dim)
    rw.replace(op, [descriptor.value, *rest])
    return True


def is_plain(rw: Lowering, type: MemRefType) -> bool:
    return has_identity_layout(type) and rw.types.convert(type) is not None


def _heap_function(
    rw: Lowering, op: Operation, name: str, params: list[Type], result: Type
) -> llvm.Func | None:
    """None, with an error, if the module declares it with another type."""
    if rw.options(Allocator).generic:
        name = "_mlir_memref_to_llvm_" + name.removeprefix("m")
    found = rw.symbols.lookup(op, name)
    if isinstance(found, llvm.Func) and found.function_type is not llvm.FuncType(
        result, (*params,)
    ):
        clash = f"reserved function '{name}' of different type '{found.function_type}'"
        emit(Diagnostic("error", found.loc, f"redefinition of {clash} is prohibited", found))
        return None
    return rw.function(op, name, params, result)


def _round_up(rw: Lowering, number: Value, multiple: Value) -> Value:
    bumped = rw.value(llvm.Add, number, rw.value(llvm.Sub, multiple, rw.index_constant(1)))
    return rw.value(llvm.Sub, bumped, rw.value(llvm.URem, bumped, multiple))


@PATTERNS.on(memref.Alloc)
def lower_alloc(op: memref.Alloc, rw: Lowering) -> bool:
    if not is_plain(rw, op.type):
        return False
    aligned = rw.options(Allocator).aligned
    name = "aligned_alloc" if aligned else "malloc"
    function = _heap_function(rw, op, name, [rw.index] * (1 + aligned), llvm.ptr)
    if function is None:
        return False
    extent = row_major_extent(rw, op.type, op.mixed_sizes)
    size = byte_count(rw, op.type.element, extent.elements)
    allocate = _allocate_aligned if aligned else _allocate_padded
    return describe(rw, op, *allocate(rw, op, function, size), extent)


def needs_alignment(op: memref.Alloc) -> bool:
    """More of it than malloc gives."""
    element = op.type.element
    is_scalar = is_signless_integer(element) or element is index or isinstance(element, FloatType)
    return bool(op.alignment) or not is_scalar


def _allocate_padded(
    rw: Lowering, op: memref.Alloc, malloc: llvm.Func, size: Value
) -> tuple[Value, Value]:
    """malloc(size + alignment), and the first aligned address in that."""
    pointer = pointer_type(rw, op.memref)
    if not needs_alignment(op):
        allocated = in_space(rw, call(rw, malloc, [size]).results[0], pointer)
        return allocated, allocated
    alignment = rw.index_constant(op.alignment) if op.alignment else byte_count(rw, op.type.element)
    memory = call(rw, malloc, [rw.value(llvm.Add, size, alignment)]).results[0]
    allocated = in_space(rw, memory, pointer)
    address = _round_up(rw, rw.value(llvm.PtrToInt, allocated, res=rw.index), alignment)
    return allocated, rw.value(llvm.IntToPtr, address, res=pointer)


def _allocate_aligned(
    rw: Lowering, op: memref.Alloc, aligned_alloc: llvm.Func, size: Value
) -> tuple[Value, Value]:
    """aligned_alloc needs a size that is a multiple of the alignment."""
    element = rw.type(op.type.element)
    parts = field_types(element) if isinstance(op.type.element, MemRefType) else [element]
    element_bytes = sum(map(byte_size, parts))
    boundary = op.alignment or max(_MALLOC_ALIGNMENT, 1 << (element_bytes - 1).bit_length())
    alignment = rw.index_constant(boundary)
    if element_bytes * prod([n for n in op.type.shape if n != DYNAMIC]) % boundary:
        size = _round_up(rw, size, alignment)
    memory = call(rw, aligned_alloc, [alignment, size]).results[0]
    allocated = in_space(rw, memory, pointer_type(rw, op.memref))
    return allocated, allocated


@PATTERNS.on(memref.Alloca)
def lower_alloca(op: memref.Alloca, rw: Lowering) -> bool:
    if not is_plain(rw, op.type):
        return False
    extent = row_major_extent(rw, op.type, op.mixed_sizes)
    memory = rw.value(
        llvm.Alloca,
        extent.elements,
        elem_type=rw.type(op.type.element),
        alignment=op.alignment,
        res=pointer_type(rw, op.memref),
    )
    return describe(rw, op, memory, memory, extent)


@PATTERNS.on(memref.Dealloc)
def lower_dealloc(op: memref.Dealloc, rw: Lowering) -> bool:
    free = _heap_function(rw, op, "free", [llvm.ptr], llvm.void)
    if free is None:
        return False
    (allocated,) = header_fields(rw, op.memref, [ALLOCATED])
    rw.replace(op, call(rw, free, [in_space(rw, allocated, llvm.ptr)]))
    return True


def _nested_arrays(rw: Lowering, type: MemRefType) -> Type:
    nested = rw.type(type.element)
    for size in reversed(type.shape):
        nested = llvm.ArrayType(size, nested)
    return nested


@PATTERNS.on(memref.Global)
def lower_global(op: memref.Global, rw: Lowering) -> bool:
    pointer, value = rw.types.pointer(op.type), op.initial_value
    if not is_plain(rw, op.type) or pointer is None:
        return False
    if isinstance(value, DenseAttr) and not op.type.rank:
        value = value.element(0)
    variable = rw.replace_with(
        op,
        llvm.Global,
        sym_name=op.sym_name,
        global_type=_nested_arrays(rw, op.type),
        constant=op.constant,
        linkage="external" if symbol_visibility(op) == "public" else "private",
        value=None if value is UNIT_ATTR else value,
        alignment=op.alignment,
        addr_space=pointer.space,
    )
    if value is UNIT_ATTR:
        rw.new_block(variable.initializer)
        rw.op(llvm.Return, rw.value(llvm.Undef, res=variable.global_type))
    return True


@PATTERNS.on(memref.GetGlobal)
def lower_get_global(op: memref.GetGlobal, rw: Lowering) -> bool:
    type, pointer = memref_type(op.result), pointer_type(rw, op.result)
    if not is_plain(rw, type):
        return False
    extent = row_major_extent(rw, type, type.shape)
    byte_count(rw, type.element, extent.elements)  # unused, but in mlir-opt's output
    address = rw.value(llvm.AddressOf, global_name=op.symbol, res=pointer)
    first = gep(rw, address, _nested_arrays(rw, type), [0] * (type.rank + 1))
    allocated = rw.value(llvm.IntToPtr, index_constant(rw, _NOT_FREEABLE, i64), res=pointer)
    return describe(rw, op, allocated, first, extent)
