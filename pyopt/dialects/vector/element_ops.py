"""Ops that take vectors apart and put them together, element by element."""

from __future__ import annotations

from pyopt.dialects._shaped import element_types
from pyopt.dialects.vector.shapes import (
    FIXED_VECTOR,
    POISON_INDEX,
    RANKED_VECTOR,
    check_result_element,
    dims_of,
    rank_of,
    vector_or_scalar,
    vector_type,
    with_last_size,
)
from pyopt.ir import DYNAMIC, Attribute, DenseArrayAttr, Type, Value, VectorType, element_type
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import ANY_VECTOR, INDEX, VECTOR, derived_type, same_type
from pyopt.spec.fields import Operand, Operands, Prop, Result, Results
from pyopt.spec.kinds import I64_ARRAY
from pyopt.spec.mixed import MIXED_LIST, Mixed, merge_mixed
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive


def _length(attr: Attribute) -> int:
    assert isinstance(attr, DenseArrayAttr)
    return len(attr.values)


class AtPosition(Op, traits=PURE):
    """Addresses an element, or a sub-vector, by its leading indices."""

    static_position = Prop(I64_ARRAY)
    mixed = MIXED_LIST

    @property
    def position(self) -> list[Mixed]:
        dynamic = self.operands[len(self.operands) - self.static_position.count(DYNAMIC) :]
        return merge_mixed(self.static_position, dynamic)

    @property
    def is_static(self) -> bool:
        return DYNAMIC not in self.static_position

    def check_position(self, dynamic: list[Value], type: VectorType, ending: str) -> None:
        if self.static_position.count(DYNAMIC) != len(dynamic):
            raise self.error(
                "mismatch between dynamic and static positions (kDynamic marker but no "
                "corresponding dynamic position) -- this can only happen due to an incorrect "
                "fold/rewrite"
            )
        for dim, index in enumerate(self.static_position):
            if index != DYNAMIC and not POISON_INDEX <= index < type.shape[dim]:
                wanted = f"a non-negative integer smaller than the corresponding {ending}"
                raise self.error(f"expected position attribute #{dim + 1} to be {wanted}")


class Extract(AtPosition, name="vector.extract"):
    """The element or sub-vector at a position."""

    source = Operand(ANY_VECTOR)
    dynamic_position = Operands(INDEX)
    result = Result()
    syntax = """source nospace mixed{dynamic_position, static_position} attr_dict
        ":" type{result} "from" type{source}"""

    @staticmethod
    def infer_types(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
        source = vector_type(operands[0])
        rest = dims_of(source)[_length(attrs["static_position"]) :]
        return [vector_or_scalar(rest, source.element)]

    def accepts_inferred(self, inferred: list[Type]) -> bool:
        """`vector<1xT>` may stand for `T`."""
        types = (inferred[0], self.result.type)
        return any(one is VectorType.get([1], other) for one, other in (types, types[::-1]))

    def verify_types(self) -> None:
        check_result_element(self, self.source, "operand")
        if isinstance(self.result.type, VectorType) and not self.result.type.rank:
            raise self.plain_error("expected a scalar instead of a 0-d vector as the result type")
        source = vector_type(self.source)
        if len(self.static_position) > source.rank:
            raise self.error("expected position attribute of rank no greater than vector rank")
        self.check_position(self.dynamic_position, source, "vector dimension or poison (-1)")


class Insert(AtPosition, name="vector.insert"):
    """A vector with the element or sub-vector at a position replaced."""

    value_to_store = Operand()
    dest = Operand(ANY_VECTOR)
    dynamic_position = Operands(INDEX)
    result = Result(ANY_VECTOR)
    type_rules = (same_type("dest", "result"),)
    syntax = """value_to_store "," dest mixed{dynamic_position, static_position} attr_dict
        ":" type{value_to_store} "into" type{dest}"""

    def verify_types(self) -> None:
        check_result_element(self, self.value_to_store, "source operand")
        stored, dest = self.value_to_store.type, vector_type(self.dest)
        if isinstance(stored, VectorType) and not stored.rank:
            raise self.plain_error(
                "expected a scalar instead of a 0-d vector as the source operand"
            )
        depth = len(self.static_position)
        if depth > dest.rank:
            raise self.error("expected position attribute of rank no greater than dest vector rank")
        if depth + rank_of(stored) != dest.rank:
            wanted = "+ source rank to match" if rank_of(stored) else "to match the"
            raise self.error(f"expected position attribute rank {wanted} dest vector rank")
        self.check_position(self.dynamic_position, dest, "dest vector dimension")


class ToElements(Op, name="vector.to_elements", traits=PURE):
    """Every element of a vector, in row-major order."""

    source = Operand(ANY_VECTOR)
    elements = Results()
    type_rules = (
        derived_type(
            "elements",
            "source",
            element_types,
            "shaped type 'source' matches 'elements' element count and types",
        ),
    )
    syntax = 'source attr_dict ":" type{source}'


class FromElements(Op, name="vector.from_elements", traits=PURE):
    """A vector of the given elements, in row-major order."""

    elements = Operands()
    dest = Result(FIXED_VECTOR)
    type_rules = (
        derived_type(
            "elements",
            "dest",
            element_types,
            "shaped type 'dest' matches 'elements' element count and types",
        ),
    )
    syntax = 'elements attr_dict ":" type{dest}'


class Shuffle(Op, name="vector.shuffle", traits=PURE):
    """Picks along the leading dimension from the concatenation of two vectors."""

    v1 = Operand(FIXED_VECTOR)
    v2 = Operand(FIXED_VECTOR)
    mask = Prop(I64_ARRAY)
    result = Result(RANKED_VECTOR)
    syntax = 'operands mask attr_dict ":" type{operands}'

    @staticmethod
    def infer_types(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
        first = vector_type(operands[0])
        return [first.with_shape((_length(attrs["mask"]), *first.shape[1:]))]

    def verify_types(self) -> None:
        check_result_element(self, self.v1, "first operand v1")
        check_result_element(self, self.v2, "second operand v2")
        first, second, result = [vector_type(v) for v in (self.v1, self.v2, self.result)]
        if first.rank != second.rank or result.rank != max(first.rank, 1):
            raise self.error("rank mismatch")
        if not first.shape[1:] == second.shape[1:] == result.shape[1:]:
            raise self.error("dimension mismatch")
        if not self.mask:
            raise self.error("invalid mask length")
        if len(self.mask) != result.shape[0]:
            raise self.error("mask length mismatch")
        count = first.shape[0] + second.shape[0] if first.rank else 2
        for number, index in enumerate(self.mask, 1):
            if not POISON_INDEX <= index < count:
                raise self.error(f"mask index #{number} out of range")


def _doubled(type: VectorType) -> VectorType:
    return with_last_size(type, 2 * type.shape[-1] if type.rank else 2)


def _halved(type: VectorType) -> VectorType:
    return with_last_size(type, max(type.shape[-1] // 2, 1))


class Interleave(Op, name="vector.interleave", traits=PURE):
    """Alternates the elements of two vectors along the last dimension."""

    lhs = Operand(ANY_VECTOR)
    rhs = Operand(ANY_VECTOR)
    result = Result(RANKED_VECTOR)
    type_rules = (
        same_type("lhs", "rhs"),
        derived_type(
            "result", "lhs", _doubled, "type of 'result' is double the width of the inputs"
        ),
    )
    syntax = 'lhs "," rhs attr_dict ":" type{lhs} "->" type{result}'


class Deinterleave(Op, name="vector.deinterleave", traits=PURE):
    """The even and the odd elements along the last dimension."""

    source = Operand(RANKED_VECTOR)
    res1 = Result(RANKED_VECTOR)
    res2 = Result(RANKED_VECTOR)
    syntax = 'source attr_dict ":" type{source} "->" halves{type{res1}, type{res2}}'
    halves = Directive(lambda p: (p.type(),) * 2, lambda p, op, half, _: p.write(p.text(half)))

    def verify_types(self) -> None:
        source = vector_type(self.source)
        failed = "failed to verify that the trailing dimension of the"
        if source.shape[-1] % 2:
            raise self.error(f"{failed} source vector has an even number of elements")
        if self.res1.type is not _halved(source):
            raise self.error(f"{failed} results is half the width of source trailing dimension")
        if self.res1.type is not self.res2.type:
            raise self.error("failed to verify that all of {res1, res2} have same type")

    def result_names(self) -> list[str]:
        return ["res1", "res2"]


class Step(Op, name="vector.step", traits=PURE):
    """The indices 0, 1, 2 and so on."""

    result = Result(
        VECTOR.where(
            lambda type: type.rank == 1 and INDEX.accepts(element_type(type)),
            "vector of index values of ranks 1",
        )
    )
    syntax = 'attr_dict ":" type{result}'


class VScale(Op, name="vector.vscale", traits=PURE):
    """The run-time factor by which scalable dimensions are multiplied."""

    res = Result(INDEX)
    result_name = "vscale"
    syntax = "attr_dict"
