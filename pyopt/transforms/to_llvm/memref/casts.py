"""Ops that may give an unranked memref, whose ranked descriptor then lives on the stack."""

from __future__ import annotations

from pyopt.dialects import llvm, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.llvm.builders import gep
from pyopt.ir import Block, Type, Value, bit_width, i8
from pyopt.transforms.to_llvm.blocks import can_branch_around, split_before
from pyopt.transforms.to_llvm.casting import in_space, resize_integer
from pyopt.transforms.to_llvm.descriptors import (
    ALIGNED,
    ALLOCATED,
    OFFSET,
    SIZES,
    Descriptor,
    UnrankedDescriptor,
)
from pyopt.transforms.to_llvm.layout import POINTER_BYTES
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.memref.common import (
    PATTERNS,
    header_fields,
    header_slot,
    on_stack,
    pointer_type,
)


@PATTERNS.on(memref.Cast)
def lower_cast(op: memref.Cast, rw: Lowering) -> bool:
    source, descriptor = memref_type(op.source), rw.converted(op.source)
    struct = rw.types.convert(op.dest.type)
    if struct is None:
        return False
    if not source.ranked:
        pointer = UnrankedDescriptor(rw, descriptor).pointer()
        descriptor = rw.value(llvm.Load, pointer, res=struct)
    elif not memref_type(op.dest).ranked:
        pointer = on_stack(rw, descriptor)
        fields = [rw.index_constant(source.rank), pointer]
        descriptor = UnrankedDescriptor.pack(rw, struct, fields).value
    rw.replace(op, descriptor)
    return True


def _new_unranked(rw: Lowering, struct: Type, rank: Value) -> tuple[Value, Value, Value]:
    """An unranked descriptor, the room for its ranked one, and the bytes in that."""
    descriptor = UnrankedDescriptor.poison(rw, struct)
    descriptor.set_rank(rank)
    size = descriptor.byte_size((bit_width(rw.index) + 7) // 8)
    room = rw.value(llvm.Alloca, size, elem_type=i8, res=llvm.ptr)
    descriptor.set_pointer(room)
    return descriptor.value, room, size


def _store_header(rw: Lowering, room: Value, fields: list[Value]) -> None:
    for field, value in enumerate(fields):
        rw.op(llvm.Store, value, header_slot(rw, room, fields[ALLOCATED].type, field))


@PATTERNS.on(memref.MemorySpaceCast)
def lower_memory_space_cast(op: memref.MemorySpaceCast, rw: Lowering) -> bool:
    struct, pointer = rw.types.convert(op.dest.type), rw.types.pointer(memref_type(op.dest))
    if struct is None or pointer is None:
        return False
    if memref_type(op.dest).ranked:
        fields = rw.descriptor(op.source).unpack()
        fields[:OFFSET] = [in_space(rw, field, pointer) for field in fields[:OFFSET]]
        rw.replace(op, Descriptor.pack(rw, struct, fields).value)
        return True
    rank, source = UnrankedDescriptor(rw, rw.converted(op.source)).unpack()
    result, room, size = _new_unranked(rw, struct, rank)
    old = pointer_type(rw, op.source)
    pointers = [
        rw.value(llvm.Load, header_slot(rw, source, old, field), res=old)
        for field in (ALLOCATED, ALIGNED)
    ]
    _store_header(rw, room, [in_space(rw, value, pointer) for value in pointers])
    numbers, target = header_slot(rw, source, old, OFFSET), header_slot(rw, room, pointer, OFFSET)
    rest = rw.value(llvm.Sub, size, rw.index_constant(2 * POINTER_BYTES))
    rw.op(llvm.Memcpy, target, numbers, rest, is_volatile=False)
    rw.replace(op, result)
    return True


@PATTERNS.on(memref.Reshape)
def lower_unranked_reshape(op: memref.Reshape, rw: Lowering) -> bool:
    struct = rw.types.convert(op.result.type)
    if struct is None or memref_type(op.result).ranked or not can_branch_around(op):
        return False
    rank = rw.descriptor(op.shape).size(0)
    result, room, _ = _new_unranked(rw, struct, rank)
    _store_header(rw, room, header_fields(rw, op.source, [ALLOCATED, ALIGNED, OFFSET]))
    pointer = pointer_type(rw, op.source)
    sizes = gep(rw, room, llvm.StructType((pointer, pointer, rw.index, rw.index)), [0, SIZES])
    _fill_shape(rw, op, rank, sizes, gep(rw, sizes, rw.index, [rank]))
    rw.replace(op, result)
    return True


def _fill_shape(
    rw: Lowering, op: memref.Reshape, rank: Value, sizes: Value, strides: Value
) -> None:
    """for dim = rank - 1 down to 0: sizes[dim] = shape[dim]; strides[dim] = stride; stride *= size"""
    shape, element = memref_type(op.shape), rw.type(memref_type(op.shape).element)
    elements = rw.descriptor(op.shape).aligned()
    one = rw.index_constant(1)
    last = rw.value(llvm.Sub, rank, one)
    region, start, rest = split_before(rw, op)
    test = rw.new_block(region, [rw.index, rw.index], rest)
    body = region.insert(Block(), rest)
    dim, stride = test.args
    is_left = rw.value(llvm.ICmp, dim, rw.index_constant(0), predicate="sge")
    rw.op(llvm.CondBr, is_left, true_dest=body, false_dest=rest)
    rw.at_end(body)
    if shape.layout is None:
        address = gep(rw, elements, element, [dim])
    else:
        address = rw.descriptor(op.shape).element(shape, element, [dim])
    size = resize_integer(rw, rw.value(llvm.Load, address, res=element), rw.index)
    rw.op(llvm.Store, size, gep(rw, sizes, rw.index, [dim]))
    rw.op(llvm.Store, stride, gep(rw, strides, rw.index, [dim]))
    stride = rw.value(llvm.Mul, stride, size)
    rw.op(llvm.Br, [rw.value(llvm.Sub, dim, one), stride], dest=test)
    rw.at_end(start)
    rw.op(llvm.Br, [last, one], dest=test)
