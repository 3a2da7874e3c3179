"""The row-major type that holds the elements of a memref where its layout map puts them."""

from __future__ import annotations

from pyopt.ir import DYNAMIC, AffineExpr, AffineMap, MemRefType
from pyopt.ir.affine_expr import ADD, CEILDIV, CONSTANT, DIM, FLOORDIV, MOD, MUL
from pyopt.ir.strides import has_identity_layout, layout_map


def subscript_map(type: MemRefType) -> AffineMap:
    """From the subscripts of `type` to those of its normal form."""
    return AffineMap.get(type.rank, 0, layout_map(type).results)


def normal_type(type: MemRefType) -> MemRefType | None:
    """memref<8xf32, (i) -> (i floordiv 4, i mod 4)> gives memref<2x4xf32>. None if there is none."""
    results = layout_map(type).results
    if has_identity_layout(type) or 0 in type.shape:
        return None
    if any(result.symbols or not result.is_pure for result in results):
        return None
    if not type.is_static and not _is_tiling(results):
        return None
    dynamic = sum(1 << dim for dim, size in enumerate(type.shape) if size == DYNAMIC)
    shape = []
    for result in results:
        span = None if result.dims & dynamic else _span(result, type.shape)
        if not result.dims & dynamic and (span is None or span[0] < 0):
            return None
        shape.append(DYNAMIC if span is None else span[1] + 1)
    return MemRefType.get(shape, type.element, None, type.space)


def _is_tiling(results: tuple[AffineExpr, ...]) -> bool:
    """Whether each result is a dimension, its tile, or its place in the tile."""
    split = [result for result in results if result.kind != DIM]
    return bool(split) and all(
        part.kind in (FLOORDIV, MOD) and part.lhs.kind == DIM and part.rhs.value > 0
        for part in split
    )


def tiled_size(result: AffineExpr) -> AffineExpr:
    """The size of one result of a tiling, in terms of the old sizes."""
    if result.kind == FLOORDIV:
        return result.lhs.ceildiv(result.rhs)
    return result.rhs if result.kind == MOD else result


def _span(expr: AffineExpr, shape: tuple[int, ...]) -> tuple[int, int] | None:
    """Bounds on its value over `shape`. A remainder counts in full, so that tiles stay whole."""
    if expr.kind == CONSTANT:
        return expr.value, expr.value
    if expr.kind == DIM:
        return 0, shape[expr.value] - 1
    left, right = _span(expr.lhs, shape), _span(expr.rhs, shape)
    if left is None or right is None:
        return None
    (low, high), by = left, right[0]
    if expr.kind == ADD:
        return low + right[0], high + right[1]
    if expr.kind == MUL:
        return min(low * by, high * by), max(low * by, high * by)
    if by <= 0:
        return None
    if expr.kind == CEILDIV:
        return -(-low // by), -(-high // by)
    return (0, by - 1) if expr.kind == MOD else (low // by, high // by)
