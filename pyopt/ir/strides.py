"""The strides and offset of a memref type. DYNAMIC stands for one that is known only at run time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from pyopt.ir.affine_expr import (
    ADD,
    CONSTANT,
    DIM,
    MUL,
    AffineExpr,
    affine_constant,
    affine_dim,
    affine_symbol,
)
from pyopt.ir.affine_map import AffineMap
from pyopt.ir.shaped import DYNAMIC, MemRefType, StridedLayout


def _in_range(number: int) -> int:
    return number if number.bit_length() < 64 else DYNAMIC


def add_sizes(first: int, second: int) -> int:
    return DYNAMIC if DYNAMIC in (first, second) else _in_range(first + second)


def multiply_sizes(first: int, second: int) -> int:
    if first == 0 or second == 0:
        return 0
    return DYNAMIC if DYNAMIC in (first, second) else _in_range(first * second)


def size_product(sizes: Iterable[int]) -> int:
    """DYNAMIC if any size is."""
    product = 1
    for size in sizes:
        if size == DYNAMIC:
            return DYNAMIC
        product *= size
    return _in_range(product)


def row_major_strides(shape: Sequence[int]) -> list[int]:
    """[4, ?, 3, 2] gives [?, 6, 2, 1]. As in mlir-opt, a size of 0 counts as unknown."""
    strides = [1] * len(shape)
    for dim in range(len(shape) - 1, 0, -1):
        strides[dim - 1] = multiply_sizes(strides[dim], shape[dim] or DYNAMIC)
    return strides


def strided_layout(type: MemRefType) -> StridedLayout | None:
    """Its layout as `strides` and `offset`; None if it is unranked, or its map is not linear."""
    if isinstance(type.layout, StridedLayout):
        return type.layout
    if type not in _LAYOUTS:
        _LAYOUTS[type] = _find_layout(type)
    return _LAYOUTS[type]


_LAYOUTS: Final[dict[MemRefType, StridedLayout | None]] = {}


def known_layout(type: MemRefType) -> StridedLayout:
    """`strided_layout` of a type that has one."""
    layout = strided_layout(type)
    assert layout is not None, f"{type} is not strided"
    return layout


def _find_layout(type: MemRefType) -> StridedLayout | None:
    if not isinstance(type.layout, AffineMap):
        return StridedLayout.get(row_major_strides(type.shape)) if type.ranked else None
    terms = [0] * (type.rank + 1)
    if len(type.layout.results) == 1 and _add_terms(type.layout.results[0], 1, terms):
        return StridedLayout.get(terms[:-1], terms[-1])
    return None


def _add_terms(expr: AffineExpr, factor: int, terms: list[int]) -> bool:
    """Add `expr * factor` to `terms`, which has a coefficient for each dimension, then the offset."""
    if expr.kind == DIM:
        terms[expr.value] = add_sizes(terms[expr.value], factor)
    elif expr.kind == ADD:
        return _add_terms(expr.lhs, factor, terms) and _add_terms(expr.rhs, factor, terms)
    elif expr.kind == MUL and not expr.rhs.dims:
        return _add_terms(expr.lhs, multiply_sizes(factor, _static_value(expr.rhs)), terms)
    elif expr.is_binary:
        return False
    else:
        terms[-1] = add_sizes(terms[-1], multiply_sizes(factor, _static_value(expr)))
    return True


def _static_value(expr: AffineExpr) -> int:
    return expr.value if expr.kind == CONSTANT else DYNAMIC


def layout_map(type: MemRefType) -> AffineMap:
    """Its layout as a map. A strided one has a symbol for each `?`, the offset's first."""
    layout = type.layout
    if not isinstance(layout, StridedLayout):
        return layout or AffineMap.identity(type.rank)
    symbols = 0
    factors = []
    for number in (layout.offset, *layout.strides):
        factors.append(affine_symbol(symbols) if number == DYNAMIC else affine_constant(number))
        symbols += number == DYNAMIC
    total = factors[0]
    for dim, stride in enumerate(factors[1:]):
        total += affine_dim(dim) * stride
    return AffineMap.get(type.rank, symbols, [total])


def has_identity_layout(type: MemRefType) -> bool:
    """No layout, or `strided<[1]>`, whose map is the identity too."""
    return type.layout is None or type.layout is StridedLayout.get([1])


def has_unit_last_stride(type: MemRefType) -> bool:
    layout = strided_layout(type)
    return layout is not None and layout.strides[-1:] in ((), (1,))


def contiguous_trailing_dims(type: MemRefType) -> int:
    """How many of its last dimensions are known to lie in row-major order with no gaps."""
    if type.layout is None:
        return type.rank
    layout = strided_layout(type)
    if layout is None:
        return 0
    expected = 1
    for count, dim in enumerate(range(type.rank - 1, -1, -1)):
        size = type.shape[dim]
        if size != 1 and layout.strides[dim] != expected:
            return count
        if size == DYNAMIC:
            return count + 1
        expected *= size
    return type.rank


def is_contiguous(type: MemRefType) -> bool:
    """Whether its elements are known to lie in row-major order with no gaps, at any offset."""
    return type.ranked and contiguous_trailing_dims(type) == type.rank


def with_dynamic_layout(type: MemRefType) -> MemRefType:
    """The type that every strided memref of this shape can be cast to."""
    return type.with_layout(StridedLayout.get([DYNAMIC] * type.rank, DYNAMIC))
