"""Strided slices as extracts and inserts of rows, and shuffles within a row."""

from __future__ import annotations

from typing import Final

from pyopt.dialects import vector
from pyopt.dialects._shaped import listable
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.vector.builders import extract, extract_slice, insert, insert_slice
from pyopt.dialects.vector.shapes import vector_type
from pyopt.ir import Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.vector.unrolling import fill_rows, zeros

SLICE_LOWERING: Final[OpTable[Pattern]] = OpTable()


@SLICE_LOWERING.on(vector.InsertStridedSlice)
def insert_slice_of_lower_rank(op: vector.InsertStridedSlice, rw: Rewriter) -> bool:
    """insert_slice(x, v, [i, j]) = insert(insert_slice(x, v[i], [j]), v[i])"""
    depth = vector_type(op.dest).rank - vector_type(op.value_to_store).rank
    if not depth:
        return False
    outer, inner = op.offsets[:depth], op.offsets[depth:]
    part = insert_slice(rw, op.value_to_store, extract(rw, op.dest, outer), inner)
    rw.replace(op, insert(rw, part, op.dest, outer))
    return True


@SLICE_LOWERING.on(vector.InsertStridedSlice)
def insert_slice_by_rows(op: vector.InsertStridedSlice, rw: Rewriter) -> bool:
    """Each row is inserted into the destination's. In a row, one shuffle pads and one merges."""
    block, (offset, *inner) = op.value_to_store, op.offsets
    type = vector_type(block)
    if type.scalable[0]:
        return False
    size, whole = listable(type.shape[0]), op.dest
    if type.rank == 1:
        length = listable(vector_type(op.dest).shape[0])
        padded = rw.value(vector.Shuffle, block, block, mask=[*range(size), *[0] * (length - size)])
        mask = [i - offset if 0 <= i - offset < size else length + i for i in range(length)]
        whole = rw.value(vector.Shuffle, padded, whole, mask=mask)
    else:
        for number in range(size):
            row, old = extract(rw, block, [number]), extract(rw, op.dest, [offset + number])
            whole = insert(rw, insert_slice(rw, row, old, inner), whole, [offset + number])
    rw.replace(op, whole)
    return True


@SLICE_LOWERING.on(vector.ExtractStridedSlice)
def extract_slice_by_rows(op: vector.ExtractStridedSlice, rw: Rewriter) -> bool:
    """extract_slice(x, [i, j])[n] = extract_slice(x[i + n], [j]); with one offset, a shuffle"""
    type, (offset, *inner) = vector_type(op.result), op.offsets
    if type.scalable[0]:
        return False
    if type.is_scalable and not inner:
        rows = [
            extract(rw, op.source, [offset + number]) for number in range(listable(type.shape[0]))
        ]
        rw.replace(op, fill_rows(rw, constant(rw, 0, type), rows.__getitem__))
        return True
    if not inner:
        mask = range(offset, offset + listable(type.shape[0]))
        rw.replace_with(op, vector.Shuffle, op.source, op.source, mask=mask)
        return True

    def row(number: int) -> Value:
        return extract_slice(rw, extract(rw, op.source, [offset + number]), inner, op.sizes[1:])

    rw.replace(op, fill_rows(rw, zeros(rw, type), row))
    return True
