"""Conversions and concatenations, and the sizes of dimensions."""

from __future__ import annotations

from functools import partial

from pyopt.dialects import sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import DYNAMIC, Operation, Value
from pyopt.ir.reports import remark_missed
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.mixed import constant_int
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.copying import Collector, copy_entries
from pyopt.transforms.sparse.storage.emitter import Emitter
from pyopt.transforms.sparse.storage.staging import is_recast, needs_sort

PATTERNS: OpTable[Pattern] = OpTable()


def _is_staged(op: Operation) -> bool:
    if needs_sort(op):
        remark_missed(op, "its entries need a sort; run --stage-sparse-ops first")
        return False
    return True


def convert_entries(op: sparse_tensor.Convert, rw: Rewriter) -> bool:
    """convert %a  =>  foreach entry of %a { insert }. The back ends recast arrays themselves."""
    dest = SparseType(op.dest)
    if is_recast(SparseType(op.source), dest) or not _is_staged(op):
        return False
    rw.replace(op, copy_entries(rw, op.source, dest))
    return True


@PATTERNS.on(sparse_tensor.Concatenate)
def concatenate_entries(op: sparse_tensor.Concatenate, rw: Rewriter) -> bool:
    """concatenate %a, %b  =>  foreach (i, j) of %a { insert }; foreach of %b { insert (i + n, j) }"""
    if not _is_staged(op):
        return False
    e, dest, dim = Emitter(rw), SparseType(op.result), op.dimension
    shapes = [SparseType(value).dim_shape for value in op.inputs]
    sizes = [e.constant(size) for size in shapes[0]]
    sizes[dim] = e.constant(sum(shape[dim] for shape in shapes))
    collector = Collector(rw, dest.type, sizes)

    def shifted(offset: Value, place: list[Value]) -> list[Value]:
        return [*place[:dim], e.add(place[dim], offset), *place[dim + 1 :]]

    offset = e.constant(0)
    for value, shape in zip(op.inputs, shapes, strict=True):
        collector.collect(value, not dest.is_all_dense, partial(shifted, offset))
        offset = e.add(offset, shape[dim])
    rw.replace(op, collector.finish())
    return True


@PATTERNS.on(tensor.Dim)
def size_from_levels(op: tensor.Dim, rw: Rewriter) -> bool:
    """dim %a, d  =>  lvl %a, l; for a blocked dimension, one more than its last coordinate."""
    dim, encoding = constant_int(op.operands[1]), encoding_of(op.source)
    inverse = encoding and encoding.lvl_to_dim
    if dim is None or not inverse or not 0 <= dim < len(inverse.results):
        return False
    e, type = Emitter(rw), SparseType(op.source)

    def level_size(level: int) -> Value:
        return rw.value(sparse_tensor.Lvl, op.source, e.constant(level))

    if type.dim_shape[dim] != DYNAMIC:
        size = e.constant(type.dim_shape[dim])
    elif inverse.is_permutation:
        size = level_size(inverse.results[dim].value)
    else:
        from pyopt.dialects import affine  # which few formats need

        last = [e.subtract(level_size(level), 1) for level in range(type.lvl_rank)]
        size = e.add(
            rw.value(affine.Apply, last, map=inverse.with_results([inverse.results[dim]])), 1
        )
    rw.replace(op, size)
    return True
