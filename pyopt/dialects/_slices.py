"""Ops that name part of a memref or tensor by `[offsets] [sizes] [strides]`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects._shaped import shaped_type
from pyopt.dialects._slice_lists import bounds_problem, rank_reduction, with_constants
from pyopt.ir import DYNAMIC, Value
from pyopt.spec.fields import Operands, Prop
from pyopt.spec.kinds import I64_ARRAY
from pyopt.spec.mixed import MIXED_LIST, Mixed, constant_int, merge_mixed
from pyopt.spec.op import Op

SLICE_SYNTAX = """nospace mixed{offsets, static_offsets} mixed{sizes, static_sizes}
    mixed{strides, static_strides} attr_dict"""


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
