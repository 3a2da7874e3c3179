"""Transfers as loops over single elements."""

from __future__ import annotations

from pyopt.dialects import arith, memref, vector
from pyopt.dialects._shaped import listable
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.shapes import drop_leading
from pyopt.dialects.vector.transfer_ops import is_minor_identity
from pyopt.ir import MemRefType, Value, i1
from pyopt.ir.strides import has_unit_last_stride
from pyopt.passes.convert.convert_vector_to_scf.rows import if_row_is_active, loop, row_indices
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed


def scaled(b: Builder, size: Value, scalable: bool) -> Value:
    return b.value(arith.MulI, size, b.value(vector.VScale)) if scalable else size


def transfer_by_element(op: vector.Transfer, rw: Rewriter) -> bool:
    """A transfer of rank 1 that one load or store cannot do.

    transfer_write %v, %m[%i, %j] along d0  =>  scf.for %k { memref.store %v[%k], %m[%i + %k, %j] }
    """
    base, type = op.base_type, op.vector_type
    if not isinstance(base, MemRefType) or type.rank != 1 or base.element is not type.element:
        return False
    if is_minor_identity(op.permutation_map) and has_unit_last_stride(base):
        return False
    if op.mask is not None and op.base_dims[0] is None:
        return False

    def body(b: Builder, lane: Value, carried: list[Value]) -> list[Value]:
        indices = row_indices(b, op, lane)

        def transfer(b: Builder) -> list[Value]:
            if carried:
                element = b.value(memref.Load, op.base, indices)
                return [builders.insert(b, element, carried[0], [lane])]
            b.op(memref.Store, builders.extract(b, op.vector, [lane]), op.base, indices)
            return []

        return if_row_is_active(b, op, lane, transfer, lambda _: carried)

    lower, size = constant(rw, 0), constant(rw, type.shape[0])
    upper, step = scaled(rw, size, type.is_scalable), constant(rw, 1)
    inits = (
        [builders.broadcast(rw, op.padding, type)] if isinstance(op, vector.TransferRead) else []
    )
    rw.replace(op, loop(rw, (lower, upper, step), inits, body))
    return True


def _vscale_times(b: Builder, size: int) -> Value:
    vscale = b.value(vector.VScale)
    return b.value(arith.MulI, vscale, constant(b, size))


def _active_rows(b: Builder, op: vector.Transfer) -> Value:
    mask = None if op.mask is None else op.mask.producer
    if isinstance(mask, vector.ConstantMask):
        return _vscale_times(b, mask.mask_dim_sizes[0])
    rows = _vscale_times(b, op.vector_type.shape[0])
    return (
        b.value(arith.MinSI, mask.bounds[0], rows) if isinstance(mask, vector.CreateMask) else rows
    )


def store_scalable_transpose(op: vector.Transfer, rw: Rewriter) -> bool:
    """The transpose of a vector<Nx[M]> has no LLVM type, so its rows are built one at a time.

    transfer_write (transpose %v), %m[%i, %j]
    =>  scf.for %k { transfer_write (from_elements %v[0][%k], %v[1][%k], ...), %m[%i + %k, %j] }
    """
    transpose, type = op.vector.producer, op.vector_type
    if not isinstance(transpose, vector.Transpose) or transpose.permutation != (1, 0):
        return False
    if type.scalable != (True, False) or not (op.permutation_map.is_identity and op.in_bounds[0]):
        return False
    mask = None if op.mask is None else op.mask.producer
    columns: Mixed | None = None
    if isinstance(mask, vector.CreateMask | vector.ConstantMask):
        columns = mask.bounds[1] if isinstance(mask, vector.CreateMask) else mask.mask_dim_sizes[1]
    elif op.mask is not None:
        return False
    upper = _active_rows(rw, op) if isinstance(mask, vector.ConstantMask) else None
    sources = [
        builders.extract(rw, transpose.source, [column])
        for column in range(listable(type.shape[1]))
    ]
    lower, upper, step = constant(rw, 0), upper or _active_rows(rw, op), constant(rw, 1)
    row_type, row_mask = drop_leading(type), None
    if columns is not None:
        bounds = [as_value(rw, columns)]
        row_mask = rw.value(vector.CreateMask, bounds, result=row_type.with_element(i1))

    def body(b: Builder, row: Value, tensors: list[Value]) -> list[Value]:
        indices = row_indices(b, op, row)
        elements = [builders.extract(b, source, [row]) for source in sources]
        value = b.value(vector.FromElements, elements, dest=row_type)
        base = (tensors or [op.base])[0]
        return builders.transfer_write(
            b, value, base, indices, None, row_mask, op.in_bounds[1:]
        ).results

    rw.replace(op, loop(rw, (lower, upper, step), [op.base] if op.on_tensor else [], body))
    return True
