"""The checks that follow from an op's fields and traits."""

from __future__ import annotations

from typing import Any, Final, cast

from pyopt.ir import traits
from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import DenseArrayAttr
from pyopt.ir.core import Operation, Use, Value, parent_op, types_of
from pyopt.ir.diagnostics import IRError
from pyopt.ir.shaped import (
    MemRefType,
    ShapedType,
    TensorType,
    VectorType,
    compatible_types,
    element_type,
)
from pyopt.ir.symbols import symbol_name, symbol_visibility
from pyopt.ir.types import i32
from pyopt.spec.constraints import TypeCondition
from pyopt.spec.declaration import Declaration, Invalid, as_list, declaration_of
from pyopt.spec.fields import (
    MANY,
    ONE,
    OPTIONAL,
    BlockBodies,
    BlockBody,
    Field,
    OptionalBlockBody,
)
from pyopt.spec.registry import attribute_hook

_VISIBILITIES: Final = ("public", "private", "nested")
_TYPE_TRAITS: Final = (
    traits.SAME_OPERAND_TYPE
    | traits.SAME_TYPE
    | traits.SAME_ELEMENT_TYPE
    | traits.SAME_SHAPE
    | traits.ELEMENTWISE
)
_NOT_INFERRED: Final = "failed to infer returned types"


def check_signature(op: Operation, declared: Declaration) -> None:
    """What the declaration asks of the op's types, attributes and counts."""
    _check_count(op, declared.regions, len(op.regions), "region")
    _check_count(op, declared.results, len(op.results), "result")
    _check_count(op, declared.successors, len(op.successors), "successor")
    _check_count(op, declared.operands, len(op.operands), "operand")
    problem = property_mismatch(op.attrs, declared)
    if problem:
        raise op.error(problem)
    _check_types(op, declared.operands, "operand")
    _check_types(op, declared.results, "result")
    for rule in declared.type_rules:
        if not rule.description:
            continue
        types = [_field_types(op, declared.fields[name]) for name in rule.fields]
        if isinstance(rule, TypeCondition):
            holds = rule.holds(*[_field_types(op, declared.fields[name]) for name in rule.tested])
        elif rule.derive is None:
            holds = len({type for group in types for type in as_list(group)}) <= 1
            if all(declared.fields[name].arity == MANY for name in rule.fields):
                holds = all(group == types[0] for group in types)
        else:
            absent = declared.fields[rule.fields[1]].arity == OPTIONAL and not types[1]
            try:
                holds = absent or as_list(rule.derive(types[0])) == as_list(types[1])
            except Invalid:
                holds = False
        if not holds:
            raise op.error(f"failed to verify that {rule.description}")
    _check_type_traits(op)


def _field_types(op: Operation, field: Field) -> Any:
    return field.value(op).type if field.arity == ONE else types_of(field.values(op))


def _check_count(op: Operation, fields: list[Field], count: int, noun: str) -> None:
    fixed = len(fields) - fields[0].variable if fields else 0
    if fixed < len(fields):
        if count < fixed:
            found = f", but found {count}" if noun == "operand" else ""
            raise op.error(f"expected {fixed} or more {noun}s{found}")
        if fields[0].segments:
            _check_segments(op, fields, count, noun)
        elif (count - fixed) % (len(fields) - fixed):
            raise op.error(f"requires its variadic {noun} groups to have the same size")
    elif count != fixed:
        raise op.error(_count_message(noun, fixed, count))


def _count_message(noun: str, wanted: int, found: int) -> str:
    if noun == "successor":
        return f"requires {wanted} successor{'' if wanted == 1 else 's'} but found {found}"
    if wanted == 0:
        return f"requires zero {noun}s"
    if wanted == 1:
        return "requires a single operand" if noun == "operand" else f"requires one {noun}"
    return f"expected {wanted} {noun}s" + (f", but found {found}" if noun == "operand" else "")


def _check_segments(op: Operation, fields: list[Field], count: int, noun: str) -> None:
    name = fields[0].segments
    attr = op.attrs.get(name)
    if not isinstance(attr, DenseArrayAttr) or attr.element is not i32:
        raise op.error(f"requires dense i32 array attribute '{name}'")
    sizes = attr.values
    if len(sizes) != len(fields):
        wanted = f"must have {len(fields)} elements, but got {len(sizes)}"
        raise op.error(f"'{name}' attribute for specifying {noun} segments {wanted}")
    total = 0
    for size in sizes:
        if size < 0:
            raise op.error(f"'{name}' attribute cannot have negative elements")
        total += size
    if total != count:
        specified = f"the total size ({total}) specified in attribute '{name}'"
        raise op.error(f"{noun} count ({count}) does not match with {specified}")
    for field in fields:
        size = sizes[field.position]
        if field.arity == ONE and size != 1:
            raise op.error(f"{noun} group '{field.name}' requires 1 element, but found {size}")


def property_mismatch(attrs: dict[str, Attribute], declared: Declaration) -> str:
    """What is wrong with the properties in `attrs`, or ""."""
    for prop in declared.sorted_props:
        if prop.required and prop.key not in attrs:
            return f"requires attribute '{prop.key}'"
    return kind_mismatch(attrs, declared)


def kind_mismatch(attrs: dict[str, Attribute], declared: Declaration) -> str:
    """As `property_mismatch`, for just the properties that are there."""
    for prop in declared.sorted_props:
        attr = attrs.get(prop.key)
        if attr is not None and attr is not prop.last_accepted:
            if not prop.kind.accepts(attr):
                return (
                    f"attribute '{prop.key}' failed to satisfy constraint: {prop.kind.description}"
                )
            prop.last_accepted = attr
    return ""


def _check_types(op: Operation, fields: list[Field], noun: str) -> None:
    position = 0
    for field in fields:
        values = field.values(op)
        if field.arity == OPTIONAL and len(values) > 1:
            needs = f"requires 0 or 1 element, but found {len(values)}"
            raise op.error(f"{noun} group starting at #{position} {needs}")
        for value in values:
            if value.type is not field.last_accepted and not field.constraint.accepts(value.type):
                raise op.error(type_mismatch(field, noun, position, value))
            field.last_accepted = value.type
            position += 1


def type_mismatch(field: Field, noun: str, position: int, value: Value) -> str:
    wanted = ("variadic of " if field.arity == MANY else "") + field.constraint.description
    return f"{noun} #{position} must be {wanted}, but got '{value.type}'"


def _check_type_traits(op: Operation) -> None:
    has = op.info.traits
    if not has & _TYPE_TRAITS:
        return
    types = types_of(op.results + op.operands)
    if has & traits.SAME_OPERAND_TYPE and len(set(types_of(op.operands))) > 1:
        raise op.error("requires all operands to have the same type")
    if has & traits.SAME_TYPE:
        if not (_same_element(types) and _same_shape(types)):
            raise op.error("requires the same type for all operands and results")
        if len({type.encoding for type in types if isinstance(type, TensorType)}) > 1:
            raise op.error("requires the same encoding for all operands and results")
        if op.operands and len(op.results) == 1 and op.results[0].type is not op.operands[0].type:
            raise _inference_clash(op, [op.operands[0].type])
    if has & traits.SAME_ELEMENT_TYPE and not _same_element(types):
        raise op.error("requires the same element type for all operands and results")
    if has & traits.SAME_SHAPE and not (_same_shape(types) and _same_scalability(types)):
        raise op.error("requires the same shape for all operands and results")
    if has & traits.ELEMENTWISE:
        _check_elementwise(op)


def _same_element(types: list[Type]) -> bool:
    return len({element_type(type) for type in types}) <= 1


def _same_shape(types: list[Type]) -> bool:
    return all(type is types[0] or compatible_types(types[0], type) for type in types)


def _same_scalability(types: list[Any]) -> bool:
    return len({type.scalable for type in types if isinstance(type, VectorType)}) <= 1


def _check_elementwise(op: Operation) -> None:
    results = [v.type for v in op.results if isinstance(v.type, ShapedType)]
    operands = [v.type for v in op.operands if isinstance(v.type, ShapedType)]
    if results and not operands:
        raise op.error("if a result is non-scalar, then at least one operand must be non-scalar")
    if operands and not results:
        raise op.error(
            "if an operand is non-scalar, then there must be at least one non-scalar result"
        )
    if operands and len(results) != len(op.results):
        raise op.error("if an operand is non-scalar, then all results must be non-scalar")
    shaped = operands + results
    alike = all(type(t) is type(shaped[0]) and compatible_types(shaped[0], t) for t in shaped)
    if not (alike and _same_scalability(shaped)):
        raise op.error("all non-scalar operands/results must have the same shape and base type")


def check_dialect_attributes(op: Operation, declared: Declaration) -> None:
    """A dialect may define `verify_attribute(op, name, attr)` for names with its prefix."""
    for name, attr in op.attrs.items():
        if "." in name and name not in declared.inherent:
            hook = attribute_hook(name.partition(".")[0], "verify_attribute")
            if hook is not None:
                hook(op, name, attr)


def check_parent(op: Operation, allowed: list[str]) -> None:
    parent = parent_op(op)
    if parent is None or parent.info.name not in allowed:
        one_of = "to be one of " if len(allowed) > 1 else ""
        raise op.error(f"expects parent op {one_of}'{', '.join(allowed)}'")


def check_regions(op: Operation, declared: Declaration) -> None:
    has = op.info.traits
    for index, region in enumerate(op.regions):
        if has & traits.SINGLE_BLOCK or declared.implicit_terminator:
            if len(region.blocks) > 1:
                raise op.error(f"expects region #{index} to have 0 or 1 blocks")
            if region.blocks and not has & traits.NO_TERMINATOR and not region.blocks[0].first_op:
                raise op.error("expects a non-empty block")
        if has & traits.NO_REGION_ARGUMENTS and region.args:
            which = f"region #{index}" if len(op.regions) > 1 else "region"
            raise op.error(f"{which} should have no arguments")
        field = declared.regions[min(index, len(declared.regions) - 1)]
        count = len(region.blocks)
        if count != 1 and isinstance(field, (BlockBody, BlockBodies)):
            raise op.error(_region_message(index, field, "1 blocks"))
        if count > 1 and isinstance(field, OptionalBlockBody):
            raise op.error(_region_message(index, field, "at most 1 blocks"))


def _region_message(index: int, field: Field, wanted: str) -> str:
    first, *rest = field.name.split("_")
    name = first + "".join([word.title() for word in rest])
    return f"region #{index} ('{name}') failed to verify constraint: region with {wanted}"


def check_implicit_terminator(op: Operation, name: str) -> None:
    for region in op.regions:
        last = region.blocks[0].last_op if region.blocks else None
        if last is not None and last.info.name != name:
            error = op.error(f"expects regions to end with '{name}', found '{last.info.name}'")
            hint = f"in custom textual format, the absence of terminator implies '{name}'"
            raise error.note(op.loc, hint)


def check_branch(op: Operation) -> None:
    declared = declaration_of(op.info)
    forwarded = declared.members["forwarded"]
    for position, block in enumerate(op.successors):
        operands: list[Value]
        if forwarded:
            operands = declared.fields[forwarded[position]].values(op)
        else:
            operands = declared.members["successor_operands"](op, position)
        if len(operands) != len(block.args):
            has = f"has {len(operands)} operands for successor #{position}"
            raise op.plain_error(f"branch {has}, but target block has {len(block.args)}")
        for number in range(len(operands)):
            if operands[number].type is not block.args[number].type:
                which = f"bb argument #{number} of successor #{position}"
                raise op.plain_error(f"type mismatch for {which}")


def check_destinations(op: Operation) -> None:
    """Of a DestinationStyle op."""
    tensors: list[Use] = []
    uses: list[Use] = cast("Any", op).destination_uses
    for use in uses:
        if isinstance(use.value.type, TensorType):
            tensors.append(use)
        elif not isinstance(use.value.type, MemRefType):
            raise op.error(f"expected that operand #{use.index} is a tensor or a memref")
    results = [result.type for result in op.results if isinstance(result.type, TensorType)]
    if len(results) != len(tensors):
        equal = f"to be equal to the number of output tensors ({len(tensors)})"
        raise op.error(f"expected the number of tensor results ({len(results)}) {equal}")
    for position, use in enumerate(tensors):
        if use.value.type is not results[position]:
            match = f"to match type of corresponding result ('{results[position]}')"
            raise op.error(f"expected type of operand #{use.index} ('{use.value.type}') {match}")


def check_symbol(op: Operation) -> None:
    if symbol_name(op) is None:
        return
    visibility = symbol_visibility(op)
    if visibility not in _VISIBILITIES:
        listed = '["public", "private", "nested"]'
        raise op.error(f'visibility expected to be one of {listed}, but got "{visibility}"')
    parent = parent_op(op)
    if parent is not None and not parent.info.traits & (traits.SYMBOL_TABLE | traits.UNREGISTERED):
        raise op.error("symbol's parent must have the SymbolTable trait")


def check_symbol_table(op: Operation) -> None:
    seen: dict[str, Operation] = {}
    for block in op.regions[0].blocks:
        for child in block.ops:
            name = symbol_name(child)
            if name is not None and seen.setdefault(name, child) is not child:
                error = child.plain_error(f"redefinition of symbol named '{name}'")
                raise error.note(seen[name].loc, "see existing symbol definition here")


def check_inferred_types(op: Operation, declared: Declaration) -> None:
    try:
        inferred = declared.infer_types(op.operands, op.attrs)
    except Invalid as invalid:
        raise op.plain_error(str(invalid)).then(op.error(_NOT_INFERRED)) from None
    accepts = declared.accepts_inferred
    if inferred != types_of(op.results) and not (accepts is not None and accepts(op, inferred)):
        raise _inference_clash(op, inferred)


def _inference_clash(op: Operation, inferred: list[Type]) -> IRError:
    actual = types_of(op.results)
    expected, found = [", ".join([f"'{t}'" for t in types]) for types in (inferred, actual)]
    clash = f"are incompatible with return type(s) of operation {found}"
    return op.error(f"inferred type(s) {expected} {clash}").then(op.error(_NOT_INFERRED))
