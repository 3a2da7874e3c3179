"""Patterns of extract, insert, shuffle, to_elements, from_elements and step."""

from __future__ import annotations

from itertools import product
from math import prod

from pyopt.dialects import arith, vector
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.facts import broadcast_source, splat_source
from pyopt.dialects.vector.shapes import (
    POISON_INDEX,
    can_broadcast,
    element_count,
    linearize,
    shape_of,
    vector_type,
)
from pyopt.ir import IntegerAttr, Value, VectorType
from pyopt.ir.limits import MAX_LISTED_ELEMENTS
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import constant_of, scalar_or_splat


@canonicalizes(vector.Extract)
def extract_from_broadcast(op: vector.Extract, rw: Rewriter) -> bool:
    """broadcast(x)[i] = broadcast(x), to fewer dimensions"""
    source = broadcast_source(op.source)
    if source is None or not can_broadcast(source.type, op.result.type):
        return False
    if len(op.static_position) == vector_type(op.source).rank and element_count(source.type) > 1:
        return False
    rw.replace(op, builders.broadcast(rw, source, op.result.type))
    return True


@canonicalizes(vector.Extract)
def extract_everything_from_shape_cast(op: vector.Extract, rw: Rewriter) -> bool:
    """shape_cast(x : 8 to 1x2x4)[0] = shape_cast(x : 8 to 2x4)"""
    cast, type = op.source.producer, op.result.type
    if not (isinstance(cast, vector.ShapeCast) and isinstance(type, VectorType)):
        return False
    source = vector_type(cast.source)
    if (source.element_count, sum(source.scalable)) != (type.element_count, sum(type.scalable)):
        return False
    rw.replace(op, builders.shape_cast(rw, cast.source, type))
    return True


@canonicalizes(vector.Extract)
def extract_from_elements(op: vector.Extract, rw: Rewriter) -> bool:
    """from_elements(a, b, c, d : 2x2)[1] = from_elements(c, d)"""
    whole, type = op.source.producer, op.result.type
    if not (isinstance(whole, vector.FromElements) and isinstance(type, VectorType)):
        return False
    if not op.is_static or POISON_INDEX in op.static_position:
        return False
    start = linearize(op.static_position, shape_of(op.source.type))
    elements = whole.operands[start : start + type.element_count]
    rw.replace_with(op, vector.FromElements, elements, dest=type)
    return True


@canonicalizes(vector.Insert)
def insert_everything(op: vector.Insert, rw: Rewriter) -> bool:
    """insert(x : 4, v[0] : 1x4) = broadcast(x)"""
    stored, dest = op.value_to_store.type, vector_type(op.dest)
    if not isinstance(stored, VectorType) or stored.element_count != dest.element_count:
        return False
    if any(dest.scalable[: len(op.static_position)]) or not can_broadcast(stored, dest):
        return False
    rw.replace(op, builders.broadcast(rw, op.value_to_store, dest))
    return True


@canonicalizes(vector.Insert, vector.Shuffle)
def mix_equal_splats(op: vector.Insert | vector.Shuffle, rw: Rewriter) -> bool:
    """insert(splat(a), splat(a)[i]) = shuffle(splat(a), splat(a)) = splat(a)"""
    scalar = splat_source(op.operands[0])
    if scalar is None or splat_source(op.operands[1]) is not scalar:
        return False
    rw.replace(op, builders.broadcast(rw, scalar, op.result.type))
    return True


def _covering_inserts(last: vector.Insert) -> list[vector.Insert] | None:
    """The end of the chain of inserts up to `last`, last first, that sets every element."""
    chain = [last]
    while isinstance(earlier := chain[-1].dest.producer, vector.Insert):
        if not earlier.result.has_one_use:
            return None
        chain.append(earlier)
    if not all(insert.is_static for insert in chain):
        return None
    type = vector_type(last.dest)
    covered: set[int] = set()
    for count, insert in enumerate(chain, 1):
        # The verifier, like mlir-opt's, compares only the ranks.
        fits = shape_of(insert.value_to_store.type) == type.shape[len(insert.static_position) :]
        if POISON_INDEX in insert.static_position or not fits:
            return None
        start = linearize(insert.static_position, type.shape)
        covered.update(range(start, start + element_count(insert.value_to_store.type)))
        if len(covered) == type.element_count:
            return chain[:count]
    return None


@canonicalizes(vector.Insert)
def inserts_to_from_elements(op: vector.Insert, rw: Rewriter) -> bool:
    """insert(b, insert(a, v[0])[1]) = from_elements(a, b), if that leaves nothing of v"""
    type = vector_type(op.dest)
    continues = any(isinstance(u, vector.Insert) and u.dest is op.result for u in op.users)
    is_listable = not type.is_scalable and type.element_count <= MAX_LISTED_ELEMENTS
    chain = _covering_inserts(op) if is_listable and not continues else None
    if chain is None:
        return False
    elements = [op.dest] * type.element_count
    for insert in reversed(chain):
        values = [insert.value_to_store]
        if isinstance(values[0].type, VectorType):
            values = rw.op(vector.ToElements, values[0]).results
        start = linearize(insert.static_position, type.shape)
        elements[start : start + len(values)] = values
    rw.replace_with(op, vector.FromElements, elements, dest=type)
    return True


@canonicalizes(vector.Shuffle)
def shuffle_to_interleave(op: vector.Shuffle, rw: Rewriter) -> bool:
    """shuffle(x, y, [0, 2, 1, 3]) = interleave(x, y)"""
    type = vector_type(op.v1)
    if type.rank > 1 or op.v2.type is not type or len(op.mask) != 2 * type.element_count:
        return False
    count = type.element_count
    if op.mask != tuple([index for lane in range(count) for index in (lane, count + lane)]):
        return False
    rw.replace_with(op, vector.Interleave, op.v1, op.v2)
    return True


@canonicalizes(vector.Shuffle)
def shuffle_one_scalar(op: vector.Shuffle, rw: Rewriter) -> bool:
    """shuffle(x, y, [0]) = broadcast(x), for rank 0"""
    if vector_type(op.v1).rank or len(op.mask) != 1:
        return False
    rw.replace(op, builders.broadcast(rw, op.v2 if op.mask[0] else op.v1, op.result.type))
    return True


@canonicalizes(vector.ToElements)
def elements_of_broadcast(op: vector.ToElements, rw: Rewriter) -> bool:
    """to_elements(broadcast(x : 2 to 2x2)) = a, b, a, b, where a, b = to_elements(x)"""
    broadcast = op.source.producer
    if not isinstance(broadcast, vector.Broadcast) or splat_source(op.source) is not None:
        return False
    elements = rw.op(vector.ToElements, broadcast.source).results
    shape, wide = shape_of(broadcast.source.type), shape_of(op.source.type)
    shape = (1,) * (len(wide) - len(shape)) + shape
    indices = [[i % size for i in range(n)] for size, n in zip(shape, wide, strict=True)]
    rw.replace(op, [elements[linearize(position, shape)] for position in product(*indices)])
    return True


@canonicalizes(vector.FromElements)
def from_equal_elements(op: vector.FromElements, rw: Rewriter) -> bool:
    """from_elements(a, a) = broadcast(a)"""
    if len(set(op.operands)) != 1:
        return False
    rw.replace(op, builders.broadcast(rw, op.operands[0], op.dest.type))
    return True


def _extracted_number(element: Value, source: Value) -> int | None:
    op = element.producer
    if not isinstance(op, vector.Extract) or op.source is not source:
        return None
    if any(index < 0 for index in op.static_position):
        return None
    return linearize(op.static_position, shape_of(source.type))


@canonicalizes(vector.FromElements)
def from_consecutive_extracts(op: vector.FromElements, rw: Rewriter) -> bool:
    """from_elements(x[i, 0], x[i, 1]) = shape_cast(x[i])"""
    first, count = op.operands[0].producer, len(op.operands)
    if not isinstance(first, vector.Extract) or vector_type(first.source).is_scalable:
        return False
    shape = shape_of(first.source.type)
    depths = [depth for depth in range(len(shape)) if prod(shape[depth:]) == count]
    start = _extracted_number(op.operands[0], first.source)
    if count == 1 or not depths or start is None or start % count:
        return False
    for number, element in enumerate(op.operands, start):
        if _extracted_number(element, first.source) != number:
            return False
    part = builders.extract(rw, first.source, first.static_position[: depths[-1]], fold=True)
    rw.replace(op, builders.shape_cast(rw, part, op.dest.type))
    return True


_BELOW_BOUND = {"ult": True, "uge": False, "ne": True, "eq": False, "ule": True, "ugt": False}


@canonicalizes(vector.Step)
def compare_step_with_large_bound(op: vector.Step, rw: Rewriter) -> bool:
    """step < n is all true, if every lane is below n; likewise for the other predicates"""
    type = vector_type(op.result)
    for user in [] if type.is_scalable else op.users:
        if not isinstance(user, arith.CmpI) or user.predicate not in _BELOW_BOUND:
            continue
        bound = scalar_or_splat(constant_of(user.rhs))
        least = type.element_count - (user.predicate in ("ule", "ugt"))
        if isinstance(bound, IntegerAttr) and bound.signed >= least:
            rw.locate(user)
            rw.replace(user, constant(rw, _BELOW_BOUND[user.predicate], user.result.type))
            return True
    return False
