"""Reshapes with a sparse source or result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from math import prod

from pyopt.dialects import sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import DYNAMIC, Operation, TensorType, Value, index
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.copying import Collector, dimension_sizes
from pyopt.transforms.sparse.storage.emitter import Emitter
from pyopt.transforms.sparse.storage.staging import sort_into, stage

PATTERNS: OpTable[Pattern] = OpTable()


@PATTERNS.on(tensor.ExpandShape, tensor.CollapseShape, tensor.Reshape)
def reshape_densely(op: Operation, rw: Rewriter) -> bool:
    """reshape(sparse) to dense = reshape(convert(sparse)); dense to sparse = convert(reshape)"""
    source, result = op.operands[0], op.results[0]
    if bool(encoding_of(source)) == bool(encoding_of(result)):
        return False
    if encoding_of(source):
        dense = SparseType(source).with_encoding(None)
        rw.set_use(op.operand_uses[0], rw.value(sparse_tensor.Convert, source, dest=dense))
        return True
    reshaped = rw.generic(op.info, op.operands, [SparseType(result).with_encoding(None)], op.attrs)
    convert = rw.replace_with(op, sparse_tensor.Convert, reshaped.results[0], dest=result.type)
    rw.before(convert)
    stage(convert, rw)
    return True


def _is_between_sparse(op: Operation) -> bool:
    return bool(encoding_of(op.operands[0]) and encoding_of(op.results[0]))


@PATTERNS.on(tensor.CollapseShape)
def collapse_entries(op: tensor.CollapseShape, rw: Rewriter) -> bool:
    """The entry at (i, j) goes to i * n + j."""
    if not _is_between_sparse(op):
        return False
    e, groups = Emitter(rw), op.reassociation
    old = dimension_sizes(rw, op.src)
    new = [_product(e, [old[dim] for dim in group]) for group in groups]

    def place(at: list[Value]) -> list[Value]:
        return [_joined(e, [at[d] for d in group], [old[d] for d in group]) for group in groups]

    return _move_entries(op, rw, new, place)


@PATTERNS.on(tensor.ExpandShape)
def expand_entries(op: tensor.ExpandShape, rw: Rewriter) -> bool:
    """The entry at k goes to (k / n, k % n)."""
    if not _is_between_sparse(op):
        return False
    e, groups, shape = Emitter(rw), op.reassociation, SparseType(op.result).dim_shape
    new: list[Value] = []
    for size, group in zip(dimension_sizes(rw, op.src), groups, strict=True):
        known = [shape[dim] for dim in group if shape[dim] != DYNAMIC]
        divisor = prod(known) if len(known) == len(group) - 1 else 0
        for dim in group:
            given = op.mixed_output_shape[dim]
            if isinstance(given, int):
                new.append(e.constant(given))
            elif divisor:
                new.append(e.divide(size, divisor))
            else:
                new.append(given)

    def place(at: list[Value]) -> list[Value]:
        pairs = zip(at, groups, strict=True)
        return [part for k, group in pairs for part in _split(e, k, [new[d] for d in group])]

    return _move_entries(op, rw, new, place)


@PATTERNS.on(tensor.Reshape)
def reshape_entries(op: tensor.Reshape, rw: Rewriter) -> bool:
    """Each entry keeps its place in row-major order."""
    if not _is_between_sparse(op):
        return False
    e = Emitter(rw)
    old = dimension_sizes(rw, op.source)
    new = [
        e.cast(rw.value(tensor.Extract, op.shape, [e.constant(dim)]), index)
        if size == DYNAMIC
        else e.constant(size)
        for dim, size in enumerate(SparseType(op.result).dim_shape)
    ]
    return _move_entries(op, rw, new, lambda at: _split(e, _joined(e, at, old), new))


def _product(e: Emitter, sizes: Sequence[Value]) -> Value:
    return reduce(e.multiply, sizes, e.constant(1))


def _joined(e: Emitter, coordinates: Sequence[Value], sizes: Sequence[Value]) -> Value:
    stride, total = _product(e, sizes), None
    for coordinate, size in zip(coordinates, sizes, strict=True):
        stride = e.divide(stride, size)
        term = e.multiply(coordinate, stride)
        total = term if total is None else e.add(total, term)
    assert total is not None
    return total


def _split(e: Emitter, rest: Value, sizes: Sequence[Value]) -> list[Value]:
    stride, parts = _product(e, sizes), []
    for size in sizes:
        stride = e.divide(stride, size)
        parts.append(e.divide(rest, stride))
        rest = e.remainder(rest, stride)
    return parts


def _move_entries(
    op: Operation, rw: Rewriter, sizes: list[Value], place: Callable[[list[Value]], list[Value]]
) -> bool:
    """Unless both sides are stored in row-major order, the entries go through a sorted list."""
    source, dest = SparseType(op.operands[0]), SparseType(op.results[0])
    in_order = source.is_all_ordered and source.is_identity and dest.is_identity
    type: TensorType = dest.type if in_order else dest.coo_type(False)
    count = rw.value(sparse_tensor.NumberOfEntries, op.operands[0])
    collector = Collector(rw, type, sizes, count)
    collector.collect(op.operands[0], False, place)
    result = collector.finish()
    rw.replace(op, result if type is dest.type else sort_into(rw, result, dest))
    return True
