"""What can be seen of a vector from the op that makes it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Final

from pyopt.dialects import arith, ub, vector
from pyopt.dialects.vector.shapes import UNIT_DIM, dims_of, linearize, shape_of
from pyopt.ir import Attribute, DenseAttr, FloatAttr, IntegerAttr, Type, Value, VectorType
from pyopt.ir.elements import element_size
from pyopt.spec.mixed import constant_int, constant_of

LARGEST_COPIED_CONSTANT: Final = 256
"""The most elements of a constant that a fold copies to change a part."""


def is_poison(value: Value) -> bool:
    return constant_of(value) is ub.POISON


def dense_of(value: Value) -> DenseAttr | None:
    """The elements of a constant vector; a scalar constant counts as a vector of rank 0."""
    attr = constant_of(value)
    if isinstance(attr, IntegerAttr | FloatAttr):
        return DenseAttr.get(VectorType.get((), attr.type), [attr])
    return attr if isinstance(attr, DenseAttr) else None


def raw_elements(dense: DenseAttr) -> list[bytes]:
    """The bytes of each element."""
    if dense.is_splat:
        return [dense.data] * dense.shaped.element_count
    size = element_size(dense.shaped.element)
    return [dense.data[start : start + size] for start in range(0, len(dense.data), size)]


def dense_from(type: Type, elements: Iterable[bytes]) -> Attribute:
    """A constant of a vector or scalar type."""
    data = b"".join(elements)
    if isinstance(type, VectorType):
        return DenseAttr.from_bytes(type, data)
    return DenseAttr.from_bytes(VectorType.get((), type), data).element(0)


def block_numbers(offsets: Sequence[int], sizes: Sequence[int], shape: Sequence[int]) -> list[int]:
    """The row-major numbers of a block's elements. Dimensions without an offset start at 0."""
    starts = [*offsets, *[0] * (len(shape) - len(offsets))]
    extents = [*[1] * (len(shape) - len(sizes)), *sizes]
    ranges = [range(start, start + size) for start, size in zip(starts, extents, strict=True)]
    return [linearize(position, shape) for position in product(*ranges)]


def constant_block(source: Value, offsets: Sequence[int], type: Type) -> Attribute | None:
    """The block of shape `type` at `offsets` in a constant."""
    dense = dense_of(source)
    if dense is None:
        return None
    if dense.is_splat:
        return dense_from(type, [dense.data])
    size = element_size(dense.shaped.element)
    numbers = block_numbers(offsets, shape_of(type), dense.shaped.shape)
    return dense_from(type, [dense.data[n * size : (n + 1) * size] for n in numbers])


def constant_with_block(dest: Value, offsets: Sequence[int], block: Value) -> Attribute | None:
    """The constant `dest` with the constant `block` put at `offsets`."""
    whole, part = dense_of(dest), dense_of(block)
    if whole is None or part is None or any(scalable for _, scalable in dims_of(dest.type)):
        return None
    size = element_size(whole.shaped.element)
    if element_size(part.shaped.element) != size:  # an llvm constant's attribute may be wider
        return None
    data = bytearray(whole.data * (whole.shaped.element_count if whole.is_splat else 1))
    numbers = block_numbers(offsets, part.shaped.shape, whole.shaped.shape)
    for number, element in zip(numbers, raw_elements(part), strict=True):
        data[number * size : (number + 1) * size] = element
    return DenseAttr.from_bytes(dest.type, bytes(data))


def splat_source(value: Value) -> Value | None:
    """The scalar that `value` is a broadcast of."""
    op = value.producer
    is_splat = isinstance(op, vector.Broadcast) and not isinstance(op.source.type, VectorType)
    return op.operands[0] if op is not None and is_splat else None


def broadcast_source(value: Value) -> Value | None:
    """What `value` is a broadcast of. A shape_cast that adds leading ones counts."""
    op = value.producer
    if isinstance(op, vector.ShapeCast):
        source, result = dims_of(op.source.type), dims_of(value.type)
        return op.source if result == [UNIT_DIM] * (len(result) - len(source)) + source else None
    return op.source if isinstance(op, vector.Broadcast) else None


def keeps_element_order(op: vector.Transpose) -> bool:
    """Whether only dimensions of size 1 move."""
    dims = dims_of(op.source.type)
    moved = [dim for dim in op.permutation if dims[dim] != UNIT_DIM]
    return moved == sorted(moved)


def uniform_mask(mask: Value) -> bool | None:
    """The value of every lane, if they are known to be the same."""
    op = mask.producer
    if isinstance(op, vector.ConstantMask):
        return True if op.is_all_true else None if any(op.mask_dim_sizes) else False
    if isinstance(op, vector.CreateMask):
        bounds = [constant_int(bound) for bound in op.bounds]
        return False if any(bound is not None and bound <= 0 for bound in bounds) else None
    dense = dense_of(mask)
    return any(dense.data) if dense is not None and dense.is_splat else None


def vscale_multiple(value: Value) -> int | None:
    """n, if `value` is n * vscale."""
    op = value.producer
    if isinstance(op, vector.VScale):
        return 1
    if isinstance(op, arith.MulI):
        for first, second in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
            if isinstance(first.producer, vector.VScale):
                return constant_int(second)
    return None
