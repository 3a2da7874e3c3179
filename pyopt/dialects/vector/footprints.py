"""Which elements of its base a transfer touches."""

from __future__ import annotations

from typing import Final

from pyopt.dialects import vector
from pyopt.dialects.vector.facts import dense_of
from pyopt.dialects.vector.shapes import UNIT_DIM, Dim, dims_of
from pyopt.ir import Type
from pyopt.rewrite.boxes import Box
from pyopt.rewrite.updates import Updates
from pyopt.spec.mixed import constant_int, constant_of

_ENDLESS: Final = 1 << 64


def footprint(op: vector.Transfer) -> list[Dim]:
    """Its extent along each dimension of the base."""
    along = dict(zip(op.base_dims, dims_of(op.vector.type), strict=False))
    return [along.get(dim, UNIT_DIM) for dim in range(op.base_type.rank)]


def place_of(op: vector.Transfer) -> tuple[Type, Box]:
    """Its vector type, and the part of the base that constant indices confine it to."""
    box: Box = []
    for index, (size, scalable) in zip(op.indices, footprint(op), strict=True):
        start = constant_int(index)
        box.append(None if start is None else (start, start + (_ENDLESS if scalable else size)))
    return op.vector.type, box


WRITES: Final = Updates(vector.TransferWrite, 1, place_of)


def last_write_near(op: vector.Transfer) -> vector.TransferWrite | None:
    """The write that made its base, past those of the same vector type that are elsewhere."""
    if not isinstance(op.base.producer, vector.TransferWrite):
        return None
    write = WRITES.past_others(op.base, *place_of(op)).producer
    return write if isinstance(write, vector.TransferWrite) else None


def same_lanes(first: vector.Transfer, second: vector.Transfer) -> bool:
    """Whether each lane of both is at the same place of the base, masks aside."""
    return (
        first.indices == second.indices
        and first.vector.type is second.vector.type
        and first.permutation_map is second.permutation_map
    )


def is_unmasked(op: vector.Transfer) -> bool:
    return op.mask is None and op.masking_op is None


def reads_back(read: vector.TransferRead, write: vector.TransferWrite) -> bool:
    """Whether `read`, just after `write`, gives the vector that was written."""
    if write.may_be_out_of_bounds or read.masking_op or not same_lanes(read, write):
        return False
    if read.mask is None:
        return write.mask is None
    # The masked lanes get the padding, so that must be what every lane holds.
    written = dense_of(write.vector)
    is_padding = written and written.is_splat and written.element(0) is constant_of(read.padding)
    return bool(is_padding) and write.mask in (None, read.mask)
