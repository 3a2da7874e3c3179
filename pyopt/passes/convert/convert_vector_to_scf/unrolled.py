"""Transfers as one transfer for each row.

    %v = transfer_read %m[%i, %j] : vector<2x4xf32>
=>
    %0 = vector.insert (transfer_read %m[%i, %j]), (broadcast %padding) [0]
    %v = vector.insert (transfer_read %m[%i + 1, %j]), %0 [1]
"""

from __future__ import annotations

from weakref import WeakSet

from pyopt.dialects import vector
from pyopt.dialects._shaped import listable
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.shapes import drop_leading, rank_of
from pyopt.ir import Operation, Value
from pyopt.passes.convert.convert_vector_to_scf.rows import (
    RowLowering,
    if_row_is_active,
    mask_selects_rows,
    read_row,
    row_indices,
    write_row,
)
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed


def _pass_mask_on(b: Builder, op: vector.Transfer, part: vector.Transfer, number: int) -> None:
    if op.mask is None or mask_selects_rows(op):
        return
    with b.saved():
        b.before(part)
        is_shared = op.base_dims[0] is None
        part.update(mask=op.mask if is_shared else builders.extract(b, op.mask, [number]))


class UnrolledLowering(RowLowering):
    def __init__(self, target_rank: int, lower_tensors: bool) -> None:
        super().__init__(target_rank, lower_tensors)
        self.over_padding: WeakSet[Operation] = WeakSet()  # inserts whose place holds the padding

    def lower(self, op: vector.Transfer, rw: Rewriter) -> bool:
        if not self.can_split(op):
            return False
        if isinstance(op, vector.TransferRead):
            self._unroll_read(op, rw)
        else:
            self._unroll_write(op, rw)
        return True

    def _absorbed_insert(self, op: vector.TransferRead) -> vector.Insert | None:
        """The one use of the result, if the rows can go straight into its destination."""
        insert = op.users[0] if op.result.has_one_use else None
        if not isinstance(insert, vector.Insert) or insert.value_to_store is not op.result:
            return None
        if insert in self.over_padding:
            return insert
        if op.mask is not None or op.may_be_out_of_bounds or insert.block is not op.block:
            return None
        producers = [value.producer for value in insert.operands[1:]]
        is_late = any(p is not None and p.block is op.block and op.is_before(p) for p in producers)
        return None if is_late else insert

    def _unroll_read(self, op: vector.TransferRead, rw: Rewriter) -> None:
        insert = self._absorbed_insert(op)
        whole = (
            builders.broadcast(rw, op.padding, op.result.type) if insert is None else insert.dest
        )
        position = [] if insert is None else insert.position
        for number in range(listable(op.vector_type.shape[0])):
            whole = self._read_row_into(rw, op, number, whole, position)
        rw.replace(insert or op, whole)
        if insert is not None:
            rw.erase(op)

    def _read_row_into(
        self,
        rw: Rewriter,
        op: vector.TransferRead,
        number: int,
        whole: Value,
        position: list[Mixed],
    ) -> Value:
        row = constant(rw, number)

        def read(b: Builder) -> list[Value]:
            part = read_row(b, op, row_indices(b, op, row))
            _pass_mask_on(b, op, part, number)
            value = (
                part.vector if rank_of(part.vector.type) else builders.extract(b, part.vector, [])
            )
            inserted = builders.insert(b, value, whole, [*position, number])
            assert inserted.producer is not None
            self.over_padding.add(inserted.producer)
            return [inserted]

        return if_row_is_active(rw, op, row, read, lambda _: [whole])[0]

    def _unroll_write(self, op: vector.Transfer, rw: Rewriter) -> None:
        tensors = [op.base] if op.on_tensor else []
        for number in range(listable(op.vector_type.shape[0])):
            tensors = self._write_row(rw, op, number, tensors)
        rw.replace(op, tensors)

    def _write_row(
        self, rw: Rewriter, op: vector.Transfer, number: int, tensors: list[Value]
    ) -> list[Value]:
        row = constant(rw, number)
        whole, extract = op.vector, op.vector.producer
        position: list[Mixed] = []
        if isinstance(extract, vector.Extract) and len(extract.position) < rank_of(
            extract.source.type
        ):
            whole, position = extract.source, extract.position

        def write(b: Builder) -> list[Value]:
            indices = row_indices(b, op, row)
            value = builders.extract(b, whole, [*position, number])
            if op.vector_type.rank == 1:
                value = builders.broadcast(b, value, drop_leading(op.vector_type))
            part = write_row(b, op, value, (tensors or [op.base])[0], indices)
            _pass_mask_on(b, op, part, number)
            return part.results

        return if_row_is_active(rw, op, row, write, lambda _: tensors)
