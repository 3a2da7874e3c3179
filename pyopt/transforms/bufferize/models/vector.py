from __future__ import annotations

from pyopt.dialects import bufferization, vector
from pyopt.dialects.vector.footprints import footprint, is_unmasked
from pyopt.ir import MemRefType, Operation, TensorType, Use, Value
from pyopt.spec.mixed import constant_int
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.copies import Copier
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import Access, Model, models
from pyopt.transforms.bufferize.models._shared import Reader, Updater, drop_discardable_attrs
from pyopt.transforms.bufferize.rewriter import Bufferizer


@models(vector.TransferRead, vector.Gather)
class Read(Reader[Operation]):
    def bufferize(self, op: Operation, rw: Bufferizer) -> None:
        super().bufferize(op, rw)
        op.set_attr("alignment", None)  # the buffer was not chosen to keep that promise
        drop_discardable_attrs(op)


@models(vector.TransferWrite)
class TransferWrite(Updater[vector.TransferWrite]):
    def reads(self, op: vector.TransferWrite, use: Use) -> bool:
        base = op.base_type
        if not (base.is_static and is_unmasked(op)):
            return True
        if any(constant_int(index) != 0 for index in op.indices):
            return True
        return any(size > lanes for size, (lanes, _) in zip(base.shape, footprint(op), strict=True))

    def bufferize(self, op: vector.TransferWrite, rw: Bufferizer) -> None:
        super().bufferize(op, rw)
        drop_discardable_attrs(op)


@models(vector.Scatter)
class Scatter(Updater[vector.Scatter]):
    def destinations(self, op: vector.Scatter) -> list[Use]:
        if not op.results and isinstance(op.base.type, TensorType):
            raise op.error("writes to a tensor, and so needs a result")
        return op.uses_of("base")

    def bufferize(self, op: vector.Scatter, rw: Bufferizer) -> None:
        super().bufferize(op, rw)
        op.update(alignment=None)
        drop_discardable_attrs(op)


@models(vector.Yield)
class Yield(Reader[vector.Yield]):
    def access(self, op: vector.Yield, use: Use, flow: Flow) -> Access:
        assert op.parent is not None
        return Access(True, False, [op.parent.results[use.index]], pinned=True)


@models(vector.Mask)
class Mask(Model[vector.Mask]):
    def insert_copies(self, op: vector.Mask, copier: Copier) -> None:
        if op.find_all(bufferization.AllocTensor):
            raise op.error("body must bufferize in-place")

    def buffer_type(self, op: vector.Mask, value: Value, types: BufferTypes) -> MemRefType | Value:
        return op.mask_region.entry.terminator.operands[value.index]

    def bufferize(self, op: vector.Mask, rw: Bufferizer) -> None:
        """%r = vector.mask { transfer_write %v, %t } -> vector.mask { transfer_write %v, %m }"""
        end = op.mask_region.entry.terminator
        if not any(op.defines(value) for value in end.operands):
            rw.drop_results(op, end.operands)
            end.set_operands([])
