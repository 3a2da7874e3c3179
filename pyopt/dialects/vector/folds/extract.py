"""vector.extract looks through the ops that only move elements."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Final

from pyopt.dialects import ub, vector
from pyopt.dialects.vector.facts import broadcast_source, constant_block, dense_of, is_poison
from pyopt.dialects.vector.folds.positions import inline_constant_indices, set_position
from pyopt.dialects.vector.folds.slices import INSERTED_SLICES
from pyopt.dialects.vector.shapes import (
    POISON_INDEX,
    UNIT_DIM,
    delinearize,
    dims_of,
    inverse_permutation,
    linearize,
    permuted,
    rank_of,
    shape_of,
    vector_type,
)
from pyopt.ir import Value, VectorType
from pyopt.rewrite.boxes import box_at
from pyopt.rewrite.rules import IN_PLACE, Folded, folds
from pyopt.rewrite.updates import Updates
from pyopt.spec.mixed import Mixed

_INSERTS: Final = Updates(vector.Insert, 1, lambda op: (None, box_at(op.static_position)))


@folds(vector.Extract)
def fold_extract(op: vector.Extract) -> Folded:
    source = vector_type(op.source)
    if not op.static_position and source is op.result.type:
        return op.source
    inlined = inline_constant_indices(op, source.shape)
    if is_poison(op.source) or POISON_INDEX in op.static_position:
        return ub.POISON
    folded = _from_constant(op) or _from_broadcast(op)
    if folded is None and op.is_static and op.source.producer is not None:
        rule = _BY_PRODUCER.get(type(op.source.producer))
        folded = None if rule is None else rule(op, op.source.producer)
    # An element may be extracted as a vector of one, which the element itself cannot replace.
    if isinstance(folded, Value) and folded.type is not op.result.type:
        folded = None
    return IN_PLACE if folded is None and inlined else folded


def _redirect(op: vector.Extract, source: Value, position: Sequence[Mixed]) -> Folded:
    op.update(source=source)
    set_position(op, position)
    return IN_PLACE


def _result_rank(op: vector.Extract) -> int:
    return rank_of(op.source.type) - len(op.static_position)


def _from_constant(op: vector.Extract) -> Folded:
    dense = dense_of(op.source)
    if dense is None or not (dense.is_splat or op.is_static):
        return None
    return constant_block(op.source, op.static_position, op.result.type)


def _from_broadcast(op: vector.Extract) -> Folded:
    """broadcast(x)[i, j] = x[j]; or x[0] where x has size 1"""
    source = broadcast_source(op.source)
    if source is None or source.type is op.result.type:
        return source
    dims, kept = dims_of(source.type), dims_of(op.result.type)
    indexed = len(dims) - len(kept)
    if not isinstance(source.type, VectorType) or indexed < 0 or dims[indexed:] != kept:
        return None
    if len(kept) != _result_rank(op):
        return None
    indices = op.position[len(op.position) - indexed :]
    position = [0 if dim == UNIT_DIM else i for dim, i in zip(dims, indices, strict=False)]
    return _redirect(op, source, position)


def _from_extract(op: vector.Extract, inner: vector.Extract) -> Folded:
    """x[i][j] = x[i, j]"""
    source, position = op.source, op.static_position
    while isinstance(outer := source.producer, vector.Extract):
        if not outer.is_static or rank_of(source.type) != _result_rank(outer):
            return None
        source, position = outer.source, outer.static_position + position
    return _redirect(op, source, position)


def _from_inserts_and_transposes(op: vector.Extract, _: object) -> Folded:
    """insert(x, v[i])[i, j] = x[j]; insert(x, v[i])[k] = v[k]; transpose(v)[i, j] = v[j, i]"""
    # Negative numbers stand for the result's dimensions, which must end up last and in order.
    whole = [POISON_INDEX - 1 - dim for dim in range(_result_rank(op))]
    source, position = op.source, [*op.static_position, *whole]
    while True:
        producer = source.producer
        if isinstance(producer, vector.Transpose):
            position = permuted(position, inverse_permutation(producer.permutation))
            source = producer.source
        elif not isinstance(producer, vector.Insert):
            break
        elif tuple(position[: len(producer.static_position)]) == producer.static_position:
            source, position = producer.value_to_store, position[len(producer.static_position) :]
            if position == whole:
                return source
            break
        else:
            source = _INSERTS.past_others(source, None, box_at(position))
            if source is producer.result:
                return None
    indexed = len(position) - len(whole)
    if source is op.source or position[indexed:] != whole:
        return None
    return _redirect(op, source, position[:indexed])


def _from_shuffle(op: vector.Extract, shuffle: vector.Shuffle) -> Folded:
    """shuffle(x, y, mask)[i] = x[mask[i]], or y[mask[i] - len(x)]"""
    first = vector_type(shuffle.v1)
    if first.rank != 1:
        return None
    index = shuffle.mask[op.static_position[0]]
    if index < first.shape[0]:
        return _redirect(op, shuffle.v1, [index])
    return _redirect(op, shuffle.v2, [index - first.shape[0]])


def _from_shape_cast(op: vector.Extract, cast: vector.ShapeCast) -> Folded:
    """shape_cast(x : 2x3 to 6)[4] = x[1, 1]"""
    dims, outer = dims_of(cast.source.type), dims_of(cast.result.type)
    indexed = len(dims) - _result_rank(op)
    if indexed < 0 or dims[indexed:] != outer[len(op.static_position) :]:
        return None
    if any(scalable for _, scalable in dims[:indexed]) and (
        [dim for dim in dims if dim != UNIT_DIM] != [dim for dim in outer if dim != UNIT_DIM]
    ):
        return None
    number = linearize(op.static_position, shape_of(cast.result.type)[: len(op.static_position)])
    return _redirect(op, cast.source, delinearize(number, shape_of(cast.source.type)[:indexed]))


def _from_slice(op: vector.Extract, slice: vector.ExtractStridedSlice) -> Folded:
    """extract_strided_slice(x, offsets)[i] = x[i + offsets]"""
    depth = len(op.static_position)
    if shape_of(slice.source.type)[depth:] != shape_of(slice.result.type)[depth:]:
        return None
    offsets = slice.offsets + [0] * depth
    position = [index + offsets[dim] for dim, index in enumerate(op.static_position)]
    return _redirect(op, slice.source, position)


def _from_inserted_slices(op: vector.Extract, _: object) -> Folded:
    """insert_strided_slice(x, v, offsets)[i] = x[i - offsets], if that is inside x"""
    source, depth = op.source, len(op.static_position)
    while isinstance(insert := source.producer, vector.InsertStridedSlice):
        block, whole = shape_of(insert.value_to_store.type), shape_of(source.type)
        missing = len(whole) - len(block)
        if depth < missing:
            return None
        sizes = (1,) * missing + block
        inner = [i - offset for i, offset in zip(op.static_position, insert.offsets, strict=False)]
        if all(0 <= index < size for index, size in zip(inner, sizes, strict=False)):
            if sizes[depth:] != whole[depth:]:
                return None
            return _redirect(op, insert.value_to_store, inner[missing:])
        source = INSERTED_SLICES.past_others(insert.dest, len(block), box_at(op.static_position))
    return None


def _from_elements(op: vector.Extract, elements: vector.FromElements) -> Folded:
    """from_elements(a, b)[1] = b"""
    if _result_rank(op):
        return None
    return elements.operands[linearize(op.static_position, shape_of(op.source.type))]


_BY_PRODUCER: Final[dict[type, Callable[[vector.Extract, Any], Folded]]] = {
    vector.Extract: _from_extract,
    vector.Insert: _from_inserts_and_transposes,
    vector.Transpose: _from_inserts_and_transposes,
    vector.Shuffle: _from_shuffle,
    vector.ShapeCast: _from_shape_cast,
    vector.ExtractStridedSlice: _from_slice,
    vector.InsertStridedSlice: _from_inserted_slices,
    vector.FromElements: _from_elements,
}
