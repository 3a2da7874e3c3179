from typing import Final

from pyopt.dialects import arith, memref, vector
from pyopt.dialects._shaped import listable, memref_type
from pyopt.dialects.arith.builders import constant, convert
from pyopt.dialects.vector.builders import (
    broadcast,
    combine,
    extract,
    insert,
    poison,
    transfer_read,
    transfer_write,
    transpose,
    under_mask,
)
from pyopt.dialects.vector.shapes import dims_of, inverse_permutation, vector_type
from pyopt.ir import Operation, Value, VectorType, element_type
from pyopt.ir.strides import has_unit_last_stride
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.mixed import Mixed
from pyopt.spec.op_table import OpTable
from pyopt.transforms.vector.contractions import Indexed
from pyopt.transforms.vector.products import multiply
from pyopt.transforms.vector.unrolling import fill_rows, has_fixed_rows

_PATTERNS: Final[OpTable[Pattern]] = OpTable()


@_PATTERNS.on(vector.Scan)
def expand_scan(op: vector.Scan, rw: Rewriter) -> bool:
    """With the scanned dimension first, each row combines the row before with one of the source."""
    type, dim = vector_type(op.source), op.reduction_dim
    if type.is_scalable:
        return False
    order = [dim, *[other for other in range(type.rank) if other != dim]]
    source = transpose(rw, op.source, order)
    rows = [extract(rw, source, [number]) for number in range(listable(type.shape[dim]))]
    if not op.inclusive:
        rows = [
            op.initial_value if type.rank > 1 else extract(rw, op.initial_value, []),
            *rows[:-1],
        ]
    for number in range(1, len(rows)):
        rows[number] = combine(rw, op.kind, rows[number - 1], rows[number])
    whole = fill_rows(rw, poison(rw, source.type), rows.__getitem__)
    last = broadcast(rw, rows[-1], op.initial_value.type)
    rw.replace(op, [transpose(rw, whole, inverse_permutation(order)), last])
    return True


@_PATTERNS.on(vector.Contract)
def expand_contraction(op: vector.Contract, rw: Rewriter) -> bool:
    """Widens narrow factors. Any kind but `add` becomes a multi_reduction of all the products."""
    element, root = element_type(op.acc.type), op.with_masking
    rw.before(root)
    if element_type(op.lhs.type) is not element:
        rw.update(op, lhs=convert(rw, op.lhs, element), rhs=convert(rw, op.rhs, element))
        return True
    if op.kind == "add":
        return False
    *factor_loops, kept = op.loops
    order = kept + [loop for loop in sorted(op.loop_dims) if loop not in kept]
    factors = [
        Indexed(factor, loops).spread(rw, order, op.loop_dims).ordered(rw, order)
        for factor, loops in zip((op.lhs, op.rhs), factor_loops, strict=True)
    ]
    products, reduced = multiply(rw, *factors), range(len(kept), len(order))
    mask = op.outer_mask and transpose(rw, op.outer_mask, order)
    total = rw.op(vector.MultiDimReduction, products, op.acc, kind=op.kind, reduction_dims=reduced)
    rw.replace(root, under_mask(rw, total, mask))
    return True


def _dynamic_row(op: vector.AtPosition, whole: Value) -> int | None:
    """The first dimension but the innermost that has a run-time index. LLVM cannot address those."""
    dims = dims_of(whole.type)[:-1]
    pairs = enumerate(zip(op.position, dims, strict=False))
    return next(
        (dim for dim, (at, (_, scalable)) in pairs if isinstance(at, Value) and not scalable), None
    )


@_PATTERNS.on(vector.Extract, vector.Insert)
def select_dynamic_row(op: vector.Extract | vector.Insert, rw: Rewriter) -> bool:
    """v[%i] = select(%i == 1, v[1], v[0]), and likewise for insert"""
    whole = op.source if isinstance(op, vector.Extract) else op.dest
    dim = _dynamic_row(op, whole)
    if dim is None:
        return False

    def at_row(number: int) -> Value:
        position: list[Mixed] = [*op.position[:dim], number, *op.position[dim + 1 :]]
        if isinstance(op, vector.Extract):
            return extract(rw, whole, position)
        return insert(rw, op.value_to_store, whole, position)

    result = at_row(0)
    for number in range(1, listable(vector_type(whole).shape[dim])):
        is_this = rw.value(arith.CmpI, op.position[dim], constant(rw, number), predicate="eq")
        result = rw.value(arith.Select, is_this, at_row(number), result)
    rw.replace(op, result)
    return True


@_PATTERNS.on(vector.Load, vector.MaskedLoad, vector.Store, vector.MaskedStore)
def access_as_transfer(
    op: vector.Load | vector.MaskedLoad | vector.Store | vector.MaskedStore, rw: Rewriter
) -> bool:
    """An n-D or strided load or store is a transfer that is in bounds."""
    loads = isinstance(op, vector.Load | vector.MaskedLoad)
    lanes = op.result if isinstance(op, vector.Load | vector.MaskedLoad) else op.value_to_store
    type, base = vector_type(lanes), memref_type(op.base)
    if type.rank <= 1 and (has_unit_last_stride(base) or type.element_count == 1):
        return False
    if isinstance(base.element, VectorType):
        if loads:
            rw.replace_with(op, memref.Load, op.base, op.indices)
        else:
            rw.replace_with(op, memref.Store, lanes, op.base, op.indices)
        return True
    if base.rank < type.rank:
        return False
    mask = None if isinstance(op, vector.PlainAccess) else op.mask
    in_bounds = [True] * type.rank
    if not loads:
        rw.replace(op, transfer_write(rw, lanes, op.base, op.indices, None, mask, in_bounds))
        return True
    read = transfer_read(rw, type, op.base, op.indices, None, None, mask, in_bounds)
    if isinstance(op, vector.MaskedLoad):
        read = rw.value(arith.Select, op.mask, read, op.pass_thru)
    rw.replace(op, read)
    return True


@_PATTERNS.on(vector.Scatter)
def unroll_scatter(op: vector.Scatter, rw: Rewriter) -> bool:
    type = vector_type(op.indices)
    if op.results or not has_fixed_rows(type):
        return False
    for number in range(listable(type.shape[0])):
        rows = [extract(rw, value, [number]) for value in (op.indices, op.mask, op.value_to_store)]
        rw.op(vector.Scatter, op.base, op.offsets, *rows, alignment=op.alignment)
    rw.erase(op)
    return True


@_PATTERNS.on(vector.Mask)
def select_passthru(op: vector.Mask, rw: Rewriter) -> bool:
    """mask %m, %p { transfer_read } = select(%m, mask %m { transfer_read }, %p)"""
    read = op.masked_op
    if op.passthru is None or not isinstance(read, vector.TransferRead):
        return False
    loops = [~place if dim is None else dim for place, dim in enumerate(read.base_dims)]
    masked = sorted([loop for loop in loops if loop >= 0])
    if not masked:
        return False
    dims = dict(zip(loops, dims_of(read.result.type), strict=True))
    lanes = Indexed(op.mask, masked).spread(rw, loops, dims).ordered(rw, loops)
    padded = under_mask(rw, rw.clone(read), op.mask).results[0]
    rw.replace_with(op, arith.Select, lanes, padded, op.passthru)
    return True


@define_pass(separable=True)
def expand_vector_ops(op: Operation) -> None:
    """Rewrite the vector ops that the other lowerings leave into ones that they take.

    Those are scans, contractions that widen or do not add, loads, stores and scatters of rank 2 or
    more, extracts and inserts with a run-time index in an outer dimension, and masked reads with a
    passthru. mlir-opt has no such pass. --lower-to-llvm runs it.

        vector.load %m[%i, %j] : memref<8x8xf32>, vector<2x4xf32>
    =>
        vector.transfer_read %m[%i, %j], %poison {in_bounds = [true, true]}
    """
    apply_greedily(op, _PATTERNS)
