"""Evaluates structured ops whose inputs are constants."""

from collections.abc import Sequence
from math import prod

from pyopt.dialects import arith, linalg
from pyopt.ir import DenseAttr, FloatType, IndexType, IntegerType, TensorType
from pyopt.ir.elements import element_size
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.mixed import constant_of


def _transposed(data: bytes, shape: Sequence[int], order: Sequence[int], size: int) -> bytes:
    """Copies whole lines along the longest dimension, with an element's bytes as one more dimension."""
    sizes = [*[shape[dim] for dim in order], size]
    read = [*[size * prod(shape[dim + 1 :]) for dim in order], 1]
    written = [prod(sizes[dim + 1 :]) for dim in range(len(sizes))]
    *across, (count, read_step, write_step) = sorted(zip(sizes, read, written, strict=True))
    starts = [(0, 0)]
    for length, source_step, target_step in across:
        starts = [
            (s + n * source_step, t + n * target_step) for s, t in starts for n in range(length)
        ]
    result = bytearray(len(data))
    for source, target in starts:
        line = data[source : source + count * read_step : read_step]
        result[target : target + count * write_step : write_step] = line
    return bytes(result)


def transpose_constant(op: linalg.Structured, rw: Rewriter) -> bool:
    """transpose(dense<[[1, 2], [3, 4]]>) = dense<[[1, 3], [2, 4]]>"""
    if len(op.operands) != 2 or len(op.results) != 1 or not op.operands[0].has_one_use:
        return False
    source, type, block = constant_of(op.operands[0]), op.results[0].type, op.payload
    if not (isinstance(source, DenseAttr) and isinstance(type, TensorType) and type.is_static):
        return False
    if block.body_ops or op.yielded != block.args[:1] or type.encoding is not None:
        return False
    read, written = op.maps
    is_number = isinstance(type.element, IntegerType | IndexType | FloatType)
    if not (is_number and read.is_permutation and written.is_permutation):
        return False
    order = [read.results.index(loop) for loop in written.results]
    if tuple([source.shaped.shape[dim] for dim in order]) != type.shape:
        return False  # the verifier does not compare sizes if one is 0
    data = source.data
    if not source.is_splat:
        data = _transposed(data, source.shaped.shape, order, element_size(type.element))
    rw.replace_with(op, arith.Constant, value=DenseAttr.from_bytes(type, data))
    return True
