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


def are_disjoint(first: vector.Transfer, second: vector.Transfer) -> bool:
    """Whether constant indices keep two transfers of one vector type, on one base, apart."""
    if first.vector.type is not second.vector.type:
        return False
    spans = [
        [(constant_int(index), dim) for index, dim in zip(op.indices, footprint(op), strict=True)]
        for op in (first, second)
    ]
    for one, other in zip(*spans, strict=True):
        for (start, (size, scalable)), (later, _) in ((one, other), (other, one)):
            if start is not None and later is not None and not scalable and start + size <= later:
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
