"""The custom forms of linalg.generic and the named ops, as plain functions that can be compiled."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from pyopt.dialects.linalg.attributes import MEMOIZED_MAPS, IteratorType
from pyopt.dialects.linalg.payload import input_count, scalar_type
from pyopt.ir.affine_map import AffineMap
from pyopt.ir.attribute import Attribute
from pyopt.ir.attributes import ArrayAttr, DictAttr, StringAttr
from pyopt.ir.clone import clone_region
from pyopt.ir.core import Operation, OpInfo, Region, Value, types_of
from pyopt.ir.op_attrs import with_attr
from pyopt.parser.custom import check_written_attrs
from pyopt.parser.generic import set_properties
from pyopt.spec.declaration import Invalid, segment_sizes, with_segments
from pyopt.spec.fields import OPERAND

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_SEGMENTS: Final = "operandSegmentSizes"
_HEADER: Final = ("doc", "indexing_maps", "iterator_types", "library_call")
_NOT_IN_GENERIC: Final = frozenset([*_HEADER, _SEGMENTS])
_NOT_IN_NAMED: Final = frozenset([_SEGMENTS, MEMOIZED_MAPS, "indexing_maps"])
_NOT_IN_ELEMENTWISE: Final = _NOT_IN_NAMED | {"kind"}

_BODIES: Final[dict[object, Region]] = {}
_GENERIC_ATTRS: Final[dict[DictAttr, dict[str, Attribute]]] = {}
_HEADERS: Final[dict[object, DictAttr]] = {}


def implied_body(info: OpInfo, operands: list[Value], attrs: dict[str, Attribute]) -> Region:
    """The body of a named op. It is built once for each combination of types, and then copied."""
    types = [scalar_type(value.type) for value in operands]
    key = (info, attrs.get("cast"), attrs.get("kind"), tuple(types))
    template = _BODIES.get(key)
    if template is None:
        template = _BODIES[key] = info.cls.build_body(types, attrs)
    body = Region()
    clone_region(template, body, {})
    return body


def _parse_group(p: Parser, keyword: str) -> list[Value]:
    if not p.accept(keyword):
        return []
    p.expect("(")
    return p.closed_operands()


def parse_ins_outs(p: Parser, state: OpState) -> int:
    """`{attrs} ins(%a : f32) outs(%b : memref<f32>)`. Returns the number of inputs."""
    properties = None
    if p.char == 60:
        p.expect("<")
        properties = p.dictionary().entries
        p.expect(">")
    start = p.position
    attrs = p.attr_dict()
    if attrs:
        check_written_attrs(p, state, attrs, start)
        state.add_attrs(attrs)
    inputs, outputs = _parse_group(p, "ins"), _parse_group(p, "outs")
    state.operands = inputs + outputs
    if properties is not None:
        if state.declared.operand_segments:
            properties = with_segments(properties, OPERAND, [len(inputs), len(outputs)])
        set_properties(p, state, DictAttr.get(properties))
    return len(inputs)


def _parse_segments(p: Parser, state: OpState) -> None:
    inputs = parse_ins_outs(p, state)
    sizes = segment_sizes([inputs, len(state.operands) - inputs])
    state.attrs = with_attr(state.attrs, _SEGMENTS, sizes)


def _write_group(p: Printer, opener: str, op: Operation, start: int, end: int) -> None:
    if start < end:
        for position in range(start, end):
            p.write(opener if position == start else ", ")
            p.write(p.name(op.operands[position]))
        for position in range(start, end):
            p.write(" : " if position == start else ", ")
            p.write(p.text(op.operands[position].type))
        p.write(")")


def write_ins_outs(p: Printer, op: Operation) -> None:
    count = input_count(op)
    _write_group(p, " ins(", op, 0, count)
    _write_group(p, " outs(", op, count, len(op.operands))


def parse_named(p: Parser, state: OpState) -> None:
    start = p.position
    _parse_segments(p, state)
    state.add_attrs(p.attr_dict())
    state.result_types = p.optional_arrow_types()
    info = state.declared.info
    cls: Any = info.cls
    wanted: int = cls.operand_count(state.attrs)
    if wanted != len(state.operands):
        counts = f"expects {wanted} args, got {len(state.operands)}"
        raise p.op_error(f"[parseNamedStructuredOpRegion] ods-gen generated region {counts}")
    try:
        state.add_region(implied_body(info, state.operands, state.attrs))
    except Invalid as invalid:
        raise p.op_error(str(invalid), start) from None


def print_named(op: Operation, p: Printer) -> None:
    is_elementwise = op.info.name == "linalg.elementwise"
    p.write(p.attr_dict(op.attrs, _NOT_IN_ELEMENTWISE if is_elementwise else _NOT_IN_NAMED))
    write_ins_outs(p, op)
    p.write(p.optional_arrow_types(types_of(op.results)))


def _parse_map(p: Parser) -> Attribute:
    map = p.attribute()
    if not isinstance(map, AffineMap):
        raise p.op_error("expected affine map attribute")
    return map


def parse_indexing_maps(p: Parser, state: OpState) -> ArrayAttr | None:
    """An optional `indexing_maps = [...]`."""
    if not p.accept("indexing_maps"):
        return None
    p.expect("=")
    checks_at_end = state.declared.info.name in ("linalg.matmul", "linalg.contract")
    maps = p.delimited("[", p.attribute if checks_at_end else lambda: _parse_map(p), "]")
    if not all(isinstance(map, AffineMap) for map in maps):
        raise p.op_error("element of indexing_maps array is not an affine_map")
    return ArrayAttr.get(maps)


def parse_generic_op(p: Parser, state: OpState) -> None:
    start = p.position
    header = p.dictionary() if p.char == 123 else p.attribute()
    if not isinstance(header, DictAttr):
        raise p.op_error("invalid kind of attribute specified", start)
    attrs = _GENERIC_ATTRS.get(header)
    if attrs is None:
        attrs = _GENERIC_ATTRS[header] = _read_header(p, header, start)
    state.attrs = attrs
    _parse_segments(p, state)
    if p.accept("attrs"):
        p.expect("=")
        state.add_attrs(p.attr_dict())
    state.add_region(p.region())
    state.result_types = p.optional_arrow_types()


def _read_header(p: Parser, header: DictAttr, start: int) -> dict[str, Attribute]:
    """The header spells iterator types as strings."""
    names = header.entries.get("iterator_types")
    if not isinstance(names, ArrayAttr):
        raise p.op_error('expected "iterator_types" array attribute', start)
    iterators: list[Attribute] = []
    for name in names.items:
        case = name.value if isinstance(name, StringAttr) else str(name)
        if case not in IteratorType.cases:
            raise p.op_error(f"unexpected iterator_type ({case})")
        iterators.append(IteratorType(case))
    return with_attr(header.entries, "iterator_types", ArrayAttr.get(iterators))


def _header_of(attrs: dict[str, Attribute]) -> DictAttr:
    key: object = attrs["indexing_maps"], attrs["iterator_types"]
    if len(attrs) > 3:
        key = tuple([attrs.get(name) for name in _HEADER])
    header = _HEADERS.get(key)
    if header is None:
        entries: dict[str, Attribute] = {name: attrs[name] for name in _HEADER if name in attrs}
        iterators: Any = entries["iterator_types"]
        names: list[Attribute] = [StringAttr.get(item.value) for item in iterators.items]
        entries["iterator_types"] = ArrayAttr.get(names)
        header = _HEADERS[key] = DictAttr.get(entries)
    return header


def print_generic_op(op: Operation, p: Printer) -> None:
    p.write(" ")
    p.write(p.text(_header_of(op.attrs)))
    write_ins_outs(p, op)
    if len(op.attrs) > 3:
        others = p.attr_dict(op.attrs, _NOT_IN_GENERIC)
        p.write(others and " attrs = " + others)
    if op.regions[0].blocks:
        p.write(" ")
        p.region(op.regions[0])
    p.write(p.optional_arrow_types(types_of(op.results)))
