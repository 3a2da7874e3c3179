"""Patterns of reductions and contractions."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.attributes import can_combine
from pyopt.dialects.vector.facts import dense_of
from pyopt.dialects.vector.shapes import UNIT_DIM, dims_of, rank_of
from pyopt.ir import Operation, Value, VectorType, element_type, with_element
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


def _reshape(rw: Rewriter, value: Value, like: Value) -> Value:
    """`value` without the dimensions of size 1 that `like` lacks."""
    if isinstance(like.type, VectorType):
        return builders.shape_cast(rw, value, with_element(like.type, element_type(value.type)))
    return builders.extract(rw, value, [0] * rank_of(value.type))


def _unit_operands(op: vector.Reducing, rw: Rewriter) -> tuple[Operation, Value, Value | None]:
    """The op to replace, and the source and the mask in the shape of the result."""
    rw.before(op.with_masking)
    mask = op.outer_mask and _reshape(rw, op.outer_mask, op.dest)
    return op.with_masking, _reshape(rw, op.operands[0], op.dest), mask


@canonicalizes(vector.Reduction)
def reduce_one_element(op: vector.Reduction, rw: Rewriter) -> bool:
    """reduction <add>, x : 1, acc = x[0] + acc"""
    if dims_of(op.vector.type) not in ([], [UNIT_DIM]) or (op.masking_op and op.acc is None):
        return False
    root, element, mask = _unit_operands(op, rw)
    if op.acc is not None:
        element = builders.combine(rw, op.kind, element, op.acc, mask, op.fastmath)
    rw.replace(root, element)
    return True


@canonicalizes(vector.MultiDimReduction)
def reduce_unit_dims(op: vector.MultiDimReduction, rw: Rewriter) -> bool:
    """multi_reduction <add>, x : 4x1, acc [1] = acc + shape_cast(x)"""
    dims = enumerate(dims_of(op.source.type))
    if any(dim != UNIT_DIM for position, dim in dims if position in op.reduction_dims):
        return False
    if not can_combine(op.kind, element_type(op.dest.type)):
        return False
    root, source, mask = _unit_operands(op, rw)
    combined = builders.combine(rw, op.kind, op.acc, source)
    rw.replace(root, combined if mask is None else rw.value(arith.Select, mask, combined, op.acc))
    return True


@canonicalizes(arith.AddI, arith.AddF)
def add_into_contraction(op: Operation, rw: Rewriter) -> bool:
    """contract(a, b, 0) + c = contract(a, b, c)"""
    for term, other in (op.operands, op.operands[::-1]):
        contract = term.producer
        if isinstance(contract, vector.Contract) and contract.kind == "add":
            acc = dense_of(contract.acc)
            if acc is not None and not any(acc.data):
                fused = rw.clone(contract)
                rw.update(fused, acc=other)
                rw.replace(op, fused)
                return True
    return False
