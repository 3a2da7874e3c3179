"""Ops that only look at a tensor's buffers and sizes."""

from __future__ import annotations

from pyopt.dialects import sparse_tensor, tensor
from pyopt.dialects.arith.builders import as_value
from pyopt.dialects.memref import builders as memref_builders
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.dialects.sparse_tensor.layout import COORDINATES, POSITIONS, VALUES
from pyopt.ir import Operation, Value, i1
from pyopt.passes.sparse.sparse_tensor_codegen.storage import (
    LEVEL_SIZE,
    Codegen,
    Storage,
    specifier_type,
)
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.mixed import Mixed, constant_int
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.back_end import is_viewable_slice, refuse_missing_array

PATTERNS: OpTable[ConversionPattern] = OpTable()
_OFFSET, _STRIDE = "dim_offset", "dim_stride"


@PATTERNS.on(tensor.Cast, sparse_tensor.ReinterpretMap)
def keep_storage(op: Operation, rw: Codegen) -> bool:
    source, dest = encoding_of(op.operands[0]), encoding_of(op.results[0])
    if source is None or (isinstance(op, tensor.Cast) and source is not dest):
        return False
    return rw.replace_tensor(op, rw.expanded(op.operands[0]))


@PATTERNS.on(sparse_tensor.Lvl)
def level_size(op: sparse_tensor.Lvl, rw: Codegen) -> bool:
    storage, level = rw.storage(op.source), constant_int(op.index)
    if level is not None:
        rw.replace(op, storage.size(LEVEL_SIZE, level))
    else:
        sizes = [storage.size(LEVEL_SIZE, level) for level in range(storage.type.lvl_rank)]
        rw.replace(op, rw.e.choose(op.index, sizes))
    return True


@PATTERNS.on(sparse_tensor.NumberOfEntries)
def entry_count(op: sparse_tensor.NumberOfEntries, rw: Codegen) -> bool:
    rw.replace(op, rw.storage(op.tensor).size(VALUES))
    return True


@PATTERNS.on(sparse_tensor.HasRuntimeLibrary)
def has_no_library(op: sparse_tensor.HasRuntimeLibrary, rw: Codegen) -> bool:
    rw.replace(op, rw.e.constant(0, i1))
    return True


def _replace_by_view(op: Operation, rw: Codegen, view: Value) -> bool:
    rw.replace(op, memref_builders.cast_if_needed(rw, view, op.results[0].type))
    return True


def _used_part(storage: Storage, kind: str, level: int | None) -> Value:
    """With batch levels, each row of the buffer is taken to be full."""
    buffer = storage.buffer(kind, level)
    if storage.type.batch_shape:
        return buffer
    return storage.e.prefix(buffer, storage.size(kind, level))


@PATTERNS.on(sparse_tensor.Positions)
def positions(op: sparse_tensor.Positions, rw: Codegen) -> bool:
    refuse_missing_array(op, POSITIONS, op.level)
    return _replace_by_view(op, rw, _used_part(rw.storage(op.tensor), POSITIONS, op.level))


@PATTERNS.on(sparse_tensor.Values)
def values(op: sparse_tensor.Values, rw: Codegen) -> bool:
    return _replace_by_view(op, rw, _used_part(rw.storage(op.tensor), VALUES, None))


@PATTERNS.on(sparse_tensor.CoordinatesBuffer)
def interleaved_coordinates(op: sparse_tensor.CoordinatesBuffer, rw: Codegen) -> bool:
    storage = rw.storage(op.tensor)
    return _replace_by_view(op, rw, _used_part(storage, COORDINATES, storage.type.aos_coo_start))


@PATTERNS.on(sparse_tensor.Coordinates)
def coordinates(op: sparse_tensor.Coordinates, rw: Codegen) -> bool:
    """Of a level whose coordinates are interleaved with others, a view of every n-th."""
    refuse_missing_array(op, COORDINATES, op.level)
    e, storage = rw.e, rw.storage(op.tensor)
    array = storage.array(COORDINATES, op.level)
    if array.width == 1:
        return _replace_by_view(op, rw, _used_part(storage, COORDINATES, op.level))
    stride = e.constant(array.width)
    count = e.divide(storage.size(COORDINATES, array.level), stride)
    offset = e.constant(op.level - (array.level or 0))
    buffer = storage.buffer(COORDINATES, op.level)
    if storage.type.batch_shape:
        *batches, length = e.sizes(buffer)
        offsets: list[Mixed] = [*[0] * len(batches), offset]
        strides: list[Mixed] = [*[1] * len(batches), stride]
        sizes = [*batches, e.divide(length, stride)]
        view = memref_builders.subview(rw, buffer, offsets, sizes, strides)
    else:
        view = e.part(buffer, offset, count, stride)
    return _replace_by_view(op, rw, view)


def _level_of(type: SparseType, dim: int) -> int:
    """The map of a slice is a permutation, and its specifier is in the order of levels."""
    return [expr.value for expr in type.dim_to_lvl.results].index(dim)


@PATTERNS.on(sparse_tensor.SliceOffset, sparse_tensor.SliceStride)
def slice_geometry(op: sparse_tensor.SliceOffset | sparse_tensor.SliceStride, rw: Codegen) -> bool:
    storage = rw.storage(op.slice)
    kind = _OFFSET if isinstance(op, sparse_tensor.SliceOffset) else _STRIDE
    rw.replace(op, storage.size(kind, _level_of(storage.type, op.dim)))
    return True


@PATTERNS.on(tensor.ExtractSlice)
def slice_tensor(op: tensor.ExtractSlice, rw: Codegen) -> bool:
    """The same buffers, under a specifier that also has offsets and strides."""
    type = SparseType(op.result)
    if not (encoding_of(op.source) and type.is_slice):
        return False
    if not is_viewable_slice(op):
        raise op.error("cannot be a view: it changes the format, or cuts an inner dense level")
    e, whole = rw.e, rw.storage(op.source)
    sizes = rw.value(
        sparse_tensor.StorageSpecifierInit, whole.fields[-1], result=specifier_type(type)
    )
    part = Storage(e, type, [*whole.buffers, sizes])
    geometries: list[tuple[Mixed, ...]] = list(zip(*op.mixed_lists, strict=True))
    for dim, geometry in enumerate(geometries):
        level = _level_of(type, dim)
        offset, size, stride = [as_value(rw, item) for item in geometry]
        if whole.type.is_slice:
            step = whole.size(_STRIDE, level)
            offset = e.add(whole.size(_OFFSET, level), e.multiply(offset, step))
            stride = e.multiply(stride, step)
        for kind, value in (_OFFSET, offset), (LEVEL_SIZE, size), (_STRIDE, stride):
            part.set_size(kind, level, value)
    return rw.replace_tensor(op, part.fields)
