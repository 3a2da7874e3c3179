"""Folds of insert, shuffle, to_elements and from_elements."""

from __future__ import annotations

from pyopt.dialects import ub, vector
from pyopt.dialects.vector.facts import (
    LARGEST_COPIED_CONSTANT,
    constant_with_block,
    dense_from,
    dense_of,
    is_poison,
    raw_elements,
    splat_source,
)
from pyopt.dialects.vector.folds.positions import inline_constant_indices
from pyopt.dialects.vector.shapes import POISON_INDEX, vector_type
from pyopt.ir import DenseAttr, IntegerAttr, IntegerType, bit_width
from pyopt.ir.limits import MAX_LISTED_ELEMENTS
from pyopt.rewrite.rules import IN_PLACE, Folded, folds
from pyopt.spec.mixed import constant_int


@folds(vector.Insert)
def fold_insert(op: vector.Insert) -> Folded:
    dest = vector_type(op.dest)
    if not op.static_position and op.value_to_store.type is dest:
        return op.value_to_store
    inlined = inline_constant_indices(op, dest.shape)
    earlier = op.dest.producer
    if isinstance(earlier, vector.Insert) and earlier.position == op.position:
        op.update(dest=earlier.dest)  # insert(y, insert(x, v[i])[i]) = insert(y, v[i])
        return IN_PLACE
    if POISON_INDEX in op.static_position:
        return ub.POISON
    constant = None
    largest = MAX_LISTED_ELEMENTS if op.result.has_one_use else LARGEST_COPIED_CONSTANT
    if op.is_static and dest.element_count <= largest:
        constant = constant_with_block(op.dest, op.static_position, op.value_to_store)
    return constant or (IN_PLACE if inlined else None)


@folds(vector.Shuffle)
def shuffle_one_whole_operand(op: vector.Shuffle) -> Folded:
    """shuffle(x, y, [0, 1]) = x, and shuffle(x, y, [2, 3]) = y, if both have two rows"""
    start = 0
    for value in op.operands:
        end = start + vector_type(value).shape[0] if vector_type(value).rank else 0
        if len(op.mask) == end - start and op.mask == tuple(range(start, end)):
            return value
        start = end
    return None


@folds(vector.Shuffle)
def shuffle_constants(op: vector.Shuffle) -> Folded:
    """A poison lane may hold anything, so it gets the first element that is known."""
    rank = vector_type(op.v1).rank
    known = [dense_of(value) for value in op.operands if not is_poison(value)]
    if not known:
        return ub.POISON if rank else None
    if rank != 1 or known[0] is None or known[-1] is None:
        return None
    if any(vector_type(value).element_count > MAX_LISTED_ELEMENTS for value in op.operands):
        return None
    filler = raw_elements(known[0])[0]
    lanes: list[bytes] = []
    for value in op.operands:
        dense = dense_of(value)
        lanes += (
            [filler] * vector_type(value).element_count if dense is None else raw_elements(dense)
        )
    return dense_from(op.result.type, [filler if i == POISON_INDEX else lanes[i] for i in op.mask])


@folds(vector.ToElements)
def elements_of_known_scalars(op: vector.ToElements) -> Folded:
    """to_elements(from_elements(a, b)) = a, b; to_elements(broadcast(a)) = a, a"""
    if isinstance(op.source.producer, vector.FromElements):
        return op.source.producer.operands
    scalar = splat_source(op.source)
    return None if scalar is None else [scalar] * len(op.results)


@folds(vector.FromElements)
def reassemble_vector(op: vector.FromElements) -> Folded:
    """from_elements(to_elements(x)) = x"""
    split = op.operands[0].producer
    if isinstance(split, vector.ToElements) and split.source.type is op.dest.type:
        return split.source if split.results == op.operands else None
    return None


@folds(vector.FromElements)
def from_constant_elements(op: vector.FromElements) -> Folded:
    elements = []
    for value in op.operands:
        dense, number = dense_of(value), constant_int(value)
        if number is not None and isinstance(value.type, IntegerType):
            # An llvm.mlir.constant may hold an integer of another width.
            dense = DenseAttr.get(op.dest.type, [IntegerAttr.get(number, value.type)])
        if dense is None or bit_width(dense.shaped.element) != bit_width(value.type):
            return None
        elements.append(dense.data)
    return dense_from(op.dest.type, elements)
