"""Moves expand_shape up and collapse_shape down, past pads and each other."""

from collections.abc import Sequence

from pyopt.dialects import tensor
from pyopt.dialects._reshapes import consecutive_groups
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects.tensor import builders
from pyopt.ir import DYNAMIC, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.mixed import Mixed, constant_int


def _pads_only_whole_dims(pad: tensor.Pad, groups: Sequence[Sequence[int]]) -> bool:
    dims = zip(groups, pad.mixed_low, pad.mixed_high, strict=True)
    is_apart = all(
        len(g) == 1 or constant_int(low) == constant_int(high) == 0 for g, low, high in dims
    )
    return is_apart and pad.constant_padding is not None


def _pad_expanded(
    rw: Rewriter, pad: tensor.Pad, source: Value, groups: Sequence[Sequence[int]]
) -> Value:
    """`pad`, on its source at the higher rank."""
    low, high = [
        [
            size if len(group) == 1 else 0
            for size, group in zip(sizes, groups, strict=True)
            for _ in group
        ]
        for sizes in (pad.mixed_low, pad.mixed_high)
    ]
    shape = list(tensor_type(source).shape)
    for size, group in zip(tensor_type(pad.result).shape, groups, strict=True):
        if len(group) == 1:
            shape[group[0]] = size
    type = tensor_type(pad.result).with_shape(shape)
    return builders.pad(rw, source, low, high, pad.constant_padding, type, pad.nofold).result


def pad_before_collapse(pad: tensor.Pad, rw: Rewriter) -> bool:
    """pad(collapse_shape(x)) = collapse_shape(pad(x))"""
    reshape = pad.source.producer
    if not (isinstance(reshape, tensor.CollapseShape) and pad.source.has_one_use):
        return False
    groups = reshape.reassociation
    if not (groups and _pads_only_whole_dims(pad, groups)):
        return False
    collapsed = builders.collapse_shape(rw, _pad_expanded(rw, pad, reshape.src, groups), groups)
    rw.replace(pad, builders.cast_if_needed(rw, collapsed, pad.result.type))
    return True


def expand_before_pad(reshape: tensor.ExpandShape, rw: Rewriter) -> bool:
    """expand_shape(pad(x)) = pad(expand_shape(x))"""
    pad, groups = reshape.src.producer, reshape.reassociation
    if not (isinstance(pad, tensor.Pad) and reshape.src.has_one_use):
        return False
    if not (groups and _pads_only_whole_dims(pad, groups)):
        return False
    shape = list(reshape.mixed_output_shape)
    for dim, group in enumerate(groups):
        if len(group) == 1:
            shape[group[0]] = builders.mixed_size(rw, pad.source, dim)
    padded = _pad_expanded(rw, pad, builders.expand_shape(rw, pad.source, groups, shape), groups)
    rw.replace(reshape, builders.cast_if_needed(rw, padded, reshape.result.type))
    return True


def expand_before_collapse(expand: tensor.ExpandShape, rw: Rewriter) -> bool:
    """expand_shape(collapse_shape(x)) = collapse_shape(expand_shape(x)), on different dimensions."""
    collapse = expand.src.producer
    if not (isinstance(collapse, tensor.CollapseShape) and expand.reassociation):
        return False
    source, result = tensor_type(collapse.src), tensor_type(expand.result)
    pairs = list(zip(collapse.reassociation, expand.reassociation, strict=True))
    for joined, split in pairs:
        before, after = [source.shape[d] for d in joined], [result.shape[d] for d in split]
        is_undone = before == after and before.count(DYNAMIC) <= 1
        if not is_undone and (len(joined) == 1) == (len(split) == 1):
            return False
    old_sizes, new_sizes = builders.mixed_sizes(rw, collapse.src), expand.mixed_output_shape
    sizes: list[Mixed] = []
    split_into: list[int] = []
    joined_from: list[int] = []
    for joined, split in pairs:
        is_joined = len(split) < len(joined)
        sizes += [old_sizes[d] for d in joined] if is_joined else [new_sizes[d] for d in split]
        split_into += [len(split)] if len(split) > len(joined) else [1] * len(joined)
        joined_from += [len(joined)] if is_joined else [1] * len(split)
    value = collapse.src
    if len(split_into) != len(sizes):
        value = builders.expand_shape(rw, value, consecutive_groups(split_into), sizes)
    if len(joined_from) != len(sizes):
        value = builders.collapse_shape(rw, value, consecutive_groups(joined_from))
    rw.replace(expand, builders.cast_if_needed(rw, value, result))
    return True
