"""Transfers as loops over their rows. A loop cannot index a vector's rows, so they pass through a
buffer on the stack.

    %v = transfer_read %m[%i, %j] : vector<5x4xf32>
=>
    %buffer = memref.alloca() : memref<vector<5x4xf32>>
    %rows = vector.type_cast %buffer : memref<vector<5x4xf32>> to memref<5xvector<4xf32>>
    scf.for %k = 0 to 5 {
      %row = transfer_read %m[%i + %k, %j] : vector<4xf32>
      memref.store %row, %rows[%k]
    }
    %v = memref.load %buffer[]
"""

from __future__ import annotations

from weakref import WeakSet

from pyopt.dialects import memref, vector
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.shapes import drop_leading, is_stored_as_array, rank_of
from pyopt.ir import MemRefType, Type, Value, VectorType
from pyopt.ir.traits import ALLOCATION_SCOPE
from pyopt.passes.convert.convert_vector_to_scf.rows import (
    RowLowering,
    if_row_is_active,
    loop,
    mask_selects_rows,
    read_row,
    row_indices,
    write_row,
)
from pyopt.passes.convert.convert_vector_to_scf.unrolled import UnrolledLowering
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder


class Slot:
    """An element of a buffer of vectors."""

    def __init__(self, buffer: Value, indices: list[Value]) -> None:
        self.buffer = buffer
        self.indices = indices

    @staticmethod
    def of(access: memref.Load | memref.Store) -> Slot:
        return Slot(access.memref, access.indices)

    def by_rows(self, b: Builder) -> Slot:
        """The same place, with the vectors' first dimension moved into the buffer's shape."""
        type = memref_type(self.buffer)
        assert isinstance(type.element, VectorType)
        rows = MemRefType.get((*type.shape, type.element.shape[0]), drop_leading(type.element))
        return Slot(b.value(vector.TypeCast, self.buffer, result=rows), self.indices)

    def at(self, row: Value) -> Slot:
        return Slot(self.buffer, [*self.indices, row])

    def load(self, b: Builder) -> Value:
        return b.value(memref.Load, self.buffer, self.indices)

    def store(self, b: Builder, value: Value) -> None:
        b.op(memref.Store, value, self.buffer, self.indices)


def _loaded_from(value: Value) -> Slot:
    assert isinstance(value.producer, memref.Load)
    return Slot.of(value.producer)


def _allocate(rw: Rewriter, type: Type) -> Slot:
    return Slot(rw.value(memref.Alloca, memref=MemRefType.get((), type)), [])


class BufferedLowering(RowLowering):
    def __init__(self, target_rank: int, lower_tensors: bool) -> None:
        super().__init__(target_rank, lower_tensors)
        # Transfers whose mask and written vector are loads, and whose result is only stored.
        self.buffered: WeakSet[vector.Transfer] = WeakSet()
        self.rows: WeakSet[vector.Transfer] = WeakSet()  # those that share their buffer

    def lower(self, op: vector.Transfer, rw: Rewriter) -> bool:
        if not self.can_split(op):
            return False
        if op.vector_type.rank == 1 and not is_stored_as_array(op.vector_type, op not in self.rows):
            return UnrolledLowering(self.target_rank, self.lower_tensors).lower(op, rw)
        (self._loop_over_rows if op in self.buffered else self._route_through_buffers)(op, rw)
        return True

    def _route_through_buffers(self, op: vector.Transfer, rw: Rewriter) -> None:
        scope = op.enclosing_with(ALLOCATION_SCOPE)
        assert scope is not None
        with rw.saved():
            rw.at_start(next(r for r in scope.regions if r.encloses(op.region)).entry)
            data, mask = _allocate(rw, op.vector.type), op.mask
            mask_slot = None if mask is None else _allocate(rw, mask.type)
        if mask is not None and mask_slot is not None:
            mask_slot.store(rw, mask)
            mask = mask_slot.load(rw)
        if isinstance(op, vector.TransferRead):
            read = rw.clone(op)
            read.update(mask=mask)
            data.store(rw, read.result)
            rw.replace(op, data.load(rw))
            self.buffered.add(read)
        else:
            data.store(rw, op.vector)
            rw.update(op, value_to_store=data.load(rw), mask=mask)
            self.buffered.add(op)

    def _loop_over_rows(self, op: vector.Transfer, rw: Rewriter) -> None:
        store = op.users[0] if isinstance(op, vector.TransferRead) else None
        data = Slot.of(store) if isinstance(store, memref.Store) else _loaded_from(op.vector)
        rows = data.by_rows(rw)
        masks = None if op.mask is None or mask_selects_rows(op) else _loaded_from(op.mask)
        has_mask_rows = op.mask is not None and op.base_dims[0] is not None
        if masks is not None and has_mask_rows:
            masks = masks.by_rows(rw)

        def transfer_row(b: Builder, row: Value, tensors: list[Value]) -> list[Value]:
            indices = row_indices(b, op, row)
            if isinstance(op, vector.TransferRead):
                part = read_row(b, op, indices)
                rows.at(row).store(b, part.vector)
            else:
                part = write_row(b, op, rows.at(row).load(b), (tensors or [op.base])[0], indices)
            if masks is not None and rank_of(part.vector.type):
                with b.saved():
                    b.before(part)
                    part.update(mask=(masks.at(row) if has_mask_rows else masks).load(b))
            self.buffered.add(part)
            self.rows.add(part)
            return part.results if tensors else []

        def skip_row(b: Builder, row: Value, tensors: list[Value]) -> list[Value]:
            if isinstance(op, vector.TransferRead):
                padding = builders.broadcast(b, op.padding, drop_leading(op.vector_type))
                rows.at(row).store(b, padding)
            return tensors

        def body(b: Builder, row: Value, tensors: list[Value]) -> list[Value]:
            return if_row_is_active(
                b,
                op,
                row,
                lambda b: transfer_row(b, row, tensors),
                lambda b: skip_row(b, row, tensors),
            )

        bounds = [constant(rw, number) for number in (0, op.vector_type.shape[0], 1)]
        inits = [op.base] if store is None and op.on_tensor else []
        results = loop(rw, bounds, inits, body)
        if store is None:
            rw.replace(op, results)
        else:
            rw.erase(store)
            rw.erase(op)
