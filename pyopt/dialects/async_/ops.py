from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from pyopt.dialects import func
from pyopt.dialects.async_.types import (
    ASYNC_GROUP,
    ASYNC_TOKEN,
    ASYNC_VALUE,
    TOKEN,
    VALUE_OR_TOKEN,
    ValueType,
    payload_types,
)
from pyopt.ir import (
    Block,
    FunctionType,
    Operation,
    Region,
    SymbolRefAttr,
    SymbolTables,
    Type,
    Use,
    traits,
)
from pyopt.spec import interfaces
from pyopt.spec.constraints import INDEX
from pyopt.spec.fields import (
    BlockBody,
    Operand,
    Operands,
    OptionalProp,
    OptionalResult,
    Prop,
    Result,
    Results,
)
from pyopt.spec.function_syntax import parse_function, print_function, verify_not_public
from pyopt.spec.functions import FunctionLike
from pyopt.spec.interfaces import Edge, RegionBranch
from pyopt.spec.kinds import DICT_LIST, FLAT_SYMBOL_REF, STRING_ATTR, AttrOf
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Argument, OpState, Parser
    from pyopt.printer.printer import Printer

_EXIT = traits.PURE | traits.TERMINATOR | traits.RETURN_LIKE


class Execute(
    RegionBranch,
    name="async.execute",
    traits=traits.RECURSIVE_EFFECTS | traits.ALLOCATION_SCOPE | traits.SINGLE_BLOCK,
):
    """Runs its region once its dependencies and operands are ready, perhaps concurrently."""

    dependencies = Operands(ASYNC_TOKEN)
    body_operands = Operands(VALUE_OR_TOKEN)
    token = Result(ASYNC_TOKEN)
    body_results = Results(ASYNC_VALUE)
    body_region = BlockBody()
    implicit_terminator = "async.yield"

    @property
    def body(self) -> Block:
        return self.regions[0].blocks[0]

    def result_names(self) -> Sequence[str]:
        return "token", "bodyResults"

    def edges(self, source: Region | None) -> list[Edge]:
        if source is None:
            return [Edge(self.body_region, self.body.args)]
        return [Edge(None, self.body_results)]

    def entry_uses(self, edge: Edge) -> list[Use]:
        return self.uses_of("body_operands")

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        tokens = p.resolve_all(p.operands_in("[", "]"), TOKEN) if p.peek("[") else []
        state.operands = tokens.copy()

        def unwrapped() -> Argument:
            value = p.operand()
            p.expect("as")
            start = p.position
            argument = p.argument()
            state.operands.append(p.resolve(value, argument.type))
            if not isinstance(argument.type, ValueType):
                raise p.op_error(f"expected an async value type, but got '{argument.type}'", start)
            argument.type = argument.type.payload
            return argument

        arguments = p.delimited("(", unwrapped, ")") if p.peek("(") else []
        state.set_segments([len(tokens), len(arguments)])
        state.result_types = [TOKEN, *p.optional_arrow_types()]
        state.add_attrs(p.attr_dict("attributes"))
        state.add_region(p.terminated_region(state, arguments))

    def print(self, p: Printer) -> None:
        if self.dependencies:
            p.write(f" [{p.names(self.dependencies)}]")
        pairs = zip(self.body_operands, self.body.args, strict=True)
        unwrapped = [
            f"{p.name(value)} as {p.name(arg)}: {p.text(value.type)}" for value, arg in pairs
        ]
        if unwrapped:
            p.write(f" ({', '.join(unwrapped)})")
        p.write(p.optional_arrow_types(self.result_types[1:]))
        p.write(p.attr_dict(self.attrs, ("operandSegmentSizes",), "attributes") + " ")
        p.region(self.body_region, entry_args=False)

    def can_transfer(self, sent: Type, received: Type) -> bool:
        """Values are unwrapped on the way in, and wrapped on the way out."""
        return sent is ValueType(received) or received is ValueType(sent)


class Yield(Op, name="async.yield", traits=_EXIT):
    """Gives the values of an async.execute."""

    values = Operands()
    parents = ("async.execute",)
    syntax = '[values ":" type{values}] attr_dict'


class Func(FunctionLike, name="async.func"):
    """A function that may suspend. It returns async values, after an optional token."""

    function_type = Prop(AttrOf(FunctionType, "type attribute of function type"))
    sym_visibility = OptionalProp(STRING_ATTR)
    default_dialect = "async"
    parse = staticmethod(parse_function)
    print = print_function

    def verify(self) -> None:
        verify_not_public(self)
        if not self.output_types:
            raise self.error("result is expected to be at least of size 1, but got 0")
        for position, type in enumerate(self.output_types):
            if not VALUE_OR_TOKEN.accepts(type):
                raise self.error(
                    f"result type must be {VALUE_OR_TOKEN.description}, but got '{type}'"
                )
            if type is TOKEN and position:
                first = f"is expected to appear as the 1st return value, but got {position + 1}"
                raise self.error(f" results' (optional) async token type {first}")


class Call(interfaces.Call, name="async.call"):
    """Starts an async.func."""

    callee = Prop(FLAT_SYMBOL_REF)
    arguments = Operands()
    outputs = Results(VALUE_OR_TOKEN)
    arg_attrs = OptionalProp(DICT_LIST)
    res_attrs = OptionalProp(DICT_LIST)
    syntax = func.Call.syntax

    @property
    def call_target(self) -> SymbolRefAttr:
        return SymbolRefAttr.get(self.callee)

    def verify_symbols(self, tables: SymbolTables) -> None:
        function = tables.lookup(self, self.callee)
        if not isinstance(function, Func):
            raise self.error(f"'{self.callee}' does not reference a valid async function")
        func.verify_call(self, function)


class Return(Op, name="async.return", traits=_EXIT):
    """Makes the results of an async.func ready."""

    values = Operands()
    parents = ("async.func",)
    syntax = 'attr_dict [values ":" type{values}]'

    def verify(self) -> None:
        if self.operand_types != payload_types(cast("Func", self.parent).output_types):
            raise self.error("operand types do not match the types returned from the parent FuncOp")


def _parse_awaited(p: Parser) -> tuple[Type, list[Type]]:
    type = p.type()
    return type, payload_types([type])


def _print_awaited(p: Printer, op: Operation, type: Type, result: Type | None) -> None:
    p.write(p.text(type))


class Await(Op, name="async.await"):
    """Blocks until a token or a value is ready, and gives the value."""

    operand = Operand(VALUE_OR_TOKEN)
    result = OptionalResult()
    awaited = Directive(_parse_awaited, _print_awaited)
    syntax = 'operand ":" awaited{type{operand}, type{result}} attr_dict'

    def verify_types(self) -> None:
        wanted = payload_types(self.operand_types)
        if self.results and not wanted:
            raise self.error("awaiting on a token must have empty result")
        if self.result_types != wanted:
            given = self.result_types[0] if self.results else "none"
            raise self.error(f"result type '{given}' does not match async value type '{wanted[0]}'")


class GroupCreation(Op):
    size = Operand(INDEX)
    result = Result(ASYNC_GROUP)
    syntax = 'size ":" type{result} attr_dict'


class CreateGroup(GroupCreation, name="async.create_group", traits=traits.PURE):
    """An empty group, for `size` members."""


class GroupAddition(Op):
    operand = Operand(VALUE_OR_TOKEN)
    group = Operand(ASYNC_GROUP)
    rank = Result(INDEX)


class AddToGroup(GroupAddition, name="async.add_to_group"):
    """Adds a member, and gives its position in the group."""

    syntax = 'operand "," group ":" type{operand} attr_dict'


class AwaitAll(Op, name="async.await_all"):
    """Blocks until every member of a group is ready."""

    operand = Operand(ASYNC_GROUP)
    syntax = "operand attr_dict"
