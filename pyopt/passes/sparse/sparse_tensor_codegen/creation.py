"""Making, copying, sorting and freeing the buffers of a tensor."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from pyopt.dialects import bufferization, memref, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.dialects.sparse_tensor.layout import COORDINATES, POSITIONS, VALUES, arrays_of
from pyopt.dialects.sparse_tensor.levels import COMPRESSED, DENSE
from pyopt.ir import MemRefType, Operation, Value, element_type, i1, index
from pyopt.passes.sparse.sparse_tensor_codegen.insertion import open_entry
from pyopt.passes.sparse.sparse_tensor_codegen.storage import (
    LEVEL_SIZE,
    Codegen,
    Storage,
    may_use_sign_bit,
    sort_records,
)
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.back_end import new_tensor_sizes, too_early
from pyopt.transforms.sparse.storage.emitter import Emitter
from pyopt.transforms.sparse.storage.staging import is_recast, is_same_storage

PATTERNS: OpTable[ConversionPattern] = OpTable()
_FIRST_CAPACITY = 16


def _is_one_list(type: SparseType) -> bool:
    """Whether all of its coordinates are interleaved in one array."""
    return type.is_coo(unique=False) and arrays_of(type.encoding)[1].width == type.lvl_rank


def _capacities(
    e: Emitter, type: SparseType, sizes: Sequence[Value], hint: Value | None, is_exact: bool
) -> list[Value]:
    """For positions, coordinates and values. `hint` is the number of entries to expect."""
    if type.is_all_dense:
        return [reduce(e.multiply, sizes)] * 3
    if hint is None:
        return [e.constant(_FIRST_CAPACITY)] * 3
    if type.aos_coo_start == 0 or is_exact:
        return [e.constant(2), e.multiply(type.lvl_rank, hint), hint]
    if [level.format for level in type.levels] == [DENSE, COMPRESSED]:
        return [e.add(hint, 1), hint, hint]
    return [*[e.constant(_FIRST_CAPACITY)] * 2, hint]


def _allocate(rw: Codegen, op: Operation, sizes: Sequence[Value], hint: Value | None) -> Storage:
    """An empty tensor with these level sizes, for the result of `op`."""
    e, type = rw.e, SparseType(op.results[0])
    is_read = isinstance(op, sparse_tensor.New)  # a reader cannot make the buffers grow
    capacities = _capacities(e, type, sizes, hint, is_read)
    buffers = []
    for array in arrays_of(type.encoding):
        capacity = capacities[(POSITIONS, COORDINATES, VALUES).index(array.kind)]
        buffers.append(e.allocate(capacity, array.element(type)))
        if rw.zeroes_buffers and not is_read:
            e.fill(e.zero(array.element(type)), buffers[-1])
    storage = Storage.around(e, type, buffers)
    first_position = e.zero(type.encoding.pos_type)
    for level, size in enumerate(sizes):
        storage.set_size(LEVEL_SIZE, level, size)
        if type.levels[level].has_positions:
            storage.append(POSITIONS, level, first_position)
    open_entry(storage, 0)
    return storage


@PATTERNS.on(tensor.Empty, bufferization.AllocTensor)
def allocate_tensor(op: Operation, rw: Codegen) -> bool:
    if not encoding_of(op.results[0]):
        return False
    hint = None
    if isinstance(op, bufferization.AllocTensor):
        if op.copy is not None:
            return rw.replace_tensor(op, _recast(rw.storage(op.copy), SparseType(op.copy)))
        hint = op.size_hint
    if not SparseType(op.results[0]).is_identity:
        raise too_early(op)
    return rw.replace_tensor(op, _allocate(rw, op, new_tensor_sizes(rw.e, op), hint).fields)


@PATTERNS.on(bufferization.DeallocTensor)
def free_tensor(op: bufferization.DeallocTensor, rw: Codegen) -> bool:
    if rw.frees_buffers:
        rw.e.free(*rw.storage(op.tensor).buffers)
    rw.erase(op)
    return True


@PATTERNS.on(sparse_tensor.Convert)
def recast_tensor(op: sparse_tensor.Convert, rw: Codegen) -> bool:
    """A copy of each buffer in its new element type; the same buffers if no type changes."""
    source, dest = SparseType(op.source), SparseType(op.dest)
    if not is_recast(source, dest):
        return False
    storage = rw.storage(op.source)
    is_same = is_same_storage(source, dest)
    return rw.replace_tensor(op, storage.fields if is_same else _recast(storage, dest))


def _recast(storage: Storage, dest: SparseType) -> list[Value]:
    copies = []
    for array, buffer in zip(storage.arrays, storage.buffers, strict=True):
        first = array.level or 0
        levels = range(first, first + array.width) if array.kind != VALUES else ()
        unsigned = any(may_use_sign_bit(storage.type, array.kind, level) for level in levels)
        type = dest.array_type(array.element(dest))
        copies.append(_copy_buffer(storage.e, buffer, type, unsigned))
    return [*copies, storage.fields[-1]]


def _copy_buffer(e: Emitter, buffer: Value, type: MemRefType, unsigned: bool) -> Value:
    sizes = e.sizes(buffer)
    copy = e.allocate_as(type, sizes)

    def convert(at: list[Value]) -> None:
        e.store(e.cast(e.load(buffer, *at), type.element, unsigned), copy, *at)

    if element_type(buffer.type) is type.element:
        e.b.op(memref.Copy, buffer, copy)
    else:
        e.nest(sizes, convert)
    return copy


@PATTERNS.on(sparse_tensor.ReorderCoo)
def sort_list(op: sparse_tensor.ReorderCoo, rw: Codegen) -> bool:
    """Sorts in place. Coordinates in separate arrays are interleaved for as long as that takes."""
    e, storage = rw.e, rw.storage(op.input_coo)
    if storage.arrays != arrays_of(SparseType(op.result_coo).encoding):
        raise op.error("cannot sort in place into another layout of the coordinates")
    count, rank = storage.size(VALUES), storage.type.lvl_rank
    _, *columns, values = storage.buffers
    keys = columns[0]
    if len(columns) > 1:
        keys = e.allocate(e.multiply(count, rank), storage.type.encoding.crd_type)

    def move(entry: Value, back: bool) -> None:
        for level, column in enumerate(columns):
            places = [(column, entry), (keys, e.add(e.multiply(entry, rank), level))]
            e.store(e.load(*places[back]), *places[not back])

    if len(columns) > 1:
        e.loop(0, count, lambda entry: move(entry, False))
    sort_records(e, count, keys, rank, [values], op.algorithm)
    if len(columns) > 1:
        e.loop(0, count, lambda entry: move(entry, True))
        e.free(keys)
    return rw.replace_tensor(op, storage.fields)


@PATTERNS.on(sparse_tensor.New)
def read_list(op: sparse_tensor.New, rw: Codegen) -> bool:
    """The reader fills the buffers of a list of coordinates, and says whether it is sorted."""
    e, type = rw.e, SparseType(op.result)
    if not _is_one_list(type):
        return False
    reader, dim_sizes, dim_size_array = e.open_reader(op.source, type)
    count = e.query("getSparseTensorReaderNSE", index, reader)
    maps = e.maps(type, dim_sizes, dim_size_array)
    storage = _allocate(rw, op, maps.lvl_sizes, count)
    positions, keys, values = storage.buffers
    name = f"getSparseTensorReaderReadToBuffers{type.encoding.crd_width}{e.suffix(type.element)}"
    is_sorted = e.query(name, i1, reader, maps.dim_to_lvl, maps.lvl_to_dim, keys, values)
    if any(level.ordered for level in type.levels):
        e.branch(
            e.compare("eq", is_sorted, 0),
            lambda: sort_records(e, count, keys, type.lvl_rank, [values], "hybrid_quick_sort"),
        )
    second = e.constant(1)
    e.store(e.cast(count, type.encoding.pos_type), positions, second)
    storage.set_size(COORDINATES, 0, e.multiply(count, type.lvl_rank))
    storage.set_size(VALUES, None, count)
    e.call("delSparseTensorReader", reader)
    return rw.replace_tensor(op, storage.fields)
