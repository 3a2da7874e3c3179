"""Reads an op in the generic form: `"dialect.name"(%a)[^b] <{...}> ({...}) {...} : (i32) -> ()`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.ir.attribute import Attribute
from pyopt.ir.attributes import DenseArrayAttr, DictAttr
from pyopt.ir.core import OpInfo
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.traits import TERMINATOR, UNREGISTERED
from pyopt.ir.types import FunctionType, i32
from pyopt.spec.declaration import RAW_PROPERTIES, Declaration, declaration_of, segment_sizes
from pyopt.spec.fields import Field
from pyopt.spec.op import unregistered_op
from pyopt.spec.registry import OPS, dialect_modules, find_op, missing_dialect

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser


def parse_generic(p: Parser) -> OpState:
    start = p.position
    name = p.string()
    if not name:
        raise p.error("empty operation name is invalid", start)
    if "\0" in name:
        raise p.error("null character not allowed in operation name", start)
    info = OPS.get(name) or _find(p, name, start)
    state = p.new_state(declaration_of(info), start)
    p.expect("(", "to start operand list")
    operands = p.operands()
    p.expect(")", "to end operand list")
    if p.peek("["):
        if not info.traits & (TERMINATOR | UNREGISTERED):
            raise p.error("successors in non-terminator")
        state.successors = tuple(p.delimited("[", p.successor, "]"))
        if not state.successors:
            raise p.error("expected list element", p.token_end - 1)
    properties: Attribute | None = None
    if p.accept("<"):
        properties = p.attribute()
        set_properties(p, state, properties)
        p.expect(">", "to close properties")
    if p.accept("("):
        state.regions = tuple(p.separated(p.region))
        p.expect(")", "to end region list")
    attrs = p.attr_dict()
    state.add_attrs(attrs)
    if attrs and properties is not None and not state.declared.inherent.isdisjoint(attrs):
        set_properties(p, state, properties)  # where both give one, they win
    if state.declared.operand_segments:
        _default_segments(state, state.declared.operands)
    if state.declared.result_segments:
        _default_segments(state, state.declared.results)
    p.expect(":", "followed by operation type")
    type_position = p.position
    type = p.type()
    if not isinstance(type, FunctionType):
        raise p.error("expected function type", type_position)
    if len(operands) != len(type.inputs):
        wanted = f"{len(operands)} operand type{'' if len(operands) == 1 else 's'}"
        raise p.error(f"expected {wanted} but had {len(type.inputs)}", type_position)
    state.operands = p.resolve_all(operands, type.inputs)
    state.result_types = list(type.results)
    return state


def _default_segments(state: OpState, fields: list[Field]) -> None:
    """Sizes that are left out are all zero."""
    if fields[0].segments not in state.attrs:
        state.set_attr(fields[0].segments, segment_sizes([0] * len(fields)))


def _find(p: Parser, name: str, start: int) -> OpInfo:
    info = find_op(name)
    if info is not None:
        return info
    dialect, _, own_name = name.partition(".")
    if own_name and dialect in dialect_modules() and not missing_dialect(dialect):
        where = f"found in dialect ('{dialect}') that does not allow unknown operations"
        raise p.error(f"unregistered operation '{name}' {where}", start).hint(suggestion(name, OPS))
    if not p.allow_unregistered:
        message = (
            "operation being parsed with an unregistered dialect. If this is intended, please use"
            " -allow-unregistered-dialect with the MLIR tool used"
        )
        raise p.error(message).hint(missing_dialect(dialect))
    return unregistered_op(name)


def set_properties(p: Parser, state: OpState, properties: Attribute) -> None:
    declared = state.declared
    if declared.info.traits & UNREGISTERED:
        state.set_attr(RAW_PROPERTIES, properties)
        return
    if not isinstance(properties, DictAttr):
        problem = "expected DictionaryAttr to set properties"
    else:
        entries = properties.entries
        problem = "" if properties is declared.storable else _storage_problem(declared, entries)
        if not problem:
            declared.storable = properties
            if not declared.inherent.issuperset(entries):  # mlir-opt drops the others too
                entries = {key: attr for key, attr in entries.items() if key in declared.inherent}
            state.add_attrs(entries)
            return
        kinds = {prop.key: prop.kind for prop in declared.props.values()}
        converted = {k: kinds[k].converted(a) if k in kinds else a for k, a in entries.items()}
        if converted != entries:
            set_properties(p, state, DictAttr.get(converted))
            return
    message = f"invalid properties {properties} for op {declared.info.name}: {problem}"
    raise p.error(message, state.position)


def _storage_problem(declared: Declaration, entries: dict[str, Attribute]) -> str:
    """Why the op cannot hold these properties, or ""."""
    if entries and not declared.inherent:
        return f"it has no property `{min(entries)}`"
    wrong = [
        prop.key
        for prop in declared.props.values()
        if prop.key in entries and not prop.kind.can_store(entries[prop.key])
    ]
    if wrong:
        return f"Invalid attribute `{min(wrong)}` in property conversion: {entries[min(wrong)]}"
    for fields in declared.operands, declared.results:
        sizes = entries.get(fields[0].segments) if fields and fields[0].segments else None
        if sizes is None:
            continue
        if not isinstance(sizes, DenseArrayAttr) or sizes.element is not i32:
            return "expected DenseI32ArrayAttr for key `value`"
        if len(sizes.values) != len(fields):
            return f"size mismatch in attribute conversion: {len(sizes.values)} vs {len(fields)}"
    return ""
