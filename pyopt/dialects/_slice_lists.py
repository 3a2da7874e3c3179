"""Arithmetic on the offsets, sizes and strides of a slice."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from pyopt.ir.shaped import DYNAMIC
from pyopt.spec.mixed import Mixed, constant_int, split_mixed

T = TypeVar("T")


def slice_fields(
    offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed]
) -> dict[str, Any]:
    """The fields of a Slice, for `Builder.op` or `update`."""
    fields: dict[str, Any] = {}
    for name, items in ("offsets", offsets), ("sizes", sizes), ("strides", strides):
        fields[name], fields["static_" + name] = split_mixed(items)
    return fields


def static_part(items: Sequence[Mixed]) -> list[int]:
    """DYNAMIC in the place of each value."""
    return split_mixed(items)[1]


def same_mixed(first: Mixed, second: Mixed) -> bool:
    """Whether they are one value, or equal constants."""
    constant = constant_int(first)
    return first is second or (constant is not None and constant == constant_int(second))


def same_mixed_lists(first: Sequence[Mixed], second: Sequence[Mixed]) -> bool:
    return len(first) == len(second) and all(map(same_mixed, first, second))


def with_constants(items: Sequence[Mixed], negative: bool = False) -> list[Mixed]:
    """A number in the place of each constant op. Negative ones, which no size can be, need asking for."""
    lowest = DYNAMIC + 1 if negative else 0
    constants = [constant_int(item) for item in items]
    return [
        item if n is None or n < lowest else n for item, n in zip(items, constants, strict=True)
    ]


def without_dims(items: Sequence[T], dropped: Collection[int]) -> list[T]:
    return [item for dim, item in enumerate(items) if dim not in dropped]


def find_dropped_dims(
    sizes: Sequence[int], reduced_rank: int, matches: Callable[[int, int], bool]
) -> list[int] | None:
    """The earliest unit dimensions to drop so that `matches(dim, reduced dim)` holds for the rest."""
    dropped = []
    target = reduced_rank - 1
    for dim in reversed(range(len(sizes))):
        if target >= 0 and matches(dim, target):
            target -= 1
        elif sizes[dim] == 1:
            dropped.append(dim)
        else:
            return None
    return dropped[::-1] if target < 0 else None


def rank_reduction(sizes: Sequence[int], reduced: Sequence[int]) -> list[int] | None:
    """The unit dimensions of `sizes` that `reduced` lacks; None if they differ in more than that."""
    return find_dropped_dims(sizes, len(reduced), lambda dim, to: sizes[dim] == reduced[to])


def bounds_problem(
    shape: Sequence[int], offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed]
) -> str:
    """How the static part of a slice leaves `shape`, or ""."""
    for dim, (extent, offset, size, stride) in enumerate(
        zip(shape, static_part(offsets), static_part(sizes), static_part(strides), strict=True)
    ):
        if DYNAMIC in (extent, offset):
            continue
        if offset >= extent:
            return f"offset {dim} is out-of-bounds: {offset} >= {extent}"
        last = offset + (size - 1) * stride
        if DYNAMIC not in (size, stride) and last >= extent:
            return f"slice along dimension {dim} runs out-of-bounds: {last} >= {extent}"
    return ""
