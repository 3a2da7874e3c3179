"""Softmax as loops, and the Winograd transforms as products with constant matrices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from pyopt.dialects import arith, linalg, math, memref
from pyopt.dialects._shaped import shaped_type, tensor_type
from pyopt.dialects.arith.builders import as_value, constant, identity_value
from pyopt.dialects.linalg.builders import fill, generic
from pyopt.dialects.linalg.kernels import Winograd
from pyopt.dialects.memref.builders import mixed_sizes
from pyopt.dialects.scf.builders import build_for, build_loop_nest
from pyopt.dialects.tensor.builders import cast_if_needed
from pyopt.ir import (
    AffineExpr,
    AffineMap,
    DenseAttr,
    FloatAttr,
    FloatType,
    MemRefType,
    TensorType,
    Value,
    affine_dims,
)
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable

PATTERNS: Final[OpTable[Pattern]] = OpTable()


@PATTERNS.on(linalg.Softmax)
def expand_softmax(op: linalg.Softmax, rw: Rewriter) -> bool:
    """For each row: m = max(x); y = exp(x - m); y /= sum(y)"""
    element = shaped_type(op.input).element
    on_buffers = all(isinstance(type, MemRefType) for type in op.operand_types)
    if not (on_buffers and isinstance(element, FloatType)):
        return False
    ends = [as_value(rw, size) for size in mixed_sizes(rw, op.input)]
    length, zero, one = ends.pop(op.dimension), constant(rw, 0), constant(rw, 1)

    def row(b: Builder, outer: list[Value], _: list[Value]) -> None:
        def fold(start: Value, step: Callable[[list[Value], Value], Value]) -> Value:
            def body(_: Builder, i: Value, carried: list[Value]) -> list[Value]:
                return [step([*outer[: op.dimension], i, *outer[op.dimension :]], carried[0])]

            return build_for(b, zero, length, one, [start], body).results[0]

        def maximize(at: list[Value], largest: Value) -> Value:
            return b.value(arith.MaxNumF, largest, b.value(memref.Load, op.input, at))

        def exponentiate(at: list[Value], total: Value) -> Value:
            shifted = b.value(arith.SubF, b.value(memref.Load, op.input, at), largest)
            power = b.value(math.Exp, shifted)
            b.op(memref.Store, power, op.output, at)
            return b.value(arith.AddF, total, power)

        def divide(at: list[Value], total: Value) -> Value:
            share = b.value(arith.DivF, b.value(memref.Load, op.output, at), total)
            b.op(memref.Store, share, op.output, at)
            return total

        largest = fold(identity_value(b, "maximumf", element), maximize)
        fold(fold(constant(b, 0, element), exponentiate), divide)

    build_loop_nest(rw, [zero] * len(ends), ends, [one] * len(ends), (), row)
    rw.erase(op)
    return True


_Matrix = tuple[int, str]
"""A denominator, and rows of numerators."""
_UNIT: Final[_Matrix] = (1, "1")
# Any scaling of the three matrices computes the convolution. This one gives mlir-opt's values.
_FILTER: Final[dict[str, _Matrix]] = {
    "F_2_3": (2, "-2 0 0; 1 -1 1; 1 1 1; 0 0 2"),
    "F_4_3": (12, "12 0 0; -4 4 -4; -4 -4 -4; 1 -2 4; 1 2 4; 0 0 12"),
    "F_2_5": (
        60,
        "60 0 0 0 0; 10 -10 10 -10 10; -10 -10 -10 -10 -10; -16 8 -4 2 -1; 1 2 4 8 16; 0 0 0 0 60",
    ),
}
_INPUT: Final[dict[str, _Matrix]] = {
    "F_2_3": (1, "-1 0 1 0; 0 -1 1 0; 0 1 1 0; 0 -1 0 1"),
    "F_4_3": (
        16,
        "4 0 -5 0 1 0; 0 4 -4 -1 1 0; 0 -4 -4 1 1 0; 0 4 -2 -4 2 0; 0 -4 -2 4 2 0; 0 4 0 -5 0 1",
    ),
    "F_2_5": (
        16,
        "2 3 -4 -3 2 0; 0 2 1 -5 2 0; 0 -2 -5 -1 2 0; 0 4 -2 -4 2 0; 0 -2 -4 2 4 0; 0 2 3 -4 -3 2",
    ),
}
_OUTPUT: Final[dict[str, _Matrix]] = {
    "F_2_3": (1, "1 1 1 0; 0 -1 1 1"),
    "F_4_3": (1, "4 8 8 4 4 0; 0 -8 8 -8 8 0; 0 8 8 16 16 0; 0 -8 8 -32 32 16"),
    "F_2_5": (1, "8 16 16 32 16 0; 0 -16 16 -16 32 8"),
}


def _matrix(b: Builder, matrix: _Matrix, element: FloatType) -> Value:
    denominator, text = matrix
    rows = [row.split() for row in text.split(";")]
    items = [FloatAttr.get(int(item) / denominator, element) for row in rows for item in row]
    type = TensorType.get([len(rows), len(rows[0])], element)
    return b.value(arith.Constant, value=DenseAttr.get(type, items), result=type)


def _transform(
    op: Winograd,
    rw: Rewriter,
    matrices: dict[str, _Matrix],
    tile: Sequence[int],
    read: Sequence[AffineExpr],
    written: Sequence[AffineExpr],
) -> bool:
    """output[written] += M[d0, d2] * source[read] * M[d1, d3]; M is 1 where `tile` has size 1."""
    source, output = op.operands
    element, count = tensor_type(source).element, max(len(read), len(written)) + 2
    if not isinstance(element, FloatType):
        return False
    if not isinstance(op, linalg.WinogradOutputTransform):
        output = fill(rw, constant(rw, 0, element), output).results[0]
    left, right = [_matrix(rw, _UNIT if n == 1 else matrices[op.fmr], element) for n in tile]
    d = affine_dims(4)
    maps = [AffineMap.get(count, 0, list(at)) for at in ([d[0], d[2]], read, [d[1], d[3]], written)]
    iterators = ["reduction" if loop in (2, 3) else "parallel" for loop in range(count)]

    def add_product(b: Builder, items: list[Value]) -> list[Value]:
        product = b.value(arith.MulF, b.value(arith.MulF, items[0], items[1]), items[2])
        return [b.value(arith.AddF, items[3], product)]

    summed = generic(rw, [left, source, right], [output], maps, iterators, add_product)
    rw.replace(op, cast_if_needed(rw, summed.results[0], op.results[0].type))
    return True


def _steps(op: Winograd, tile: Sequence[int]) -> list[int]:
    """How far apart the tiles start in the image."""
    return [1 if size == 1 else int(op.fmr.split("_")[1]) for size in tile]


@PATTERNS.on(linalg.WinogradFilterTransform)
def expand_filter_transform(op: linalg.WinogradFilterTransform, rw: Rewriter) -> bool:
    y, x, i, j, channel, filter = affine_dims(6)
    tile = tensor_type(op.filter).shape[1:3]
    return _transform(op, rw, _FILTER, tile, [filter, i, j, channel], [y, x, channel, filter])


@PATTERNS.on(linalg.WinogradInputTransform)
def expand_input_transform(op: linalg.WinogradInputTransform, rw: Rewriter) -> bool:
    y, x, i, j, row, column, image, channel = affine_dims(8)
    tile = tensor_type(op.output).shape[:2]
    down, across = _steps(op, tile)
    read = [image, row * down + i, column * across + j, channel]
    return _transform(op, rw, _INPUT, tile, read, [y, x, row, column, image, channel])


@PATTERNS.on(linalg.WinogradOutputTransform)
def expand_output_transform(op: linalg.WinogradOutputTransform, rw: Rewriter) -> bool:
    y, x, i, j, row, column, image, filter = affine_dims(8)
    tile = tensor_type(op.value).shape[:2]
    down, across = _steps(op, tile)
    written = [image, row * down + y, column * across + x, filter]
    return _transform(op, rw, _OUTPUT, tile, [i, j, row, column, image, filter], written)
