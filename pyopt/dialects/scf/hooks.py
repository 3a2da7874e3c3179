"""The hooks of scf.for, scf.if and scf.while, apart from their classes so that they can be compiled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from pyopt.ir.attribute import Type
from pyopt.ir.attributes import UNIT_ATTR
from pyopt.ir.core import Operation, Region, Value, types_of
from pyopt.ir.types import i1, index

if TYPE_CHECKING:
    from pyopt.parser.parser import Argument, OpState, Parser
    from pyopt.printer.printer import Printer

CARRIED_MISMATCH: Final = "mismatch in number of loop-carried values and defined values"
_UNSIGNED: Final = "unsignedCmp"


def format_assignments(p: Printer, args: Sequence[Value], values: Sequence[Value]) -> str:
    """`(%a = %x, %b = %y)`"""
    pairs = [f"{p.name(args[i])} = {p.name(values[i])}" for i in range(len(values))]
    return f"({', '.join(pairs)})"


def give_types(arguments: list[Argument], types: Sequence[Type]) -> None:
    for position in range(len(arguments)):
        arguments[position].type = types[position]


def _print_attrs(op: Operation, p: Printer) -> None:
    if op.attrs:
        p.write(p.attr_dict(op.attrs, (_UNSIGNED,)))


def parse_for(p: Parser, state: OpState) -> None:
    """`unsigned %i = %lb to %ub step %s iter_args(%a = %x) -> (f32) : i32 { ... }`"""
    if p.accept("unsigned"):
        state.set_attr(_UNSIGNED, UNIT_ATTR)
    variable = p.argument(index)
    p.expect("=")
    lower = p.operand()
    p.expect("to")
    upper = p.operand()
    p.expect("step")
    bounds = [lower, upper, p.operand()]
    carried: list[Argument] = []
    inits: list[Value] = []
    if p.accept("iter_args"):
        carried, inits = p.assignments()
        p.expect("->")
        state.result_types = p.result_types()
        if len(carried) != len(state.result_types):
            raise p.op_error(CARRIED_MISMATCH, state.position)
        give_types(carried, state.result_types)
    if p.accept(":"):
        variable.type = p.type()
    state.operands = p.resolve_all(bounds, variable.type) + p.resolve_all(inits, state.result_types)
    state.add_region(p.terminated_region(state, [variable, *carried]))
    state.add_attrs(p.attr_dict())


def print_for(op: Operation, p: Printer) -> None:
    operands = op.operands
    args = op.regions[0].blocks[0].args
    if _UNSIGNED in op.attrs:
        p.write(" unsigned")
    bounds = f"{p.name(operands[0])} to {p.name(operands[1])} step {p.name(operands[2])}"
    p.write(f" {p.name(args[0])} = {bounds} ")
    if op.results:
        assignments = format_assignments(p, args[1:], operands[3:])
        p.write(f"iter_args{assignments} -> ({p.types_of(op.results)}) ")
    if args[0].type is not index:
        p.write(f" : {p.text(args[0].type)} ")
    p.region(op.regions[0], False, len(op.results) > 0)
    _print_attrs(op, p)


def parse_if(p: Parser, state: OpState) -> None:
    """`%condition -> (f32) { ... } else { ... }`"""
    state.operands = [p.resolve(p.operand(), i1)]
    state.result_types = p.optional_arrow_types()
    state.add_region(p.terminated_region(state))
    state.add_region(p.terminated_region(state) if p.accept("else") else Region())
    state.add_attrs(p.attr_dict())


def print_if(op: Operation, p: Printer) -> None:
    yields = len(op.results) > 0
    p.write(f" {p.name(op.operands[0])} ")
    if yields:
        p.write(f"-> ({p.types_of(op.results)}) ")
    p.region(op.regions[0], False, yields)
    if op.regions[1].blocks:
        p.write(" else ")
        p.region(op.regions[1], False, yields)
    _print_attrs(op, p)


def verify_if(op: Operation) -> None:
    if op.results and not op.regions[1].blocks:
        raise op.error("must have an else block if defining values")


def parse_while(p: Parser, state: OpState) -> None:
    """`(%a = %x) : (f32) -> f32 { ... } do { ... } attributes {...}`"""
    arguments: list[Argument] = []
    inits: list[Value] = []
    if p.peek("("):
        arguments, inits = p.assignments()
    start = p.position
    p.expect(":")
    type = p.function_type()
    if len(type.inputs) != len(inits):
        counts = f"(expected {len(inits)} got {len(type.inputs)})"
        raise p.op_error(f"expected as many input types as operands {counts}", start)
    give_types(arguments, type.inputs)
    state.operands = p.resolve_all(inits, type.inputs)
    state.result_types = list(type.results)
    state.add_region(p.region(arguments))
    p.expect("do")
    state.add_region(p.region())
    state.add_attrs(p.attr_dict("attributes"))


def print_while(op: Operation, p: Printer) -> None:
    if op.operands:
        p.write(" " + format_assignments(p, op.regions[0].args, op.operands))
    p.write(f" : {p.function_type(types_of(op.operands), types_of(op.results))} ")
    p.region(op.regions[0], False)
    p.write(" do ")
    p.region(op.regions[1])
    p.write(p.attr_dict(op.attrs, (), "attributes"))
