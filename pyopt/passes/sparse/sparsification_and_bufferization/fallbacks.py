"""Ops on sparse tensors that no later pass lowers, in terms of ops that one does."""

from __future__ import annotations

from pyopt.dialects import arith, linalg, memref, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import Operation, Value, i1
from pyopt.ir.reports import remark_missed
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_int
from pyopt.transforms.sparse.iterators import DenseIterator, SparseIterator
from pyopt.transforms.sparse.level_arrays import Level, Place, Window
from pyopt.transforms.sparse.loops import Loops
from pyopt.transforms.sparse.scalars import zero
from pyopt.transforms.sparse.storage.copying import copy_entries, dimension_sizes
from pyopt.transforms.sparse.storage.emitter import Emitter
from pyopt.transforms.sparse.storage.staging import copies_arrays
from pyopt.transforms.sparse.tensors import has_sparse_values, translate, values_buffer

_LOWERED_LATER = (
    *(tensor.Empty, tensor.Insert, tensor.Dim),
    *(tensor.Reshape, tensor.ExpandShape, tensor.CollapseShape),
)


def rewrite_unsupported(module: Operation) -> None:
    for op in module.walk_post():
        if has_sparse_values(op):
            rw = Rewriter(op)
            replacement = _replacement(rw, op)
            if replacement is not None:
                rw.replace(op, replacement)


def _replacement(rw: Rewriter, op: Operation) -> list[Value] | None:
    e = Emitter(rw)
    match op:
        case tensor.Extract():
            return _look_up(rw, op)
        case tensor.Dim() if constant_int(op.operands[1]) is None:
            return [e.choose(op.operands[1], dimension_sizes(rw, op.source))]
        case arith.Select() if op.operands[0].type is i1:
            return e.branch(op.operands[0], lambda: op.operands[1:2], lambda: op.operands[2:])
        case tensor.Cast() if encoding_of(op.source) is encoding_of(op.dest):
            return None
        case tensor.ExtractSlice() if SparseType(op.result).is_slice:
            return None
    is_dense_op = op.info.dialect in ("tensor", "vector") or isinstance(op, linalg.Structured)
    return _on_dense_copies(rw, op) if is_dense_op and not isinstance(op, _LOWERED_LATER) else None


def copy_by_entries(module: Operation) -> None:
    """The runtime library cannot copy a tensor's arrays."""
    for op in module.walk():
        if copies_arrays(op):
            rw = Rewriter(op)
            for user in op.users:  # the library may finish a tensor only once
                if isinstance(user, sparse_tensor.Load):
                    user.update(has_inserts=False)
            rw.replace(op, copy_entries(rw, op.operands[0], SparseType(op.results[0])))


def _look_up(b: Builder, op: tensor.Extract) -> list[Value]:
    """extract %a[i, j]  =>  0, unless bisection finds j among the coordinates of row i"""
    type = SparseType(op.tensor)
    values = values_buffer(b, op.tensor)
    levels = [Level(b, op.tensor, number) for number in range(type.lvl_rank)]
    wanted = translate(b, type.encoding, op.indices, "dim_to_lvl")

    def below(parent: Place, number: int, found: list[Value]) -> list[Value]:
        if number == len(levels):
            return [b.value(memref.Load, values, parent.indices)]
        level = levels[number]
        if level.type.is_dense:
            dense = DenseIterator(level)
            dense.start(b, parent)
            dense.locate(b, wanted[number])
            return below(dense.place, number + 1, found)
        matches = SparseIterator(level, level.has_runs)
        matches.start(b, parent, Window(wanted[number], size=1))
        return Loops(b).walk(
            matches, found, lambda _, so_far: below(matches.place, number + 1, so_far)
        )

    return below(Place(), 0, [zero(b, type.element)])


def _on_dense_copies(rw: Rewriter, op: Operation) -> list[Value]:
    """%r = op(%a)  =>  %r = convert(op(convert %a))"""
    remark_missed(op, "has no sparse form, so it works on dense copies")
    operands = [
        rw.value(sparse_tensor.Convert, value, dest=SparseType(value).with_encoding(None))
        if encoding_of(value)
        else value
        for value in op.operands
    ]
    dense = rw.clone(op)
    dense.set_operands(operands)
    results = list(dense.results)
    for result in dense.results:
        if encoding_of(result):
            wanted, result.type = result.type, SparseType(result).with_encoding(None)
            results[result.index] = rw.value(sparse_tensor.Convert, result, dest=wanted)
    return results
