"""The sizes of the results of tensor ops."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects._result_shapes import gives_result_shapes
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._slice_lists import without_dims
from pyopt.dialects.affine.builders import folded_apply, folded_product
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.tensor.builders import folded_dim, mixed_sizes
from pyopt.ir import DYNAMIC, affine_constant, affine_dims
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed


def add_up(b: Builder, sizes: list[Mixed]) -> Mixed:
    return folded_apply(b, sum(affine_dims(len(sizes)), affine_constant(0)), sizes)


@gives_result_shapes(tensor.Sized)
def stated_sizes(op: tensor.Sized, b: Builder) -> list[list[Mixed]]:
    return [op.mixed_sizes]


@gives_result_shapes(tensor.ExtractSlice)
def slice_sizes(op: tensor.ExtractSlice, b: Builder) -> list[list[Mixed]]:
    return [without_dims(op.mixed_sizes, op.dropped_dims)]


@gives_result_shapes(tensor.InsertSlice)
def destination_sizes(op: tensor.InsertSlice, b: Builder) -> list[list[Mixed]]:
    return [mixed_sizes(b, op.dest)]


@gives_result_shapes(tensor.ExpandShape)
def expanded_sizes(op: tensor.ExpandShape, b: Builder) -> list[list[Mixed]]:
    return [op.mixed_output_shape]


@gives_result_shapes(tensor.CollapseShape)
def collapsed_sizes(op: tensor.CollapseShape, b: Builder) -> list[list[Mixed]]:
    sizes: list[Mixed] = list(op.result_type.shape)
    for position, group in enumerate(op.reassociation):
        if sizes[position] == DYNAMIC:
            sizes[position] = folded_product(b, [folded_dim(b, op.src, dim) for dim in group])
    return [sizes]


@gives_result_shapes(tensor.Pad)
def padded_sizes(op: tensor.Pad, b: Builder) -> list[list[Mixed]]:
    sizes: list[Mixed] = list(tensor_type(op.result).shape)
    for dim, (low, high) in enumerate(zip(op.mixed_low, op.mixed_high, strict=True)):
        if sizes[dim] == DYNAMIC:
            sizes[dim] = add_up(b, [folded_dim(b, op.source, dim), low, high])
    return [sizes]


@gives_result_shapes(tensor.Concat)
def concatenated_sizes(op: tensor.Concat, b: Builder) -> list[list[Mixed]]:
    sizes: list[Mixed] = list(tensor_type(op.result).shape)
    for dim, inferred in enumerate(op.inferred_type.shape):
        if dim != op.dim and sizes[dim] == DYNAMIC:
            sizes[dim] = (
                folded_dim(b, op.inputs[0], dim) if inferred == DYNAMIC else constant(b, inferred)
            )
    if sizes[op.dim] == DYNAMIC:
        sizes[op.dim] = add_up(b, [folded_dim(b, input, op.dim) for input in op.inputs])
    return [sizes]
