"""Loads and stores of 1-D vectors."""

from __future__ import annotations

from math import prod

from pyopt.dialects import llvm, memref, vector
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.llvm.builders import gep
from pyopt.dialects.vector.builders import broadcast
from pyopt.dialects.vector.shapes import (
    UNIT_DIM,
    dims_of,
    element_count,
    is_stored_as_array,
    shape_of,
    vector_type,
)
from pyopt.ir import (
    DictAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Type,
    Value,
    VectorType,
    with_element,
)
from pyopt.ir.strides import has_unit_last_stride, known_layout
from pyopt.spec.mixed import constant_int
from pyopt.transforms.to_llvm.casting import cast_to
from pyopt.transforms.to_llvm.descriptors import Descriptor
from pyopt.transforms.to_llvm.layout import byte_size, preferred_alignment
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.vector.table import PATTERNS, VectorOptions

_Scattered = vector.IndexedAccess | vector.MaskedLoad | vector.MaskedStore


def _has_adjacent_elements(base: Value) -> bool:
    """Along its last dimension, by its type or by the cast that hides that."""
    if not isinstance(base.type, MemRefType) or has_unit_last_stride(base.type):
        return isinstance(base.type, MemRefType)
    cast = base.producer
    if isinstance(cast, memref.ReinterpretCast):
        return constant_int(cast.mixed_strides[-1]) == 1
    return isinstance(cast, memref.Cast) and _has_adjacent_elements(cast.source)


def _is_flat_access(base: Value, lanes: Value) -> bool:
    """Whether neighbouring lanes are neighbours in memory."""
    dims = dims_of(lanes.type)
    return dims in ([], [UNIT_DIM]) or (len(dims) == 1 and _has_adjacent_elements(base))


def _alignment(rw: Lowering, op: vector.Access, base: Value, lanes: Value) -> int:
    unit = lanes.type if rw.options(VectorOptions).align_to_vectors else memref_type(base).element
    return op.alignment or preferred_alignment(rw.type(unit))


def _in_memory(rw: Lowering, base: Value, lanes: Value) -> Type:
    """A vector packs the bits of its lanes, while a memref of `i1` or `i24` pads each element."""
    type, element = rw.type(lanes.type), memref_type(base).element
    if not isinstance(element, IntegerType | FloatType) or element_count(type) == 1:
        return type
    stored = rw.type(element)
    if not isinstance(stored, IntegerType):
        return type
    return with_element(type, IntegerType.get(8 * byte_size(stored)))


@PATTERNS.on(vector.Load, vector.MaskedLoad)
def lower_load(op: vector.Load | vector.MaskedLoad, rw: Lowering) -> bool:
    if not _is_flat_access(op.base, op.result):
        return False
    pointer, type = rw.element_pointer(op.base, op.indices), _in_memory(rw, op.base, op.result)
    fields = {"alignment": _alignment(rw, op, op.base, op.result), "res": type}
    if isinstance(op, vector.Load):
        lanes = rw.value(llvm.Load, pointer, nontemporal=op.nontemporal, **fields)
    else:
        others = cast_to(rw, llvm.ZExt, rw.converted(op.pass_thru), type)
        lanes = rw.value(llvm.MaskedLoad, pointer, rw.converted(op.mask), others, **fields)
    rw.replace(op, cast_to(rw, llvm.Trunc, lanes, rw.type(op.result.type)))
    return True


@PATTERNS.on(vector.Store, vector.MaskedStore)
def lower_store(op: vector.Store | vector.MaskedStore, rw: Lowering) -> bool:
    lanes = op.value_to_store
    if not _is_flat_access(op.base, lanes):
        return False
    value = cast_to(rw, llvm.ZExt, rw.converted(lanes), _in_memory(rw, op.base, lanes))
    pointer, align = rw.element_pointer(op.base, op.indices), _alignment(rw, op, op.base, lanes)
    if isinstance(op, vector.Store):
        rw.replace_with(op, llvm.Store, value, pointer, alignment=align, nontemporal=op.nontemporal)
    else:
        mask = rw.converted(op.mask)
        rw.replace_with(op, llvm.MaskedStore, value, pointer, mask, alignment=align)
    return True


def _lane_pointers(rw: Lowering, base: Value, origin: list[Value], steps: Value) -> Value:
    """The addresses of the elements that are `steps` from `origin` along the last dimension."""
    type, lanes = memref_type(base), vector_type(steps)
    pointer = rw.element_pointer(base, origin)
    if not _has_adjacent_elements(base):
        stride = rw.descriptor(base).stride(type.rank - 1)
        steps = rw.value(llvm.Mul, steps, broadcast(rw, stride, steps.type))
    return gep(rw, pointer, rw.type(type.element), [steps], type=lanes.with_element(pointer.type))


def _scattered_pointers(rw: Lowering, op: _Scattered) -> Value | None:
    lanes = vector_type(op.mask)
    if lanes.rank > 1 or not isinstance(op.base.type, MemRefType):
        return None
    if isinstance(op, vector.IndexedAccess):
        if not _has_adjacent_elements(op.base):  # the indices may be meant to run across rows
            return None
        return _lane_pointers(rw, op.base, op.offsets, rw.converted(op.indices))
    steps = rw.value(llvm.StepVector, res=lanes.with_element(rw.index))
    return _lane_pointers(rw, op.base, op.indices, steps)


@PATTERNS.on(vector.Gather, vector.MaskedLoad)
def lower_gather(op: vector.Gather | vector.MaskedLoad, rw: Lowering) -> bool:
    """A masked load gets here if the memref's last stride may not be 1."""
    pointers = None if isinstance(op.parent, vector.Mask) else _scattered_pointers(rw, op)
    if pointers is None:
        return False
    mask, others = rw.converted_all([op.mask, op.pass_thru])
    fields = {"alignment": _lane_alignment(rw, op, op.result), "res": others.type}
    rw.replace_with(op, llvm.MaskedGather, pointers, mask, [others], **fields)
    return True


@PATTERNS.on(vector.Scatter, vector.MaskedStore)
def lower_scatter(op: vector.Scatter | vector.MaskedStore, rw: Lowering) -> bool:
    pointers = _scattered_pointers(rw, op)
    if pointers is None:
        return False
    value, mask = rw.converted_all([op.value_to_store, op.mask])
    align = _lane_alignment(rw, op, op.value_to_store)
    rw.replace_with(op, llvm.MaskedScatter, value, pointers, mask, alignment=align)
    return True


def _lane_alignment(rw: Lowering, op: _Scattered, lanes: Value) -> int:
    if isinstance(op, vector.IndexedAccess):
        return _alignment(rw, op, op.base, lanes)
    return preferred_alignment(rw.type(vector_type(lanes).element))


def _pointer_attrs(op: vector.Access, pointer_at: int) -> list[DictAttr] | None:
    """The attributes of an intrinsic's three arguments, if the access has an alignment."""
    if op.alignment in (None, 1):
        return None
    align = {"llvm.align": IntegerAttr.get(op.alignment or 1)}
    return [DictAttr.get(align if position == pointer_at else {}) for position in range(3)]


@PATTERNS.on(vector.ExpandLoad)
def lower_expand_load(op: vector.ExpandLoad, rw: Lowering) -> bool:
    if not _is_flat_access(op.base, op.result):
        return False
    operands = [rw.element_pointer(op.base, op.indices), *rw.converted_all([op.mask, op.pass_thru])]
    fields = {"arg_attrs": _pointer_attrs(op, 0), "res": operands[-1].type}
    rw.replace_with(op, llvm.MaskedExpandLoad, *operands, **fields)
    return True


@PATTERNS.on(vector.CompressStore)
def lower_compress_store(op: vector.CompressStore, rw: Lowering) -> bool:
    if not _is_flat_access(op.base, op.value_to_store):
        return False
    value, mask = rw.converted_all([op.value_to_store, op.mask])
    pointer = rw.element_pointer(op.base, op.indices)
    rw.replace_with(
        op, llvm.MaskedCompressStore, value, pointer, mask, arg_attrs=_pointer_attrs(op, 1)
    )
    return True


def _keeps_addresses(source: MemRefType, result: MemRefType) -> bool:
    """Whether each scalar is at the same place in both."""
    if shape_of(source.element)[-1:] == shape_of(result.element)[-1:]:
        return True
    return all(
        is_stored_as_array(type.element, type.element_count * prod(type.element.shape[:-1]) == 1)
        for type in (source, result)
        if isinstance(type.element, VectorType)
    )


@PATTERNS.on(vector.TypeCast)
def lower_type_cast(op: vector.TypeCast, rw: Lowering) -> bool:
    """A new descriptor with the same pointers."""
    type = memref_type(op.result)
    struct = rw.types.convert(type)
    if struct is None or not type.is_static or not _keeps_addresses(memref_type(op.memref), type):
        return False
    source, result = rw.descriptor(op.memref), Descriptor.poison(rw, struct)
    result.set_allocated(source.allocated())
    result.set_aligned(source.aligned())
    result.set_offset(0)
    for dim, (size, stride) in enumerate(zip(type.shape, known_layout(type).strides, strict=True)):
        result.set_size(dim, size)
        result.set_stride(dim, stride)
    rw.replace(op, result.value)
    return True
