from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.dialects._shaped import is_sparse
from pyopt.dialects.linalg.payload import input_count
from pyopt.ir import AffineMap, MemRefType, TensorType, Type, Use, Value, affine_constant
from pyopt.ir.affine_expr import DIM
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import Access, Insertion, Model, models
from pyopt.transforms.bufferize.models._shared import Updater, drop_discardable_attrs
from pyopt.transforms.bufferize.rewriter import Bufferizer


def _reaches_every_element(map: AffineMap, type: Type) -> bool:
    """(i) -> (i, 0) does on a tensor<4x1xf32>, but not on a tensor<4x2xf32>."""
    if map.is_identity or not isinstance(type, TensorType):
        return True
    loops = [result for result in map.results if result.kind == DIM]
    return len(set(loops)) == len(loops) and all(
        result.kind == DIM or (result is affine_constant(0) and size == 1)
        for result, size in zip(map.results, type.shape, strict=True)
    )


@models(linalg.Structured)
class Structured(Model[linalg.Structured]):
    def access(self, op: linalg.Structured, use: Use, flow: Flow) -> Access:
        position = use.index
        reads = op.regions[0].blocks[0].args[position].first_use is not None
        output = position - input_count(op)
        if output < 0:
            return Access(reads)
        reads = reads or not _reaches_every_element(op.maps[position], use.value.type)
        return Access(reads, True, [op.results[output]])

    def is_elementwise(self, op: linalg.Structured, read: Use, write: Use) -> bool:
        if not op.is_all_parallel or any(map(is_sparse, op.operand_types)):
            return False
        maps = op.maps
        return maps[read.index].is_identity and maps[write.index].is_identity

    def insertion(self, op: linalg.Structured) -> Insertion | None:
        is_copy = isinstance(op, linalg.Copy) and isinstance(op.operands[0].type, TensorType)
        return Insertion(*op.operand_uses) if is_copy else None

    def buffer_type(
        self, op: linalg.Structured, value: Value, types: BufferTypes
    ) -> MemRefType | Value:
        return op.outs[value.index]

    def bufferize(self, op: linalg.Structured, rw: Bufferizer) -> None:
        rw.use_buffers(op)
        rw.drop_results(op, op.operands[input_count(op) :])


@models(linalg.Softmax)
class Softmax(Updater[linalg.Softmax]):
    def reads(self, op: linalg.Softmax, use: Use) -> bool:
        return use.index == 0

    def bufferize(self, op: linalg.Softmax, rw: Bufferizer) -> None:
        super().bufferize(op, rw)
        drop_discardable_attrs(op)
