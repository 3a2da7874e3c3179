"""Prints an op's custom form by running the program of its `syntax` rule."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.ir.attribute import Attribute
from pyopt.ir.core import Operation, Region, types_of
from pyopt.spec import syntax
from pyopt.spec.declaration import Declaration
from pyopt.spec.fields import MANY
from pyopt.spec.syntax import Branch, Program, Step, program_of

if TYPE_CHECKING:
    from pyopt.printer.printer import Printer


def print_custom(p: Printer, op: Operation, declared: Declaration) -> None:
    program = program_of(declared)
    _run(p, op, program, program.body)


def _run(p: Printer, op: Operation, program: Program, branch: Branch) -> None:
    for step in branch.printed:
        if step.lead:
            p.write(step.lead)
        code = step.code
        if code == syntax.VALUE:
            p.write(p.name(step.field.value(op)))
        elif code == syntax.TYPE:
            p.write(p.text(step.field.value(op).type))
        elif code == syntax.ATTR_DICT:
            if op.attrs is not program.declared.defaults:
                _write_attr_dict(p, op, program, step.text)
        elif code == syntax.CHOICE:
            chosen = step.branches[-1]
            for alternative in step.branches:
                if _is_present(op, alternative):
                    chosen = alternative
                    break
            _run(p, op, program, chosen)
        elif code == syntax.VALUES:
            p.write(p.names(step.field.values(op)))
        elif code == syntax.TYPES:
            p.write(p.types_of(step.field.values(op)))
        elif code == syntax.PROPERTY:
            attr = op.attrs.get(step.prop.key, step.prop.default)
            if attr is not None:
                p.write(p.text(attr) if step.qualified else step.prop.kind.format(p, attr))
        else:
            _run_rare(p, op, program, step)
    if branch.tail:
        p.write(branch.tail)


def _run_rare(p: Printer, op: Operation, program: Program, step: Step) -> None:
    code = step.code
    if code == syntax.FUNCTION_TYPE:
        inputs, results = [types_of(argument.field.values(op)) for argument in step.arguments]
        p.write(p.function_type(inputs, results))
    elif code == syntax.REGIONS:
        for index, region in enumerate(step.field.items(op)):
            p.write(", " if index else "")
            implied = program.declared.implicit_terminator and _ends_plainly(region)
            p.region(region, terminator=not implied)
    elif code == syntax.SUCCESSORS:
        p.write(", ".join([p.successor(block) for block in step.field.items(op)]))
    elif code == syntax.DIRECTIVE:
        step.directive.print(p, op, *[_argument(op, argument) for argument in step.arguments])
    elif code == syntax.NEWLINE:
        p.newline()
    else:
        for branch in step.branches:
            if _is_present(op, branch):
                _run(p, op, program, branch)


def _write_attr_dict(p: Printer, op: Operation, program: Program, keyword: str) -> None:
    shown: dict[str, Attribute] | None = None
    for name, attr in op.attrs.items():
        if name not in program.elided and program.default_attrs.get(name) is not attr:
            shown = shown or {}
            shown[name] = attr
    if shown is not None:
        p.write(p.attr_dict(shown, (), keyword))


def _ends_plainly(region: Region) -> bool:
    last = region.blocks[0].last_op if region.blocks else None
    return last is not None and not (last.operands or last.results or last.attrs)


def _is_present(op: Operation, branch: Branch) -> bool:
    for step in branch.anchors:
        if step.code == syntax.PROPERTY:
            if step.prop.is_set(op):
                return True
        elif step.code == syntax.REGIONS:
            if any(region.blocks for region in step.field.items(op)):
                return True
        elif step.field.items(op):
            return True
    return False


def _argument(op: Operation, step: Step) -> Any:
    if step.code == syntax.PROPERTY:
        return step.prop.read(op)
    items = step.field.items(op)
    if step.code in (syntax.TYPE, syntax.TYPES):
        items = types_of(items)
    return items if step.field.arity == MANY else items[0] if items else None
