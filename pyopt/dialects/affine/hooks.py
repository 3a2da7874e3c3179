"""Parsing, printing and verifying the hottest ops, apart from their classes so as to be compiled."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from pyopt.dialects.affine.applied import (
    SYMBOL_IDENTITY,
    condition_of,
    loop_attrs,
    map_attrs,
    map_of,
    step_of,
)
from pyopt.dialects.affine.validity import verify_inputs, verify_no_dim_is_symbol
from pyopt.ir.affine_expr import CONSTANT
from pyopt.ir.affine_map import AffineMap, IntegerSet
from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Operation, Region, Value, parent_op, types_of
from pyopt.ir.shaped import MemRefType, VectorType, element_type
from pyopt.ir.types import index
from pyopt.parser.scanner import DIGIT
from pyopt.printer.templates import write_part_by_template
from pyopt.spec.declaration import declaration_of

if TYPE_CHECKING:
    from pyopt.parser.parser import Argument, OpState, Parser
    from pyopt.printer.printer import Printer


def write_extra_attrs(p: Printer, op: Operation, shown: int) -> None:
    """The attribute dictionary of an op whose syntax shows all its `shown` properties."""
    if len(op.attrs) > shown:
        p.write(p.attr_dict(op.attrs, declaration_of(op.info).inherent))


# `[%i + 1, symbol(%n)]`


class _Template:
    """A map's results as text, cut where the names of its operands go."""

    def __init__(self, map: AffineMap) -> None:
        marks = [f"|{position}|" for position in range(map.input_count)]
        symbols = [f"symbol({mark})" for mark in marks[map.dim_count :]]
        parts = ", ".join([result.format(marks, symbols) for result in map.results]).split("|")
        self.texts = parts[::2]
        self.positions = [int(part) for part in parts[1::2]]


_TEMPLATES: Final[dict[AffineMap, _Template]] = {}


def write_results(p: Printer, map: AffineMap, operands: list[Value], start: int) -> None:
    """The map's results, in terms of the operands from `start`."""
    template = _TEMPLATES.get(map)
    if template is None:
        template = _TEMPLATES[map] = _Template(map)
    texts = template.texts
    if texts[0]:
        p.write(texts[0])
    for number, position in enumerate(template.positions):
        p.write(p.name(operands[start + position]))
        if texts[number + 1]:
            p.write(texts[number + 1])


def write_element(p: Printer, op: Operation, position: int, map: AffineMap) -> None:
    """`%memref[subscripts]`, where the memref is the operand at `position`."""
    p.write(p.name(op.operands[position]))
    p.write("[")
    write_results(p, map, op.operands, position + 1)
    p.write("]")


def parse_element(p: Parser, state: OpState) -> AffineMap:
    state.operands.append(p.operand())
    return p.affine_subscripts(state.operands)


def parse_memref_type(p: Parser, state: OpState, position: int) -> MemRefType:
    """`attr_dict : type`, for the memref operand at `position`."""
    if p.char == 123:
        state.add_attrs(p.attr_dict())
    p.expect(":")
    start = p.position
    type = p.type()
    if not isinstance(type, MemRefType) or not type.ranked:
        expected = f"expected builtin.memref, but found '{type}'"
        raise p.op_error(f"invalid kind of type specified: {expected}", start)
    p.resolve(state.operands[position], type)
    return type


def write_memref_type(p: Printer, op: Operation, position: int, shown: int) -> None:
    write_extra_attrs(p, op, shown)
    p.write(" : ")
    p.write(p.text(op.operands[position].type))


def _parse_vector_type(p: Parser) -> Type:
    p.expect(",")
    start = p.position
    type = p.type()
    if not isinstance(type, VectorType):
        expected = f"expected builtin.vector, but found '{type}'"
        raise p.op_error(f"invalid kind of type specified: {expected}", start)
    return type


def _parse_read(p: Parser, state: OpState) -> MemRefType:
    state.attrs = map_attrs(parse_element(p, state))
    return parse_memref_type(p, state, 0)


def parse_load(p: Parser, state: OpState) -> None:
    state.result_types.append(_parse_read(p, state).element)


def parse_vector_load(p: Parser, state: OpState) -> None:
    _parse_read(p, state)
    state.result_types.append(_parse_vector_type(p))


def print_load(op: Operation, p: Printer) -> None:
    p.write(" ")
    write_element(p, op, 0, map_of(op))
    write_memref_type(p, op, 0, 1)


def _parse_write(p: Parser, state: OpState) -> MemRefType:
    state.operands.append(p.operand())
    p.expect(",")
    state.attrs = map_attrs(parse_element(p, state))
    return parse_memref_type(p, state, 1)


def parse_store(p: Parser, state: OpState) -> None:
    type = _parse_write(p, state)
    p.resolve(state.operands[0], type.element)


def parse_vector_store(p: Parser, state: OpState) -> None:
    _parse_write(p, state)
    p.resolve(state.operands[0], _parse_vector_type(p))


def print_store(op: Operation, p: Printer) -> None:
    p.write(" ")
    p.write(p.name(op.operands[0]))
    p.write(", ")
    write_element(p, op, 1, map_of(op))
    write_memref_type(p, op, 1, 1)


def check_subscript_counts(op: Operation, memref_position: int) -> None:
    map, type = map_of(op), op.operands[memref_position].type
    assert isinstance(type, MemRefType)
    if len(map.results) != len(type.shape):
        raise op.error("affine map num results must equal memref rank")
    if map.input_count != len(op.operands) - memref_position - 1:
        raise op.error("expects as many subscripts as affine map inputs")


def verify_load(op: Operation) -> None:
    if op.results[0].type is not element_type(op.operands[0].type):
        raise op.error("result type must match element type of memref")
    check_subscript_counts(op, 0)


def verify_store(op: Operation) -> None:
    if op.operands[0].type is not element_type(op.operands[1].type):
        raise op.error("value to store must have the same type as memref element type")
    check_subscript_counts(op, 1)


def verify_subscripts(op: Operation) -> None:
    map = map_of(op)
    verify_inputs(op, len(op.operands) - map.input_count, map.dim_count, map.input_count)


# `#map(%dims)[%symbols]`


def _parse_inputs(p: Parser, state: OpState) -> int:
    """Adds the dimensions and symbols to the operands, and returns how many are dimensions."""
    dims = p.resolve_all(p.operands_in("(", ")"), index)
    state.operands += dims
    if p.char == 91:
        state.operands += p.resolve_all(p.operands_in("[", "]"), index)
    return len(dims)


def _write_inputs(p: Printer, op: Operation, start: int, map: AffineMap) -> None:
    p.write("(")
    for position in range(map.input_count):
        if position == map.dim_count:
            p.write(")[")
        elif position:
            p.write(", ")
        p.write(p.name(op.operands[start + position]))
    p.write("]" if map.symbol_count else ")")


def _parse_map_op(p: Parser, state: OpState) -> int:
    start = p.position
    map = p.attribute()
    if not isinstance(map, AffineMap):
        raise p.op_error("invalid kind of attribute specified", start)
    state.attrs = map_attrs(map)
    dim_count = _parse_inputs(p, state)
    if p.char == 123:
        state.add_attrs(p.attr_dict())
    return dim_count


def parse_apply(p: Parser, state: OpState) -> None:
    dim_count = _parse_map_op(p, state)
    map = state.attrs["map"]
    assert isinstance(map, AffineMap)
    if map.dim_count != dim_count or map.input_count != len(state.operands):
        raise p.op_error("dimension or symbol index mismatch", state.position)
    state.result_types = [index] * len(map.results)


def parse_extremum(p: Parser, state: OpState) -> None:
    _parse_map_op(p, state)
    state.result_types.append(index)


def print_map_op(op: Operation, p: Printer) -> None:
    map = map_of(op)
    p.write(" ")
    p.write(p.text(map))
    _write_inputs(p, op, 0, map)
    write_extra_attrs(p, op, 1)


def verify_apply(op: Operation) -> None:
    verify_no_dim_is_symbol(op, map_of(op).dim_count)


# affine.for

_CONSTANT_BOUNDS: Final[dict[int, AffineMap]] = {}
_CONSTANT_LOOPS: Final[dict[str, dict[str, Attribute]]] = {}  # by text such as `= 0 to 8 `


def _constant_bound(value: int) -> AffineMap:
    map = _CONSTANT_BOUNDS.get(value)
    if map is None:
        map = _CONSTANT_BOUNDS[value] = AffineMap.constant(value)
    return map


def _parse_bound(p: Parser, state: OpState, combiner: str) -> AffineMap:
    """`4`, `%n`, `#map(%i)[%n]`, or `max #map(...)` for several results."""
    is_combined = p.accept(combiner)
    digits = p.skip_class(p.position, DIGIT) - p.position
    if 0 < digits < 19 and p.code_at(p.position + digits) == 32:
        return _constant_bound(p.integer())
    if p.char == 37:
        state.operands.append(p.resolve(p.operand(), index))
        if p.char == 44:
            raise p.op_error("expected only one loop bound operand", state.position)
        return SYMBOL_IDENTITY
    start = p.position
    map = p.attribute() if p.char == 35 else p.attribute_of_type(index)
    if isinstance(map, IntegerAttr):
        return _constant_bound(map.value)
    if not isinstance(map, AffineMap):
        raise p.op_error("expected valid affine map representation for loop bounds", state.position)
    _parse_counted_inputs(p, state, map, "affine map")
    if len(map.results) > 1 and not is_combined:
        side = "lower" if combiner == "max" else "upper"
        needs = f"with multiple results requires '{combiner}' prefix"
        raise p.op_error(f"{side} loop bound affine map {needs}", start)
    return map


def _parse_counted_inputs(p: Parser, state: OpState, map: AffineMap, noun: str) -> None:
    before = len(state.operands)
    if _parse_inputs(p, state) != map.dim_count:
        raise p.op_error(f"dim operand count and {noun} dim count must match", state.position)
    if len(state.operands) - before != map.input_count:
        raise p.op_error(f"symbol operand count and {noun} symbol count must match", state.position)


def _write_bound(p: Printer, op: Operation, start: int, map: AffineMap, combiner: str) -> None:
    if map is SYMBOL_IDENTITY:
        p.write(p.name(op.operands[start]))
    elif len(map.results) == 1 and not map.input_count and map.results[0].kind == CONSTANT:
        p.write(str(map.results[0].value))
    else:
        if len(map.results) != 1:
            p.write(combiner)
        p.write(p.text(map))
        _write_inputs(p, op, start, map)


def parse_for(p: Parser, state: OpState) -> None:
    arguments = [p.argument(index)]
    start = p.position
    header = p.text_before("{")
    attrs = _CONSTANT_LOOPS.get(header)
    if attrs is None:
        _parse_range(p, state, arguments)
        if p.position == start + len(header) and not state.operands and "#" not in header:
            _CONSTANT_LOOPS[header] = state.attrs
    else:
        state.attrs = attrs
        p.advance(start + len(header))
    state.add_region(p.terminated_region(state, arguments))
    if p.char == 123:
        state.add_attrs(p.attr_dict())


def _parse_range(p: Parser, state: OpState, arguments: list[Argument]) -> None:
    """`= 0 to %n step 2 iter_args(...) -> ...`"""
    p.expect("=")
    lower = _parse_bound(p, state, "max")
    p.expect("to", "between bounds")
    upper = _parse_bound(p, state, "min")
    step = 1
    if p.accept("step"):
        start = p.position
        given = p.attribute_of_type(index)
        if not isinstance(given, IntegerAttr):
            raise p.op_error("invalid kind of attribute specified", start)
        step = given.value
        if step < 0:
            message = "expected step to be representable as a positive signed integer"
            raise p.op_error(message, start)
    if p.accept("iter_args"):
        carried, inits = p.assignments()
        p.expect("->")
        state.result_types = p.result_types()
        if len(carried) != len(state.result_types):
            message = "mismatch between the number of loop-carried values and results"
            raise p.op_error(message, state.position)
        for position, argument in enumerate(carried):
            argument.type = state.result_types[position]
        arguments += carried
        state.operands += p.resolve_all(inits, state.result_types)
    state.attrs = loop_attrs(lower, upper, step, len(state.result_types))


def print_for(op: Operation, p: Printer) -> None:
    p.write(" ")
    p.write(p.argument(op.regions[0].blocks[0].args[0], None, False))
    if op.operands:
        _write_range(p, op)
    else:
        write_part_by_template(p, op, _write_range)
    p.region(op.regions[0], False, len(op.results) > 0)
    write_extra_attrs(p, op, 4)


def _write_range(p: Printer, op: Operation) -> None:
    lower = map_of(op, "lowerBoundMap")
    p.write(" = ")
    _write_bound(p, op, 0, lower, "max ")
    p.write(" to ")
    _write_bound(p, op, lower.input_count, map_of(op, "upperBoundMap"), "min ")
    step = step_of(op)
    if step != 1:
        p.write(f" step {step}")
    if op.results:
        args = op.regions[0].blocks[0].args
        skipped = len(op.operands) - len(args)
        pairs = [f"{p.name(arg)} = {p.name(op.operands[skipped + arg.index])}" for arg in args[1:]]
        p.write(f" iter_args({', '.join(pairs)}) -> ({p.types_of(op.results)})")
    p.write(" ")


def verify_bounds(op: Operation) -> None:
    if not op.operands:
        return
    lower, upper = map_of(op, "lowerBoundMap"), map_of(op, "upperBoundMap")
    verify_inputs(op, 0, lower.dim_count, lower.input_count)
    verify_inputs(op, lower.input_count, upper.dim_count, upper.input_count)


# affine.if and affine.yield


def parse_if(p: Parser, state: OpState) -> None:
    start = p.position
    condition = p.attribute()
    if not isinstance(condition, IntegerSet):
        raise p.op_error("invalid kind of attribute specified", start)
    state.set_attr("condition", condition)
    _parse_counted_inputs(p, state, condition.map, "integer set")
    state.result_types = p.optional_arrow_types()
    state.add_region(p.terminated_region(state))
    state.add_region(p.terminated_region(state) if p.accept("else") else Region())
    if p.char == 123:
        state.add_attrs(p.attr_dict())


def print_if(op: Operation, p: Printer) -> None:
    condition = condition_of(op)
    yields = len(op.results) > 0
    p.write(" ")
    p.write(p.text(condition))
    _write_inputs(p, op, 0, condition.map)
    p.write(p.optional_arrow_types(types_of(op.results)) + " " if yields else " ")
    p.region(op.regions[0], False, yields)
    if op.regions[1].blocks:
        p.write(" else ")
        p.region(op.regions[1], False, yields)
    write_extra_attrs(p, op, 1)


def verify_if(op: Operation) -> None:
    map = condition_of(op).map
    verify_inputs(op, 0, map.dim_count, map.input_count)


def verify_yield(op: Operation) -> None:
    parent = parent_op(op)
    if parent is None or parent.info.dialect != "affine":
        raise op.error("only terminates affine.if/for/parallel regions")
    if len(parent.results) != len(op.operands):
        raise op.error("parent of yield must have same number of results as the yield operands")
    for result in parent.results:
        if result.type is not op.operands[result.index].type:
            raise op.error("types mismatch between yield op and its parent")
