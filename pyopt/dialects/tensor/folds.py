from __future__ import annotations

from collections.abc import Sequence

import pyopt.dialects._reshape_rules  # noqa: F401
from pyopt.dialects import tensor
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._slice_lists import same_mixed_lists
from pyopt.dialects._sparse_constants import sparse_element
from pyopt.dialects.complex.folds import materialize_complex
from pyopt.dialects.tensor.casts import bypass_casts
from pyopt.ir import (
    DYNAMIC,
    ArrayAttr,
    Attribute,
    DenseAttr,
    FloatAttr,
    IntegerAttr,
    Operation,
    SparseElementsAttr,
    Value,
)
from pyopt.rewrite.rules import IN_PLACE, Folded, folds, materializes
from pyopt.spec.mixed import constant_int, constant_of

materializes("tensor")(materialize_complex)


@folds(tensor.Rank)
def known_rank(op: tensor.Rank) -> Folded:
    type = tensor_type(op.tensor)
    return type.rank if type.ranked else None


@folds(tensor.Dim)
def known_size(op: tensor.Dim) -> Folded:
    """dim(generate(n), 0) = n"""
    dim, type, producer = op.constant_index, tensor_type(op.source), op.source.producer
    if dim is None:
        return None
    if type.shape[dim] != DYNAMIC:
        return type.shape[dim]
    if isinstance(producer, tensor.Generate):
        return producer.mixed_sizes[dim]
    if isinstance(producer, tensor.ExtractSlice) and len(producer.static_sizes) == type.rank:
        return producer.mixed_sizes[dim]
    return IN_PLACE if bypass_casts(op) else None


def _splat(value: Value) -> DenseAttr | None:
    attr = constant_of(value)
    return attr if isinstance(attr, DenseAttr) and attr.is_splat else None


@folds(tensor.ExtractSlice, tensor.Gather, tensor.Reshape)
def part_of_splat(op: Operation) -> Folded:
    splat, type = _splat(op.operands[0]), tensor_type(op.results[0])
    return splat.reshaped(type) if splat is not None and type.is_static else None


@folds(tensor.ExpandShape, tensor.CollapseShape)
def reshape_constant(op: Operation) -> Folded:
    attr, type = constant_of(op.operands[0]), tensor_type(op.results[0])
    return attr.reshaped(type) if isinstance(attr, DenseAttr) and type.is_static else None


@folds(tensor.Splat)
def splat_constant(op: tensor.Splat) -> Folded:
    attr = constant_of(op.input)
    is_number = isinstance(attr, IntegerAttr | FloatAttr)
    return DenseAttr.get(op.type, [attr]) if attr and is_number and op.type.is_static else None


@folds(tensor.FromElements)
def constant_elements(op: tensor.FromElements) -> Folded:
    elements: list[Attribute] = []
    for value in op.operands:
        attr = constant_of(value)
        if not isinstance(attr, IntegerAttr | FloatAttr | ArrayAttr):
            return None
        elements.append(attr)
    return DenseAttr.get(op.result.type, elements)


def _row_major_position(indices: Sequence[int], shape: Sequence[int]) -> int | None:
    """None if it is out of bounds."""
    position = 0
    for index, size in zip(indices, shape, strict=True):
        if not 0 <= index < size:
            return None
        position = position * size + index
    return position


@folds(tensor.Extract)
def known_element(op: tensor.Extract) -> Folded:
    """An element of a constant or of from_elements, or the one that was just inserted."""
    attr, producer = constant_of(op.tensor), op.tensor.producer
    if isinstance(attr, DenseAttr) and attr.is_splat:
        return attr.element(0)
    indices = [n for n in map(constant_int, op.indices) if n is not None]
    if len(indices) < len(op.indices):
        return None
    if isinstance(producer, tensor.Insert):
        return producer.scalar if same_mixed_lists(producer.indices, indices) else None
    position = _row_major_position(indices, tensor_type(op.tensor).shape)
    if position is None:
        return None
    if isinstance(producer, tensor.FromElements):
        return producer.operands[position]
    if isinstance(attr, SparseElementsAttr):
        return sparse_element(attr, position)
    return attr.element(position) if isinstance(attr, DenseAttr) else None


@folds(tensor.Insert)
def insert_into_splat(op: tensor.Insert) -> Folded:
    """Inserting the value that every element has changes nothing."""
    splat = _splat(op.dest)
    return splat if splat is not None and splat.element(0) is constant_of(op.scalar) else None


@folds(tensor.Concat)
def concat_of_one(op: tensor.Concat) -> Folded:
    return op.operands[0] if op.operand_types == op.result_types else None


@folds(tensor.Pad)
def pad_by_nothing(op: tensor.Pad) -> Folded:
    is_same = op.source.type is op.result.type and tensor_type(op.result).is_static
    is_shift = any((constant_int(size) or 0) != 0 for size in op.mixed_low + op.mixed_high)
    return op.source if is_same and not is_shift and not op.nofold else None


def _is_size_of(size: Value, source: Value, dim: int) -> bool:
    query = size.producer
    if isinstance(query, tensor.Dim):
        return query.source is source and constant_int(query.index) == dim
    return constant_int(size) == tensor_type(source).shape[dim]


@folds(tensor.Reshape)
def reshape_again(op: tensor.Reshape) -> Folded:
    """reshape(reshape(x)) = reshape(x), and reshape(x, the shape of x) = x."""
    first, type = op.source.producer, tensor_type(op.result)
    if isinstance(first, tensor.Reshape):
        op.update(source=first.source)
        return IN_PLACE
    if op.source.type is not type or not type.ranked:
        return None
    shape = op.shape.producer
    is_own_shape = isinstance(shape, tensor.FromElements) and all(
        _is_size_of(size, op.source, dim) for dim, size in enumerate(shape.operands)
    )
    return op.source if type.rank <= 1 or is_own_shape else None


@folds(tensor.ExtractSlice)
def known_slice(op: tensor.ExtractSlice) -> Folded:
    """All of a tensor, or the slice that was just inserted."""
    if op.source.type is op.result.type and op.covers_whole():
        return op.source
    insert = op.source.producer
    if isinstance(insert, tensor.InsertSlice) and insert.source.type is op.result.type:
        return insert.source if insert.mixed_lists == op.mixed_lists else None
    return None


@folds(tensor.InsertSlice)
def redundant_insertion(op: tensor.InsertSlice) -> Folded:
    """One that overwrites everything, or the last insertion; or that changes nothing."""
    if op.source.type is op.dest.type and op.covers_whole():
        return op.source
    lists, earlier, taken = op.mixed_lists, op.dest.producer, op.source.producer
    if isinstance(earlier, tensor.InsertSlice) and earlier.source.type is op.source.type:
        if earlier.mixed_lists == lists:
            op.update(dest=earlier.dest)
            return IN_PLACE
    if isinstance(taken, tensor.ExtractSlice) and taken.source is op.dest:
        if taken.mixed_lists == lists:
            return op.dest
    return op.dest if 0 in map(constant_int, op.mixed_sizes) else None
