"""Ops that make a ranked descriptor from another, or take one apart."""

from __future__ import annotations

from pyopt.dialects import llvm, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.llvm.builders import gep
from pyopt.ir import DYNAMIC, Value, i8, index
from pyopt.ir.strides import known_layout
from pyopt.rewrite.conversion.casts import unrealized_cast
from pyopt.spec.mixed import Mixed, merge_mixed
from pyopt.transforms.to_llvm.casting import resize_integer
from pyopt.transforms.to_llvm.descriptors import (
    ALIGNED,
    ALLOCATED,
    OFFSET,
    SIZES,
    STRIDES,
    Descriptor,
)
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.memref.access import accessed_pointer
from pyopt.transforms.to_llvm.memref.common import PATTERNS, converted_mixed, header_fields


def _over_buffer(rw: Lowering, source: Value, result: Value, offset: Mixed) -> Descriptor:
    """The descriptor of `result`, with the pointers of `source`, and no sizes or strides yet."""
    descriptor = Descriptor.poison(rw, rw.type(result.type))
    allocated, aligned = header_fields(rw, source, [ALLOCATED, ALIGNED])
    descriptor.set_allocated(allocated)
    descriptor.set_aligned(aligned)
    descriptor.set_offset(offset)
    return descriptor


@PATTERNS.on(memref.ReinterpretCast)
def lower_reinterpret_cast(op: memref.ReinterpretCast, rw: Lowering) -> bool:
    if rw.types.convert(op.result.type) is None:
        return False
    offsets, sizes, strides = (converted_mixed(rw, items) for items in op.mixed_lists)
    descriptor = _over_buffer(rw, op.source, op.result, offsets[0])
    for dim, (size, stride) in enumerate(zip(sizes, strides, strict=True)):
        descriptor.set_size(dim, size)
        descriptor.set_stride(dim, stride)
    rw.replace(op, descriptor.value)
    return True


@PATTERNS.on(memref.Reshape)
def lower_ranked_reshape(op: memref.Reshape, rw: Lowering) -> bool:
    type = memref_type(op.result)
    if not type.ranked or rw.types.convert(type) is None:
        return False
    descriptor = _over_buffer(rw, op.source, op.result, 0)
    element = rw.type(memref_type(op.shape).element)
    stride = None
    for dim in reversed(range(type.rank)):
        static = known_layout(type).strides[dim]
        stride = stride if stride and static == DYNAMIC else rw.index_constant(static)
        if type.shape[dim] == DYNAMIC:
            address = accessed_pointer(rw, op.shape, [rw.index_constant(dim)])
            size = resize_integer(rw, rw.value(llvm.Load, address, res=element), rw.index)
            if memref_type(op.shape).element is index:  # idle casts, but in mlir-opt's output
                size = unrealized_cast(rw, unrealized_cast(rw, size, index), rw.index)
        else:
            size = rw.index_constant(type.shape[dim])
        descriptor.set_size(dim, size)
        descriptor.set_stride(dim, stride)
        stride = rw.value(llvm.Mul, stride, size)
    rw.replace(op, descriptor.value)
    return True


@PATTERNS.on(memref.View)
def lower_view(op: memref.View, rw: Lowering) -> bool:
    """The shift goes into the aligned pointer, as it need not be a whole number of elements."""
    type, source = memref_type(op.result), rw.descriptor(op.source)
    if rw.types.convert(type) is None:
        return False
    descriptor = Descriptor.poison(rw, rw.type(type))
    descriptor.set_allocated(source.allocated())
    descriptor.set_aligned(gep(rw, source.aligned(), i8, [rw.converted(op.byte_shift)]))
    descriptor.set_offset(0)
    sizes = converted_mixed(rw, merge_mixed(type.shape, op.sizes))
    inner: list[Value] = []  # the stride and size of the last dimension
    for dim in reversed(range(type.rank)):
        given, static = sizes[dim], known_layout(type).strides[dim]
        size = rw.index_constant(given) if isinstance(given, int) else given
        descriptor.set_size(dim, size)
        stride = rw.value(llvm.Mul, *inner) if static == DYNAMIC else rw.index_constant(static)
        descriptor.set_stride(dim, stride)
        inner = [stride, size]
    rw.replace(op, descriptor.value)
    return True


@PATTERNS.on(memref.Transpose)
def lower_transpose(op: memref.Transpose, rw: Lowering) -> bool:
    source = result = rw.descriptor(op.source)
    if not op.permutation.is_identity:
        result = Descriptor.poison(rw, source.value.type)
        for field in ALLOCATED, ALIGNED, OFFSET:
            result.put(source.get(field), field)
        for dim, origin in enumerate(op.permutation.results):
            for field in SIZES, STRIDES:
                result.put(source.get(field, origin.value), field, dim)
    rw.replace(op, result.value)
    return True


@PATTERNS.on(memref.ExtractStridedMetadata)
def lower_metadata(op: memref.ExtractStridedMetadata, rw: Lowering) -> bool:
    source, base = rw.descriptor(op.source), memref_type(op.base_buffer)
    buffer = Descriptor.of_static_shape(
        rw, rw.type(base), base, source.allocated(), source.aligned()
    )
    offset, dims = source.offset(), range(len(op.sizes))
    rw.replace(op, [buffer.value, offset, *map(source.size, dims), *map(source.stride, dims)])
    return True
