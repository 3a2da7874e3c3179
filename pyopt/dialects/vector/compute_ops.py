"""Ops that multiply and reduce vectors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects.arith.attributes import fast_math_prop
from pyopt.dialects.vector.attributes import (
    COMBINING_KIND,
    ITERATOR_TYPES,
    CombiningKind,
    IteratorType,
    can_combine,
)
from pyopt.dialects.vector.mask_ops import Maskable
from pyopt.dialects.vector.shapes import (
    RANKED_VECTOR,
    Dim,
    check_result_element,
    dims_of,
    permuted,
    rank_of,
    vector_of,
    vector_or_scalar,
    vector_type,
)
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    DictAttr,
    IntegerType,
    StringAttr,
    Type,
    VectorType,
    element_type,
    i1,
)
from pyopt.ir.traits import ELEMENTWISE, PURE
from pyopt.spec.constraints import ANY_VECTOR, FLOAT, VECTOR, container_of, same_type
from pyopt.spec.declaration import Invalid
from pyopt.spec.fields import Operand, OptionalOperand, Prop, Result
from pyopt.spec.kinds import BOOL_ATTR, I64_ARRAY, I64_ATTR, MAP_LIST
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_FLOAT_VECTOR = container_of(VECTOR, FLOAT)
_TRAIT = ("indexing_maps", "iterator_types", "kind")


def _iterator_type(attr: Attribute) -> Attribute:
    if isinstance(attr, StringAttr) and attr.value in IteratorType.cases:
        return IteratorType(attr.value)
    raise Invalid(
        f"unexpected iterator_type ({attr.value if isinstance(attr, StringAttr) else attr})"
    )


def _check_kind(p: Parser, state: OpState) -> None:
    if not isinstance(state.attrs["kind"], CombiningKind):
        wanted = "'kind' attribute of type CombiningKind (e.g. 'vector.kind<add>')"
        raise p.error(f"'{state.declared.info.name}' op expected {wanted}", state.position)


class Contract(Maskable, name="vector.contract", traits=PURE):
    """Combines products of `lhs` and `rhs` into `acc`, over the reduction dimensions."""

    lhs = Operand(RANKED_VECTOR)
    rhs = Operand(RANKED_VECTOR)
    acc = Operand()
    result = Result()
    indexing_maps = Prop(MAP_LIST)
    iterator_types = Prop(ITERATOR_TYPES)
    kind = Prop(COMBINING_KIND, default="add")

    @property
    def loops(self) -> list[list[int]]:
        """For `lhs`, `rhs` and `acc`, the loop that each dimension follows."""
        return [[result.value for result in map.results] for map in self.indexing_maps]

    @property
    def loop_dims(self) -> dict[int, Dim]:
        """The extent of each loop that `lhs` or `rhs` follows."""
        lhs, rhs, _ = self.loops
        return dict(zip(rhs + lhs, dims_of(self.rhs.type) + dims_of(self.lhs.type), strict=True))

    @property
    def expected_mask_type(self) -> VectorType:
        return vector_of([dim for _, dim in sorted(self.loop_dims.items())], i1)

    def shared_loops(self, iterator_type: str) -> list[int]:
        """The loops of that type that both `lhs` and `rhs` follow."""
        lhs, rhs, _ = self.loops
        kinds = enumerate(self.iterator_types)
        return [
            loop for loop, kind in kinds if kind == iterator_type and loop in lhs and loop in rhs
        ]

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        trait = p.attribute()
        if not isinstance(trait, DictAttr):
            raise Invalid("invalid kind of attribute specified")
        operands = p.operands()
        if len(operands) == 4:  # masks were once operands, in pairs
            raise Invalid("expected zero or exactly 2 vector mask operands")
        if len(operands) != 3:
            raise Invalid(f"expected 3 operands, but found {len(operands)}")
        state.add_attrs(p.attr_dict())
        p.expect(":")
        types = p.types()
        p.expect("into")
        state.result_types.append(p.type())
        state.operands += p.resolve_all(operands, types + state.result_types)
        state.add_attrs(trait.entries)
        iterators = state.attrs.get("iterator_types")
        if not isinstance(iterators, ArrayAttr):
            raise Invalid('expected "iterator_types" array attribute')
        state.set_prop("iterator_types", [_iterator_type(item) for item in iterators.items])
        _check_kind(p, state)

    def print(self, p: Printer) -> None:
        trait = {name: self.attrs[name] for name in _TRAIT}
        trait["iterator_types"] = ArrayAttr.get([StringAttr.get(t) for t in self.iterator_types])
        p.write(f"{p.attr_dict(trait)} {p.names(self.operands)}{p.attr_dict(self.attrs, _TRAIT)}")
        p.write(f" : {p.types_of(self.operands[:2])} into {p.text(self.result.type)}")

    def verify_types(self) -> None:
        element = element_type(self.lhs.type)
        if element is not element_type(self.rhs.type):
            raise self.error("failed to verify that lhs and rhs have same element type")
        check_result_element(self, self.acc, "third operand acc")
        if isinstance(element, IntegerType) and not element.is_signless:
            raise self.error("only supports signless integer types")
        self._check_maps()
        if not self.shared_loops("reduction"):
            raise self.error("expected at least one contracting dimension pair")
        self._check_extents("reduction", "contracting")
        self._check_extents("parallel", "batch")
        self._check_result()
        if not can_combine(self.kind, element_type(self.result.type)):
            raise self.error("unsupported contraction type")

    def _check_maps(self) -> None:
        if len(self.indexing_maps) != 3:
            raise self.error("expected an indexing map for each vector operand")
        for number, map in enumerate(self.indexing_maps):
            expected = f"expected indexing map {number} to"
            if map.symbol_count:
                raise self.error(f"{expected} have no symbols")
            if map.dim_count != len(self.iterator_types):
                raise self.error(f"{expected} have {len(self.iterator_types)} number of inputs")
            rank = rank_of(self.operands[number].type)
            if len(map.results) != rank:
                raise self.error(f"{expected} have {rank} number of outputs")
            if not map.is_projected_permutation():
                raise self.error(f"{expected} be a projected permutation of its inputs")

    def _check_extents(self, iterator_type: str, name: str) -> None:
        lhs, rhs, _ = self.loops
        left, right = vector_type(self.lhs).shape, vector_type(self.rhs).shape
        for loop in self.shared_loops(iterator_type):
            if left[lhs.index(loop)] != right[rhs.index(loop)]:
                raise self.error(f"invalid {name} dimension map")

    def _check_result(self) -> None:
        extents, result = self.loop_dims, self.result.type
        is_vector = len(extents) > len(self.shared_loops("reduction"))
        if any(isinstance(type, VectorType) != is_vector for type in (result, self.acc.type)):
            raise self.error("invalid accumulator/result vector shape")
        if len(extents) < len(self.iterator_types):
            raise self.error("expected all dimensions to be either a LHS or a RHS dimension")
        if isinstance(result, VectorType):
            expected = result.with_shape([extents[loop][0] for loop in self.loops[2]])
            if not expected is result is self.acc.type:
                raise self.error(f"invalid accumulator/result vector shape, expected: '{expected}'")


def _outer_product_type(lhs: VectorType, rhs: Type) -> VectorType:
    return vector_of(dims_of(lhs)[:1] + dims_of(rhs)[:1], lhs.element)


class OuterProduct(Maskable, name="vector.outerproduct", traits=PURE):
    """`lhs[i] * rhs[j]`, or `lhs[i] * rhs` for a scalar, combined with `acc` if there is one."""

    lhs = Operand(RANKED_VECTOR)
    rhs = Operand()
    acc = OptionalOperand(RANKED_VECTOR)
    result = Result(RANKED_VECTOR)
    kind = Prop(COMBINING_KIND, default="add")

    @property
    def expected_mask_type(self) -> VectorType:
        return vector_type(self.result).with_element(i1)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        operands = p.operands()
        state.add_attrs(p.attr_dict())
        lhs = p.colon_type()
        p.expect(",")
        rhs = p.type()
        if len(operands) < 2:
            raise Invalid("expected at least 2 operands")
        if not isinstance(lhs, VectorType):
            raise Invalid("expected vector type for operand #1")
        result = _outer_product_type(lhs, rhs)
        state.operands += p.resolve_all(operands, [lhs, rhs, result][: len(operands)])
        state.result_types.append(result)
        _check_kind(p, state)

    def print(self, p: Printer) -> None:
        attrs = "" if self.acc is None else p.attr_dict(self.attrs)
        p.write(f" {p.names(self.operands)}{attrs} : {p.types_of(self.operands[:2])}")

    def verify_types(self) -> None:
        check_result_element(self, self.lhs, "lhs operand")
        check_result_element(self, self.rhs, "rhs operand")
        factors = [v.type for v in self.operands[:2] if isinstance(v.type, VectorType)]
        result = vector_type(self.result)
        for number, factor in enumerate(factors, 1):
            if factor.rank != 1:
                raise self.error(f"expected 1-d vector for operand #{number}")
        if result.rank != len(factors):
            raise self.error(f"expected {len(factors)}-d vector result")
        for number, factor in enumerate(factors, 1):
            if factor.shape[0] != result.shape[number - 1]:
                raise self.error(f"expected #{number} operand dim to match result dim #{number}")
        if factors[0].is_scalable and not factors[-1].is_scalable:
            raise self.error("expected either both or only #2 operand dim to be scalable")
        if self.acc is not None and self.acc.type is not result:
            raise self.error("expected operand #3 of same type as result type")
        if not can_combine(self.kind, result.element):
            raise self.error("unsupported outerproduct type")


class FMA(Op, name="vector.fma", traits=PURE | ELEMENTWISE):
    """`lhs * rhs + acc` in each lane."""

    lhs = Operand(_FLOAT_VECTOR)
    rhs = Operand(_FLOAT_VECTOR)
    acc = Operand(_FLOAT_VECTOR)
    result = Result(_FLOAT_VECTOR)
    type_rules = (same_type("lhs", "rhs", "acc", "result"),)
    syntax = 'lhs "," rhs "," acc attr_dict ":" type{lhs}'


class Reducing(Maskable, traits=PURE):
    kind = Prop(COMBINING_KIND)
    dest = Result()

    @property
    def expected_mask_type(self) -> VectorType:
        return vector_type(self.operands[0]).with_element(i1)

    def verify_types(self) -> None:
        check_result_element(self, self.operands[0], "source operand")


class Reduction(Reducing, name="vector.reduction"):
    """Combines all the elements of a vector of rank 0 or 1, and `acc` if there is one."""

    vector = Operand(ANY_VECTOR)
    acc = OptionalOperand()
    fastmath = fast_math_prop()
    type_rules = (same_type("dest", "acc", description="dest and acc have the same type"),)
    syntax = """kind "," vector ["," acc] ["fastmath" nospace fastmath] attr_dict
        ":" type{vector} "into" type{dest}"""

    def verify_types(self) -> None:
        if rank_of(self.vector.type) > 1:
            raise self.error(f"unsupported reduction rank: {rank_of(self.vector.type)}")
        if not can_combine(self.kind, self.dest.type):
            type = f"type ''{self.dest.type}'' for kind '{self.kind}'"
            raise self.error(f"unsupported reduction {type}")


class MultiDimReduction(Reducing, name="vector.multi_reduction"):
    """Combines the elements along some dimensions into `acc`."""

    source = Operand(RANKED_VECTOR)
    acc = Operand()
    reduction_dims = Prop(I64_ARRAY)
    type_rules = (same_type("dest", "acc"),)
    syntax = 'kind "," source "," acc attr_dict reduction_dims ":" type{source} "to" type{dest}'

    def verify_types(self) -> None:
        source = vector_type(self.source)
        kept = [dim for dim in range(source.rank) if dim not in self.reduction_dims]
        if self.dest.type is not vector_or_scalar(permuted(dims_of(source), kept), source.element):
            types = f"'{self.dest.type}' is incompatible with source type '{source}'"
            raise self.error(f"destination type {types}")


class Scan(Op, name="vector.scan", traits=PURE):
    """The running combination along one dimension, and its last value."""

    source = Operand(RANKED_VECTOR)
    initial_value = Operand(ANY_VECTOR)
    dest = Result(RANKED_VECTOR)
    accumulated_value = Result(ANY_VECTOR)
    kind = Prop(COMBINING_KIND)
    reduction_dim = Prop(I64_ATTR)
    inclusive = Prop(BOOL_ATTR)
    type_rules = (same_type("source", "dest"), same_type("initial_value", "accumulated_value"))
    syntax = 'kind "," source "," initial_value attr_dict ":" type{source} "," type{initial_value}'

    def result_names(self) -> list[str]:
        return ["dest", "accumulated_value"]

    def verify_types(self) -> None:
        source, initial = vector_type(self.source), vector_type(self.initial_value)
        dim = self.reduction_dim
        if not 0 <= dim < source.rank:
            raise self.error(f"reduction dimension {dim} has to be less than {source.rank}")
        if initial.rank != source.rank - 1:
            rank = f"{initial.rank} has to be equal to {source.rank - 1}"
            raise self.error(f"initial value rank {rank}")
        if initial.shape != source.shape[:dim] + source.shape[dim + 1 :]:
            raise self.error("incompatible input/initial value shapes")
        if not can_combine(self.kind, source.element):
            type = f"type '{source.element}' for kind '{self.kind}'"
            raise self.error(f"unsupported reduction {type}")
