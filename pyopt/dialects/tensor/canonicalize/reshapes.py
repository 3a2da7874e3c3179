"""Patterns on `tensor.expand_shape` and `tensor.collapse_shape`."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects._reshapes import Reshaping, collapsed_shape
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._slice_lists import static_part, with_constants
from pyopt.dialects.tensor import builders
from pyopt.dialects.tensor.casts import more_static_source
from pyopt.ir import DYNAMIC, compatible_shapes
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


@canonicalizes(tensor.ExpandShape)
def expand_of_cast(op: tensor.ExpandShape, rw: Rewriter) -> bool:
    """expand(cast(x)) takes constant output sizes into its type where x has a static size."""
    source = more_static_source(op.src)
    if source is None:
        return False
    known, groups = tensor_type(source).shape, op.reassociation
    sizes, constants = op.mixed_output_shape, with_constants(op.mixed_output_shape)
    for size, group in zip(known, groups, strict=True):
        for dim in group if size != DYNAMIC else ():
            sizes[dim] = constants[dim]
    shape = collapsed_shape(static_part(sizes), groups)
    if sizes == op.mixed_output_shape or not compatible_shapes(shape, known):
        return False
    if not compatible_shapes(static_part(sizes), op.result_type.shape):
        return False
    input = rw.value(tensor.Cast, op.src, dest=op.src_type.with_shape(shape))
    expanded = builders.expand_shape(rw, input, groups, sizes)
    rw.replace_with(op, tensor.Cast, expanded, dest=op.result.type)
    return True


@canonicalizes(tensor.ExpandShape, tensor.CollapseShape)
def reshape_listed_elements(op: Reshaping, rw: Rewriter) -> bool:
    """reshape(splat(v)) = splat(v), and likewise for from_elements."""
    producer = op.src.producer
    if not (op.src_type.is_static and op.result_type.is_static):
        return False
    if isinstance(producer, tensor.Splat):
        rw.replace_with(op, tensor.Splat, producer.input, aggregate=op.result.type)
    elif isinstance(producer, tensor.FromElements):
        rw.replace_with(op, tensor.FromElements, producer.elements, result=op.result.type)
    else:
        return False
    return True


@canonicalizes(tensor.CollapseShape)
def collapse_of_cast(op: tensor.CollapseShape, rw: Rewriter) -> bool:
    """collapse(cast(x)) = cast(collapse(x))"""
    source = more_static_source(op.src)
    if source is None:
        return False
    groups = op.reassociation
    type = op.result_type.with_shape(collapsed_shape(tensor_type(source).shape, groups))
    if type is op.result.type:
        rw.update(op, src=source)
    else:
        collapsed = rw.value(tensor.CollapseShape, source, reassociation=groups, result=type)
        rw.replace_with(op, tensor.Cast, collapsed, dest=op.result.type)
    return True
