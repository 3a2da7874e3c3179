"""Folds and patterns that turn two reshapes into one, for memrefs and tensors alike."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.dialects import arith
from pyopt.dialects._reshapes import (
    Collapsing,
    Expanding,
    Reassociation,
    Reshaping,
    consecutive_groups,
    find_reassociation,
)
from pyopt.dialects._shaped_builders import op_for
from pyopt.dialects.arith.builders import constant
from pyopt.ir import DYNAMIC, MemRefType, Value
from pyopt.ir.strides import has_identity_layout
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Folded, canonicalizes, folds
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, constant_int, split_mixed


@folds(Reshaping)
def undo_reshape(op: Reshaping) -> Folded:
    """expand(collapse(x)) = collapse(expand(x)) = x, where the sizes cannot have changed."""
    if op.src.type is op.result.type:
        return op.src
    first = op.src.producer
    if not isinstance(first, Reshaping) or first.info is op.info:
        return None
    shape = first.src_type.shape
    if first.src.type is not op.result.type:
        return None
    if shape.count(DYNAMIC) < 2:
        return first.src
    if first.reassociation != op.reassociation:
        return None
    if isinstance(first, Expanding):
        return first.src
    unknowns = [[shape[dim] for dim in group].count(DYNAMIC) for group in op.reassociation]
    return first.src if max(unknowns) < 2 else None


def _plain_producer(op: Reshaping) -> Reshaping | None:
    """The reshape that gives its operand, if neither of them involves a layout."""
    first = op.src.producer
    if not isinstance(first, Reshaping):
        return None
    types = (first.src.type, op.src.type, op.result.type)
    is_plain = all(has_identity_layout(type) for type in types if isinstance(type, MemRefType))
    return first if is_plain else None


def _replace(
    rw: Rewriter, op: Reshaping, source: Value, groups: Reassociation, sizes: Sequence[Mixed] | None
) -> bool:
    """By an expansion to `sizes` or, without them, by a collapse."""
    type = op.result.type
    if sizes is None:
        collapse = op_for(op.src, "collapse_shape")
        rw.replace_with(op, collapse, source, reassociation=groups, result=type)
    else:
        expand = op_for(op.src, "expand_shape")
        dynamic, static = split_mixed(sizes)
        fields = {"reassociation": groups, "static_output_shape": static, "result": type}
        rw.replace_with(op, expand, source, dynamic, **fields)
    return True


@canonicalizes(Reshaping)
def chain_reshapes(op: Reshaping, rw: Rewriter) -> bool:
    """collapse(collapse(x)) = collapse(x), and expand(expand(x)) = expand(x)."""
    first = _plain_producer(op)
    if first is None or first.info is not op.info:
        return False
    coarse, fine = sorted((first.reassociation, op.reassociation), key=len)
    if len(coarse) == len(fine):
        return False
    groups = [[dim for middle in group for dim in fine[middle]] for group in coarse]
    sizes = op.mixed_output_shape if isinstance(op, Expanding) else None
    return _replace(rw, op, first.src, groups, sizes)


def _nest_groups(fine: Reassociation, coarse: Reassociation) -> list[list[int]] | None:
    """Which groups of `fine` make up each one of `coarse`; None if one straddles two."""
    counts = {group[-1]: position + 1 for position, group in enumerate(fine)}
    if any(group[-1] not in counts for group in coarse):
        return None
    ends = [counts[group[-1]] for group in coarse]
    return [list(range(start, end)) for start, end in zip([0, *ends], ends, strict=False)]


def _multiply(b: Builder, sizes: Sequence[Mixed]) -> Mixed:
    factor = prod([n for n in map(constant_int, sizes) if n is not None])
    values = [size for size in sizes if isinstance(size, Value) and constant_int(size) is None]
    if not values:
        return factor
    product = values[0]
    for value in values[1:]:
        product = b.value(arith.MulI, product, value)
    return product if factor == 1 else b.value(arith.MulI, product, constant(b, factor))


@canonicalizes(Collapsing)
def collapse_expanded(op: Collapsing, rw: Rewriter) -> bool:
    """collapse(expand(x)) is one reshape of x, if the groups of one lie within the other's."""
    first = _plain_producer(op)
    if not isinstance(first, Expanding) or first.src.type is op.result.type:
        return False
    growth = op.result_type.rank - first.src_type.rank
    ours, theirs = op.reassociation, first.reassociation
    groups = _nest_groups(theirs, ours) if growth < 0 else _nest_groups(ours, theirs)
    if groups is None:
        return False
    if growth == 0:
        rw.replace_with(op, op_for(op.src, "cast"), first.src, dest=op.result.type)
        return True
    if growth < 0:
        return _replace(rw, op, first.src, groups, None)
    shape = first.mixed_output_shape
    sizes = [_multiply(rw, [shape[dim] for dim in group]) for group in ours]
    return _replace(rw, op, first.src, groups, sizes)


def _match_groups(
    long: Sequence[int], long_groups: Reassociation, short: Sequence[int], groups: Reassociation
) -> list[list[int]] | None:
    """How `long` collapses to `short`, given groups that collapse both to one shape."""
    if not groups:
        return find_reassociation(long, short)
    lengths: list[int] = []
    for long_group, group in zip(long_groups, groups, strict=True):
        sizes, merged = [long[dim] for dim in long_group], [short[dim] for dim in group]
        if sizes == merged and sizes.count(DYNAMIC) < 2:
            lengths += [1] * len(sizes)
        elif (found := find_reassociation(sizes, merged)) is not None:
            lengths += map(len, found)
        else:
            return None
    return consecutive_groups(lengths)


@canonicalizes(Expanding)
def expand_collapsed(op: Expanding, rw: Rewriter) -> bool:
    """expand(collapse(x)) is one reshape of x, if the sizes show that one shape refines the other."""
    first = _plain_producer(op)
    if not isinstance(first, Collapsing) or first.src_type.rank == op.result_type.rank:
        return False
    source = (first.src_type.shape, first.reassociation)
    result = (op.result_type.shape, op.reassociation)
    grows = op.result_type.rank > first.src_type.rank
    groups = _match_groups(*result, *source) if grows else _match_groups(*source, *result)
    sizes = op.mixed_output_shape if grows else None
    return groups is not None and _replace(rw, op, first.src, groups, sizes)
