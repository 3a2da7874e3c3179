"""The elements of a `sparse<...>` constant of numbers. Those that it does not list are zero."""

from __future__ import annotations

from pyopt.ir.attribute import Attribute
from pyopt.ir.elements import DenseAttr, SparseElementsAttr, element_size


def _listed(attr: SparseElementsAttr, values: DenseAttr) -> dict[int, bytes]:
    """By row-major position. The first of two entries for one element counts."""
    size, indices = element_size(attr.shaped.element), iter(attr.indices.integers())
    listed: dict[int, bytes] = {}
    for number in range(values.shaped.element_count):
        position = 0
        for extent in attr.shaped.shape:
            position = position * extent + next(indices)
        start = 0 if values.is_splat else number * size
        listed.setdefault(position, values.data[start : start + size])
    return listed


def sparse_element(attr: SparseElementsAttr, position: int) -> Attribute | None:
    if not isinstance(attr.values, DenseAttr):
        return None
    zero = bytes(element_size(attr.shaped.element))
    data = _listed(attr, attr.values).get(position, zero)
    return DenseAttr.from_bytes(attr.shaped, data).element(0)


def densified(attr: SparseElementsAttr) -> DenseAttr | None:
    if not isinstance(attr.values, DenseAttr):
        return None
    size = element_size(attr.shaped.element)
    data = bytearray(size * attr.shaped.element_count)
    for position, element in _listed(attr, attr.values).items():
        data[position * size : (position + 1) * size] = element
    return DenseAttr.from_bytes(attr.type, bytes(data))
