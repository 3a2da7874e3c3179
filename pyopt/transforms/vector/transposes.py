"""transpose as moves of elements, as shuffles, or as LLVM's matrix intrinsic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from pyopt.dialects import llvm, vector
from pyopt.dialects._shaped import positions
from pyopt.dialects.vector.builders import extract, insert, poison, shape_cast
from pyopt.dialects.vector.shapes import UNIT_DIM, dims_of, permuted, vector_type
from pyopt.ir import Value, VectorType
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.vector.unrolling import fill_rows

TransposeLowering = Literal["eltwise", "llvmintr", "shuffle1d", "shuffle16x16"]


def flattened(rw: Rewriter, value: Value) -> Value:
    type = vector_type(value)
    return shape_cast(rw, value, VectorType.get([type.element_count], type.element))


def lower_transpose(op: vector.Transpose, rw: Rewriter, strategy: TransposeLowering) -> bool:
    source, is_2d = vector_type(op.source), op.permutation == (1, 0)
    long_dims = [dim for dim in op.permutation if source.shape[dim] > 1]
    swaps_two = len(long_dims) == 2 and long_dims[0] > long_dims[1]
    if strategy == "llvmintr" and is_2d and not source.is_scalable:
        flat, (columns, rows) = flattened(rw, op.source), source.shape
        moved = rw.value(llvm.MatrixTranspose, flat, rows=rows, columns=columns, res=flat.type)
    elif is_2d and UNIT_DIM in dims_of(source):
        moved = op.source
    elif source.is_scalable:
        return False
    elif strategy.startswith("shuffle") and swaps_two:
        columns, rows = permuted(source.shape, long_dims)
        moved = _shuffle(rw, flattened(rw, op.source), rows, columns, strategy)
    else:
        rw.replace(op, _move_elements(rw, op))
        return True
    rw.replace(op, shape_cast(rw, moved, op.result.type))
    return True


def _move_elements(rw: Rewriter, op: vector.Transpose) -> Value:
    """Trailing dimensions that stay in place move as whole vectors."""
    order = list(op.permutation)
    while order and order[-1] == len(order) - 1:
        order.pop()
    whole = poison(rw, op.result.type)
    for position in positions(vector_type(op.source).shape[: len(order)]):
        part = extract(rw, op.source, position, fold=True)
        whole = insert(rw, part, whole, permuted(position, order), fold=True)
    return whole


def _shuffle(rw: Rewriter, flat: Value, rows: int, columns: int, strategy: str) -> Value:
    if strategy == "shuffle16x16" and rows == columns == 16:
        return _shuffle_16x16(rw, shape_cast(rw, flat, vector_type(flat).with_shape([16, 16])))
    mask = [row * columns + column for column, row in positions([columns, rows])]
    return rw.value(vector.Shuffle, flat, flat, mask=mask)


def _in_each_quad(lanes: Sequence[int]) -> list[int]:
    return [quad + lane for quad in range(0, 16, 4) for lane in lanes]


def _whole_quads(quads: Sequence[int]) -> list[int]:
    return [4 * quad + lane for quad in quads for lane in range(4)]


def _shuffle_16x16(rw: Rewriter, matrix: Value) -> Value:
    """Four rounds of shuffles that are each one AVX-512 instruction on 32-bit lanes.

    They interleave single lanes, then pairs, then twice runs of four.
    """
    rows = [extract(rw, matrix, [number], fold=True) for number in range(16)]
    singles = [_in_each_quad(lanes) for lanes in ([0, 16, 1, 17], [2, 18, 3, 19])]
    pairs = [_in_each_quad(lanes) for lanes in ([0, 1, 16, 17], [2, 3, 18, 19])]
    quads = [_whole_quads(numbers) for numbers in ([0, 2, 4, 6], [1, 3, 5, 7])]
    for distance, masks in ((1, singles), (2, pairs), (4, quads), (8, quads)):
        steps = [(row, mask) for row in range(distance) for mask in masks]
        if masks is quads:
            steps = steps[::2] + steps[1::2]
        rows = [
            rw.value(vector.Shuffle, rows[group + row], rows[group + row + distance], mask=mask)
            for group in range(0, 16, 2 * distance)
            for row, mask in steps
        ]
    return fill_rows(rw, poison(rw, matrix.type), rows.__getitem__)
