"""Ops on the arrays that hold a sparse tensor."""

from __future__ import annotations

from typing import cast

from pyopt.dialects.sparse_tensor.levels import SINGLETON
from pyopt.dialects.sparse_tensor.sparse_type import SPARSE_TENSOR, SparseType
from pyopt.dialects.sparse_tensor.tensor_ops import SORT_ALGORITHM
from pyopt.dialects.sparse_tensor.types import SpecifierType
from pyopt.ir import (
    DYNAMIC,
    AffineMap,
    Attribute,
    IntegerAttr,
    MemRefType,
    Type,
    Value,
    element_type,
    index,
    traits,
)
from pyopt.spec.constraints import (
    ANY,
    ANY_MEMREF,
    I1,
    INDEX,
    INTEGER,
    Constraint,
    derived_type,
    instance_of,
    same_type,
)
from pyopt.spec.fields import Flag, Operand, Operands, OptionalOperand, OptionalProp, Prop, Result
from pyopt.spec.kinds import INDEX_ATTR, MAP_ATTR, IntKind
from pyopt.spec.mixed import constant_int
from pyopt.spec.op import Op
from pyopt.spec.parametric import EnumAttr, EnumKind

LEVEL_ATTR = IntKind(index, "level attribute")
_SPECIFIER = instance_of(SpecifierType, "metadata")
_ARRAY = ANY_MEMREF.where(lambda type: type.rank, "non-0-ranked.memref of any type values")


def _row_of(element: Constraint) -> Constraint:
    description = f"1D memref of {element.description} values"
    return ANY_MEMREF.where(lambda t: t.rank == 1 and element.accepts(t.element), description)


_STRIDED_ROW = _row_of(ANY).described("strided memref of any type values of rank 1")


class _ArrayQuery(Op, traits=traits.PURE):
    tensor = Operand(SPARSE_TENSOR)
    result = Result(_ARRAY)
    syntax = 'tensor attr_dict ":" type{tensor} "to" type{result}'

    def _verify_level_array(self, level: int, element: Type, noun: str) -> None:
        if not 0 <= level < SparseType(self.tensor).lvl_rank:
            raise self.plain_error("requested level is out of bounds")
        if element_type(self.result.type) is not element:
            raise self.plain_error(f"unexpected type for {noun}")


class Positions(_ArrayQuery, name="sparse_tensor.positions"):
    """Where the entries below each parent start, in a compressed level."""

    level = Prop(LEVEL_ATTR)

    def verify_types(self) -> None:
        self._verify_level_array(self.level, SparseType(self.tensor).encoding.pos_type, "positions")

    @staticmethod
    def infer_types(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
        tensor = SparseType(operands[0])
        return [tensor.array_type(tensor.encoding.pos_type)]


class Coordinates(_ArrayQuery, name="sparse_tensor.coordinates"):
    """The coordinates that are stored in a level."""

    level = Prop(LEVEL_ATTR)

    def verify_types(self) -> None:
        element = SparseType(self.tensor).encoding.crd_type
        self._verify_level_array(self.level, element, "coordinates")

    @staticmethod
    def infer_types(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
        tensor = SparseType(operands[0])
        strided = cast("IntegerAttr", attrs["level"]).value >= tensor.aos_coo_start
        return [tensor.array_type(tensor.encoding.crd_type, strided)]


class CoordinatesBuffer(_ArrayQuery, name="sparse_tensor.coordinates_buffer"):
    """The interleaved coordinates of the trailing COO levels."""

    def verify_types(self) -> None:
        tensor = SparseType(self.tensor)
        if tensor.aos_coo_start >= tensor.lvl_rank:
            raise self.plain_error("expected sparse tensor with a COO region")

    @staticmethod
    def infer_types(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
        tensor = SparseType(operands[0])
        return [tensor.array_type(tensor.encoding.crd_type)]


class Values(_ArrayQuery, name="sparse_tensor.values"):
    """The values that are stored."""

    def verify_types(self) -> None:
        if element_type(self.tensor.type) is not element_type(self.result.type):
            raise self.plain_error("unexpected mismatch in element types")

    @staticmethod
    def infer_types(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
        tensor = SparseType(operands[0])
        return [tensor.array_type(tensor.element)]


class SpecifierKindAttr(EnumAttr, name="sparse_tensor.kind"):
    cases = ("lvl_sz", "pos_mem_sz", "crd_mem_sz", "val_mem_sz", "dim_offset", "dim_stride")
    angled = False
    enum_name = "::mlir::sparse_tensor::StorageSpecifierKind"


class StorageSpecifierInit(Op, name="sparse_tensor.storage_specifier.init", traits=traits.PURE):
    """Sizes that are all zero, or those of `source` for a slice of it."""

    source = OptionalOperand(_SPECIFIER)
    result = Result(_SPECIFIER)
    syntax = 'attr_dict ["with" source] ":" ["from" type{source} "to"] type{result}'


class _SpecifierAccess(Op, traits=traits.PURE):
    specifier = Operand(_SPECIFIER)
    specifier_kind = Prop(
        EnumKind(SpecifierKindAttr, "sparse tensor storage specifier kind"), "specifierKind"
    )
    level = OptionalProp(LEVEL_ATTR)

    def verify_types(self) -> None:
        encoding = cast("SpecifierType", self.specifier.type).encoding
        kind, level = self.specifier_kind, self.level
        if kind == "val_mem_sz":
            if level is not None:
                raise self.plain_error("redundant level argument for querying value memory size")
            return
        if kind.startswith("dim_") and not encoding.slices:
            raise self.plain_error("requested slice data on non-slice tensor")
        if level is None:
            raise self.plain_error("missing level argument")
        if not 0 <= level < len(encoding.levels):
            raise self.plain_error("requested level is out of bounds")
        if kind == "pos_mem_sz" and encoding.levels[level].format == SINGLETON:
            raise self.plain_error("requested position memory size on a singleton level")


class StorageSpecifierGet(_SpecifierAccess, name="sparse_tensor.storage_specifier.get"):
    """Reads one size."""

    result = Result(INDEX)
    syntax = 'specifier space specifier_kind ["at" level] attr_dict ":" type{specifier}'


class StorageSpecifierSet(_SpecifierAccess, name="sparse_tensor.storage_specifier.set"):
    """The specifier with one size changed."""

    value = Operand(INDEX)
    result = Result(_SPECIFIER)
    type_rules = (same_type("result", "specifier"),)
    syntax = 'specifier space specifier_kind ["at" level] "with" value attr_dict ":" type{result}'


class PushBack(Op, name="sparse_tensor.push_back"):
    """Appends `n` copies of a value to a buffer, which grows unless `inbounds` says that they fit."""

    cur_size = Operand(INDEX)
    in_buffer = Operand(_row_of(ANY))
    value = Operand()
    n = OptionalOperand(INDEX)
    inbounds = Flag()
    out_buffer = Result(_row_of(ANY))
    new_size = Result(INDEX)
    type_rules = (
        derived_type(
            "value", "in_buffer", element_type, "value type matches element type of inBuffer"
        ),
        same_type(
            "in_buffer", "out_buffer", description="all of {inBuffer, outBuffer} have same type"
        ),
    )
    syntax = """["inbounds" inbounds] cur_size "," in_buffer "," value ["," n] attr_dict
        ":" type{cur_size} "," type{in_buffer} "," type{value} ["," type{n}]"""

    def result_names(self) -> list[str]:
        return ["outBuffer", "newSize"]

    def verify(self) -> None:
        count = None if self.n is None else constant_int(self.n)
        if count is not None and count < 1:
            raise self.error("n must be not less than 1")


class Expand(Op, name="sparse_tensor.expand"):
    """Dense scratch arrays in which one row of a tensor is gathered in any order."""

    tensor = Operand(SPARSE_TENSOR)
    values = Result(_STRIDED_ROW)
    filled = Result(_row_of(I1))
    added = Result(_row_of(INDEX))
    count = Result(INDEX)
    syntax = 'tensor attr_dict ":" type{tensor} "to" type{values} "," type{filled} "," type{added}'

    def result_names(self) -> list[str]:
        return ["values", "filled", "added", "count"]


class Compress(Op, name="sparse_tensor.compress"):
    """Inserts the row that was gathered in the scratch arrays, and clears them."""

    values = Operand(_STRIDED_ROW)
    filled = Operand(_row_of(I1))
    added = Operand(_row_of(INDEX))
    count = Operand(INDEX)
    tensor = Operand(SPARSE_TENSOR)
    lvl_coords = Operands(INDEX)
    result = Result(SPARSE_TENSOR)
    type_rules = (same_type("tensor", "result"),)
    syntax = """values "," filled "," added "," count "into" tensor "[" lvl_coords "]" attr_dict
        ":" type{values} "," type{filled} "," type{added} "," type{tensor}"""

    def verify_types(self) -> None:
        if SparseType(self.tensor).lvl_rank != len(self.lvl_coords) + 1:
            raise self.error("incorrect number of coordinates")


class Sort(Op, name="sparse_tensor.sort"):
    """Sorts `n` records of `xy` by their keys, and moves the elements of each of `ys` with them."""

    n = Operand(INDEX)
    xy = Operand(_row_of(INTEGER | INDEX))
    ys = Operands(_row_of(ANY))
    perm_map = Prop[AffineMap](MAP_ATTR)
    ny = OptionalProp(INDEX_ATTR)
    algorithm = Prop(SORT_ALGORITHM)
    syntax = (
        """space algorithm n "," xy ["jointly" ys] attr_dict ":" type{xy} ["jointly" type{ys}]"""
    )

    def verify(self) -> None:
        keys = self.perm_map.dim_count
        if keys < 1:
            raise self.plain_error(f"Expected rank(perm_map) > 1, got {keys}")
        if not self.perm_map.is_permutation:
            raise self.plain_error(f"Expected a permutation map, got {self.perm_map.format_bare()}")
        count = constant_int(self.n)
        if count is None:
            return
        records = count * (keys + (self.ny or 0))
        needs = [(self.xy, records, "dimension(xy) >= n * (rank(perm_map) + ny)")]
        for array, least, rule in needs + [(y, count, "dimension(y) >= n") for y in self.ys]:
            size = cast("MemRefType", array.type).shape[0]
            if size != DYNAMIC and size < least:
                raise self.plain_error(f"Expected {rule} got {size} < {least}")
