"""Chains of transposes and broadcasts."""

from pyopt.dialects import linalg
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._shaped_builders import queried_sizes
from pyopt.dialects.linalg import builders
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


@canonicalizes(linalg.Transpose)
def chain_transposes(op: linalg.Transpose, rw: Rewriter) -> bool:
    """transpose(transpose(x, p), q) = transpose(x, p[q])"""
    first = op.input.producer
    if not isinstance(first, linalg.Transpose):
        return False
    order = [first.permutation[dim] for dim in op.permutation]
    rw.replace(op, builders.transpose(rw, first.input, op.init, order))
    return True


@canonicalizes(linalg.Transpose)
def transpose_before_broadcast(op: linalg.Transpose, rw: Rewriter) -> bool:
    """transpose(broadcast(x)) = broadcast(transpose(x)), which moves less data."""
    first = op.input.producer
    if not (isinstance(first, linalg.Broadcast) and op.input.has_one_use):
        return False
    source, kept = first.input, first.kept_dims
    order = [kept.index(dim) for dim in op.permutation if dim in kept]
    sizes = queried_sizes(rw, source)
    out = tensor_builders.empty(rw, [sizes[dim] for dim in order], tensor_type(source).element)
    transposed = builders.transpose(rw, source, out, order).results[0]
    added = [op.permutation.index(dim) for dim in first.dimensions]
    rw.replace(op, builders.broadcast(rw, transposed, op.init, added))
    return True


@canonicalizes(linalg.Broadcast)
def chain_broadcasts(op: linalg.Broadcast, rw: Rewriter) -> bool:
    """broadcast(broadcast(x)) = broadcast(x)"""
    first = op.input.producer
    if not (isinstance(first, linalg.Broadcast) and op.dimensions):
        return False
    added = sorted([*op.dimensions, *[op.kept_dims[dim] for dim in first.dimensions]])
    rw.replace(op, builders.broadcast(rw, first.input, op.init, added))
    return True
