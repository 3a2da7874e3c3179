"""Reads an op's custom form by running the program of its `syntax` rule."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.core import Region, Value
from pyopt.spec import syntax
from pyopt.spec.constraints import Constraint
from pyopt.spec.declaration import Invalid, as_list
from pyopt.spec.fields import MANY, ONE, Field
from pyopt.spec.invariants import kind_mismatch, property_mismatch, type_mismatch
from pyopt.spec.syntax import Branch, Program, Step, program_of

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser


def parse_custom(p: Parser, state: OpState) -> None:
    program = program_of(state.declared)
    slots: list[Any] = [None] * program.slot_count
    _run(p, program.body, state, slots)
    _assemble(p, program, state, slots)


def _run(p: Parser, branch: Branch, state: OpState, slots: list[Any]) -> None:
    for step in branch.steps:
        code = step.code
        if code == syntax.LITERAL:
            p.expect(step.text)
        elif code == syntax.VALUE:
            slots[step.field.slot] = p.operand()
        elif code == syntax.TYPE:
            slots[step.field.slot + 1] = _type_in(p, step.field.constraint.family)
        elif code == syntax.ATTR_DICT:
            if step.text or p.char == 123:
                _attr_dict(p, state, step.text)
        elif code == syntax.CHOICE:
            chosen = _choose(p, step.branches)
            _run(p, step.branches[-1] if chosen is None else chosen, state, slots)
        elif code == syntax.VALUES:
            many = step.field.arity == MANY
            slots[step.field.slot] = p.operands() if many or p.char != 37 else [p.operand()]
        elif code == syntax.TYPES:
            if slots[step.field.slot] or p.starts_type():
                slots[step.field.slot + 1] = p.types() if step.field.arity == MANY else [p.type()]
        elif code == syntax.PROPERTY:
            prop = step.prop
            p.property_name = prop.key
            if prop.required or step.is_anchor or _starts(p, step):
                state.set_attr(prop.key, p.attribute() if step.qualified else prop.kind.parse(p))
        else:
            _run_rare(p, step, state, slots)


def _attr_dict(p: Parser, state: OpState, keyword: str) -> None:
    start = p.position
    attrs = p.attr_dict(keyword)
    if attrs:
        check_written_attrs(p, state, attrs, start)
        state.add_attrs(attrs)


def check_written_attrs(p: Parser, state: OpState, attrs: dict[str, Attribute], start: int) -> None:
    problem = kind_mismatch(attrs, state.declared)
    if problem:
        raise p.op_error(f"'{state.declared.info.name}' op {problem}", start)


def _type_in(p: Parser, family: Constraint | None) -> Type:
    start = p.position
    type = p.type()
    if family is not None and not family.accepts(type):
        raise p.wrong_kind_of_type(family.description, type, start)
    return type


def _run_rare(p: Parser, step: Step, state: OpState, slots: list[Any]) -> None:
    code = step.code
    if code == syntax.FUNCTION_TYPE:
        type = p.function_type()
        _store(step.arguments[0], list(type.inputs), state, slots)
        _store(step.arguments[1], list(type.results), state, slots)
    elif code == syntax.REGIONS:
        if step.field.arity == ONE:
            slots[step.field.slot] = p.terminated_region(state)
        elif p.peek("{"):
            slots[step.field.slot] = p.separated(lambda: p.terminated_region(state))
    elif code == syntax.SUCCESSORS:
        if step.field.arity == ONE:
            slots[step.field.slot] = p.successor()
        elif p.peek("^"):
            slots[step.field.slot] = p.separated(p.successor)
    elif code == syntax.DIRECTIVE:
        known = [
            _load(argument, state, slots) for argument in step.arguments if argument.is_reference
        ]
        parsed = step.directive.parse(p, *known)
        targets = [argument for argument in step.arguments if not argument.is_reference]
        for target, value in zip(targets, parsed, strict=True):
            _store(target, value, state, slots)
    else:
        remaining = step.branches.copy()
        while (chosen := _choose(p, step.branches)) is not None:
            if chosen not in remaining:
                once = "clause can appear at most once in the expansion of the oilist directive"
                raise p.op_error(f"`{chosen.steps[0].text}` {once}")
            remaining.remove(chosen)
            _run(p, chosen, state, slots)


def _choose(p: Parser, branches: list[Branch]) -> Branch | None:
    for branch in branches:
        if branch.steps and _starts(p, branch.steps[0]):
            return branch
    return None


def _starts(p: Parser, step: Step) -> bool:
    code = step.code
    if code == syntax.LITERAL:
        return p.peek(step.text)
    if code in (syntax.VALUE, syntax.VALUES):
        return p.char == 37
    if code in (syntax.TYPE, syntax.TYPES):
        return p.starts_type()
    if code == syntax.PROPERTY:
        return step.prop.kind.starts(p)
    if code == syntax.CHOICE:
        return _choose(p, step.branches) is not None
    return code == syntax.DIRECTIVE or p.peek("^" if code == syntax.SUCCESSORS else "{")


def _slot(step: Step) -> int:
    return step.field.slot + (step.code in (syntax.TYPE, syntax.TYPES))


def _load(step: Step, state: OpState, slots: list[Any]) -> Any:
    if step.code == syntax.PROPERTY:
        attr = state.attrs.get(step.prop.key)
        return None if attr is None else step.prop.kind.unwrap(attr)
    found = slots[_slot(step)]
    return as_list(found) if step.field.arity == MANY else (as_list(found) or [None])[0]


def _store(step: Step, value: Any, state: OpState, slots: list[Any]) -> None:
    if step.code == syntax.PROPERTY:
        attr = step.prop.attribute(value)
        if attr is not None:
            state.set_attr(step.prop.key, attr)
        return
    items = as_list(value)
    if step.field.arity == ONE and len(items) != 1 and step.code != syntax.REGIONS:
        raise Invalid(
            f"number of operands and types do not match: got 1 operands and {len(items)} types"
        )
    slots[_slot(step)] = items[0] if step.field.arity == ONE and items else items


def _assemble(p: Parser, program: Program, state: OpState, slots: list[Any]) -> None:
    declared = state.declared
    if program.lists_operands:
        _spread(declared.operands, as_list(slots[program.all_operands.slot]), slots, 0)
    if program.lists_operand_types:
        values = [value for field in declared.operands for value in as_list(slots[field.slot])]
        p.resolve_all(values, as_list(slots[program.all_operands.slot + 1]))
        for field in declared.operands:
            types = [value.type for value in as_list(slots[field.slot])]
            slots[field.slot + 1] = types[0] if field.arity == ONE else types
    if program.lists_result_types:
        _spread(declared.results, as_list(slots[program.all_results.slot + 1]), slots, 1)
    for inference in program.inferences:
        if inference.target.arity == ONE or inference.source or slots[inference.target.slot]:
            inference.run(slots)
    operands = state.operands
    for field in declared.operands:
        found, written = slots[field.slot], slots[field.slot + 1]
        if field.arity == ONE:
            operands.append(p.resolve(found, written))
        elif found or (isinstance(written, list) and written and not _is_inferred(program, field)):
            operands += p.resolve_all(found or [], written if written is not None else [])
    if declared.operand_segments:
        state.set_segments([len(as_list(slots[field.slot])) for field in declared.operands])
    if declared.infer_types is not None:
        _check_before_inference(p, state, slots)
    state.attrs = declared.gather_results(slots, operands, state.attrs, state.result_types)
    for field in declared.regions:
        for region in as_list(slots[field.slot]) or ([Region()] if field.arity == ONE else []):
            state.add_region(region)
    if declared.successors:
        blocks = [block for field in declared.successors for block in as_list(slots[field.slot])]
        state.successors = tuple(blocks)


def _is_inferred(program: Program, field: Field) -> bool:
    return any(step.target is field and step.derive is None for step in program.inferences)


def _spread(
    fields: list[Field], items: list[Value] | list[Type], slots: list[Any], offset: int
) -> None:
    """Share out a whole group among its fields; the first variadic one takes the surplus."""
    surplus = len(items) - len([field for field in fields if field.arity == ONE])
    if surplus < 0 or (surplus and all(field.arity == ONE for field in fields)):
        raise Invalid(
            f"expected {len(fields)} {'results' if offset else 'operands'}, but found {len(items)}"
        )
    start = 0
    for field in fields:
        if field.arity == ONE:
            slots[field.slot + offset] = items[start]
            start += 1
        else:
            slots[field.slot + offset] = items[start : start + surplus]
            start += surplus
            surplus = 0


def _check_before_inference(p: Parser, state: OpState, slots: list[Any]) -> None:
    """`infer_types` may rely on the declared constraints, as it can in the verifier."""
    declared = state.declared
    subject = f"'{declared.info.name}' op "
    position = 0
    for field in declared.operands:
        for value in as_list(slots[field.slot]):
            if not field.constraint.accepts(value.type):
                raise p.error(
                    subject + type_mismatch(field, "operand", position, value), state.position
                )
            position += 1
    problem = property_mismatch(state.attrs, declared)
    if problem:
        raise p.error(subject + problem, state.position)
