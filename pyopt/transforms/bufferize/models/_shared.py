"""Models that ops of several dialects share."""

from __future__ import annotations

from pyopt.ir import MemRefType, Operation, Use, Value
from pyopt.spec.interfaces import DestinationStyle
from pyopt.spec.op import Op
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import Access, Model, OpT
from pyopt.transforms.bufferize.rewriter import Bufferizer


class Reader(Model[OpT]):
    """Reads tensors, and takes buffers just as well."""

    def bufferize(self, op: OpT, rw: Bufferizer) -> None:
        rw.use_buffers(op)


class Updater(Model[OpT]):
    """Each result is one of the operands, updated. On buffers, the op has no results."""

    def destinations(self, op: OpT) -> list[Use]:
        assert isinstance(op, DestinationStyle)
        return op.destination_uses

    def reads(self, op: OpT, use: Use) -> bool:
        """False for an operand that is ignored, or wholly overwritten."""
        return True

    def access(self, op: OpT, use: Use, flow: Flow) -> Access:
        destinations = self.destinations(op)
        if use not in destinations:
            return Access(self.reads(op, use))
        return Access(self.reads(op, use), True, [op.results[destinations.index(use)]])

    def buffer_type(self, op: OpT, value: Value, types: BufferTypes) -> MemRefType | Value:
        return self.destinations(op)[value.index].value

    def bufferize(self, op: OpT, rw: Bufferizer) -> None:
        rw.use_buffers(op)
        rw.drop_results(op, [use.value for use in self.destinations(op)])


class View(Model[OpT]):
    """Its result is its first operand, seen in another way."""

    def access(self, op: OpT, use: Use, flow: Flow) -> Access:
        return Access(aliases=op.results)


def drop_discardable_attrs(op: Operation) -> None:
    """Where mlir-opt builds a new op, and does not carry them over."""
    assert isinstance(op, Op)
    for name in op.discardable_attrs:
        op.set_attr(name, None)
