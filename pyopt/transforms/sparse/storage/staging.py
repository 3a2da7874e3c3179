"""Sorting entries that do not come in the order in which their destination stores them."""

from __future__ import annotations

from pyopt.dialects import bufferization, sparse_tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import Operation, SparseElementsAttr, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.mixed import constant_of


def is_sparse_constant(value: Value) -> bool:
    """Its entries are known, so they can be visited in any order."""
    return isinstance(constant_of(value), SparseElementsAttr)


def takes_any_order(type: SparseType) -> bool:
    """Dense levels are written in place, and an unordered list of coordinates only grows."""
    is_list = type.is_coo(unique=False) and not any(level.ordered for level in type.levels)
    return type.is_all_dense or (is_list and (type.lvl_rank == 1 or not type.levels[0].unique))


def _keeps_order(source: SparseType, dest: SparseType) -> bool:
    """Where both levels are unordered and unique, entries still come grouped by their parents."""
    if source.dim_to_lvl is not dest.dim_to_lvl:
        return False
    pairs = zip(source.levels, dest.levels, strict=True)
    return all(a.ordered or (not b.ordered and (a.unique or not b.unique)) for a, b in pairs)


def is_recast(source: SparseType, dest: SparseType) -> bool:
    """Whether they differ at most in the types of their arrays, and in which sizes are static."""
    plain = [side.encoding.replace(pos_width=0, crd_width=0) for side in (source, dest)]
    return source.is_sparse and dest.is_sparse and plain[0] is plain[1]


def is_same_storage(source: SparseType, dest: SparseType) -> bool:
    """Whether a conversion between them changes only which sizes are static."""
    is_alike = source.encoding is dest.encoding and source.element is dest.element
    return source.is_sparse and dest.is_sparse and is_alike


def copies_arrays(op: Operation) -> bool:
    """Whether it makes a sparse tensor from a copy of each of its operand's arrays."""
    if isinstance(op, sparse_tensor.Convert):
        source, dest = SparseType(op.source), SparseType(op.dest)
        return is_recast(source, dest) and not is_same_storage(source, dest)
    return isinstance(op, bufferization.AllocTensor) and bool(op.copy and encoding_of(op.copy))


def needs_sort(op: Operation) -> bool:
    """Of a convert or a concatenate."""
    dest = SparseType(op.results[0])
    if takes_any_order(dest):
        return False
    if isinstance(op, sparse_tensor.Concatenate):
        in_order = all(_keeps_order(SparseType(value), dest) for value in op.inputs)
        return not (in_order and op.dimension == 0 and dest.is_identity)
    source = op.operands[0]
    return not (_keeps_order(SparseType(source), dest) or is_sparse_constant(source))


def stage(op: Operation, rw: Rewriter) -> bool:
    """%r = convert %a : A to B

    =>  %0 = convert %a : A to unordered COO
        %1 = reorder_coo %0
        %r = convert %1 : COO to B
        dealloc_tensor %1
    """
    if not needs_sort(op):
        return False
    dest = SparseType(op.results[0])
    list_type = dest.coo_type(False)
    source, *others = op.operands
    if not others and is_same_storage(SparseType(source), SparseType(list_type)):
        # That convert would copy nothing, and the sort is in place.
        unordered = rw.value(bufferization.AllocTensor, copy=source, result=source.type)
        if source.type is not list_type:
            unordered = rw.value(sparse_tensor.Convert, unordered, dest=list_type)
    else:
        unordered = rw.generic(op.info, op.operands, [list_type], op.attrs).results[0]
    rw.replace(op, sort_into(rw, unordered, dest))
    return True


def sort_into(rw: Rewriter, unordered: Value, dest: SparseType) -> Value:
    """Takes over the storage of the list `unordered`, which has the map of `dest`."""
    ordered = rw.value(
        sparse_tensor.ReorderCoo,
        unordered,
        algorithm="hybrid_quick_sort",
        result_coo=dest.coo_type(True),
    )
    return convert_and_free(rw, ordered, dest)


def convert_and_free(rw: Rewriter, temporary: Value, dest: SparseType) -> Value:
    if temporary.type is dest.type:
        return temporary
    result = rw.value(sparse_tensor.Convert, temporary, dest=dest.type)
    rw.op(bufferization.DeallocTensor, temporary)
    return result
