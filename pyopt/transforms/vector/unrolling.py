"""Ops on n-D vectors as the same op on each row, which is what LLVM has."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from pyopt.dialects import vector
from pyopt.dialects._shaped import listable, positions
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.vector.builders import broadcast, extract, insert, poison
from pyopt.dialects.vector.shapes import drop_leading, rank_of, vector_type
from pyopt.ir import Operation, Value, VectorType
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable

UNROLLING: Final[OpTable[Pattern]] = OpTable()


def fill_rows(b: Builder, whole: Value, row: Callable[[int], Value]) -> Value:
    """`whole`, with `row(n)` inserted at each index n of its first dimension."""
    for (number,) in positions(vector_type(whole).shape[:1]):
        whole = insert(b, row(number), whole, [number])
    return whole


def zeros(b: Builder, type: VectorType) -> Value:
    """As a broadcast, which folds to a constant."""
    return broadcast(b, constant(b, 0, type.element), type)


def has_fixed_rows(type: VectorType) -> bool:
    return type.rank > 1 and not type.scalable[0]


@UNROLLING.on(vector.BitCast, vector.Interleave, vector.Deinterleave)
def unroll_outer_dims(op: Operation, rw: Rewriter) -> bool:
    """f(x : 2x3x4)[i, j] = f(x[i, j])"""
    type = vector_type(op.results[0])
    if not has_fixed_rows(type):
        return False
    depth = (*type.scalable[:-1], True).index(True)
    empty = poison(rw, type) if isinstance(op, vector.BitCast) else constant(rw, 0, type)
    results = [empty] * len(op.results)
    for position in positions(type.shape[:depth]):
        rows = [extract(rw, operand, position) for operand in op.operands]
        part = rw.generic(op.info, rows, [drop_leading(type, depth)] * len(results), {})
        results = [insert(rw, row, results[row.index], position) for row in part.results]
    rw.replace(op, results)
    return True


@UNROLLING.on(vector.FMA)
def unroll_fma(op: vector.FMA, rw: Rewriter) -> bool:
    type = vector_type(op.result)
    if not has_fixed_rows(type):
        return False

    def row(number: int) -> Value:
        return rw.value(vector.FMA, *[extract(rw, operand, [number]) for operand in op.operands])

    rw.replace(op, fill_rows(rw, zeros(rw, type), row))
    return True


@UNROLLING.on(vector.Gather)
def unroll_gather(op: vector.Gather, rw: Rewriter) -> bool:
    type = vector_type(op.result)
    if not has_fixed_rows(type) or op.masking_op:
        return False

    def row(number: int) -> Value:
        lanes = [extract(rw, value, [number]) for value in (op.indices, op.mask, op.pass_thru)]
        fields = {"alignment": op.alignment, "result": drop_leading(type)}
        return rw.value(vector.Gather, op.base, op.offsets, *lanes, **fields)

    rw.replace(op, fill_rows(rw, poison(rw, type), row))
    return True


@UNROLLING.on(vector.FromElements)
def unroll_from_elements(op: vector.FromElements, rw: Rewriter) -> bool:
    type = vector_type(op.dest)
    if not has_fixed_rows(type):
        return False
    row_type = drop_leading(type)
    count = row_type.element_count

    def row(number: int) -> Value:
        elements = op.operands[number * count : (number + 1) * count]
        return rw.value(vector.FromElements, elements, dest=row_type)

    rw.replace(op, fill_rows(rw, poison(rw, type), row))
    return True


@UNROLLING.on(vector.ToElements)
def unroll_to_elements(op: vector.ToElements, rw: Rewriter) -> bool:
    type = vector_type(op.source)
    if not has_fixed_rows(type) or type.is_scalable:
        return False
    rows = [extract(rw, op.source, [number]) for number in range(listable(type.shape[0]))]
    rw.replace(op, [element for row in rows for element in rw.op(vector.ToElements, row).results])
    return True


@UNROLLING.on(vector.Broadcast)
def unroll_broadcast(op: vector.Broadcast, rw: Rewriter) -> bool:
    """broadcast(x)[i] = broadcast(x), broadcast(x[0]) or broadcast(x[i]), down to scalars"""
    source, type = op.source.type, vector_type(op.result)
    if not isinstance(source, VectorType):
        return False
    if type.rank == 1:
        rw.replace(op, broadcast(rw, extract(rw, op.source, [0] * rank_of(source)), type))
        return True
    if not has_fixed_rows(type):
        return False
    row_type = drop_leading(type)
    if source.rank < type.rank:
        same = broadcast(rw, op.source, row_type)
        rw.replace(op, fill_rows(rw, poison(rw, type), lambda _: same))
    elif source.shape[0] != type.shape[0]:
        whole, same = poison(rw, type), broadcast(rw, extract(rw, op.source, [0]), row_type)
        rw.replace(op, fill_rows(rw, whole, lambda _: same))
    else:

        def row(number: int) -> Value:
            return broadcast(rw, extract(rw, op.source, [number]), row_type)

        rw.replace(op, fill_rows(rw, poison(rw, type), row))
    return True
