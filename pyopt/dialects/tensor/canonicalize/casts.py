"""Patterns that move what is known about sizes into types, and merge the casts that are left."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tensor
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._slice_lists import with_constants
from pyopt.dialects.tensor import builders
from pyopt.dialects.tensor.casts import is_as_static, more_static_source
from pyopt.ir import DYNAMIC, TensorType, compatible_types
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.interfaces import DestinationStyle, Loop
from pyopt.spec.mixed import Mixed, split_mixed

# These have sizes among their operands, which must change with their types.
_FOLD_THEIR_OWN_CASTS = ("tensor.insert_slice", "linalg.pack", "linalg.unpack")


@canonicalizes(DestinationStyle, benefit=2)
def compute_before_cast(op: DestinationStyle, rw: Rewriter) -> bool:
    """op(cast(x), outs cast(y)) = cast(op(x, outs y))"""
    sources = [more_static_source(value) for value in op.operands]
    if not any(sources) or op.name in _FOLD_THEIR_OWN_CASTS or isinstance(op, Loop):
        return False
    copy = rw.clone(op)
    for use, source in zip(copy.operand_uses, sources, strict=True):
        if source is not None:
            use.set(source)
    written = [use.value.type for use in copy.destination_uses]
    tensors = [type for type in written if isinstance(type, TensorType)]
    for result, type in zip(copy.results, tensors, strict=False):
        result.type = type
    pairs = zip(copy.results, op.result_types, strict=True)
    rw.replace(op, [builders.cast_if_needed(rw, result, type) for result, type in pairs])
    return True


@canonicalizes(tensor.Bitcast)
def chain_bitcasts(op: tensor.Bitcast, rw: Rewriter) -> bool:
    """bitcast(bitcast(x)) = bitcast(x)"""
    first = op.source.producer
    if not (isinstance(first, tensor.Bitcast) and op.can_cast(first.source.type, op.dest.type)):
        return False
    rw.replace_with(op, tensor.Bitcast, first.source, dest=op.dest.type)
    return True


@canonicalizes(tensor.Cast)
def chain_casts(op: tensor.Cast, rw: Rewriter) -> bool:
    """cast(cast(x)) = cast(x), unless the type between them asserts more than the two ends do."""
    first = op.source.producer
    if not isinstance(first, tensor.Cast) or not compatible_types(first.source.type, op.dest.type):
        return False
    middle = tensor_type(op.source)
    ends = [type for type in (tensor_type(first.source), tensor_type(op.dest)) if type.ranked]
    if middle.ranked and not ends:
        return False
    for dim, size in enumerate(middle.shape):
        if size != DYNAMIC and all(end.shape[dim] == DYNAMIC for end in ends):
            return False
    rw.replace_with(op, tensor.Cast, first.source, dest=op.dest.type)
    return True


def refined_sizes(
    sizes: Sequence[Mixed], shape: Sequence[int], dropped: Sequence[int]
) -> list[Mixed]:
    """`sizes`, with the static ones of `shape`, which lacks the `dropped` dimensions."""
    refined = list(sizes)
    kept = [dim for dim in range(len(sizes)) if dim not in dropped]
    for dim, size in zip(kept, shape, strict=True):
        if size != DYNAMIC:
            refined[dim] = size
    return refined


@canonicalizes(tensor.Cast)
def cast_of_empty(op: tensor.Cast, rw: Rewriter) -> bool:
    """cast(empty(%n)) to tensor<4xf32> = empty() : tensor<4xf32>"""
    empty, type = op.source.producer, tensor_type(op.dest)
    if not (isinstance(empty, tensor.Empty) and is_as_static(type, op.source.type)):
        return False
    sizes = refined_sizes(empty.mixed_sizes, type.shape, ())
    rw.replace(op, builders.empty(rw, sizes, type.element, type.encoding))
    return True


@canonicalizes(tensor.Empty, tensor.Generate)
def create_static(op: tensor.Sized, rw: Rewriter) -> bool:
    """empty(%c4) : tensor<?xf32> = cast(empty() : tensor<4xf32>)"""
    if not op.operands:
        return False
    dynamic, shape = split_mixed(with_constants(op.mixed_sizes))
    if len(dynamic) == len(op.operands):
        return False
    new = rw.op(type(op), dynamic, result=op.type.with_shape(shape))
    for region, target in zip(op.regions, new.regions, strict=True):
        rw.inline_region(region, target)
    rw.replace_with(op, tensor.Cast, new.results[0], dest=op.type)
    return True


@canonicalizes(tensor.Concat)
def concat_of_one(op: tensor.Concat, rw: Rewriter) -> bool:
    if len(op.inputs) > 1:
        return False
    rw.replace_with(op, tensor.Cast, op.inputs[0], dest=op.result.type)
    return True


@canonicalizes(tensor.Concat)
def share_input_sizes(op: tensor.Concat, rw: Rewriter) -> bool:
    """A size that one input knows, outside the joined dimension, is that of all of them."""
    shape = list(op.inferred_type.shape)
    changed = False
    for use in op.operand_uses:
        type = tensor_type(use.value)
        shape[op.dim] = type.shape[op.dim]
        if type.with_shape(shape) is not type:
            rw.set_use(use, rw.value(tensor.Cast, use.value, dest=type.with_shape(shape)))
            changed = True
    return changed


@canonicalizes(tensor.Concat)
def infer_concat_type(op: tensor.Concat, rw: Rewriter) -> bool:
    """The result knows every size that the inputs decide."""
    type = tensor_type(op.result).with_shape(op.inferred_type.shape)
    if is_as_static(op.result.type, type):
        return False
    joined = rw.value(tensor.Concat, op.inputs, dim=op.dim, result=type)
    rw.replace_with(op, tensor.Cast, joined, dest=op.result.type)
    return True
