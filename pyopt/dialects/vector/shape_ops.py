"""Ops that give the same elements another shape or type."""

from __future__ import annotations

from pyopt.dialects._shaped import memref_type
from pyopt.dialects.vector.shapes import (
    broadcast_mismatch,
    check_result_element,
    dims_of,
    shape_of,
    vector_type,
)
from pyopt.ir import MemRefType, VectorType, bit_width, element_type
from pyopt.ir.strides import has_identity_layout, is_contiguous, known_layout
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import ANY_MEMREF, ANY_VECTOR
from pyopt.spec.fields import Operand, Prop, Result
from pyopt.spec.interfaces import View
from pyopt.spec.kinds import I64_ARRAY
from pyopt.spec.op import Op


class Conversion(Op, traits=PURE):
    source = Operand(ANY_VECTOR)
    result = Result(ANY_VECTOR)
    syntax = 'source attr_dict ":" type{source} "to" type{result}'


class Broadcast(Conversion, name="vector.broadcast"):
    """Repeats a scalar or vector along new leading dimensions, and along those of size 1."""

    source = Operand()

    def verify_types(self) -> None:
        check_result_element(self, self.source, "source operand")
        problem = broadcast_mismatch(self.source.type, vector_type(self.result))
        if problem:
            raise self.error(problem)


class ShapeCast(Conversion, name="vector.shape_cast"):
    """The same elements, in row-major order, in another shape."""

    def verify_types(self) -> None:
        source, result = vector_type(self.source), vector_type(self.result)
        if source.element is not result.element:
            raise self.error("has different source and result element types")
        for what, before, after in (
            ("elements", source.element_count, result.element_count),
            ("scalable dims", sum(source.scalable), sum(result.scalable)),
        ):
            if before != after:
                counts = f"at source ({before}) and result ({after})"
                raise self.error(f"has different number of {what} {counts}")


def minor_bits(type: VectorType) -> int:
    """The bits in one innermost row."""
    return bit_width(type.element) * (type.shape[-1] if type.rank else 1)


class BitCast(Conversion, name="vector.bitcast"):
    """Reads the bits of each innermost row as elements of another type."""

    def verify_types(self) -> None:
        source, result = vector_type(self.source), vector_type(self.result)
        if source.rank != result.rank:
            raise self.error("failed to verify that all of {source, result} have same rank")
        for dim in range(source.rank - 1):
            if source.shape[dim] != result.shape[dim]:
                raise self.error(f"dimension size mismatch at: {dim}")
        if minor_bits(source) != minor_bits(result):
            what = "minor 1-D vectors" if source.rank else "0-D vector element types"
            raise self.error(f"source/result bitwidth of the {what} must be equal")


class Transpose(Conversion, name="vector.transpose"):
    """Dimension i of the result is dimension `permutation[i]` of the source."""

    permutation = Prop(I64_ARRAY)
    syntax = 'source "," permutation attr_dict ":" type{source} "to" type{result}'

    def verify_types(self) -> None:
        check_result_element(self, self.source, "operand")
        source, result = dims_of(self.source.type), dims_of(self.result.type)
        if len(source) != len(result):
            raise self.error(f"vector result rank mismatch: {len(result)}")
        if len(self.permutation) != len(result):
            raise self.error(f"transposition length mismatch: {len(self.permutation)}")
        for dim, origin in enumerate(self.permutation):
            if not 0 <= origin < len(source):
                raise self.error(f"transposition index out of range: {origin}")
            if origin in self.permutation[:dim]:
                raise self.error(f"duplicate position index: {origin}")
            if result[dim][0] != source[origin][0]:
                raise self.error(f"dimension size mismatch at: {origin}")


def _whole_shape(type: MemRefType) -> tuple[int, ...]:
    return type.shape + shape_of(type.element)


class TypeCast(View, name="vector.type_cast", traits=PURE):
    """Views a memref with more, or fewer, of its dimensions inside a vector element."""

    memref = Operand(
        ANY_MEMREF.where(lambda type: type.is_static, "statically shaped memref of any type values")
    )
    result = Result(ANY_MEMREF)
    syntax = 'memref attr_dict ":" type{memref} "to" type{result}'

    def verify_types(self) -> None:
        source, result = memref_type(self.memref), memref_type(self.result)
        if source.layout and not (is_contiguous(source) and known_layout(source).offset == 0):
            raise self.error("expects operand to be a memref with identity layout")
        if not has_identity_layout(result):
            raise self.error("expects result to be a memref with identity layout")
        if result.space is not source.space:
            raise self.error("expects result in same memory space")
        if element_type(source.element) is not element_type(result.element):
            same = "with same underlying scalar type"
            raise self.error(f"expects result and operand {same}: '{result}'")
        if _whole_shape(source) != _whole_shape(result):
            shapes = "concatenated result and operand shapes"
            raise self.error(f"expects {shapes} to be equal: '{result}'")
