from __future__ import annotations

from pyopt.dialects import bufferization, memref
from pyopt.dialects._shaped import memref_type
from pyopt.ir import MemRefType, Operation, TensorType, Use, Value
from pyopt.spec.builder import Builder
from pyopt.transforms.bufferize.buffer_types import BufferTypes, plain_buffer
from pyopt.transforms.bufferize.copies import dynamic_sizes
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import Access, Insertion, Model, models
from pyopt.transforms.bufferize.rewriter import Bufferizer, cancel_conversions

Materialize = bufferization.MaterializeInDestination


@models(bufferization.AllocTensor)
class AllocTensor(Model[bufferization.AllocTensor]):
    def has_contents(self, op: bufferization.AllocTensor) -> bool:
        return op.copy is not None

    def buffer_type(
        self, op: bufferization.AllocTensor, value: Value, types: BufferTypes
    ) -> MemRefType:
        space, source = op.memory_space, op.copy
        if space is None:
            space = types.default_space(value) if source is None else types.of(source).space
        return plain_buffer(value.type, space)

    def bufferize(self, op: bufferization.AllocTensor, rw: Bufferizer) -> None:
        if not op.is_used:
            rw.erase(op)
            return
        source = None if op.copy is None else rw.buffer(op.copy)
        type = self.buffer_type(op, op.result, rw.types)
        if not type.ranked:
            raise op.error("cannot allocate a tensor of unknown rank")
        buffer = rw.allocate(
            type, op.dynamic_sizes if source is None else dynamic_sizes(rw, source)
        )
        if source is not None:
            rw.op(memref.Copy, source, buffer)
        rw.finish(op, [buffer])


@models(bufferization.DeallocTensor)
class DeallocTensor(Model[bufferization.DeallocTensor]):
    def access(self, op: bufferization.DeallocTensor, use: Use, flow: Flow) -> Access:
        return Access()

    def bufferize(self, op: bufferization.DeallocTensor, rw: Bufferizer) -> None:
        rw.replace_with(op, memref.Dealloc, rw.buffer(op.tensor))


class _IntoBuffer(Insertion):
    def build_target(self, b: Builder) -> Value | None:
        """The promise of `restrict` moves to the new tensor, as it can be made only once."""
        op = self.dest.op
        assert isinstance(op, Materialize)
        if not op.restrict:
            return None
        op.update(restrict=False)
        buffer = memref_type(op.dest)
        type = TensorType.get(buffer.shape if buffer.ranked else None, buffer.element)
        return b.value(bufferization.ToTensor, op.dest, restrict=True, writable=True, result=type)


@models(Materialize)
class MaterializeInDestination(Model[Materialize]):
    def access(self, op: Materialize, use: Use, flow: Flow) -> Access:
        return (
            Access(False, True, op.results, pinned=True) if use.index else Access(True, pinned=True)
        )

    def is_elementwise(self, op: Materialize, read: Use, write: Use) -> bool:
        return True

    def insertion(self, op: Materialize) -> Insertion:
        return (Insertion if op.results else _IntoBuffer)(*op.operand_uses)

    def buffer_type(self, op: Materialize, value: Value, types: BufferTypes) -> MemRefType | Value:
        return op.dest

    def bufferize(self, op: Materialize, rw: Bufferizer) -> None:
        dest = rw.buffer(op.dest)
        rw.op(memref.Copy, rw.buffer(op.source), dest)
        rw.finish(op, [dest])


@models(bufferization.ToTensor)
class ToTensor(Model[bufferization.ToTensor]):
    """It stays for as long as an op on tensors uses it."""

    def is_writable(self, op: bufferization.ToTensor, value: Value, flow: Flow) -> bool:
        return op.writable


@models(bufferization.ToBuffer)
class ToBuffer(Model[Operation]):
    def access(self, op: Operation, use: Use, flow: Flow) -> Access:
        return Access(True, "read_only" not in op.attrs)

    def bufferize(self, op: Operation, rw: Bufferizer) -> None:
        cancel_conversions(op, rw, rw.options.alignment)
