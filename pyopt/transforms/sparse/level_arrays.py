"""Reading one level of a tensor: where the entries below a parent are, and their coordinates."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import arith, sparse_tensor
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.scf.builders import build_if, build_while
from pyopt.dialects.sparse_tensor import SparseType
from pyopt.dialects.sparse_tensor.levels import BATCH, LOOSE_COMPRESSED, SINGLETON, STRUCTURED
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import DYNAMIC, Value, index
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed
from pyopt.transforms.sparse.scalars import (
    add,
    compare,
    load_index,
    multiply,
    subtract,
    successor,
)


class Place(NamedTuple):
    """An entry of some level, as the level below sees it."""

    batch: tuple[Value, ...] = ()
    position: Value | None = None
    """None above the first level that has positions."""
    segment_end: Value | None = None
    """The end of the run of entries that share its coordinate, in a level that is not unique."""
    is_padding: Value | None = None

    @property
    def indices(self) -> list[Value]:
        """Of its value, for an entry of the last level."""
        return [*self.batch] if self.position is None else [*self.batch, self.position]


class Window(NamedTuple):
    """Shows the stored coordinate `offset + stride * i` as `i`, for `i` below `size`.

    The offset may be negative. A window with no size hides nothing.
    """

    offset: Mixed
    stride: Mixed = 1
    size: Mixed | None = None

    def stored(self, b: Builder, shown: Mixed) -> Value:
        scaled = multiply(b, as_value(b, shown), as_value(b, self.stride))
        return add(b, scaled, as_value(b, self.offset))

    def shown(self, b: Builder, stored: Value) -> Value:
        if isinstance(self.offset, int) and self.offset < 0:
            shifted = add(b, stored, constant(b, -self.offset))
        else:
            shifted = subtract(b, stored, as_value(b, self.offset))
        return b.value(arith.DivUI, shifted, as_value(b, self.stride))

    def within(self, b: Builder, outer: Window | None) -> Window:
        """This window on what `outer` shows."""
        if outer is None:
            return self
        stride = self.stride
        if outer.stride != 1:
            stride = multiply(b, as_value(b, stride), as_value(b, outer.stride))
        return Window(outer.stored(b, self.offset), stride, self.size)


class Level:
    """The arrays and the size of one level, which are asked for where this is created.

    A tensor with no encoding is indexed by its coordinates, as batch levels are.
    """

    def __init__(self, b: Builder, source: Value, number: int) -> None:
        type = SparseType(source)
        self.number = number
        self.type = type.levels[number]
        self.is_batch = self.type.format == BATCH or not type.is_sparse
        lower = type.levels[number + 1 : number + 2]
        self.has_runs = not self.type.unique and any(below.format == SINGLETON for below in lower)
        """Whether entries with one coordinate are walked as one, which only singletons can follow."""
        self.size = _level_size(b, source, number)
        if self.type.has_positions:
            self.positions = b.value(sparse_tensor.Positions, source, level=number)
        if self.type.has_coordinates:
            self.coordinates = b.value(sparse_tensor.Coordinates, source, level=number)
        ends_in_batch = self.type.format == BATCH and not lower
        self.only_position = constant(b, 0) if ends_in_batch else None
        """If every level is a batch level, each row of the values has one element."""
        self.slice = self._slice_window(b, source) if type.is_slice else None

    def _slice_window(self, b: Builder, source: Value) -> Window:
        """A slice keeps every dense level but the first whole, so `size` still gives positions."""
        type = SparseType(source)
        dim = type.dim_to_lvl.results[self.number].value
        part = type.encoding.slices[dim]
        offset: Mixed = part.offset
        stride: Mixed = part.stride
        if offset == DYNAMIC:
            offset = b.value(sparse_tensor.SliceOffset, source, dim=dim)
        if stride == DYNAMIC:
            stride = b.value(sparse_tensor.SliceStride, source, dim=dim)
        return Window(offset, stride, self.size)

    def span(self, b: Builder, parent: Place) -> tuple[Value, Value]:
        """The first position below `parent`, and the one past the last."""
        if parent.is_padding is not None:
            inside = parent._replace(is_padding=None)
            low, high = build_if(
                b, parent.is_padding, lambda b: [constant(b, 0)] * 2, lambda b: self.span(b, inside)
            ).results
            return low, high
        if self.is_batch:
            return constant(b, 0), self.size
        position = parent.position or constant(b, 0)
        if self.type.format == SINGLETON:
            return position, parent.segment_end or successor(b, position)
        if not self.type.has_positions:
            width = constant(b, self.type.n) if self.type.format == STRUCTURED else self.size
            low = multiply(b, position, width)
            return low, add(b, low, width)
        if self.type.format == LOOSE_COMPRESSED:
            position = multiply(b, position, constant(b, 2))
        low = load_index(b, self.positions, [*parent.batch, position])
        return low, load_index(b, self.positions, [*parent.batch, successor(b, position)])

    def coordinate(self, b: Builder, parent: Place, position: Value) -> Value:
        if self.type.is_dense:
            return subtract(b, position, self.span(b, parent)[0])
        return load_index(b, self.coordinates, [*parent.batch, position])

    def search(self, b: Builder, parent: Place, low: Value, high: Value, least: Value) -> Value:
        """By bisection, the first position in [low, high) whose coordinate is `least` or more."""

        def halve(b: Builder, bounds: list[Value]) -> list[Value]:
            middle = b.value(arith.ShRUI, add(b, *bounds), constant(b, 1))
            is_below = compare(b, "slt", self.coordinate(b, parent, middle), least)
            return [
                b.value(arith.Select, is_below, successor(b, middle), bounds[0]),
                b.value(arith.Select, is_below, bounds[1], middle),
            ]

        return build_while(
            b, [low, high], [index] * 2, lambda b, args: (compare(b, "ult", *args), args), halve
        ).results[0]


def _level_size(b: Builder, source: Value, number: int) -> Value:
    if SparseType(source).is_sparse:
        return b.value(sparse_tensor.Lvl, source, constant(b, number))
    return tensor_builders.dim(b, source, number)
