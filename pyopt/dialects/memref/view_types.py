"""The types of the views of a strided memref."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pyopt.dialects._reshapes import Reassociation, collapsed_shape
from pyopt.dialects._slice_lists import find_dropped_dims, static_part, without_dims
from pyopt.ir import DYNAMIC, AffineMap, MemRefType, StridedLayout
from pyopt.ir.strides import (
    add_sizes,
    has_identity_layout,
    known_layout,
    multiply_sizes,
    strided_layout,
)
from pyopt.spec.mixed import Mixed


def strided_type(
    like: MemRefType, shape: Sequence[int], strides: Sequence[int], offset: int
) -> MemRefType:
    """With the element type and memory space of `like`."""
    return MemRefType.get(shape, like.element, StridedLayout.get(strides, offset), like.space)


def subview_type(
    source: MemRefType,
    offsets: Sequence[Mixed],
    sizes: Sequence[Mixed],
    strides: Sequence[Mixed],
    dropped: Collection[int] = (),
) -> MemRefType:
    """`dropped` lists the unit dimensions to leave out."""
    layout = known_layout(source)
    offset = layout.offset
    for start, stride in zip(static_part(offsets), layout.strides, strict=True):
        offset = add_sizes(offset, multiply_sizes(start, stride))
    steps = list(map(multiply_sizes, layout.strides, static_part(strides)))
    shape = without_dims(static_part(sizes), dropped)
    return strided_type(source, shape, without_dims(steps, dropped), offset)


def dims_dropped_from(full: MemRefType, reduced: MemRefType) -> list[int] | None:
    """The unit dimensions of `full` without which it has the sizes and strides of `reduced`."""
    before, after = known_layout(full), strided_layout(reduced)
    if after is None:
        return None

    def matches(dim: int, to: int) -> bool:
        return full.shape[dim] == reduced.shape[to] and before.strides[dim] == after.strides[to]

    return find_dropped_dims(full.shape, reduced.rank, matches)


def dims_dropped_by_stride(source: MemRefType, full: MemRefType, reduced: MemRefType) -> list[int]:
    """mlir-opt's guess: the first unit dimensions whose strides `reduced` has fewer of than `source`."""
    before, spare = known_layout(source).strides, list(known_layout(source).strides)
    for stride in known_layout(reduced).strides:
        if stride in spare:
            spare.remove(stride)
    dropped = []
    for dim, (size, stride) in enumerate(zip(full.shape, before, strict=True)):
        if size == 1 and stride in spare:
            spare.remove(stride)
            dropped.append(dim)
    return dropped


def expanded_type(source: MemRefType, shape: Sequence[int], groups: Reassociation) -> MemRefType:
    if has_identity_layout(source):
        return MemRefType.get(shape, source.element, None, source.space)
    layout = known_layout(source)
    strides = [1] * len(shape)
    for group, stride in zip(groups, layout.strides, strict=True):
        for dim in reversed(group):
            strides[dim] = stride
            stride = multiply_sizes(stride, shape[dim])
    return strided_type(source, shape, strides, layout.offset)


def collapsed_type(
    source: MemRefType, groups: Reassociation, proven: bool = False
) -> MemRefType | None:
    """None if a group is known to have gaps or, with `proven`, might have."""
    shape = collapsed_shape(source.shape, groups)
    if has_identity_layout(source):
        return MemRefType.get(shape, source.element, None, source.space)
    layout = known_layout(source)
    strides = []
    for group in groups:
        innermost = max([dim for dim in group if source.shape[dim] != 1], default=group[0])
        # A dynamic size may turn out to be 1, and then its stride means nothing.
        is_known = source.shape[innermost] != DYNAMIC or innermost == group[0]
        stride = layout.strides[innermost] if is_known else DYNAMIC
        strides.append(stride)
        for dim in reversed(group[1:]):
            stride = multiply_sizes(stride, source.shape[dim])
            outer = layout.strides[dim - 1]
            if source.shape[dim - 1] == 1:  # its stride is never used
                continue
            if DYNAMIC in (stride, outer):
                if proven:
                    return None
            elif stride != outer:
                return None
    return strided_type(source, shape, strides, layout.offset)


def transposed_type(source: MemRefType, permutation: AffineMap) -> MemRefType:
    layout = known_layout(source)
    order = [result.value for result in permutation.results]
    shape, strides = [source.shape[dim] for dim in order], [layout.strides[dim] for dim in order]
    return strided_type(source, shape, strides, layout.offset)
