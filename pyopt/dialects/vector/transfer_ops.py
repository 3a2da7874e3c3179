"""Reading and writing a vector through a permutation map, with padding past the bounds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects._shaped import shaped_type
from pyopt.dialects.vector.mask_ops import Maskable
from pyopt.dialects.vector.shape_ops import minor_bits
from pyopt.dialects.vector.shapes import MASK, UNIT_DIM, dims_of, rank_of, vector_of, vector_type
from pyopt.ir import (
    AffineMap,
    MemRefType,
    ShapedType,
    TensorType,
    Use,
    Value,
    VectorType,
    affine_constant,
    bit_width,
    i1,
    index,
)
from pyopt.ir.affine_expr import DIM
from pyopt.ir.shaped import is_vector_element
from pyopt.spec.constraints import ANY_RANKED_TENSOR, ANY_SHAPED, ANY_VECTOR, INDEX
from pyopt.spec.declaration import Invalid
from pyopt.spec.effects import READ, WRITE, Effect
from pyopt.spec.fields import Operand, Operands, OptionalOperand, OptionalResult, Prop, Result
from pyopt.spec.interfaces import DestinationStyle
from pyopt.spec.kinds import BOOL_ATTR, MAP_ATTR, ArrayOf

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer


def default_permutation_map(base: ShapedType, vector: VectorType) -> AffineMap:
    """The vector's dimensions are the last ones of the base."""
    if not base.rank and vector.shape == (1,):
        return AffineMap.constant(0)
    return AffineMap.minor_identity(base.rank, vector.rank - rank_of(base.element))


def is_minor_identity(map: AffineMap) -> bool:
    count = len(map.results)
    return count <= map.dim_count and map is AffineMap.minor_identity(map.dim_count, count)


def base_dims_of(map: AffineMap) -> list[int | None]:
    """For each dimension of the vector, the one of the base that it runs along; None if broadcast."""
    return [result.value if result.kind == DIM else None for result in map.results]


def transfer_mask_type(vector: VectorType, map: AffineMap) -> VectorType:
    """A mask has the dimensions that are not broadcast, in the order of the base."""
    along = dict(zip(base_dims_of(map), dims_of(vector), strict=False))
    dims = [along[dim] for dim in range(map.dim_count) if dim in along]
    return vector_of(dims or [UNIT_DIM], i1)


class Transfer(Maskable):
    """What `transfer_read` and `transfer_write` share."""

    permutation_map = Prop(MAP_ATTR)
    in_bounds = Prop(ArrayOf(BOOL_ATTR, "1-bit boolean array attribute"))

    if TYPE_CHECKING:
        base = Operand()
        indices = Operands()
        mask = OptionalOperand()

    @property
    def vector(self) -> Value:
        """What is read or written."""
        raise NotImplementedError

    @property
    def vector_type(self) -> VectorType:
        return vector_type(self.vector)

    @property
    def base_type(self) -> ShapedType:
        return shaped_type(self.base)

    @property
    def base_dims(self) -> list[int | None]:
        return base_dims_of(self.permutation_map)

    @property
    def may_be_out_of_bounds(self) -> bool:
        return not all(self.in_bounds)

    @property
    def on_tensor(self) -> bool:
        return isinstance(self.base.type, TensorType)

    @property
    def expected_mask_type(self) -> VectorType:
        return transfer_mask_type(self.vector_type, self.permutation_map)

    def is_speculatable(self) -> bool:
        return self.on_tensor

    @staticmethod
    def parse_types(
        p: Parser, state: OpState, mask: Value | None, base_at: int
    ) -> tuple[ShapedType, VectorType]:
        """From the attributes to the end. Fills in the attributes that the text leaves out."""
        state.add_attrs(p.attr_dict())
        start = p.position
        p.expect(":")
        types = p.types()
        if len(types) != 2:
            raise p.op_error("requires two types", start)
        base, vector = types[base_at], types[1 - base_at]
        if not (isinstance(base, MemRefType | TensorType) and base.ranked):
            problem = "vector type" if base_at and not isinstance(vector, VectorType) else ""
            raise p.op_error(f"requires {problem or 'memref or ranked tensor type'}", start)
        if not isinstance(vector, VectorType):
            raise p.op_error("requires vector type", start)
        if "permutation_map" not in state.attrs:
            if not 0 <= vector.rank - rank_of(base.element) <= base.rank:
                ranks = "rank(source) != rank(destination)"
                raise p.op_error(f"expected a custom permutation_map when {ranks}", start)
            state.set_prop("permutation_map", default_permutation_map(base, vector))
        map = state.attrs["permutation_map"]
        if not isinstance(map, AffineMap):
            raise Invalid("expected an affine map for permutation_map")
        if "in_bounds" not in state.attrs:
            state.set_prop("in_bounds", [False] * len(map.results))
        if mask is not None:
            if isinstance(base.element, VectorType):
                raise Invalid("does not support masks with vector element type")
            if vector.rank != len(map.results):
                what = "the vector and the results of the permutation map"
                raise p.op_error(f"expected the same rank for {what}", start)
            p.resolve(mask, transfer_mask_type(vector, map))
        return base, vector

    def format_access(self, p: Printer, *extra: Value | None) -> str:
        elided = ["operandSegmentSizes"]
        elided += ["permutation_map"] if is_minor_identity(self.permutation_map) else []
        elided += [] if any(self.in_bounds) else ["in_bounds"]
        rest = "".join([f", {p.name(value)}" for value in extra if value is not None])
        return (
            f"{p.name(self.base)}[{p.names(self.indices)}]{rest}{p.attr_dict(self.attrs, elided)}"
        )

    def check_indices(self) -> None:
        if len(self.indices) != self.base_type.rank:
            raise self.error(f"requires {self.base_type.rank} indices")

    def check_transfer(self) -> None:
        base, map = self.base_type, self.permutation_map
        if "masked" in self.attrs:
            raise self.error("masked attribute has been removed. Use in_bounds instead.")
        if isinstance(base, VectorType) or not base.ranked:
            raise self.error("requires source to be a memref or ranked tensor type")
        self._check_element()
        if map.symbol_count:
            raise self.error("requires permutation_map without symbols")
        if map.input_count != base.rank:
            rank = "input dims of the same rank as the source type"
            raise self.error(f"requires a permutation_map with {rank}")
        if self.mask is not None and self.mask.type is not self.expected_mask_type:
            types = f"('{self.expected_mask_type}') and mask operand type ('{self.mask.type}')"
            raise self.error(f"inferred mask type {types} don't match")
        if len(self.in_bounds) != len(map.results):
            ranks = f"{map} vs inBounds of size: {len(self.in_bounds)}"
            raise self.error(
                f"expects the in_bounds attr of same rank as permutation_map results: {ranks}"
            )

    def _check_element(self) -> None:
        element, vector = self.base_type.element, self.vector_type
        is_vector = isinstance(element, VectorType)
        bits = minor_bits(element) if isinstance(element, VectorType) else bit_width(element)
        if bits and minor_bits(vector) % bits:
            unit = "minor 1-D vector of the source" if is_vector else "source element type"
            multiple = f"to be an integral multiple of the bitwidth of the {unit}"
            raise self.error(f"requires the bitwidth of the minor 1-D vector {multiple}")
        if rank_of(element) > vector.rank:
            raise self.error("requires source vector element and vector result ranks to match.")
        if len(self.permutation_map.results) != vector.rank - rank_of(element):
            rank = "result dims of the same rank as the vector type"
            raise self.error(f"requires a permutation_map with {rank}")
        if is_vector and self.mask is not None:
            raise self.error("does not support masks with vector element type")

    def check_permutation_map(self) -> None:
        results = [r for r in self.permutation_map.results if r is not affine_constant(0)]
        for number, result in enumerate(results):
            if result.kind != DIM:
                rule = "at most one dim or the zero constant can appear in each result"
                raise self.error(f"requires a projected permutation_map ({rule})")
            if result in results[:number]:
                found = "found one dim used more than once"
                raise self.error(f"requires a permutation_map that is a permutation ({found})")


def _parse_access(p: Parser) -> tuple[Value, list[Value]]:
    return p.operand(), p.resolve_all(p.operands_in("[", "]"), index)


class TransferRead(Transfer, DestinationStyle, name="vector.transfer_read"):
    """Reads a block of a memref or tensor. Lanes that are masked or out of bounds get `padding`."""

    base = Operand(ANY_SHAPED)
    indices = Operands(INDEX)
    padding = Operand()
    mask = OptionalOperand(MASK)
    result = Result(ANY_VECTOR)
    takes_passthru = True

    @property
    def vector(self) -> Value:
        return self.result

    @property
    def destination_uses(self) -> list[Use]:
        return []

    def effects(self) -> list[Effect] | None:
        return [] if self.on_tensor else [Effect(READ, self.base)]

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        base, indices = _parse_access(p)
        p.expect(",")
        padding = p.operand()
        masks = [p.operand()] if p.accept(",") else []
        shaped, vector = cls.parse_types(p, state, masks[0] if masks else None, 0)
        state.operands += [p.resolve(base, shaped), *indices]
        state.operands += [p.resolve(padding, shaped.element), *masks]
        state.set_segments([1, len(indices), 1, len(masks)])
        state.result_types.append(vector)

    def print(self, p: Printer) -> None:
        access = self.format_access(p, self.padding, self.mask)
        p.write(f" {access} : {p.types_of([self.base, self.result])}")

    def verify_types(self) -> None:
        self.check_indices()
        self.check_transfer()
        element = self.base_type.element
        if isinstance(element, VectorType):
            if self.padding.type is not element:
                raise self.error("requires source element type and padding type to match.")
        elif not is_vector_element(self.padding.type):
            raise self.error("requires valid padding vector elemental type")
        elif self.padding.type is not element:
            raise self.error("requires formal padding and source of the same elemental type")
        self.check_permutation_map()


class TransferWrite(Transfer, DestinationStyle, name="vector.transfer_write"):
    """Writes a block of a memref or tensor, but for the lanes that are masked or out of bounds."""

    value_to_store = Operand(ANY_VECTOR)
    base = Operand(ANY_SHAPED)
    indices = Operands(INDEX)
    mask = OptionalOperand(MASK)
    result = OptionalResult(ANY_RANKED_TENSOR)

    @property
    def vector(self) -> Value:
        return self.value_to_store

    @property
    def destination_uses(self) -> list[Use]:
        return self.uses_of("base")

    def effects(self) -> list[Effect] | None:
        return [] if self.on_tensor else [Effect(WRITE, self.base)]

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        value = p.operand()
        p.expect(",")
        base, indices = _parse_access(p)
        masks = [p.operand()] if p.accept(",") else []
        shaped, vector = cls.parse_types(p, state, masks[0] if masks else None, 1)
        state.operands += [p.resolve(value, vector), p.resolve(base, shaped), *indices, *masks]
        state.set_segments([1, 1, len(indices), len(masks)])
        if isinstance(shaped, TensorType):
            state.result_types.append(shaped)

    def print(self, p: Printer) -> None:
        access = f"{p.name(self.value_to_store)}, {self.format_access(p, self.mask)}"
        p.write(f" {access} : {p.types_of([self.value_to_store, self.base])}")

    def verify_types(self) -> None:
        self.check_indices()
        if affine_constant(0) in self.permutation_map.results:
            raise self.error("should not have broadcast dimensions")
        self.check_transfer()
        self.check_permutation_map()
