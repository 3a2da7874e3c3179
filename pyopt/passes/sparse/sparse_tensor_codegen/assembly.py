"""Making a tensor out of its arrays, and taking it apart."""

from __future__ import annotations

from pyopt.dialects import bufferization, memref, sparse_tensor
from pyopt.dialects.memref import builders as memref_builders
from pyopt.dialects.sparse_tensor import SparseType
from pyopt.dialects.sparse_tensor.layout import COORDINATES, POSITIONS, VALUES, buffer_types
from pyopt.dialects.sparse_tensor.levels import DENSE, LOOSE_COMPRESSED, STRUCTURED
from pyopt.ir import Value
from pyopt.passes.sparse.sparse_tensor_codegen.storage import (
    LEVEL_SIZE,
    Codegen,
    Storage,
)
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.back_end import array_buffer

PATTERNS: OpTable[ConversionPattern] = OpTable()


def _flattened(rw: Codegen, buffer: Value, rank: int, batch_rank: int) -> Value:
    """With one dimension after those of the batch levels."""
    if rank <= batch_rank + 1:
        return buffer
    groups = [*[[dim] for dim in range(batch_rank)], list(range(batch_rank, rank))]
    return memref_builders.collapse_shape(rw, buffer, groups)


@PATTERNS.on(sparse_tensor.Assemble)
def assemble(op: sparse_tensor.Assemble, rw: Codegen) -> bool:
    """The arrays become the buffers. The last position of each level gives the length of the next."""
    type = SparseType(op.result)
    buffers = []
    for array, buffer_type in zip(op.operands, buffer_types(type), strict=True):
        rank = SparseType(array).dim_rank
        flat = _flattened(rw, array_buffer(rw.e, array), rank, len(type.batch_shape))
        buffers.append(rw.value(memref.Cast, flat, dest=buffer_type))
    storage = Storage.around(rw.e, type, buffers)
    _measure(storage)
    return rw.replace_tensor(op, storage.fields)


def _measure(storage: Storage) -> None:
    e, type = storage.e, storage.type
    _, one, two = map(e.constant, range(3))
    count = one
    for number, level in enumerate(type.levels):
        size = e.constant(type.lvl_shape[number])
        storage.set_size(LEVEL_SIZE, number, size)
        if level.format == DENSE:
            count = e.multiply(size, count)
            e.subtract(count, one)  # unused, but in mlir-opt's output
        elif level.format == STRUCTURED:
            count = e.multiply(count, level.n)
        elif level.has_positions:
            is_loose = level.format == LOOSE_COMPRESSED
            length = e.multiply(count, two) if is_loose else e.add(count, one)
            last = e.subtract(length, one) if is_loose else count
            storage.set_size(POSITIONS, number, length)
            first_batch = [e.constant(0)] * len(type.batch_shape)
            count = e.load_index(storage.buffer(POSITIONS, number), *first_batch, last)
            e.subtract(last, one)  # likewise
        if level.has_coordinates and (array := storage.array(COORDINATES, number)).level == number:
            length = e.multiply(count, array.width) if array.width > 1 else count
            storage.set_size(COORDINATES, number, length)
    storage.set_size(VALUES, None, count)


@PATTERNS.on(sparse_tensor.Disassemble)
def disassemble(op: sparse_tensor.Disassemble, rw: Codegen) -> bool:
    """The used part of each buffer is copied to the start of the tensor given for it."""
    e, storage = rw.e, rw.storage(op.tensor)
    if storage.type.batch_shape:
        raise op.error("cannot take apart a tensor with batch levels")
    outs = op.operands[1:]
    length_types = op.result_types[len(outs) :]
    targets, lengths = [], []
    for array, buffer, out, type in zip(
        storage.arrays, storage.buffers, outs, length_types, strict=True
    ):
        length = storage.size(array.kind, array.level)
        targets.append(array_buffer(e, out))
        lengths.append(e.cast(length, type))
        flat = _flattened(rw, targets[-1], SparseType(out).dim_rank, 0)
        target = e.prefix(flat, length)
        rw.op(memref.Copy, e.prefix(buffer, length), target)
    arrays = [
        rw.value(bufferization.ToTensor, target, result=out.type)
        for target, out in zip(targets, outs, strict=True)
    ]
    rw.replace(op, arrays + lengths)
    return True
