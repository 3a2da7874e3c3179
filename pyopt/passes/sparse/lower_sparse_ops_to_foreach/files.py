"""Reading and writing files."""

from __future__ import annotations

from pyopt.dialects import bufferization, sparse_tensor
from pyopt.dialects.sparse_tensor import SparseType
from pyopt.ir import Value, index
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.sparse.storage.copying import dimension_sizes, for_each_entry
from pyopt.transforms.sparse.storage.functions import Functions


def read_through_list(op: sparse_tensor.New, rw: Rewriter) -> bool:
    """new : #CSR  =>  convert(new : #COO), as a reader fills only a list of coordinates."""
    dest = SparseType(op.result)
    if dest.aos_coo_start == 0 and dest.is_coo(unique=False):
        return False
    list_type = dest.coo_type(True)
    if list_type is dest.type:
        return False
    if dest.narrow_coordinates():  # The reader checks the file against this width.
        encoding = SparseType(list_type).encoding.replace(crd_width=dest.encoding.crd_width)
        list_type = dest.with_encoding(encoding)
    entries = rw.value(sparse_tensor.New, op.source, result=list_type)
    if dest.dim_to_lvl.is_permutation:
        result = rw.value(sparse_tensor.Convert, entries, dest=dest.type)
    else:
        levels = SparseType(list_type).demapped()
        result = rw.value(sparse_tensor.ReinterpretMap, entries, dest=levels)
        result = rw.value(sparse_tensor.Convert, result, dest=dest.demapped())
        result = rw.value(sparse_tensor.ReinterpretMap, result, dest=dest.type)
    rw.op(bufferization.DeallocTensor, entries)
    rw.replace(op, result)
    return True


def write_entries(functions: Functions, op: sparse_tensor.Out, rw: Rewriter) -> bool:
    """out %a, %path  =>  open a writer; write the sizes; foreach entry { write it }; close"""
    # Here, as it loads the llvm dialect.
    from pyopt.dialects import llvm
    from pyopt.transforms.sparse.storage.library import Library

    if op.dest.type is not llvm.ptr:
        raise op.error(f"expects the file's name as '{llvm.ptr}'")
    lib, type = Library(rw, functions), SparseType(op.tensor)
    count = rw.value(sparse_tensor.NumberOfEntries, op.tensor)
    numbers = lib.scratch(type.dim_rank, index)
    lib.store_all(dimension_sizes(rw, op.tensor), numbers)
    writer = lib.query("createSparseTensorWriter", llvm.ptr, op.dest)
    rank = lib.constant(type.dim_rank)
    lib.call("outSparseTensorWriterMetaData", writer, rank, count, numbers)
    cell = lib.scratch(None, type.element)

    def write(coordinates: list[Value], value: Value) -> None:
        lib.store_all(coordinates, numbers)
        lib.store(value, cell)
        lib.call(
            "outSparseTensorWriterNext" + lib.suffix(type.element), writer, rank, numbers, cell
        )

    for_each_entry(rw, op.tensor, write)
    lib.call("delSparseTensorWriter", writer)
    rw.erase(op)
    return True
