"""Which elements of its base a transfer touches."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.dialects.vector.facts import dense_of
from pyopt.dialects.vector.shapes import UNIT_DIM, Dim, dims_of
from pyopt.spec.mixed import constant_int, constant_of


def footprint(op: vector.Transfer) -> list[Dim]:
    """Its extent along each dimension of the base."""
    along = dict(zip(op.base_dims, dims_of(op.vector.type), strict=False))
    return [along.get(dim, UNIT_DIM) for dim in range(op.base_type.rank)]


class Extent:
    """The part of the base that a transfer touches, to compare with many others on that base."""

    def __init__(self, op: vector.Transfer) -> None:
        self.type, self.map, self.dims = op.vector.type, op.permutation_map, footprint(op)
        self.starts = [constant_int(index) for index in op.indices]

    def avoids(self, other: vector.Transfer) -> bool:
        """Whether constant indices keep it apart from a transfer of the same vector type."""
        if other.vector.type is not self.type:
            return False
        dims = self.dims if other.permutation_map is self.map else footprint(other)
        for own, own_dim, index, dim in zip(
            self.starts, self.dims, other.indices, dims, strict=True
        ):
            start = None if own is None else constant_int(index)
            if own is not None and start is not None:
                size, scalable = own_dim if own < start else dim
                if not scalable and size <= abs(start - own):
                    return True
        return False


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
