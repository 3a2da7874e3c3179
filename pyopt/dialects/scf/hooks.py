"""The hooks of scf's sequential ops, apart from their classes so that they can be compiled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from pyopt.ir.attribute import Type
from pyopt.ir.attributes import UNIT_ATTR, DenseArrayAttr
from pyopt.ir.core import Operation, Region, Value, types_of
from pyopt.ir.types import i1, index
from pyopt.spec.kinds import I64_ARRAY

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


def parse_switch(p: Parser, state: OpState) -> None:
    """`%index -> f32 case 2 { ... } default { ... }`"""
    state.operands = [p.resolve(p.operand(), index)]
    state.add_attrs(p.attr_dict())
    state.result_types = p.types() if p.accept("->") else []
    cases: list[int] = []
    while p.accept("case"):
        cases.append(p.integer())
        state.add_region(p.region())
    state.set_attr("cases", DenseArrayAttr.get(cases))
    p.expect("default")
    state.regions = (p.terminated_region(state), *state.regions)


def print_switch(op: Operation, p: Printer) -> None:
    p.write(f" {p.name(op.operands[0])}{p.attr_dict(op.attrs, ('cases',))} ")
    if op.results:
        p.write(f"-> {p.types_of(op.results)} ")
    for number, case in enumerate(I64_ARRAY.unwrap(op.attrs["cases"])):
        p.newline()
        p.write(f"case {case} ")
        p.region(op.regions[number + 1], False)
    p.newline()
    p.write("default ")
    last = op.regions[0].entry.terminator
    p.region(op.regions[0], True, bool(last.operands or last.attrs))


def verify_switch(op: Operation) -> None:
    cases, count = I64_ARRAY.unwrap(op.attrs["cases"]), len(op.regions) - 1
    if count != len(cases):
        raise op.error(f"has {count} case regions but {len(cases)} case values")
    seen: set[int] = set()
    for case in cases:
        if case in seen:
            raise op.error(f"has duplicate case value: {case}")
        seen.add(case)
    for number, region in enumerate(op.regions):
        which = f"case region #{number - 1}" if number else "default region"
        _verify_case_yield(op, region.entry.terminator, which)


def _verify_case_yield(op: Operation, last: Operation, which: str) -> None:
    if last.info.name != "scf.yield":
        raise op.error(f"expected region to end with scf.yield, but got {last.info.name}")
    if len(last.operands) != len(op.results):
        counts = f"{len(op.results)} values, but {which} returns {len(last.operands)}"
        error = op.error(f"expected each region to return {counts}")
        raise error.note(last.loc, "see yield operation here")
    for result in op.results:
        found = last.operands[result.index].type
        if found is not result.type:
            wanted = f"result #{result.index} of each region to be '{result.type}'"
            raise op.error(f"expected {wanted}").note(last.loc, f"{which} returns '{found}' here")
