"""shape_cast as moves of the largest blocks that both shapes keep whole."""

from __future__ import annotations

from math import gcd

from pyopt.dialects import vector
from pyopt.dialects._shaped import listable, positions
from pyopt.dialects.vector.builders import extract, extract_slice, insert, insert_slice, poison
from pyopt.dialects.vector.shapes import drop_leading, vector_type
from pyopt.ir import Value, VectorType
from pyopt.rewrite.rewriter import Rewriter


def lower_shape_cast(op: vector.ShapeCast, rw: Rewriter) -> bool:
    source, result = vector_type(op.source), vector_type(op.result)
    if source.is_scalable:
        return _lower_scalable(op, rw)
    # The dimensions from `outer` and `inner` on are the same in the source and in the result.
    outer, inner = source.rank, result.rank
    while outer and inner and source.shape[outer - 1] == result.shape[inner - 1]:
        outer, inner = outer - 1, inner - 1
    whole = poison(rw, result)
    if outer and inner and gcd(source.shape[outer - 1], result.shape[inner - 1]) > 1:
        whole = _move_slices(rw, op.source, whole, outer - 1, inner - 1)
    else:
        for origin, target in zip(
            positions(source.shape[:outer]), positions(result.shape[:inner]), strict=True
        ):
            whole = insert(rw, extract(rw, op.source, origin), whole, target)
    rw.replace(op, whole)
    return True


def _move_slices(rw: Rewriter, source: Value, whole: Value, outer: int, inner: int) -> Value:
    """4x6 to 6x4 moves slices of 2: each row of the source has three, and each of the result two."""
    shape, result = vector_type(source).shape, vector_type(whole)
    size = gcd(shape[outer], result.shape[inner])
    sizes, zeros = [size, *shape[outer + 1 :]], [0] * (len(shape) - outer - 1)
    targets = positions(result.shape[:inner])
    part = empty = poison(rw, drop_leading(result, inner))
    filled = 0
    for origin in positions(shape[:outer]):
        row = extract(rw, source, origin)
        for offset in range(0, listable(shape[outer]), size):
            slice = extract_slice(rw, row, [offset, *zeros], sizes)
            part = insert_slice(rw, slice, part, [filled, *zeros])
            filled += size
            if filled == result.shape[inner]:
                whole = insert(rw, part, whole, next(targets))
                part, filled = empty, 0
    return whole


def _lower_scalable(op: vector.ShapeCast, rw: Rewriter) -> bool:
    """2x[4] to [8] moves whole rows with scalable.insert, and the reverse with scalable.extract."""
    source, result = vector_type(op.source), vector_type(op.result)
    if any(type.scalable.index(True) != type.rank - 1 for type in (source, result)):
        return False
    have, want = source.shape[-1], result.shape[-1]
    size = min(have, want)
    if max(have, want) % size:
        return False
    piece_type = VectorType.get([size], source.element, [True])
    whole, targets = poison(rw, result), positions(result.shape[:-1])
    part, filled = whole, 0
    target: tuple[int, ...] = ()
    for origin in positions(source.shape[:-1]):
        row = extract(rw, op.source, origin) if origin else op.source
        for offset in range(0, have, size):
            piece = row
            if size < have:
                piece = rw.value(vector.ScalableExtract, row, pos=offset, result=piece_type)
            if not filled:
                target = next(targets)
                part = extract(rw, whole, target) if target and size < want else whole
            part = (
                rw.value(vector.ScalableInsert, piece, part, pos=filled) if size < want else piece
            )
            filled = (filled + size) % want
            if not filled:
                whole = insert(rw, part, whole, target)
    rw.replace(op, whole)
    return True
