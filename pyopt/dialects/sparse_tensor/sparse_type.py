"""A tensor type seen as levels. A type with no encoding has a dense level for each dimension."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Final

from pyopt.dialects.sparse_tensor.encoding import Encoding
from pyopt.dialects.sparse_tensor.levels import BATCH, COMPRESSED, DENSE, SINGLETON, LevelType
from pyopt.ir import (
    DYNAMIC,
    AffineExpr,
    AffineMap,
    MemRefType,
    StridedLayout,
    TensorType,
    Type,
    Value,
)
from pyopt.spec.constraints import ANY_RANKED_TENSOR


def encoding_of(subject: Type | Value) -> Encoding | None:
    """None for anything but a sparse tensor."""
    type = subject.type if isinstance(subject, Value) else subject
    encoding = type.encoding if isinstance(type, TensorType) else None
    return encoding if isinstance(encoding, Encoding) else None


SPARSE_TENSOR: Final = ANY_RANKED_TENSOR.where(encoding_of, "sparse tensor of any type values")


def _can_number(sizes: Sequence[int], width: int, extra: int = 0) -> bool:
    """Whether a width surely has a number for each point within these sizes, and `extra` more."""
    return width in (0, 64) or (DYNAMIC not in sizes and prod(sizes) + extra <= 1 << width)


class SparseType:
    """`SparseType(value)` or `SparseType(type)`, for any ranked tensor."""

    def __init__(self, subject: Type | Value) -> None:
        type = subject.type if isinstance(subject, Value) else subject
        assert isinstance(type, TensorType)
        self.type = type
        self.element = type.element
        self.dim_shape = type.shape
        self.dim_rank = type.rank
        encoding = encoding_of(type)
        self.is_sparse = encoding is not None
        self.encoding = encoding or Encoding(
            (LevelType(DENSE),) * type.rank, AffineMap.identity(type.rank)
        )
        self.levels = self.encoding.levels
        self.lvl_rank = len(self.levels)
        self.dim_to_lvl = self.encoding.dim_to_lvl
        self.is_identity = self.dim_to_lvl.is_identity
        self.is_slice = bool(self.encoding.slices)

    @property
    def lvl_shape(self) -> tuple[int, ...]:
        return self.encoding.lvl_shape(self.dim_shape)

    @property
    def batch_shape(self) -> tuple[int, ...]:
        """The sizes of the leading batch levels."""
        return self.lvl_shape[: [level.format for level in self.levels].count(BATCH)]

    @property
    def is_all_dense(self) -> bool:
        return all(level.format == DENSE for level in self.levels)

    @property
    def is_all_ordered(self) -> bool:
        return all(level.ordered for level in self.levels)

    @property
    def aos_coo_start(self) -> int:
        return self.encoding.aos_coo_start

    def is_coo(self, start: int = 0, unique: bool = True) -> bool:
        """Whether the levels from `start` are one compressed level and then singletons."""
        first, *rest = self.levels[start:]
        is_chain = first.has_positions and all(level.format == SINGLETON for level in rest)
        return is_chain and (self.levels[-1].unique or not unique)

    def coo_type(self, ordered: bool) -> TensorType:
        """A list of coordinates with the same shape and map."""
        last = self.lvl_rank - 1
        formats = [COMPRESSED] + [SINGLETON] * last
        levels = [LevelType(format, n == last, ordered) for n, format in enumerate(formats)]
        return self.rearranged(self.encoding.replace(levels=tuple(levels), slices=()))

    def rearranged(self, encoding: Encoding) -> TensorType:
        """For its entries in other levels. The widths go if they may be too narrow for those.

        A dense level stores no coordinates, and what lies in one is not counted by any position.
        """
        other = SparseType(self.with_encoding(encoding))
        fits = other.narrow_coordinates() <= self.narrow_coordinates()
        last = self.levels[-1]
        if self.batch_shape or not (last.has_positions or last.format == SINGLETON):
            fits = fits and _can_number(other.lvl_shape, encoding.pos_width, extra=1)
        return self.with_encoding(encoding if fits else encoding.replace(pos_width=0, crd_width=0))

    def narrow_coordinates(self) -> set[AffineExpr]:
        """Those that it stores, and of which `crdWidth` may be unable to hold the largest."""
        levels = zip(self.dim_to_lvl.results, self.levels, self.lvl_shape, strict=True)
        return {
            expr
            for expr, level, size in levels
            if level.has_coordinates and not _can_number([size], self.encoding.crd_width)
        }

    def entered_together(self, level: int) -> int:
        """How many levels, from one with positions on, identify an entry that others may share.

        They are the level and its singletons; or none, if each insertion makes an entry of its own.
        """
        end = level + 1
        while end < self.lvl_rank and self.levels[end].format == SINGLETON:
            end += 1
        below = self.levels[end:]
        if below and (self.levels[end - 1].unique or any(lower.is_dense for lower in below)):
            return end - level
        return int(self.levels[level].unique)

    def plain_encoding(self) -> Encoding:
        """A sorted, compressed level for each dimension."""
        return Encoding((LevelType(COMPRESSED),) * self.dim_rank, AffineMap.identity(self.dim_rank))

    def with_encoding(self, encoding: Encoding | None) -> TensorType:
        return TensorType.get(self.dim_shape, self.element, encoding)

    def demapped(self) -> TensorType:
        """The same storage, with a dimension for each level."""
        if not self.is_sparse:
            return self.type
        return TensorType.get(self.lvl_shape, self.element, self.encoding.demapped())

    def array_type(self, element: Type, strided: bool = False) -> MemRefType:
        """Of one of its arrays, which has a row for each batch."""
        shape = [*self.batch_shape, DYNAMIC]
        layout = StridedLayout.get([DYNAMIC] * len(shape), DYNAMIC) if strided else None
        return MemRefType.get(shape, element, layout)
