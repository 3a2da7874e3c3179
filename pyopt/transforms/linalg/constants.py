"""Evaluates structured ops whose inputs are constants."""

from pyopt.dialects import arith, linalg
from pyopt.ir import DenseAttr, FloatType, IndexType, IntegerType, TensorType
from pyopt.ir.elements import element_size
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.mixed import constant_of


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
    data = source.data
    if not source.is_splat:
        import numpy  # slow to import, and seldom needed

        elements = numpy.frombuffer(data, f"V{element_size(type.element)}")
        order = [read.results.index(loop) for loop in written.results]
        data = elements.reshape(source.shaped.shape).transpose(order).tobytes()
    rw.replace_with(op, arith.Constant, value=DenseAttr.from_bytes(type, data))
    return True
