"""Ops that name part of a memref or tensor by `[offsets] [sizes] [strides]`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from pyopt.dialects._shaped import shaped_type
from pyopt.ir import DYNAMIC, Value
from pyopt.spec.fields import Operands, Prop
from pyopt.spec.kinds import I64_ARRAY
from pyopt.spec.mixed import MIXED_LIST, Mixed, constant_int, merge_mixed, split_mixed
from pyopt.spec.op import Op

T = TypeVar("T")

SLICE_SYNTAX = """nospace mixed{offsets, static_offsets} mixed{sizes, static_sizes}
    mixed{strides, static_strides} attr_dict"""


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


class Slice(Op):
    """Each op declares the three operand groups itself, after the values that it slices."""

    offsets: Operands
    sizes: Operands
    strides: Operands
    static_offsets = Prop(I64_ARRAY)
    static_sizes = Prop(I64_ARRAY)
    static_strides = Prop(I64_ARRAY)
    mixed = MIXED_LIST

    @property
    def sliced(self) -> Value:
        """The whole, of which the lists name a part."""
        return self.operands[0]

    @property
    def part(self) -> Value:
        """The part: the result of an extraction, or the source of an insertion."""
        return self.results[0]

    @property
    def mixed_offsets(self) -> list[Mixed]:
        return merge_mixed(self.static_offsets, self.offsets)

    @property
    def mixed_sizes(self) -> list[Mixed]:
        return merge_mixed(self.static_sizes, self.sizes)

    @property
    def mixed_strides(self) -> list[Mixed]:
        return merge_mixed(self.static_strides, self.strides)

    @property
    def mixed_lists(self) -> tuple[list[Mixed], list[Mixed], list[Mixed]]:
        return self.mixed_offsets, self.mixed_sizes, self.mixed_strides

    @property
    def has_zero_offsets(self) -> bool:
        return all(constant_int(offset) == 0 for offset in self.mixed_offsets)

    @property
    def has_unit_strides(self) -> bool:
        return all(constant_int(stride) == 1 for stride in self.mixed_strides)

    @property
    def dropped_dims(self) -> list[int]:
        """The unit dimensions of the slice that the type of `part` leaves out."""
        dropped = rank_reduction(self.static_sizes, shaped_type(self.part).shape)
        assert dropped is not None
        return dropped

    @property
    def has_constant_operand(self) -> bool:
        return any(constant_int(value) is not None for value in self.operands)

    def lists_with_constants(
        self, zero_strides: bool = False
    ) -> tuple[list[Mixed], list[Mixed], list[Mixed]] | None:
        """With constant operands as numbers; None if there are none, or the slice is out of bounds.

        Like mlir-opt, most ops leave a stride of 0 an operand.
        """
        offsets, sizes, strides = self.mixed_lists
        pairs = zip(strides, with_constants(strides, True), strict=True)
        steps = [old if new == 0 and not zero_strides else new for old, new in pairs]
        lists = with_constants(offsets), with_constants(sizes), steps
        if lists == (offsets, sizes, strides):
            return None
        return None if bounds_problem(shaped_type(self.sliced).shape, *lists) else lists

    def covers_whole(self) -> bool:
        """Whether the part is known to be all of the whole."""
        shape = shaped_type(self.sliced).shape
        is_full = tuple(map(constant_int, self.mixed_sizes)) == shape
        return is_full and self.has_zero_offsets and self.has_unit_strides

    def list_lengths(self) -> tuple[int, int, int]:
        rank = shaped_type(self.sliced).rank
        return rank, rank, rank

    def verify_types(self) -> None:
        offsets, sizes, strides = self.static_offsets, self.static_sizes, self.static_strides
        lengths = self.list_lengths()
        groups = (
            ("offset", offsets, self.offsets, lengths[0]),
            ("size", sizes, self.sizes, lengths[1]),
            ("stride", strides, self.strides, lengths[2]),
        )
        for noun, static, dynamic, _ in groups:
            if static.count(DYNAMIC) != len(dynamic):
                entries = f"the number of dynamic entries in 'static_{noun}s'"
                counts = f"({len(dynamic)} vs {static.count(DYNAMIC)})"
                raise self.plain_error(
                    f"expected the number of '{noun}s' to match {entries} {counts}"
                )
        if not len(offsets) == lengths[0] == 1:
            self._check_same_length("offsets", offsets, "sizes", sizes)
        self._check_same_length("sizes", sizes, "strides", strides)
        for noun, static, _, length in groups:
            if len(static) != length:
                raise self.plain_error(f"expected {length} {noun} values, got {len(static)}")
        for noun, static, _, _ in groups[:2]:
            for number in static:
                if DYNAMIC < number < 0:
                    raise self.plain_error(f"expected {noun}s to be non-negative, but got {number}")

    def _check_same_length(
        self, name: str, items: Sequence[int], other_name: str, other: Sequence[int]
    ) -> None:
        if len(items) != len(other):
            ranks = f"mixed {name} rank to match mixed {other_name} rank"
            reason = "so the rank of the result type is well-formed."
            raise self.plain_error(f"expected {ranks} ({len(items)} vs {len(other)}) {reason}")

    def check_bounds(self, shape: Sequence[int]) -> None:
        problem = bounds_problem(shape, self.static_offsets, self.static_sizes, self.static_strides)
        if problem:
            raise self.plain_error(problem)
