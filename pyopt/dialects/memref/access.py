"""Reading and writing buffers, and asking about them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects._prefetch import Prefetching
from pyopt.dialects._shaped import ShapedDim, memref_type
from pyopt.dialects.arith.attributes import REDUCTION_KIND
from pyopt.dialects.memref.constraints import STRIDED_MEMREF
from pyopt.ir import (
    Attribute,
    FloatType,
    MemRefType,
    Type,
    Value,
    compatible_types,
    element_type,
    index,
    traits,
)
from pyopt.ir.traits import NORMALIZABLE, PURE
from pyopt.spec.constraints import (
    ANY_BASE_MEMREF,
    ANY_MEMREF,
    FLOAT,
    INDEX,
    MEMREF,
    SIGNLESS_INTEGER,
    container_of,
    derived_type,
    same_type,
)
from pyopt.spec.effects import READ, WRITE, is_effect_free
from pyopt.spec.fields import Body, Operand, Operands, OptionalProp, Prop, Result, Results
from pyopt.spec.interfaces import View
from pyopt.spec.kinds import ALIGNMENT, BOOL_ATTR
from pyopt.spec.op import Op

_SCALAR = SIGNLESS_INTEGER | FLOAT
_SCALAR_MEMREF = container_of(MEMREF, _SCALAR)


class Load(Op, name="memref.load", traits=NORMALIZABLE):
    """Reads one element."""

    memref = Operand(ANY_MEMREF, effects=READ)
    indices = Operands(INDEX)
    result = Result()
    nontemporal = Prop(BOOL_ATTR, default=False, stored=False)
    alignment = OptionalProp(ALIGNMENT)
    type_rules = (
        derived_type(
            "result", "memref", element_type, "result type matches element type of 'memref'"
        ),
    )
    syntax = 'memref "[" indices "]" attr_dict ":" type{memref}'

    def verify_types(self) -> None:
        rank, count = memref_type(self.memref).rank, len(self.indices)
        if rank != count:
            raise self.error(
                f"incorrect number of indices for load, expected {rank} but got {count}"
            )


class Store(Op, name="memref.store", traits=NORMALIZABLE):
    """Writes one element."""

    value = Operand()
    memref = Operand(ANY_MEMREF, effects=WRITE)
    indices = Operands(INDEX)
    nontemporal = Prop(BOOL_ATTR, default=False, stored=False)
    alignment = OptionalProp(ALIGNMENT)
    type_rules = (
        derived_type(
            "value", "memref", element_type, "type of 'value' matches element type of 'memref'"
        ),
    )
    syntax = 'value "," memref "[" indices "]" attr_dict ":" type{memref}'

    def verify_types(self) -> None:
        if len(self.indices) != memref_type(self.memref).rank:
            raise self.error("store index operand count not equal to memref rank")


class Copy(Op, name="memref.copy"):
    """Copies every element to a buffer of the same shape. The layouts may differ."""

    source = Operand(ANY_BASE_MEMREF, effects=READ)
    target = Operand(ANY_BASE_MEMREF, effects=WRITE)
    syntax = 'source "," target attr_dict ":" type{source} "to" type{target}'

    def verify_types(self) -> None:
        source, target = memref_type(self.source), memref_type(self.target)
        if source.element is not target.element:
            raise self.error("requires the same element type for all operands")
        if not compatible_types(source, target):
            raise self.error("requires the same shape for all operands")


class Prefetch(Prefetching, name="memref.prefetch"):
    """A hint to bring one element into the cache."""

    memref = Operand(ANY_MEMREF, effects=WRITE)
    indices = Operands(INDEX)
    syntax = """memref "[" indices "]" "," access{is_write} "," "locality" "<" locality_hint ">"
        "," cache{is_data_cache} attr_dict ":" type{memref}"""

    def verify_types(self) -> None:
        if len(self.indices) != memref_type(self.memref).rank:
            raise self.error("too few indices")


class AtomicRMW(Op, name="memref.atomic_rmw"):
    """Combines a value with one element, atomically, and gives the element's old value."""

    kind = Prop(REDUCTION_KIND)
    value = Operand(_SCALAR)
    memref = Operand(_SCALAR_MEMREF, effects=READ | WRITE)
    indices = Operands(INDEX)
    result = Result(_SCALAR)
    type_rules = (
        same_type("value", "result"),
        derived_type("value", "memref", element_type, "value type matches element type of memref"),
    )
    syntax = """kind value "," memref "[" indices "]" attr_dict
        ":" "(" type{value} "," type{memref} ")" "->" type{result}"""

    def verify_types(self) -> None:
        if len(self.indices) != memref_type(self.memref).rank:
            raise self.error("expects the number of subscripts to be equal to memref rank")
        needs_float = self.kind.endswith("f")
        if self.kind != "assign" and needs_float != isinstance(self.value.type, FloatType):
            wanted = "a floating-point" if needs_float else "an integer"
            raise self.error(f"with kind '{self.kind}' expects {wanted} type")


class GenericAtomicRMW(Op, name="memref.generic_atomic_rmw"):
    """Replaces one element, atomically, by what its body computes from the old value."""

    memref = Operand(_SCALAR_MEMREF, effects=READ | WRITE)
    indices = Operands(INDEX)
    result = Result(_SCALAR)
    atomic_body = Body()
    implicit_terminator = "memref.atomic_yield"
    type_rules = (
        derived_type(
            "result", "memref", element_type, "result type matches element type of memref"
        ),
    )
    syntax = 'memref "[" indices "]" ":" type{memref} atomic_body attr_dict'

    def verify(self) -> None:
        args = self.atomic_body.args
        if len(args) != 1:
            raise self.error("expected single number of entry block arguments")
        if args[0].type is not self.result.type:
            raise self.error("expected block argument of the same type result type")
        if len(self.indices) != memref_type(self.memref).rank:
            raise self.error("expects the number of subscripts to be equal to memref rank")
        for op in self.atomic_body.walk(parents_first=False):
            if not is_effect_free(op):
                only = "should contain only operations with no side effects"
                raise op.plain_error(f"body of '{self.name}' {only}")


class AtomicYield(
    Op, name="memref.atomic_yield", traits=PURE | traits.TERMINATOR | traits.RETURN_LIKE
):
    """Gives the new value in a `memref.generic_atomic_rmw`."""

    result = Operand()
    parents = ("memref.generic_atomic_rmw",)
    syntax = 'result attr_dict ":" type{result}'

    def verify(self) -> None:
        assert self.parent is not None
        wanted = self.parent.results[0].type
        if self.result.type is not wanted:
            types = f"yield op: '{self.result.type}' and its parent: '{wanted}'"
            raise self.error(f"types mismatch between {types}")


class Dim(ShapedDim, name="memref.dim", traits=NORMALIZABLE):
    """The size of one dimension."""

    source = Operand(
        ANY_BASE_MEMREF.where(
            lambda type: type.rank or not type.ranked,
            "unranked.memref of any type values or non-0-ranked.memref of any type values",
        )
    )


class Rank(Op, name="memref.rank", traits=PURE):
    """The number of dimensions."""

    memref = Operand(ANY_BASE_MEMREF)
    result = Result(INDEX)
    syntax = 'memref attr_dict ":" type{memref}'


class ExtractAlignedPointerAsIndex(Op, name="memref.extract_aligned_pointer_as_index", traits=PURE):
    """The address of the buffer that a memref views, before its offset."""

    source = Operand(ANY_BASE_MEMREF)
    aligned_pointer = Result(INDEX)
    result_name = "intptr"
    syntax = 'source ":" type{source} "->" type{aligned_pointer} attr_dict'


class ExtractStridedMetadata(
    View, name="memref.extract_strided_metadata", traits=PURE | traits.EQUAL_VARIADICS
):
    """Takes a memref apart into its buffer, offset, sizes and strides."""

    source = Operand(STRIDED_MEMREF)
    base_buffer = Result(
        STRIDED_MEMREF.where(
            lambda type: not type.rank, "strided memref of any type values of rank 0"
        )
    )
    base_offset = Result(INDEX)
    sizes = Results(INDEX)
    strides = Results(INDEX)
    syntax = 'source ":" type{source} "->" type{results} attr_dict'

    @staticmethod
    def infer_types(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
        type = memref_type(operands[0])
        return [MemRefType.get((), type.element, None, type.space), *[index] * (1 + 2 * type.rank)]

    def result_names(self) -> Sequence[str]:
        rest = [""] * (len(self.sizes) - 1)
        groups = ["sizes", *rest, "strides", *rest] if self.sizes else []
        return ["base_buffer", "offset", *groups]
