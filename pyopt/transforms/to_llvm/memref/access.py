"""Reading, writing and copying elements, and asking about a memref."""

from __future__ import annotations

from itertools import combinations

from pyopt.dialects import llvm, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.llvm.builders import call, constant, gep
from pyopt.ir import DYNAMIC, MemRefType, Value, i1
from pyopt.ir.strides import has_identity_layout, known_layout, row_major_strides
from pyopt.transforms.to_llvm.descriptors import ALIGNED, OFFSET, UnrankedDescriptor
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.memref.common import (
    PATTERNS,
    byte_count,
    header_fields,
    on_stack,
    pointer_type,
)

_ATOMIC_OPERATIONS = {
    "addf": "fadd",
    "addi": "add",
    "andi": "_and",
    "assign": "xchg",
    "maximumf": "fmaximum",
    "maxnumf": "fmax",
    "maxs": "max",
    "maxu": "umax",
    "minimumf": "fminimum",
    "minnumf": "fmin",
    "mins": "min",
    "minu": "umin",
    "ori": "_or",
    "xori": "_xor",
}


def accessed_pointer(rw: Lowering, buffer: Value, indices: list[Value]) -> Value:
    """An access is in bounds, and its address arithmetic wraps only if a stride may be negative."""
    type = memref_type(buffer)
    strides = known_layout(type).strides
    goes_back = type.layout is not None and any(n < 0 or n == DYNAMIC for n in strides)
    return rw.element_pointer(buffer, indices, "inbounds" if goes_back else "inbounds|nuw")


@PATTERNS.on(memref.Load)
def lower_load(op: memref.Load, rw: Lowering) -> bool:
    pointer, type = accessed_pointer(rw, op.memref, op.indices), rw.type(op.result.type)
    rw.replace_with(
        op, llvm.Load, pointer, res=type, alignment=op.alignment, nontemporal=op.nontemporal
    )
    return True


@PATTERNS.on(memref.Store)
def lower_store(op: memref.Store, rw: Lowering) -> bool:
    pointer, value = accessed_pointer(rw, op.memref, op.indices), rw.converted(op.value)
    rw.replace_with(
        op, llvm.Store, value, pointer, alignment=op.alignment, nontemporal=op.nontemporal
    )
    return True


@PATTERNS.on(memref.Prefetch)
def lower_prefetch(op: memref.Prefetch, rw: Lowering) -> bool:
    pointer = rw.element_pointer(op.memref, op.indices)
    hints = {"rw": int(op.is_write), "hint": op.locality_hint, "cache": int(op.is_data_cache)}
    rw.replace_with(op, llvm.Prefetch, pointer, **hints)
    return True


@PATTERNS.on(memref.AtomicRMW)
def lower_atomic_rmw(op: memref.AtomicRMW, rw: Lowering) -> bool:
    """LLVM has no atomic multiplication."""
    if op.kind not in _ATOMIC_OPERATIONS:
        return False
    pointer, value = rw.element_pointer(op.memref, op.indices), rw.converted(op.value)
    fields = {"bin_op": _ATOMIC_OPERATIONS[op.kind], "ordering": "acq_rel", "res": value.type}
    rw.replace_with(op, llvm.AtomicRMW, pointer, value, **fields)
    return True


def _assume(rw: Lowering, true: Value, tag: str, facts: list[Value]) -> None:
    rw.op(llvm.Assume, true, facts, op_bundle_sizes=[len(facts)], op_bundle_tags=[tag])


@PATTERNS.on(memref.AssumeAlignment)
def lower_assume_alignment(op: memref.AssumeAlignment, rw: Lowering) -> bool:
    pointer = rw.element_pointer(op.memref, [])
    true = constant(rw, 1, i1)
    _assume(rw, true, "align", [pointer, rw.index_constant(op.alignment)])
    rw.replace(op, rw.converted(op.memref))
    return True


@PATTERNS.on(memref.DistinctObjects)
def lower_distinct_objects(op: memref.DistinctObjects, rw: Lowering) -> bool:
    if len(op.inputs) > 1:
        pointers = [rw.element_pointer(buffer, []) for buffer in op.inputs]
        true = constant(rw, 1, i1)
        for pair in combinations(pointers, 2):
            _assume(rw, true, "separate_storage", list(pair))
    rw.replace(op, rw.converted_all(op.inputs))
    return True


@PATTERNS.on(memref.Rank)
def lower_rank(op: memref.Rank, rw: Lowering) -> bool:
    type, descriptor = memref_type(op.memref), UnrankedDescriptor(rw, rw.converted(op.memref))
    rw.replace(op, rw.index_constant(type.rank) if type.ranked else descriptor.rank())
    return True


@PATTERNS.on(memref.Dim)
def lower_dim(op: memref.Dim, rw: Lowering) -> bool:
    dim, position = op.constant_index, rw.converted(op.index)
    if dim is not None:
        static = memref_type(op.source).shape[dim]
        size = (
            rw.descriptor(op.source).size(dim) if static == DYNAMIC else rw.index_constant(static)
        )
    elif memref_type(op.source).ranked:
        size = rw.descriptor(op.source).dynamic_size(position)
    else:  # the sizes follow the offset
        pointer = pointer_type(rw, op.source)
        descriptor = UnrankedDescriptor(rw, rw.converted(op.source)).pointer()
        offset = gep(rw, descriptor, llvm.StructType((pointer, pointer, rw.index)), [0, OFFSET])
        distance = rw.value(llvm.Add, rw.index_constant(1), position)
        size = rw.value(llvm.Load, gep(rw, offset, rw.index, [distance]), res=rw.index)
    rw.replace(op, size)
    return True


@PATTERNS.on(memref.ExtractAlignedPointerAsIndex)
def lower_aligned_pointer(op: memref.ExtractAlignedPointerAsIndex, rw: Lowering) -> bool:
    rw.replace_with(op, llvm.PtrToInt, *header_fields(rw, op.source, [ALIGNED]), res=rw.index)
    return True


def _is_one_block(type: MemRefType) -> bool:
    """Whether its elements are consecutive. Only leading unit dimensions may have other strides."""
    if type.ranked and has_identity_layout(type):
        return True
    if not (type.is_static and type.element_count):
        return False
    first = next((dim for dim, size in enumerate(type.shape) if size != 1), type.rank)
    return list(known_layout(type).strides[first:]) == row_major_strides(type.shape[first:])


@PATTERNS.on(memref.Copy)
def lower_copy(op: memref.Copy, rw: Lowering) -> bool:
    if all(_is_one_block(memref_type(buffer)) for buffer in op.operands):
        _copy_bytes(rw, op)
    else:
        _copy_by_runtime(rw, op)
    rw.erase(op)
    return True


def _copy_bytes(rw: Lowering, op: memref.Copy) -> None:
    type = memref_type(op.source)
    count = rw.index_constant(1)
    for dim in range(type.rank):
        count = rw.value(llvm.Mul, count, rw.descriptor(op.source).size(dim))
    size = rw.value(llvm.Mul, count, byte_count(rw, type.element))
    source, target = (
        gep(rw, descriptor.aligned(), rw.type(type.element), [descriptor.offset()])
        for descriptor in map(rw.descriptor, op.operands)
    )
    rw.op(llvm.Memcpy, target, source, size, is_volatile=False)


def _as_unranked(rw: Lowering, buffer: Value) -> Value:
    type, descriptor = memref_type(buffer), rw.converted(buffer)
    if not type.ranked:
        return descriptor
    fields = [constant(rw, type.rank, rw.index), on_stack(rw, descriptor)]
    return UnrankedDescriptor.pack(rw, llvm.StructType((rw.index, llvm.ptr)), fields).value


def _copy_by_runtime(rw: Lowering, op: memref.Copy) -> None:
    """memrefCopy(element size, &source, &target), with both as unranked descriptors."""
    stack = rw.value(llvm.StackSave, res=llvm.ptr)
    descriptors = [_as_unranked(rw, buffer) for buffer in op.operands]
    one = rw.index_constant(1)
    pointers = [on_stack(rw, descriptor, one) for descriptor in descriptors]
    size = byte_count(rw, memref_type(op.source).element)
    call(rw, rw.function(op, "memrefCopy", [rw.index, llvm.ptr, llvm.ptr]), [size, *pointers])
    rw.op(llvm.StackRestore, stack)
