"""What becomes simpler when a tensor is known to hold one value throughout."""

from pyopt.dialects import linalg, tensor
from pyopt.dialects._reshapes import Reshaping
from pyopt.dialects._result_shapes import result_shapes
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._shaped_builders import queried_sizes
from pyopt.dialects.affine.builders import folded_apply
from pyopt.dialects.linalg import builders
from pyopt.dialects.linalg.builders import filled_with
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import DYNAMIC, affine_symbols, element_type
from pyopt.rewrite.boxes import Box
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.rewrite.updates import Updates
from pyopt.spec.mixed import constant_of


@canonicalizes(tensor.Concat)
def concat_fills(op: tensor.Concat, rw: Rewriter) -> bool:
    """concat(fill(v, a), fill(v, b)) = fill(v, concat(a, b))"""
    fills = [value for value in map(filled_with, op.inputs) if value is not None]
    if len(fills) < len(op.inputs) or len({constant_of(value) or value for value in fills}) != 1:
        return False
    outs = [fill.operands[1] for value in op.inputs if (fill := value.producer)]
    type = tensor_type(op.result).with_shape(op.inferred_type.shape)
    joined = rw.value(tensor.Concat, outs, dim=op.dim, result=type)
    fill = builders.fill(rw, fills[0], joined)
    rw.replace(op, tensor_builders.cast_if_needed(rw, fill.results[0], op.result.type))
    return True


@canonicalizes(tensor.CollapseShape, tensor.ExpandShape)
def reshape_fill(op: Reshaping, rw: Rewriter) -> bool:
    """reshape(fill(v, a)) = fill(v, reshape(a))"""
    value, fill = filled_with(op.src), op.src.producer
    if value is None or fill is None:
        return False
    out = rw.clone(op, {op.src: fill.operands[1]}).results[0]
    rw.replace(op, builders.fill(rw, value, out))
    return True


@canonicalizes(linalg.Copy, linalg.Transpose)
def move_fill(op: linalg.Structured, rw: Rewriter) -> bool:
    """copy(fill(v, a), outs b) = fill(v, b)"""
    source, out = op.operands
    value = filled_with(source)
    if value is None or value.type is not element_type(out.type):
        return False
    rw.replace(op, builders.fill(rw, value, out))
    return True


@canonicalizes(linalg.Copy)
def overwrite_fill(op: linalg.Copy, rw: Rewriter) -> bool:
    """copy(x, outs fill(v, a)) = copy(x, outs a)"""
    source, out = op.operands
    if not isinstance(out.producer, linalg.Fill):
        return False
    rw.replace(op, builders.with_operands(rw, op, [source, out.producer.operands[1]]))
    return True


@canonicalizes(tensor.Extract)
def element_of_fill(op: tensor.Extract, rw: Rewriter) -> bool:
    """fill(v, a)[i] = v"""
    value = filled_with(op.tensor)
    if value is not None:
        rw.replace(op, value)
    return value is not None


@canonicalizes(linalg.Pack)
def pack_fill(op: linalg.Pack, rw: Rewriter) -> bool:
    """pack(fill(v, a), padding v, into b) = fill(v, b)"""
    value = filled_with(op.source)
    if value is None or not op.dest.has_one_use or value.type is not element_type(op.dest.type):
        return False
    padding = op.padding_value or value
    if (constant_of(padding) or padding) is not (constant_of(value) or value):
        return False
    rw.replace(op, builders.fill(rw, value, op.dest))
    return True


@canonicalizes(tensor.Pad)
def pad_fill(op: tensor.Pad, rw: Rewriter) -> bool:
    """pad(fill(v, a), v) = fill(v, empty)"""
    value = filled_with(op.source)
    shapes = None if value is None or value is not op.constant_padding else result_shapes(rw, op)
    if value is None or shapes is None:
        return False
    type = tensor_type(op.result)
    fill = builders.fill(rw, value, tensor_builders.empty(rw, shapes[0], type.element))
    rw.replace(op, tensor_builders.cast_if_needed(rw, fill.results[0], type))
    return True


def _keeps_rank(op: tensor.InsertSlice) -> bool:
    return tensor_type(op.source).rank == tensor_type(op.dest).rank


def _place_of(op: tensor.InsertSlice) -> tuple[bool, Box]:
    dims = zip(op.static_offsets, op.static_sizes, op.static_strides, strict=True)
    return _keeps_rank(op), [
        None
        if DYNAMIC in (start, size) or stride <= 0
        else (start, start + (size - 1) * stride + 1)
        for start, size, stride in dims
    ]


_INSERTS = Updates(tensor.InsertSlice, 1, _place_of)


@canonicalizes(tensor.InsertSlice)
def insert_pad_into_fill(op: tensor.InsertSlice, rw: Rewriter) -> bool:
    """insert_slice(pad(x, v), fill(v, a)) = insert_slice(x, fill(v, a)), past the low padding."""
    pad = op.source.producer
    if not (isinstance(pad, tensor.Pad) and _keeps_rank(op)):
        return False
    value = filled_with(_INSERTS.past_others(op.dest, *_place_of(op)))
    if value is None or value is not pad.constant_padding:
        return False
    low, offset, stride = affine_symbols(3)
    starts = zip(pad.mixed_low, op.mixed_offsets, op.mixed_strides, strict=True)
    offsets = [folded_apply(rw, low * stride + offset, start) for start in starts]
    sizes = queried_sizes(rw, pad.source)
    rw.replace(
        op, tensor_builders.insert_slice(rw, pad.source, op.dest, offsets, sizes, op.mixed_strides)
    )
    return True
