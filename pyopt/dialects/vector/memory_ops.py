"""Loads and stores: plain, masked, indexed and compressed."""

from __future__ import annotations

from pyopt.dialects._shaped import memref_type, shaped_type
from pyopt.dialects.vector.mask_ops import Maskable
from pyopt.dialects.vector.shapes import FIXED_MASK, MASK, RANKED, RANKED_VECTOR, vector_type
from pyopt.ir import Value, VectorType, i1
from pyopt.ir.strides import has_unit_last_stride
from pyopt.spec.constraints import (
    ANY_MEMREF,
    ANY_RANKED_TENSOR,
    ANY_VECTOR,
    INDEX,
    INTEGER,
    MEMREF,
    SHAPED,
    TENSOR,
    container_of,
)
from pyopt.spec.effects import READ, WRITE
from pyopt.spec.fields import Operand, Operands, OptionalProp, OptionalResult, Prop, Result
from pyopt.spec.kinds import ALIGNMENT, BOOL_ATTR
from pyopt.spec.op import Op

_TENSOR_OR_MEMREF = (
    (TENSOR | MEMREF).described("Tensor or MemRef of any type values").within(SHAPED.family)
)
_INDEX_VECTOR = container_of(RANKED, INTEGER | INDEX)


class Access(Op):
    """Moves a vector from or to `base`."""

    alignment = OptionalProp(ALIGNMENT)

    def check_base(self, base: Value, indices: list[Value], vector: Value, name: str) -> None:
        if shaped_type(base).element is not vector_type(vector).element:
            raise self.error(f"base and {name} element type should match")
        self.check_indices(base, indices)

    def check_indices(self, base: Value, indices: list[Value]) -> None:
        if len(indices) != shaped_type(base).rank:
            raise self.error(f"requires {shaped_type(base).rank} indices")

    def check_pass_thru(self, pass_thru: Value) -> None:
        if pass_thru.type is not self.results[0].type:
            raise self.error("expected pass_thru of same type as result type")


class PlainAccess(Access):
    nontemporal = Prop(BOOL_ATTR, default=False, stored=False)

    def check_access(self, base: Value, value: Value, name: str, too_deep: str, types: str) -> None:
        memref, vector = memref_type(base), vector_type(value)
        is_one_element = not vector.is_scalable and vector.element_count == 1
        if not (is_one_element or has_unit_last_stride(memref)):
            raise self.error("most minor memref dim must have unit stride")
        if isinstance(memref.element, VectorType):
            if memref.element is not vector:
                raise self.error(f"base memref and {name} vector types should match")
        elif memref.rank < vector.rank:
            raise self.error(too_deep)
        elif memref.element is not vector.element:
            raise self.error(f"base and {name} element {types} should match")


class Load(PlainAccess, name="vector.load"):
    """Reads a contiguous slice of a memref."""

    base = Operand(ANY_MEMREF, effects=READ)
    indices = Operands(INDEX)
    result = Result(ANY_VECTOR)
    syntax = 'base "[" indices "]" attr_dict ":" type{base} "," type{result}'

    def verify_types(self) -> None:
        too_deep = "destination memref has lower rank than the result vector"
        self.check_access(self.base, self.result, "result", too_deep, "types")
        self.check_indices(self.base, self.indices)


class Store(PlainAccess, name="vector.store"):
    """Writes a contiguous slice of a memref."""

    value_to_store = Operand(ANY_VECTOR)
    base = Operand(ANY_MEMREF, effects=WRITE)
    indices = Operands(INDEX)
    syntax = """value_to_store "," base "[" indices "]" attr_dict
        ":" type{base} "," type{value_to_store}"""

    def verify_types(self) -> None:
        too_deep = "source memref has lower rank than the vector to store"
        self.check_access(self.base, self.value_to_store, "valueToStore", too_deep, "type")
        self.check_indices(self.base, self.indices)


class LoadUnderMask(Access):
    base = Operand(ANY_MEMREF, effects=READ)
    indices = Operands(INDEX)
    mask = Operand(MASK)
    pass_thru = Operand(RANKED_VECTOR)
    result = Result(RANKED_VECTOR)
    syntax = """base "[" indices "]" "," mask "," pass_thru attr_dict
        ":" type{base} "," type{mask} "," type{pass_thru} "into" type{result}"""
    extent = "shape"

    def verify_types(self) -> None:
        self.check_base(self.base, self.indices, self.result, "result")
        if vector_type(self.result).shape != vector_type(self.mask).shape:
            raise self.error(f"expected result {self.extent} to match mask {self.extent}")
        self.check_pass_thru(self.pass_thru)


class MaskedLoad(LoadUnderMask, name="vector.maskedload"):
    """Reads the lanes where the mask is true, and takes the others from `pass_thru`."""


class ExpandLoad(LoadUnderMask, name="vector.expandload"):
    """Reads consecutive elements into the lanes where the mask is true."""

    mask = Operand(FIXED_MASK)
    extent = "dim"


class StoreUnderMask(Access):
    base = Operand(ANY_MEMREF, effects=WRITE)
    indices = Operands(INDEX)
    mask = Operand(MASK)
    value_to_store = Operand(RANKED_VECTOR)
    syntax = """base "[" indices "]" "," mask "," value_to_store attr_dict
        ":" type{base} "," type{mask} "," type{value_to_store}"""
    extent = "shape"

    def verify_types(self) -> None:
        self.check_base(self.base, self.indices, self.value_to_store, "valueToStore")
        if vector_type(self.value_to_store).shape != vector_type(self.mask).shape:
            raise self.error(f"expected valueToStore {self.extent} to match mask {self.extent}")


class MaskedStore(StoreUnderMask, name="vector.maskedstore"):
    """Writes the lanes where the mask is true."""


class CompressStore(StoreUnderMask, name="vector.compressstore"):
    """Writes the lanes where the mask is true to consecutive elements."""

    mask = Operand(FIXED_MASK)
    extent = "dim"


class IndexedAccess(Access):
    base = Operand(_TENSOR_OR_MEMREF, effects=READ)
    offsets = Operands(INDEX)
    indices = Operand(_INDEX_VECTOR)
    mask = Operand(MASK)

    def check_lanes(self, vector: Value, name: str) -> None:
        if not shaped_type(self.base).ranked:
            raise self.error("requires base to be a memref or ranked tensor type")
        self.check_base(self.base, self.offsets, vector, name)
        for other, operand in (("indices", self.indices), ("mask", self.mask)):
            if vector_type(vector).shape != vector_type(operand).shape:
                raise self.error(f"expected {name} dim to match {other} dim")


class Gather(IndexedAccess, Maskable, name="vector.gather"):
    """Reads each lane at its own distance from the element at `offsets`."""

    pass_thru = Operand(RANKED_VECTOR)
    result = Result(RANKED_VECTOR)
    syntax = """base "[" offsets "]" "[" indices "]" "," mask "," pass_thru attr_dict
        ":" type{base} "," type{indices} "," type{mask} "," type{pass_thru} "into" type{result}"""
    takes_passthru = True

    @property
    def expected_mask_type(self) -> VectorType:
        return vector_type(self.indices).with_element(i1)

    def verify_types(self) -> None:
        self.check_lanes(self.result, "result")
        self.check_pass_thru(self.pass_thru)


class Scatter(IndexedAccess, name="vector.scatter"):
    """Writes each lane at its own distance from the element at `offsets`."""

    base = Operand(_TENSOR_OR_MEMREF, effects=WRITE)
    value_to_store = Operand(RANKED_VECTOR)
    result = OptionalResult(ANY_RANKED_TENSOR)
    syntax = """base "[" offsets "]" "[" indices "]" "," mask "," value_to_store attr_dict
        ":" type{base} "," type{indices} "," type{mask} "," type{value_to_store}
        ["->" type{result}]"""

    def verify_types(self) -> None:
        self.check_lanes(self.value_to_store, "valueToStore")
