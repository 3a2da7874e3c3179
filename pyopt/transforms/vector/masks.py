"""Masks and steps as constants and comparisons."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.dialects._shaped import listable
from pyopt.dialects.arith.builders import constant, convert
from pyopt.dialects.vector.builders import broadcast, insert
from pyopt.dialects.vector.shapes import drop_leading, vector_type
from pyopt.ir import FALSE, TRUE, DenseAttr, Type, Value, VectorType
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_of
from pyopt.transforms.vector.unrolling import fill_rows, has_fixed_rows


def _dense(b: Builder, type: VectorType, numbers: list[int]) -> Value:
    return b.value(arith.Constant, value=DenseAttr.from_scalars(type, numbers))


def lower_constant_mask(op: vector.ConstantMask, rw: Rewriter) -> bool:
    """constant_mask [2] : 3 = dense<[true, true, false]>, and n-D ones row by row"""
    type, (count, *rest) = vector_type(op.result), op.mask_dim_sizes
    if type.rank <= 1:
        rw.replace(
            op, _dense(rw, type, [lane < count for lane in range(listable(type.element_count))])
        )
        return True
    if not has_fixed_rows(type):
        return False
    row = rw.value(vector.ConstantMask, mask_dim_sizes=rest, result=drop_leading(type))
    whole = constant(rw, 0, type)
    for number in range(listable(count)):
        whole = insert(rw, row, whole, [number])
    rw.replace(op, whole)
    return True


def unroll_create_mask(op: vector.CreateMask, rw: Rewriter) -> bool:
    """create_mask(n, m)[i] = select(i < n, create_mask(m), false)"""
    type = vector_type(op.result)
    if not has_fixed_rows(type):
        return False
    inside = rw.value(vector.CreateMask, op.bounds[1:], result=drop_leading(type))
    outside = constant(rw, 0, inside.type)

    def row(number: int) -> Value:
        is_inside = rw.value(arith.CmpI, constant(rw, number), op.bounds[0], predicate="slt")
        return rw.value(arith.Select, is_inside, inside, outside)

    rw.replace(op, fill_rows(rw, constant(rw, 0, type), row))
    return True


def lanes_below(b: Builder, lanes: Value, bound: Value) -> Value:
    bounds = broadcast(b, convert(b, bound, lanes.type), lanes.type)
    return b.value(arith.CmpI, lanes, bounds, predicate="slt")


def compare_lanes(op: vector.CreateMask, rw: Rewriter, lane_type: Type) -> bool:
    """create_mask(n) = [0, 1, 2, ...] < broadcast(n)"""
    type = vector_type(op.result)
    if type.rank > 1 or type.is_scalable:
        return False
    lanes = _dense(rw, type.with_element(lane_type), list(range(listable(type.element_count))))
    rw.replace(op, lanes_below(rw, lanes, op.bounds[0]))
    return True


def select_to_broadcast(op: arith.Select, rw: Rewriter) -> bool:
    """select(c, dense<true>, dense<false>) : 1 = broadcast(c)"""
    condition, *choices = op.operands
    type = op.results[0].type
    if type is not VectorType.get([1], TRUE.type) or isinstance(condition.type, VectorType):
        return False
    if [constant_of(value) for value in choices] != [
        DenseAttr.get(type, [b]) for b in (TRUE, FALSE)
    ]:
        return False
    rw.replace(op, broadcast(rw, condition, type))
    return True


def step_to_constant(op: vector.Step, rw: Rewriter) -> bool:
    type = vector_type(op.result)
    if not type.is_scalable:
        rw.replace(op, _dense(rw, type, list(range(listable(type.element_count)))))
    return not type.is_scalable
