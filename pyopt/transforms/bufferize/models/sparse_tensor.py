"""These only inform the analysis: the sparse compiler rewrites the ops before the rest is bufferized."""

from __future__ import annotations

from pyopt.dialects import sparse_tensor
from pyopt.dialects.sparse_tensor import SparseType
from pyopt.ir import Operation, Use
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import OVERLAPS, Access, Model, models
from pyopt.transforms.bufferize.rewriter import Bufferizer
from pyopt.transforms.sparse.storage.staging import is_same_storage


@models(
    *(sparse_tensor.New, sparse_tensor.Out, sparse_tensor.Print, sparse_tensor.Concatenate),
    *(sparse_tensor.Positions, sparse_tensor.Coordinates, sparse_tensor.CoordinatesBuffer),
    *(sparse_tensor.Values, sparse_tensor.NumberOfEntries, sparse_tensor.Foreach),
)
class Reader(Model[Operation]):
    def bufferize(self, op: Operation, rw: Bufferizer) -> None:
        error = op.plain_error("sparse_tensor ops must be bufferized with the sparsifier")
        raise error.hint("use --sparsification-and-bufferization")


@models(
    sparse_tensor.Lvl, sparse_tensor.SliceOffset, sparse_tensor.SliceStride, sparse_tensor.Expand
)
class SizeQuery(Reader):
    def access(self, op: Operation, use: Use, flow: Flow) -> Access:
        return Access()


@models(sparse_tensor.Convert)
class Convert(Reader):
    def access(self, op: Operation, use: Use, flow: Flow) -> Access:
        """Where only static sizes differ, the result is the operand's storage."""
        shares = is_same_storage(SparseType(use.value), SparseType(op.results[0]))
        return Access(True, False, op.results if shares else None)


@models(sparse_tensor.Load, sparse_tensor.ReinterpretMap)
class SameStorage(Reader):
    def access(self, op: Operation, use: Use, flow: Flow) -> Access:
        return Access(False, False, op.results)


@models(sparse_tensor.Compress, sparse_tensor.ReorderCoo)
class Update(Reader):
    def access(self, op: Operation, use: Use, flow: Flow) -> Access:
        return Access(True, True, op.results)


@models(sparse_tensor.Assemble)
class Assemble(Reader):
    def access(self, op: Operation, use: Use, flow: Flow) -> Access:
        return Access(True, False, op.results, OVERLAPS)


@models(sparse_tensor.Disassemble)
class Disassemble(Reader):
    def access(self, op: Operation, use: Use, flow: Flow) -> Access:
        """It writes only the start of each tensor that it is given."""
        return Access(True, True, [op.results[use.index - 1]]) if use.index else Access(True)
