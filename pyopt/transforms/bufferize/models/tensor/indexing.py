"""Ops that read or replace elements and slices."""

from __future__ import annotations

from pyopt.dialects import memref, tensor
from pyopt.dialects._shaped import memref_type, tensor_type
from pyopt.dialects._slice_lists import rank_reduction, same_mixed
from pyopt.dialects._slices import Slice
from pyopt.dialects.memref import builders as memref_builders
from pyopt.dialects.memref.view_types import subview_type
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import MemRefType, Use, Value
from pyopt.ir.strides import strided_layout
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, constant_int
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.copies import Copier
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import OVERLAPS, Access, Insertion, Model, models
from pyopt.transforms.bufferize.models._shared import Updater
from pyopt.transforms.bufferize.rewriter import Bufferizer

_INDEX_ARITHMETIC = ("affine.apply", "arith.addi", "arith.subi", "arith.muli", "tensor.dim")


@models(tensor.Extract)
class Extract(Model[tensor.Extract]):
    def bufferize(self, op: tensor.Extract, rw: Bufferizer) -> None:
        rw.finish(op, [rw.value(memref.Load, rw.buffer(op.tensor), op.indices)])


@models(tensor.Insert)
class Insert(Updater[tensor.Insert]):
    def bufferize(self, op: tensor.Insert, rw: Bufferizer) -> None:
        buffer = rw.buffer(op.dest)
        rw.op(memref.Store, op.scalar, buffer, op.indices)
        rw.finish(op, [buffer])


def _part_type(op: Slice, whole: MemRefType) -> MemRefType:
    """Of several unit dimensions, mlir-opt drops the last ones here."""
    if strided_layout(whole) is None:
        raise op.error(f"cannot take a slice of '{whole}', which has no strides")
    sizes = op.static_sizes
    from_end = rank_reduction(sizes[::-1], tensor_type(op.part).shape[::-1]) or []
    return subview_type(whole, *op.mixed_lists, [len(sizes) - 1 - dim for dim in from_end])


def _part_of(op: Slice, whole: Value, rw: Bufferizer) -> Value:
    return memref_builders.subview(rw, whole, *op.mixed_lists, _part_type(op, memref_type(whole)))


@models(tensor.ExtractSlice)
class ExtractSlice(Model[tensor.ExtractSlice]):
    def access(self, op: tensor.ExtractSlice, use: Use, flow: Flow) -> Access:
        return Access(aliases=op.results, relation=OVERLAPS)

    def buffer_type(
        self, op: tensor.ExtractSlice, value: Value, types: BufferTypes
    ) -> MemRefType | Value:
        return _part_type(op, types.of(op.source))

    def bufferize(self, op: tensor.ExtractSlice, rw: Bufferizer) -> None:
        rw.finish(op, [_part_of(op, rw.buffer(op.source), rw)])


class _IntoSlice(Insertion):
    arithmetic: tuple[str, ...] = _INDEX_ARITHMETIC

    def __init__(self, op: tensor.InsertSliceLike) -> None:
        super().__init__(*op.operand_uses[:2])
        self.op = op

    def is_target(self, value: Value) -> bool:
        taken = value.producer
        if not (isinstance(taken, tensor.ExtractSlice) and taken.source is self.op.dest):
            return False
        lists = zip(taken.mixed_lists, self.op.mixed_lists, strict=True)
        return all(all(map(self._same_index, *pair)) for pair in lists)

    def _same_index(self, first: Mixed, second: Mixed, depth: int = 4) -> bool:
        """Equal constants, one value, or the same arithmetic on such."""
        if same_mixed(first, second):
            return True
        if isinstance(first, int) or isinstance(second, int) or not depth:
            return False
        one, other = first.producer, second.producer
        if one is None or other is None or one.name not in self.arithmetic:
            return False
        if one.info is not other.info or one.attrs != other.attrs:
            return False
        pairs = zip(one.operands, other.operands, strict=True)
        return all(self._same_index(*pair, depth - 1) for pair in pairs)

    def target_operands(self) -> list[Value]:
        return self.op.operands[1:]

    def build_target(self, b: Builder) -> Value | None:
        op = self.op
        return tensor_builders.extract_slice(b, op.dest, *op.mixed_lists, op.source.type)


class _IntoSharedSlice(_IntoSlice):
    """mlir-opt never copies for a parallel insertion, so it pays to prove more here."""

    arithmetic = (*_INDEX_ARITHMETIC, "affine.min", "affine.max")

    def is_target(self, value: Value) -> bool:
        if value is not self.op.dest:
            return super().is_target(value)
        sizes = tuple(map(constant_int, self.op.mixed_sizes))
        return self.op.has_unit_strides and sizes == tensor_type(value).shape


@models(tensor.InsertSlice)
class InsertSlice(Updater[tensor.InsertSlice]):
    def reads(self, op: tensor.InsertSlice, use: Use) -> bool:
        return use.index == 0 or not op.covers_whole()

    def insertion(self, op: tensor.InsertSlice) -> Insertion:
        return _IntoSlice(op)

    def bufferize(self, op: tensor.InsertSlice, rw: Bufferizer) -> None:
        """A copy into a subview. It folds away later if the source is that same subview."""
        dest = rw.buffer(op.dest)
        part = _part_of(op, dest, rw)
        rw.op(memref.Copy, rw.buffer(op.source), part)
        rw.finish(op, [dest])


@models(tensor.ParallelInsertSlice)
class ParallelInsertSlice(Model[tensor.ParallelInsertSlice]):
    def access(self, op: tensor.ParallelInsertSlice, use: Use, flow: Flow) -> Access:
        access = Access(use.index == 0, use.index == 1)
        access.urgent = access.writes
        return access

    def insertion(self, op: tensor.ParallelInsertSlice) -> Insertion:
        return _IntoSharedSlice(op)

    def insert_copies(self, op: tensor.ParallelInsertSlice, copier: Copier) -> None:
        """The write has to go to the shared output, so a later source that is that output moves."""
        end, shared = op.parent, op.dest
        assert end is not None
        for use in shared.uses:
            if use.index == 0 and use.op.block is op.block and op.is_before(use.op):
                copier.copy_yielded(use, "an earlier insertion overwrites it", end)

    def bufferize(self, op: tensor.ParallelInsertSlice, rw: Bufferizer) -> None:
        """As insert_slice, just before the terminator that holds it."""
        end = op.parent
        assert end is not None
        rw.before(end)
        source, dest = rw.buffer(op.source), rw.buffer(op.dest)
        rw.op(memref.Copy, source, _part_of(op, dest, rw))
        for user in source.users:
            if isinstance(user, memref.Dealloc) and user.block is end.block:
                user.move_before(end)
        rw.erase(op)
