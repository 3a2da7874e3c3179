"""Ops that ask for a shape, or view a buffer in another."""

from __future__ import annotations

from pyopt.dialects import bufferization, memref, tensor
from pyopt.dialects._shaped import memref_type, tensor_type
from pyopt.dialects.memref import builders as memref_builders
from pyopt.dialects.memref.view_types import collapsed_type, expanded_type
from pyopt.ir import MemRefType, Operation, Use, Value
from pyopt.ir.reports import remark_passed
from pyopt.ir.strides import has_identity_layout
from pyopt.transforms.bufferize.buffer_types import BufferTypes, cast_buffer_type, plain_buffer
from pyopt.transforms.bufferize.copies import copy_of
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import Access, Model, models
from pyopt.transforms.bufferize.models._shared import View
from pyopt.transforms.bufferize.rewriter import Bufferizer


@models(tensor.Dim, tensor.Rank)
class ShapeQuery(Model[Operation]):
    def access(self, op: Operation, use: Use, flow: Flow) -> Access:
        return Access()

    def bufferize(self, op: Operation, rw: Bufferizer) -> None:
        cls = memref.Dim if isinstance(op, tensor.Dim) else memref.Rank
        rw.finish(op, [rw.value(cls, *map(rw.buffer, op.operands))])


@models(tensor.Cast)
class Cast(View[tensor.Cast]):
    def buffer_type(self, op: tensor.Cast, value: Value, types: BufferTypes) -> MemRefType:
        return cast_buffer_type(types.of(op.source), tensor_type(value))

    def bufferize(self, op: tensor.Cast, rw: Bufferizer) -> None:
        rw.finish(op, [rw.cast(rw.buffer(op.source), self.buffer_type(op, op.dest, rw.types))])


def _contiguous_copy(op: Operation, buffer: Value, rw: Bufferizer) -> Value:
    source = op.operands[0]
    type = plain_buffer(source.type, memref_type(buffer).space)
    remark_passed(op, "copied operand #0: its elements may have gaps")
    return rw.value(bufferization.ToBuffer, copy_of(rw, source), buffer=type)


@models(tensor.ExpandShape)
class ExpandShape(View[tensor.ExpandShape]):
    def buffer_type(self, op: tensor.ExpandShape, value: Value, types: BufferTypes) -> MemRefType:
        return expanded_type(types.of(op.src), op.result_type.shape, op.reassociation)

    def bufferize(self, op: tensor.ExpandShape, rw: Bufferizer) -> None:
        shape, sizes = op.result_type.shape, op.mixed_output_shape
        view = memref_builders.expand_shape(rw, rw.buffer(op.src), op.reassociation, sizes, shape)
        rw.finish(op, [view])


@models(tensor.CollapseShape)
class CollapseShape(Model[tensor.CollapseShape]):
    """A view if the merged dimensions are known to have no gaps, and else a view of a copy."""

    def access(self, op: tensor.CollapseShape, use: Use, flow: Flow) -> Access:
        return Access(True, False, op.results)

    def buffer_type(self, op: tensor.CollapseShape, value: Value, types: BufferTypes) -> MemRefType:
        source = types.of(op.src)
        view = collapsed_type(source, op.reassociation, proven=True)
        return view or plain_buffer(value.type, source.space)

    def bufferize(self, op: tensor.CollapseShape, rw: Bufferizer) -> None:
        buffer = rw.buffer(op.src)
        if collapsed_type(memref_type(buffer), op.reassociation, proven=True) is None:
            buffer = _contiguous_copy(op, buffer, rw)
        rw.finish(op, [memref_builders.collapse_shape(rw, buffer, op.reassociation)])


@models(tensor.Reshape)
class Reshape(Model[tensor.Reshape]):
    def access(self, op: tensor.Reshape, use: Use, flow: Flow) -> Access:
        return Access(True) if use.index else Access(aliases=op.results)

    def buffer_type(self, op: tensor.Reshape, value: Value, types: BufferTypes) -> MemRefType:
        return plain_buffer(value.type, types.of(op.source).space)

    def bufferize(self, op: tensor.Reshape, rw: Bufferizer) -> None:
        buffer, shape = rw.buffer(op.source), rw.buffer(op.shape)
        type = self.buffer_type(op, op.result, rw.types)
        if not has_identity_layout(memref_type(buffer)):
            buffer = _contiguous_copy(op, buffer, rw)
        rw.finish(op, [rw.value(memref.Reshape, buffer, shape, result=type)])
