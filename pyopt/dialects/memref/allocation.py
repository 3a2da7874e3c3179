"""Where buffers come from, and where they end."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects._shaped import check_dynamic_sizes, format_shape, memref_type
from pyopt.ir import (
    UNIT_ATTR,
    Attribute,
    ElementsAttr,
    MemRefType,
    Operation,
    Region,
    SymbolTables,
    TensorType,
    Type,
    traits,
)
from pyopt.ir.strides import has_identity_layout, layout_map
from pyopt.spec.constraints import ANY_BASE_MEMREF, ANY_MEMREF, INDEX
from pyopt.spec.effects import ALLOCATE, FREE
from pyopt.spec.fields import (
    BlockBody,
    Flag,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProp,
    Prop,
    Result,
    Results,
)
from pyopt.spec.interfaces import Edge, RegionBranch
from pyopt.spec.kinds import ALIGNMENT, ANY_ATTR, FLAT_SYMBOL_REF, STRING_ATTR, SYMBOL_NAME, AttrOf
from pyopt.spec.mixed import Mixed, merge_mixed
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_FLAT_MEMREF = ANY_MEMREF.where(lambda type: type.rank == 1, "1D memref of any type values")
_STATIC_MEMREF = ANY_MEMREF.where(
    lambda type: type.is_static, "statically shaped memref of any type values"
)


class AllocLike(Op):
    dynamic_sizes = Operands(INDEX)
    symbol_operands = Operands(INDEX)
    memref = Result(ANY_MEMREF, effects=ALLOCATE)
    alignment = OptionalProp(ALIGNMENT)
    syntax = """"(" dynamic_sizes ")" [nospace "[" symbol_operands "]"] attr_dict
        ":" type{memref}"""

    @property
    def type(self) -> MemRefType:
        return memref_type(self.memref)

    @property
    def mixed_sizes(self) -> list[Mixed]:
        return merge_mixed(self.type.shape, self.dynamic_sizes)

    def verify_types(self) -> None:
        check_dynamic_sizes(self, self.type, self.dynamic_sizes)
        wanted, given = layout_map(self.type).symbol_count, len(self.symbol_operands)
        if wanted != given:
            counts = f"expected {wanted}, got {given}"
            raise self.error(f"symbol operand count does not equal memref symbol count: {counts}")


class Alloc(AllocLike, name="memref.alloc"):
    """A new buffer on the heap."""

    result_name = "alloc"


class Alloca(AllocLike, name="memref.alloca"):
    """A new buffer on the stack, which ends with the nearest allocation scope."""

    result_name = "alloca"

    def verify(self) -> None:
        if self.enclosing_with(traits.ALLOCATION_SCOPE) is None:
            raise self.error("requires an ancestor op with AutomaticAllocationScope trait")


class Realloc(Op, name="memref.realloc"):
    """Resizes a one-dimensional buffer, keeping the elements that fit."""

    source = Operand(_FLAT_MEMREF, effects=FREE)
    dynamic_result_size = OptionalOperand(INDEX)
    result = Result(_FLAT_MEMREF, effects=ALLOCATE)
    alignment = OptionalProp(ALIGNMENT)
    syntax = 'source ["(" dynamic_result_size ")"] attr_dict ":" type{source} "to" type{result}'

    def verify_types(self) -> None:
        source, result = memref_type(self.source), memref_type(self.result)
        for role, type in ("source", source), ("result", result):
            if not has_identity_layout(type):
                raise self.plain_error(f"unsupported layout for {role} memref type '{type}'")
        both = f"source memref type '{source}' and result memref type '{result}'"
        if source.space is not result.space:
            raise self.plain_error(f"different memory spaces specified for {both}")
        if source.element is not result.element:
            raise self.plain_error(f"different element types specified for {both}")
        if result.is_static != (self.dynamic_result_size is None):
            fault = "unnecessary" if result.is_static else "missing"
            raise self.plain_error(f"{fault} dimension operand for result type '{result}'")


class Dealloc(Op, name="memref.dealloc", traits=traits.NORMALIZABLE):
    """Frees a buffer that `memref.alloc` made."""

    memref = Operand(ANY_BASE_MEMREF, effects=FREE)
    syntax = 'memref attr_dict ":" type{memref}'


class AllocaScope(
    RegionBranch,
    name="memref.alloca_scope",
    traits=traits.ALLOCATION_SCOPE | traits.RECURSIVE_EFFECTS | traits.NO_REGION_ARGUMENTS,
):
    """Runs its body once. The stack buffers made in it end with it."""

    outputs = Results()
    body_region = BlockBody()
    implicit_terminator = "memref.alloca_scope.return"

    def edges(self, source: Region | None) -> list[Edge]:
        return [Edge(self.body_region, []) if source is None else Edge(None, self.results)]

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        state.result_types += p.optional_arrow_types()
        state.add_region(p.terminated_region(state))
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        p.write(f"  -> ({p.types_of(self.results)}) " if self.results else "  ")
        p.region(self.body_region, entry_args=False, terminator=bool(self.results))
        p.write(p.attr_dict(self.attrs))


class AllocaScopeReturn(
    Op,
    name="memref.alloca_scope.return",
    traits=traits.PURE | traits.TERMINATOR | traits.RETURN_LIKE,
):
    """Gives the results of a `memref.alloca_scope`."""

    values = Operands()
    parents = ("memref.alloca_scope",)
    syntax = 'attr_dict [values ":" type{values}]'


def _parse_typed_initializer(p: Parser) -> tuple[Type, Attribute | None]:
    type = p.type()
    if not (isinstance(type, MemRefType) and type.is_static):
        raise p.op_error(f"type should be static shaped memref, but got '{type}'", p.op_position)
    if not p.accept("="):
        return type, None
    if p.accept("uninitialized"):
        return type, UNIT_ATTR
    value = p.attribute_of_type(TensorType.get(type.shape, type.element))
    if not isinstance(value, ElementsAttr):
        raise p.op_error("initial value should be a unit or elements attribute", p.op_position)
    return type, value


def _print_typed_initializer(
    p: Printer, op: Operation, type: Type, value: Attribute | None
) -> None:
    p.write(p.text(type))
    if value is not None:
        p.write(" = " + (value.literal(p) if isinstance(value, ElementsAttr) else "uninitialized"))


class Global(Op, name="memref.global", traits=traits.SYMBOL):
    """A named buffer that lasts for the whole program. Without an initial value, it is external."""

    sym_name = Prop(SYMBOL_NAME)
    sym_visibility = OptionalProp(STRING_ATTR)
    type = Prop(AttrOf(MemRefType, "memref type attribute"))
    initial_value = OptionalProp(ANY_ATTR)
    constant = Flag()
    alignment = OptionalProp(ALIGNMENT)
    typed_initializer = Directive(_parse_typed_initializer, _print_typed_initializer)
    syntax = """[sym_visibility] ["constant" constant] sym_name
        ":" typed_initializer{type, initial_value} attr_dict"""

    def verify_types(self) -> None:
        type, value = self.type, self.initial_value
        if not type.is_static:
            raise self.error(f"type should be static shaped memref, but got '{type}'")
        if value is None or value is UNIT_ATTR:
            return
        if not isinstance(value, ElementsAttr):
            raise self.error(
                f"initial value should be a unit or elements attribute, but got {value}"
            )
        if value.shaped.element is not type.element:
            types = f"of type '{type.element}', but was of type '{value.shaped.element}'"
            raise self.error(f"initial value element expected to be {types}")
        if value.shaped.shape != type.shape:
            shapes = f"{format_shape(type.shape)} but was {format_shape(value.shaped.shape)}"
            raise self.error(f"initial value shape expected to be {shapes}")


class GetGlobal(Op, name="memref.get_global", traits=traits.PURE):
    """The buffer of a `memref.global`."""

    symbol = Prop(FLAT_SYMBOL_REF, "name")
    result = Result(_STATIC_MEMREF)
    syntax = 'symbol ":" type{result} attr_dict'

    def verify_symbols(self, tables: SymbolTables) -> None:
        found = tables.lookup(self, self.symbol)
        if not isinstance(found, Global):
            raise self.error(f"'{self.symbol}' does not reference a valid global memref")
        if found.type is not self.result.type:
            declared = f"type '{found.type}' of the global memref @{self.symbol}"
            raise self.error(f"result type '{self.result.type}' does not match {declared}")
