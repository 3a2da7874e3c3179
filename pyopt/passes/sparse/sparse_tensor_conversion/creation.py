"""The ops that make and free the library's objects."""

from __future__ import annotations

from itertools import combinations

from pyopt.dialects import bufferization, llvm, memref, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import LevelType, SparseType, encoding_of
from pyopt.dialects.sparse_tensor.levels import FORMATS
from pyopt.ir import DYNAMIC, Operation, Value, i32, i64, index
from pyopt.passes.sparse.sparse_tensor_conversion.handles import USE_CODEGEN, LibraryConversion
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.abi import WIDTHS
from pyopt.transforms.sparse.storage.back_end import array_buffer, new_tensor_sizes
from pyopt.transforms.sparse.storage.library import Library

PATTERNS: OpTable[ConversionPattern] = OpTable()
_EMPTY, _FROM_READER, _FROM_ARRAYS, _SORT_IN_PLACE = range(4)
"""What `newSparseTensor` is to do."""


def _level_code(level: LevelType) -> int:
    properties = (not level.unique) | (not level.ordered) << 1 | level.soa << 2
    return level.m << 40 | level.n << 32 | 1 << 16 + FORMATS.index(level.format) | properties


def _describe(
    lib: Library, op: Operation, sizes: list[Value], size_array: Value | None = None
) -> list[Value]:
    """The arguments of `newSparseTensor` that give the type and sizes of the result of `op`."""
    type = SparseType(op.results[0])
    if type.batch_shape or type.is_slice:
        raise op.error(f"needs batch levels or slices, which the library lacks; {USE_CODEGEN}")
    levels = lib.array([lib.constant(_level_code(level), i64) for level in type.levels])
    size_array = size_array or lib.array(sizes)
    maps = lib.maps(type, sizes, size_array)
    widths = type.encoding.pos_width, type.encoding.crd_width
    codes = [lib.constant(WIDTHS.index(width), i32) for width in widths]
    shape = [size_array, maps.lvl_size_array, levels, maps.dim_to_lvl, maps.lvl_to_dim]
    return [*shape, *codes, lib.element_code(type.element)]


def _refuse_shared_entries(op: Operation) -> None:
    """The library repeats a nonunique entry for each value, and with it the zeros that lie below."""
    levels = SparseType(op.results[0]).levels
    if any(not upper.unique and lower.is_dense for upper, lower in combinations(levels, 2)):
        problem = "needs a dense level below a nonunique one, which the library cannot fill"
        raise op.error(f"{problem}; {USE_CODEGEN}")


def _create(lib: Library, description: list[Value], action: int, source: Value | None) -> Value:
    code = lib.constant(action, i32)
    source = source or lib.b.value(llvm.Zero, res=llvm.ptr)
    return lib.query("newSparseTensor", llvm.ptr, *description, code, source)


@PATTERNS.on(tensor.Empty, bufferization.AllocTensor)
def create_empty(op: Operation, rw: LibraryConversion) -> bool:
    if not encoding_of(op.results[0]):
        return False
    if isinstance(op, bufferization.AllocTensor) and op.copy is not None:
        raise op.error(f"copies a tensor, which the library cannot; {USE_CODEGEN}")
    _refuse_shared_entries(op)
    description = _describe(rw.lib, op, new_tensor_sizes(rw.lib, op))
    rw.replace(op, _create(rw.lib, description, _EMPTY, None))
    return True


@PATTERNS.on(sparse_tensor.New)
def read_file(op: sparse_tensor.New, rw: LibraryConversion) -> bool:
    _refuse_shared_entries(op)
    reader, sizes, size_array = rw.lib.open_reader(op.source, SparseType(op.result))
    rw.replace(op, _create(rw.lib, _describe(rw.lib, op, sizes, size_array), _FROM_READER, reader))
    rw.lib.call("delSparseTensorReader", reader)
    return True


@PATTERNS.on(sparse_tensor.ReorderCoo)
def sort_list(op: sparse_tensor.ReorderCoo, rw: LibraryConversion) -> bool:
    lib, source = rw.lib, rw.converted(op.input_coo)
    sizes = [
        lib.query("sparseDimSize", index, source, lib.constant(dim))
        if size == DYNAMIC
        else lib.constant(size)
        for dim, size in enumerate(SparseType(op.input_coo).dim_shape)
    ]
    rw.replace(op, _create(lib, _describe(lib, op, sizes), _SORT_IN_PLACE, source))
    return True


@PATTERNS.on(sparse_tensor.Assemble)
def assemble(op: sparse_tensor.Assemble, rw: LibraryConversion) -> bool:
    """The library copies the arrays, from a list of their addresses."""
    lib, type = rw.lib, SparseType(op.result)
    if any(level.soa for level in type.levels):
        raise op.error(f"has 'soa' levels, which the library cannot assemble; {USE_CODEGEN}")
    description = _describe(lib, op, [lib.constant(size) for size in type.dim_shape])

    def address(buffer: Value) -> Value:
        return rw.value(memref.ExtractAlignedPointerAsIndex, buffer)

    addresses = lib.array([address(array_buffer(lib, array)) for array in op.operands])
    pointer = rw.value(llvm.IntToPtr, lib.cast(address(addresses), i64), res=llvm.ptr)
    rw.replace(op, _create(lib, description, _FROM_ARRAYS, pointer))
    return True


@PATTERNS.on(bufferization.DeallocTensor)
def free_tensor(op: bufferization.DeallocTensor, rw: LibraryConversion) -> bool:
    rw.lib.call("delSparseTensor", rw.converted(op.tensor))
    rw.erase(op)
    return True
