"""Ops on sparse tensors that no later pass lowers, in terms of ops that one does."""

from __future__ import annotations

from pyopt.dialects import arith, bufferization, linalg, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import Operation, Value, i1
from pyopt.ir.reports import remark_missed
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.mixed import constant_int
from pyopt.transforms.sparse.storage.copying import copy_entries, dimension_sizes, for_each_entry
from pyopt.transforms.sparse.storage.emitter import Emitter
from pyopt.transforms.sparse.storage.staging import is_recast, is_same_storage
from pyopt.transforms.sparse.tensors import has_sparse_values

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
            return _search(e, op)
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
        is_copy = isinstance(op, bufferization.AllocTensor) and op.copy and encoding_of(op.copy)
        if is_copy or (isinstance(op, sparse_tensor.Convert) and _changes_only_arrays(op)):
            rw = Rewriter(op)
            rw.replace(op, copy_entries(rw, op.operands[0], SparseType(op.results[0])))


def _changes_only_arrays(op: sparse_tensor.Convert) -> bool:
    source, dest = SparseType(op.source), SparseType(op.dest)
    return is_recast(source, dest) and not is_same_storage(source, dest)


def _search(e: Emitter, op: tensor.Extract) -> list[Value]:
    """extract %a[i, j]  =>  foreach (p, q, v) of %a { found = p == i and q == j ? v : found }"""
    remark_missed(op, "visits every stored entry to find one")

    def visit(coordinates: list[Value], value: Value, found: Value) -> list[Value]:
        matches = e.constant(1, i1)
        for stored, wanted in zip(coordinates, op.indices, strict=True):
            matches = e.b.value(arith.AndI, matches, e.compare("eq", stored, wanted))
        return [e.select(matches, value, found)]

    return for_each_entry(e.b, op.tensor, visit, [e.zero(op.result.type)])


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
