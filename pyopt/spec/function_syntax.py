"""The custom form and the checks that function-like ops share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final, cast

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import ArrayAttr, DictAttr, StringAttr, format_symbol
from pyopt.ir.core import NO_ATTRS, Operation, Region, parent_op
from pyopt.ir.symbols import symbol_name, symbol_visibility
from pyopt.ir.types import FunctionType

if TYPE_CHECKING:
    from pyopt.parser.parser import Argument, OpState, Parser
    from pyopt.printer.printer import Printer

SIGNATURE_ATTRS: Final = frozenset(["sym_name", "function_type", "arg_attrs", "res_attrs"])
_FUNC_ATTRS: Final = SIGNATURE_ATTRS | {"sym_visibility"}


class Signature:
    """`arguments` is empty when the inputs are written as bare types."""

    def __init__(self) -> None:
        self.arguments: list[Argument] = []
        self.inputs: list[Type] = []
        self.results: list[Type] = []
        self.is_variadic = False


def parse_signature(p: Parser, state: OpState, allow_variadic: bool = False) -> Signature:
    """`(%a: i32 {attrs}, ...) -> (f32 {attrs})`. Sets `arg_attrs` and `res_attrs` on `state`."""
    signature = Signature()
    input_attrs: list[dict[str, Attribute]] = []
    p.expect("(")
    while not p.peek(")") and (not signature.inputs or p.accept(",")):
        if allow_variadic and p.accept("..."):
            signature.is_variadic = True
            if p.peek(","):
                raise p.op_error("variadic arguments must be in the end of the argument list")
            break
        if p.char == 37:
            if len(signature.arguments) != len(signature.inputs):
                raise p.op_error("expected type instead of SSA identifier")
            argument = p.argument(None, True)
            signature.arguments.append(argument)
            signature.inputs.append(argument.type)
            input_attrs.append(argument.attrs)
        elif signature.arguments:
            raise p.op_error("expected SSA identifier")
        else:
            signature.inputs.append(p.type())
            input_attrs.append(p.attr_dict())
            p.trailing_location()
    p.expect(")")
    _set_attr_list(state, "arg_attrs", input_attrs)
    if p.accept("->"):
        signature.results = parse_results(p, state)
    return signature


def parse_results(p: Parser, state: OpState) -> list[Type]:
    """What follows `->`. Sets `res_attrs` on `state`."""
    if not p.accept("("):
        return [p.type()]
    types: list[Type] = []
    attrs: list[dict[str, Attribute]] = []
    while not p.peek(")") and (not types or p.accept(",")):
        types.append(p.type())
        attrs.append(p.attr_dict())
    p.expect(")")
    _set_attr_list(state, "res_attrs", attrs)
    return types


def _set_attr_list(state: OpState, name: str, dictionaries: list[dict[str, Attribute]]) -> None:
    if any(dictionaries):
        state.set_attr(name, ArrayAttr.get([DictAttr.get(entries) for entries in dictionaries]))


def is_at_body(p: Parser) -> bool:
    return p.peek("{") and not p.stops_at_body


def parse_optional_body(p: Parser, state: OpState, arguments: list[Argument]) -> None:
    if not is_at_body(p):
        state.add_region(Region())
        return
    start = p.position
    body = p.region(arguments)
    if not body.blocks:
        raise p.op_error("expected non-empty function body", start)
    state.add_region(body)


def parse_function(p: Parser, state: OpState) -> None:
    """`private @name(...) -> ... attributes {...} {...}`"""
    if p.peek("private") or p.peek("public") or p.peek("nested"):
        state.set_attr("sym_visibility", StringAttr.get(p.keyword()))
    state.set_attr("sym_name", StringAttr.get(p.symbol_name()))
    signature = parse_signature(p, state)
    state.set_attr("function_type", FunctionType.get(signature.inputs, signature.results))
    start = p.position
    attrs = p.attr_dict("attributes")
    for name in attrs:
        if name in ("sym_visibility", "sym_name", "function_type"):
            explicit = "should not be specified in the explicit attribute dictionary"
            raise p.op_error(f"'{name}' is an inferred attribute and {explicit}", start)
    state.add_attrs(attrs)
    parse_optional_body(p, state, signature.arguments)


def _attrs_at(op: Operation, name: str, position: int) -> dict[str, Attribute]:
    listed = op.attrs.get(name)
    return (
        cast("DictAttr", listed.items[position]).entries
        if isinstance(listed, ArrayAttr)
        else NO_ATTRS
    )


def format_signature(
    p: Printer,
    op: Operation,
    inputs: Sequence[Type],
    results: Sequence[Type],
    variadic: bool = False,
) -> str:
    args = op.regions[0].args if op.regions else []
    parts: list[str] = []
    for position in range(len(inputs)):
        attrs = _attrs_at(op, "arg_attrs", position)
        if args:
            parts.append(p.argument(args[position], attrs))
        else:
            parts.append(p.text(inputs[position]) + p.attr_dict(attrs))
    if variadic:
        parts.append("...")
    return f"({', '.join(parts)}){' -> ' + format_results(p, op, results) if results else ''}"


def format_results(p: Printer, op: Operation, results: Sequence[Type]) -> str:
    attrs = [_attrs_at(op, "res_attrs", position) for position in range(len(results))]
    if not any(attrs):
        return p.result_types(results)
    return f"({', '.join([p.text(t) + p.attr_dict(attrs[i]) for i, t in enumerate(results)])})"


def print_optional_body(p: Printer, op: Operation) -> None:
    if op.regions[0].blocks:
        p.write(" ")
        p.region(op.regions[0], False)


def print_function(op: Operation, p: Printer) -> None:
    type = cast("FunctionType", op.attrs["function_type"])
    p.write(f" {symbol_visibility(op)} " if "sym_visibility" in op.attrs else " ")
    p.write(format_symbol(symbol_name(op) or ""))
    p.write(format_signature(p, op, type.inputs, type.results))
    p.write(p.attr_dict(op.attrs, _FUNC_ATTRS, "attributes"))
    print_optional_body(p, op)


def verify_entry_block(op: Operation) -> None:
    if not op.regions[0].blocks:
        return
    type = op.attrs["function_type"]
    inputs: tuple[Type, ...]
    inputs = type.inputs if isinstance(type, FunctionType) else tuple(cast("Any", op).input_types)
    args = op.regions[0].blocks[0].args
    if len(args) != len(inputs):
        raise op.error(f"entry block must have {len(inputs)} arguments to match function signature")
    for position in range(len(inputs)):
        if args[position].type is not inputs[position]:
            which = f"type of entry block argument #{position}('{args[position].type}')"
            signature = f"the corresponding argument in function signature('{inputs[position]}')"
            raise op.error(f"{which} must match the type of {signature}")


def verify_not_public(op: Operation) -> None:
    """Of a function that may be a declaration."""
    if not op.regions[0].blocks and symbol_visibility(op) == "public":
        raise op.error("symbol declaration cannot have public visibility")


def verify_return(op: Operation) -> None:
    function = parent_op(op)
    assert function is not None
    results = cast("FunctionType", function.attrs["function_type"]).results
    if len(op.operands) != len(results):
        returns = f"enclosing function (@{symbol_name(function)}) returns {len(results)}"
        raise op.error(f"has {len(op.operands)} operands, but {returns}")
    for position, value in enumerate(op.operands):
        if value.type is not results[position]:
            operand = f"type of return operand {position} ('{value.type}')"
            result = f"function result type ('{results[position]}')"
            raise op.plain_error(
                f"{operand} doesn't match {result} in function @{symbol_name(function)}"
            )
