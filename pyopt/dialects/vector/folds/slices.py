"""Folds of the strided slices."""

from __future__ import annotations

from typing import Final

from pyopt.dialects import vector
from pyopt.dialects.vector.facts import constant_block
from pyopt.dialects.vector.shapes import shape_of
from pyopt.rewrite.boxes import Box
from pyopt.rewrite.rules import IN_PLACE, Folded, folds
from pyopt.rewrite.updates import Updates


def _box(starts: list[int], sizes: tuple[int, ...]) -> Box:
    return [(start, start + size) for start, size in zip(starts, sizes, strict=True)]


def _inserted_place(op: vector.InsertStridedSlice) -> tuple[int, Box]:
    block = shape_of(op.value_to_store.type)
    return len(block), _box(op.offsets, (1,) * (len(op.offsets) - len(block)) + block)


INSERTED_SLICES: Final = Updates(vector.InsertStridedSlice, 1, _inserted_place)


@folds(vector.InsertStridedSlice, vector.ExtractStridedSlice)
def whole_slice(op: vector.StridedSlice) -> Folded:
    return op.operands[0] if op.operands[0].type is op.results[0].type else None


@folds(vector.ExtractStridedSlice)
def slice_of_inserted_slice(op: vector.ExtractStridedSlice) -> Folded:
    """A block that lies inside an inserted one is taken from that, past the inserts that miss it."""
    source, sizes = op.source, shape_of(op.result.type)
    starts = op.offsets + [0] * (len(sizes) - len(op.offsets))
    while isinstance(insert := source.producer, vector.InsertStridedSlice):
        block = shape_of(insert.value_to_store.type)
        if len(block) != len(sizes):
            return None
        inner = [start - offset for start, offset in zip(starts, insert.offsets, strict=True)]
        spans = list(zip(inner, sizes, block, strict=True))
        if all(0 <= start <= limit - size for start, size, limit in spans):
            if block[len(op.offsets) :] != sizes[len(op.offsets) :]:
                return None
            op.update(source=insert.value_to_store, offsets=inner[: len(op.offsets)])
            return IN_PLACE
        if all(-size < start < limit for start, size, limit in spans):
            return None
        source = INSERTED_SLICES.past_others(insert.dest, len(block), _box(starts, sizes))
    return None


@folds(vector.ExtractStridedSlice)
def slice_of_constant(op: vector.ExtractStridedSlice) -> Folded:
    return constant_block(op.source, op.offsets, op.result.type)
