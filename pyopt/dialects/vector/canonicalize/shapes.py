"""Patterns of broadcast, shape_cast and transpose."""

from __future__ import annotations

from itertools import groupby
from math import prod

from pyopt.dialects import vector
from pyopt.dialects._shaped import positions
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.facts import keeps_element_order
from pyopt.dialects.vector.shapes import (
    UNIT_DIM,
    can_broadcast,
    dims_of,
    inverse_permutation,
    linearize,
    permuted,
    shape_of,
    vector_type,
)
from pyopt.ir import Type, VectorType
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


@canonicalizes(vector.Broadcast)
def broadcast_twice(op: vector.Broadcast, rw: Rewriter) -> bool:
    """broadcast(broadcast(x)) = broadcast(x)"""
    inner = op.source.producer
    if not isinstance(inner, vector.Broadcast):
        return False
    rw.replace(op, builders.broadcast(rw, inner.source, op.result.type))
    return True


def _repeats(source: Type, result: Type) -> list[bool]:
    """For each dimension of a broadcast's result, whether the source is repeated along it."""
    dims = dims_of(source)
    return [True] * (len(dims_of(result)) - len(dims)) + [dim == UNIT_DIM for dim in dims]


def _repetition_runs(source: Type, result: Type) -> list[tuple[bool, int, int]]:
    """A form of the broadcast that two of them share if they give the same sequence of elements."""
    marked = zip(_repeats(source, result), dims_of(result), strict=True)
    runs = []
    for repeats, run in groupby([m for m in marked if m[1] != UNIT_DIM], lambda mark: mark[0]):
        dims = [dim for _, dim in run]
        runs.append((repeats, prod([size for size, _ in dims]), sum([flag for _, flag in dims])))
    return runs


@canonicalizes(vector.ShapeCast)
def shape_cast_of_broadcast(op: vector.ShapeCast, rw: Rewriter) -> bool:
    """shape_cast(broadcast(x)) = shape_cast(x) if nothing is repeated, else perhaps broadcast(x)"""
    inner, type = op.source.producer, op.result.type
    if not isinstance(inner, vector.Broadcast):
        return False
    source = inner.source
    runs = _repetition_runs(source.type, op.source.type)
    if isinstance(source.type, VectorType) and not any(repeats for repeats, _, _ in runs):
        rw.replace(op, builders.shape_cast(rw, source, type))
    elif can_broadcast(source.type, type) and _repetition_runs(source.type, type) == runs:
        rw.replace(op, builders.broadcast(rw, source, type))
    else:
        return False
    return True


@canonicalizes(vector.Transpose)
def transpose_of_shape_cast(op: vector.Transpose, rw: Rewriter) -> bool:
    """transpose(shape_cast(x)) = shape_cast(x), if only dimensions of size 1 move"""
    cast = op.source.producer
    if not isinstance(cast, vector.ShapeCast) or not keeps_element_order(op):
        return False
    rw.replace(op, builders.shape_cast(rw, cast.source, op.result.type))
    return True


@canonicalizes(vector.Transpose)
def transpose_twice(op: vector.Transpose, rw: Rewriter) -> bool:
    """transpose(transpose(x, p), q) = transpose(x, p[q])"""
    inner = op.source.producer
    if not isinstance(inner, vector.Transpose):
        return False
    rw.replace(
        op, builders.transpose(rw, inner.source, permuted(inner.permutation, op.permutation))
    )
    return True


@canonicalizes(vector.Transpose)
def transpose_elements(op: vector.Transpose, rw: Rewriter) -> bool:
    """transpose(from_elements(a, b, c, d : 2x2)) = from_elements(a, c, b, d)"""
    whole, type = op.source.producer, vector_type(op.result)
    if not isinstance(whole, vector.FromElements):
        return False
    inverse, shape = inverse_permutation(op.permutation), shape_of(op.source.type)
    elements = [
        whole.operands[linearize(permuted(position, inverse), shape)]
        for position in positions(type.shape)
    ]
    rw.replace_with(op, vector.FromElements, elements, dest=type)
    return True


@canonicalizes(vector.Transpose)
def transpose_of_broadcast(op: vector.Transpose, rw: Rewriter) -> bool:
    """transpose(broadcast(x)) = broadcast(x), if only neighbouring repeated dimensions move"""
    inner = op.source.producer
    if not isinstance(inner, vector.Broadcast):
        return False
    for dim, repeats in enumerate(_repeats(inner.source.type, op.source.type)):
        if not repeats and not op.permutation[dim] == dim == max(op.permutation[: dim + 1]):
            return False
    rw.replace(op, builders.broadcast(rw, inner.source, op.result.type))
    return True
