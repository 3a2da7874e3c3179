"""Prints of vectors as loops that print scalars and punctuation."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.dialects.arith.builders import constant, convert
from pyopt.dialects.scf.builders import build_for, build_if
from pyopt.dialects.vector import builders
from pyopt.dialects.vector.shapes import UNIT_DIM, Dim, dims_of, vector_type
from pyopt.ir import IntegerType, Value, VectorType
from pyopt.passes.convert.convert_vector_to_scf.elementwise import scaled
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder


def _widen_integers(b: Builder, value: Value) -> Value:
    """To a power of two of at least 8 bits: back ends index narrower lanes badly."""
    type = vector_type(value)
    element = type.element
    if not isinstance(element, IntegerType):
        return value
    width = 1 << (max(element.width, 8) - 1).bit_length()
    value = b.value(vector.BitCast, value, result=type.with_element(IntegerType.get(element.width)))
    value = convert(b, value, IntegerType.get(width), element.width == 1 or element.is_unsigned)
    wide = type.with_element(IntegerType.get(width, element.signedness))
    return b.value(vector.BitCast, value, result=wide)


def _print_comma(b: Builder) -> None:
    b.op(vector.Print, punctuation="comma")


def _open_dimension(b: Builder, dim: Dim) -> Value:
    """Make a loop between brackets, and move the builder into it. Returns its index."""
    lower, size, step = constant(b, 0), constant(b, dim[0]), constant(b, 1)
    upper = scaled(b, size, dim[1])
    last = b.value(arith.SubI, upper, step)
    b.op(vector.Print, punctuation="open")
    loop = build_for(b, lower, upper, step)
    b.op(vector.Print, punctuation="close")
    b.at_start(loop.body)
    build_if(b, b.value(arith.CmpI, loop.induction_var, last, predicate="ult"), _print_comma)
    b.at_start(loop.body)
    return loop.induction_var


def print_by_element(op: vector.Print, rw: Rewriter) -> bool:
    """print %v  =>  print "("; scf.for %i { print %v[%i]; if (%i < last) print "," }; print ")" """
    type = None if op.source is None else op.source.type
    if (
        op.source is None
        or not isinstance(type, VectorType)
        or (type.rank > 1 and type.is_scalable)
    ):
        return False
    flat, dims = _widen_integers(rw, op.source), dims_of(type) or [UNIT_DIM]
    if type.rank != 1:
        flat = builders.shape_cast(rw, flat, vector_type(flat).with_shape([type.element_count]))
    indices = [_open_dimension(rw, dim) for dim in dims]
    number, stride = None, 1
    for index, (size, _) in zip(indices[::-1], dims[::-1], strict=True):
        term = rw.value(arith.MulI, constant(rw, stride), index)
        number = term if number is None else rw.value(arith.AddI, number, term)
        stride *= size
    assert number is not None
    rw.op(vector.Print, builders.extract(rw, flat, [number]), punctuation="no_punctuation")
    rw.before(op)
    rw.replace_with(op, vector.Print, punctuation=op.punctuation)
    return True
