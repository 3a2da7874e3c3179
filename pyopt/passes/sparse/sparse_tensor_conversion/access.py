"""The ops that read the library's objects, and insert into them."""

from __future__ import annotations

from math import prod

from pyopt.dialects import bufferization, sparse_tensor, tensor
from pyopt.dialects._shaped import shaped_type
from pyopt.dialects.memref import builders as memref_builders
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.dialects.sparse_tensor.layout import COORDINATES, POSITIONS, VALUES, Array, arrays_of
from pyopt.ir import DYNAMIC, Operation, TensorType, Value, error_at, i1, index
from pyopt.passes.sparse.sparse_tensor_conversion.handles import USE_CODEGEN, LibraryConversion
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.mixed import constant_int
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.back_end import (
    allocate_row,
    array_buffer,
    free_row,
    place_row,
    refuse_missing_array,
    too_early,
)
from pyopt.transforms.sparse.storage.emitter import array_of
from pyopt.transforms.sparse.storage.library import Library
from pyopt.transforms.sparse.storage.staging import is_same_storage

PATTERNS: OpTable[ConversionPattern] = OpTable()


@PATTERNS.on(tensor.Cast, sparse_tensor.ReinterpretMap, sparse_tensor.Convert)
def keep_object(op: Operation, rw: LibraryConversion) -> bool:
    source, dest = op.operands[0], op.results[0]
    if not (encoding_of(source) and encoding_of(dest)):
        return False
    is_same = is_same_storage(SparseType(source), SparseType(dest))
    if is_same or isinstance(op, sparse_tensor.ReinterpretMap):
        rw.replace(op, rw.converted(source))
        return True
    return False


@PATTERNS.on(tensor.ExtractSlice, sparse_tensor.SliceOffset, sparse_tensor.SliceStride)
def refuse_slice(op: Operation, rw: LibraryConversion) -> bool:
    if encoding_of(op.operands[0]):
        raise op.error(f"needs slices, which the library lacks; {USE_CODEGEN}")
    return False


@PATTERNS.on(sparse_tensor.Sort, sparse_tensor.PushBack)
def refuse_buffer_op(op: Operation, rw: LibraryConversion) -> bool:
    raise op.error("is not in the library; run --sparse-buffer-rewrite first")


def _level_size(rw: LibraryConversion, source: Value, level: int) -> Value:
    type = SparseType(source)
    size = type.lvl_shape[level]
    if size != DYNAMIC:
        return rw.lib.constant(size)
    return rw.lib.query("sparseLvlSize", index, rw.converted(source), rw.lib.constant(level))


@PATTERNS.on(sparse_tensor.Lvl)
def level_size(op: sparse_tensor.Lvl, rw: LibraryConversion) -> bool:
    level = constant_int(op.index)
    if level is None:
        rw.replace(op, rw.lib.query("sparseLvlSize", index, rw.converted(op.source), op.index))
    else:
        rw.replace(op, _level_size(rw, op.source, level))
    return True


def _buffer(rw: LibraryConversion, source: Value, array: Array) -> Value:
    """For an array that is wider than one level, the library interleaves a copy."""
    lib, type, handle = rw.lib, SparseType(source), rw.converted(source)
    result = array_of(array.element(type))
    if type.batch_shape:
        raise error_at(rw.loc, f"the library has no batch levels; {USE_CODEGEN}")
    if array.level is None:
        return lib.query("sparseValues" + lib.suffix(type.element), result, handle)
    if array.kind == POSITIONS:
        name = f"sparsePositions{type.encoding.pos_width}"
    else:
        name = f"sparseCoordinates{'Buffer' * (array.width > 1)}{type.encoding.crd_width}"
    return lib.query(name, result, handle, lib.constant(array.level))


def _replace_by_buffer(op: Operation, rw: LibraryConversion, array: Array) -> bool:
    if array.level is not None:
        refuse_missing_array(op, array.kind, array.level)
    buffer = _buffer(rw, op.operands[0], array)
    rw.replace(op, memref_builders.cast_if_needed(rw, buffer, op.results[0].type))
    return True


@PATTERNS.on(sparse_tensor.Positions)
def positions(op: sparse_tensor.Positions, rw: LibraryConversion) -> bool:
    return _replace_by_buffer(op, rw, Array(POSITIONS, op.level))


@PATTERNS.on(sparse_tensor.Coordinates)
def coordinates(op: sparse_tensor.Coordinates, rw: LibraryConversion) -> bool:
    return _replace_by_buffer(op, rw, Array(COORDINATES, op.level))


@PATTERNS.on(sparse_tensor.CoordinatesBuffer)
def interleaved_coordinates(op: sparse_tensor.CoordinatesBuffer, rw: LibraryConversion) -> bool:
    arrays = arrays_of(SparseType(op.tensor).encoding)
    return _replace_by_buffer(op, rw, next(array for array in arrays if array.width > 1))


@PATTERNS.on(sparse_tensor.Values)
def values(op: sparse_tensor.Values, rw: LibraryConversion) -> bool:
    return _replace_by_buffer(op, rw, Array(VALUES, None))


@PATTERNS.on(sparse_tensor.NumberOfEntries)
def entry_count(op: sparse_tensor.NumberOfEntries, rw: LibraryConversion) -> bool:
    rw.replace(op, rw.lib.length(_buffer(rw, op.tensor, Array(VALUES, None))))
    return True


@PATTERNS.on(sparse_tensor.HasRuntimeLibrary)
def has_library(op: sparse_tensor.HasRuntimeLibrary, rw: LibraryConversion) -> bool:
    rw.replace(op, rw.lib.constant(1, i1))
    return True


@PATTERNS.on(sparse_tensor.Load)
def finish_insertions(op: sparse_tensor.Load, rw: LibraryConversion) -> bool:
    if op.has_inserts:
        rw.lib.call("endLexInsert", rw.converted(op.tensor))
    rw.replace(op, rw.converted(op.tensor))
    return True


@PATTERNS.on(tensor.Insert)
def insert_entry(op: tensor.Insert, rw: LibraryConversion) -> bool:
    if not encoding_of(op.dest):
        return False
    lib, type, handle = rw.lib, SparseType(op.dest), rw.converted(op.dest)
    if not type.is_identity:
        raise too_early(op)
    place = lib.scratch(type.lvl_rank, index, leave_loops=True)
    cell = lib.scratch(None, type.element, leave_loops=True)
    lib.store_all(op.indices, place)
    lib.store(op.scalar, cell)
    lib.call("lexInsert" + lib.suffix(type.element), handle, place, cell)
    rw.replace(op, handle)
    return True


@PATTERNS.on(sparse_tensor.Expand)
def expand_row(op: sparse_tensor.Expand, rw: LibraryConversion) -> bool:
    place_row(rw, op)
    size = _level_size(rw, op.tensor, SparseType(op.tensor).lvl_rank - 1)
    rw.replace(op, allocate_row(rw.lib, op, size))
    return True


@PATTERNS.on(sparse_tensor.Compress)
def compress_row(op: sparse_tensor.Compress, rw: LibraryConversion) -> bool:
    lib, type, handle = rw.lib, SparseType(op.tensor), rw.converted(op.tensor)
    above = type.lvl_shape[:-1]
    place = lib.scratch(type.lvl_rank, index, rows=None if DYNAMIC in above else prod(above))
    lib.store_all(op.lvl_coords, place)
    row = rw.converted_all(op.operands[:4])
    lib.call("expInsert" + lib.suffix(type.element), handle, place, *row)
    free_row(rw, op)
    rw.replace(op, handle)
    return True


@PATTERNS.on(sparse_tensor.Disassemble)
def disassemble(op: sparse_tensor.Disassemble, rw: LibraryConversion) -> bool:
    """The results are the library's own arrays, except for coordinates that must be interleaved."""
    lib, outs = rw.lib, op.operands[1:]
    arrays = arrays_of(SparseType(op.tensor).encoding)
    buffers, lengths = [], []
    for array, out, type in zip(arrays, outs, op.result_types[len(outs) :], strict=True):
        if array.width > 1:
            buffers.append(array_buffer(lib, out))
            first = array.level or 0
            levels = range(first, first + array.width)
            columns = [_buffer(rw, op.tensor, Array(COORDINATES, level)) for level in levels]
            length = _interleave(lib, columns, buffers[-1])
        else:
            buffers.append(_buffer(rw, op.tensor, array))
            length = lib.length(buffers[-1])
        lengths.append(lib.cast(length, type))
    tensors = [_as_tensor(lib, buffer, out) for buffer, out in zip(buffers, outs, strict=True)]
    rw.replace(op, tensors + lengths)
    return True


def _interleave(lib: Library, columns: list[Value], table: Value) -> Value:
    """Returns how many numbers it stores."""
    count = lib.length(columns[0])
    total = lib.multiply(count, len(columns))

    def copy_row(row: Value) -> None:
        for number, coordinate in enumerate([lib.load(column, row) for column in columns]):
            lib.store(coordinate, table, row, number)

    lib.loop(0, count, copy_row)
    return total


def _as_tensor(lib: Library, buffer: Value, like: Value) -> Value:
    type = shaped_type(buffer)
    contents = lib.b.value(
        bufferization.ToTensor, buffer, result=TensorType.get(type.shape, type.element)
    )
    return lib.b.value(tensor.Cast, contents, dest=like.type)
