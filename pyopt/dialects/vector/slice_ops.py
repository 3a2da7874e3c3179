"""Ops on rectangular parts of a vector."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.vector.shapes import (
    FLAT_SCALABLE_VECTOR,
    FLAT_VECTOR,
    RANKED_VECTOR,
    check_result_element,
    dims_of,
    vector_type,
)
from pyopt.ir import Value, VectorType
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import same_type
from pyopt.spec.fields import Operand, Prop, Result
from pyopt.spec.kinds import I64_ATTR, I64_LIST
from pyopt.spec.op import Op


class StridedSlice(Op, traits=PURE):
    offsets = Prop(I64_LIST)
    strides = Prop(I64_LIST)

    def check_within(
        self, name: str, values: Sequence[int], shape: Sequence[int], low: int, slack: int
    ) -> None:
        """Each value is in [low, size + slack)."""
        for dim, (value, size) in enumerate(zip(values, shape, strict=False)):
            if not low <= value < size + slack:
                bounds = f"[{low}, {size + slack})"
                raise self.error(f"expected {name} dimension {dim} to be confined to {bounds}")

    def check_strides(self) -> None:
        if any(stride != 1 for stride in self.strides):
            raise self.error("expected strides to be confined to [1, 2)")

    def check_ends(self, name: str, sizes: Sequence[int], shape: Sequence[int]) -> None:
        ends = [offset + size for offset, size in zip(self.offsets, sizes, strict=True)]
        self.check_within(f"sum(offsets, {name})", ends, shape, 1, 1)

    def check_whole_scalable_dim(self, dim: int, base: int, size: int) -> None:
        if base != size:
            match = "to match the corresponding base size from the input vector"
            raise self.error(f"expected size at idx={dim} {match} ({size} vs {base})")


class ExtractStridedSlice(StridedSlice, name="vector.extract_strided_slice"):
    """The block of a vector at the given offsets, with the given sizes."""

    source = Operand(RANKED_VECTOR)
    sizes = Prop(I64_LIST)
    result = Result(RANKED_VECTOR)
    syntax = 'source attr_dict ":" type{source} "to" type{result}'

    @staticmethod
    def slice_type(source: VectorType, sizes: Sequence[int]) -> VectorType:
        return source.with_shape((*sizes, *source.shape[len(sizes) :]))

    def verify_types(self) -> None:
        check_result_element(self, self.source, "operand")
        source, sizes = vector_type(self.source), self.sizes
        if not len(self.offsets) == len(sizes) == len(self.strides):
            raise self.error("expected offsets, sizes and strides attributes of same size")
        if len(sizes) > source.rank:
            raise self.error("expected offsets attribute of rank no greater than vector rank")
        self.check_within("offsets", self.offsets, source.shape, 0, 0)
        self.check_within("sizes", sizes, source.shape, 1, 1)
        self.check_strides()
        self.check_ends("sizes", sizes, source.shape)
        expected = self.slice_type(source, sizes)
        if self.result.type is not expected:
            raise self.error(f"expected result type to be '{expected}'")
        for dim, size in enumerate(sizes):
            if source.scalable[dim]:
                self.check_whole_scalable_dim(dim, source.shape[dim], size)


class InsertStridedSlice(StridedSlice, name="vector.insert_strided_slice"):
    """A vector with the block at the given offsets replaced."""

    value_to_store = Operand(RANKED_VECTOR)
    dest = Operand(RANKED_VECTOR)
    result = Result(RANKED_VECTOR)
    type_rules = (same_type("dest", "result"),)
    syntax = 'value_to_store "," dest attr_dict ":" type{value_to_store} "into" type{dest}'

    def verify_types(self) -> None:
        check_result_element(self, self.value_to_store, "operand #0")
        source, dest = vector_type(self.value_to_store), vector_type(self.dest)
        if len(self.offsets) != dest.rank:
            raise self.error("expected offsets of same size as destination vector rank")
        if len(self.strides) != source.rank:
            raise self.error("expected strides of same size as source vector rank")
        missing = dest.rank - source.rank
        if missing < 0:
            raise self.error("expected source rank to be no greater than destination rank")
        self.check_within("offsets", self.offsets, dest.shape, 0, 0)
        self.check_strides()
        self.check_ends("source vector shape", (1,) * missing + source.shape, dest.shape)
        for dim, (size, scalable) in enumerate(dims_of(source)):
            if scalable != dest.scalable[missing + dim]:
                raise self.error(f"mismatching scalable flags (at source vector idx={dim})")
            if scalable:
                self.check_whole_scalable_dim(dim, dest.shape[missing + dim], size)


class ScalableSlice(Op, traits=PURE):
    pos = Prop(I64_ATTR)

    def check_part(self, part: Value, whole: Value, names: str, which: str) -> None:
        if vector_type(part).element is not vector_type(whole).element:
            raise self.error(f"failed to verify that all of {{{names}}} have same element type")
        if self.pos % vector_type(part).element_count:
            raise self.error(f"failed to verify that position is a multiple of the {which} length.")


class ScalableInsert(ScalableSlice, name="vector.scalable.insert"):
    """A scalable vector with a run of its elements replaced."""

    value_to_store = Operand(FLAT_VECTOR)
    dest = Operand(FLAT_SCALABLE_VECTOR)
    result = Result(FLAT_SCALABLE_VECTOR)
    type_rules = (same_type("dest", "result"),)
    syntax = """value_to_store "," dest "[" pos "]" attr_dict
        ":" type{value_to_store} "into" type{dest}"""

    def verify_types(self) -> None:
        self.check_part(self.value_to_store, self.dest, "valueToStore, dest", "source")


class ScalableExtract(ScalableSlice, name="vector.scalable.extract"):
    """A run of the elements of a scalable vector."""

    source = Operand(FLAT_SCALABLE_VECTOR)
    result = Result(FLAT_VECTOR)
    syntax = 'source "[" pos "]" attr_dict ":" type{result} "from" type{source}'

    def verify_types(self) -> None:
        self.check_part(self.result, self.source, "source, result", "result")
