"""Lowers an op's `syntax` rule to a program of steps, which both the parser and the printer run.

docs/declaring.md describes the notation.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from pyopt.grammar.tables import Rule, compiled
from pyopt.ir.attribute import Attribute
from pyopt.spec.declaration import Declaration
from pyopt.spec.fields import (
    MANY,
    ONE,
    OPERAND,
    REGION,
    RESULT,
    SUCCESSOR,
    Field,
    Flag,
    Operands,
    Property,
    Results,
)

LITERAL: Final = 0
VALUE: Final = 1
VALUES: Final = 2
TYPE: Final = 3
TYPES: Final = 4
PROPERTY: Final = 5
ATTR_DICT: Final = 6
REGIONS: Final = 7
SUCCESSORS: Final = 8
FUNCTION_TYPE: Final = 9
DIRECTIVE: Final = 10
CHOICE: Final = 11
ANY_ORDER: Final = 12
NEWLINE: Final = 13
SPACE: Final = 14


class Directive:
    """Hand-written syntax for some fields: `name{a, type{a}, ref{b}}`, where `name` is a class member.

    `parse(p, *refs)` returns a tuple with an item for each argument but the refs.
    `print(p, op, *arguments)` writes them all. Operands are Values, and properties Python values.
    """

    def __init__(self, parse: Callable[..., tuple[Any, ...]], print: Callable[..., None]) -> None:
        self.parse = parse
        self.print = print


class Step:
    field: Field
    prop: Property
    directive: Directive

    def __init__(self, code: int, text: str = "") -> None:
        self.code = code
        self.text = text  # a literal, or the keyword before an attribute dictionary
        self.lead = ""  # printed before it: spaces, and the literals since the last step
        self.is_keyword = text[:1].isalpha() or text[:1] == "_"
        self.is_reference = False
        self.is_anchor = False
        self.qualified = False
        self.arguments: list[Step] = []
        self.branches: list[Branch] = []


class Branch:
    """A sequence of steps. One that is an alternative is printed when an anchor is present."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = [step for step in steps if step.code not in (SPACE, NEWLINE)]
        self.printed: list[Step] = []
        self.tail = ""
        for step in steps:
            if step.code in (LITERAL, SPACE):
                self.tail += step.lead
            else:
                step.lead = self.tail + step.lead
                self.tail = ""
                self.printed.append(step)
        bound = _bound(self.steps)
        marked = [step for step in bound if step.is_anchor]
        self.anchors = marked or [step for step in bound if _is_optional(step)] or bound


def _bound(steps: list[Step]) -> list[Step]:
    """The steps that bind a field, at any depth."""
    found: list[Step] = []
    for step in steps:
        if step.code in (VALUE, VALUES, TYPE, TYPES, PROPERTY, REGIONS, SUCCESSORS):
            found += [] if step.is_reference else [step]
        found += _bound(step.arguments)
        for branch in step.branches:
            found += _bound(branch.steps)
    return found


def _is_optional(step: Step) -> bool:
    if step.code == PROPERTY:
        return not step.prop.required
    return step.field.arity != ONE or step.code == REGIONS


class Program:
    def __init__(self, declared: Declaration, syntax: str) -> None:
        self.declared = declared
        self.all_operands = _whole_group(Operands(), 2 * len(declared.fields))
        self.all_results = _whole_group(Results(), 2 * len(declared.fields) + 2)
        self.slot_count = 2 * len(declared.fields) + 4
        self.wants_space = True
        self.after_punctuation = False
        rule = compiled(declared.info.dialect, f"start: {' '.join(syntax.split())}")["start"]
        self.body = Branch(self._steps(rule))
        bound = _bound(self.body.steps)
        typed = [step.field for step in bound if step.code in (TYPE, TYPES)]
        self.lists_operands = any(s.code == VALUES and s.field is self.all_operands for s in bound)
        self.lists_operand_types = self.all_operands in typed
        self.lists_result_types = self.all_results in typed
        typed += declared.operands if self.lists_operand_types else []
        typed += declared.results if self.lists_result_types else []
        self.inferences = declared.plan_inference(typed)
        self.elided = {step.prop.key for step in bound if step.code == PROPERTY}
        self.elided.update([field.segments for field in declared.fields.values()])
        self.default_attrs: dict[str, Attribute] = {}
        for prop in declared.props.values():
            if prop.default is not None:
                self.default_attrs[prop.key] = prop.default

    def _steps(self, rule: Rule) -> list[Step]:
        kind, text, children = rule
        if kind == "sequence":
            return [step for child in children for step in self._steps(child)]
        if kind == "literal":
            return [self._literal(text)]
        if kind in ("maybe", "?"):
            return [self._choice(CHOICE, [*_alternatives(children[0]), ("sequence", "", ())])]
        if kind == "choice":
            return [self._choice(CHOICE, list(children))]
        if kind == "*":
            return [self._choice(ANY_ORDER, _alternatives(children[0]))]
        if text in ("space", "nospace", "newline"):
            step = Step(NEWLINE if text == "newline" else SPACE)
            step.lead = " " if text == "space" else ""
            self.wants_space, self.after_punctuation = False, text != "space"
            return [step]
        if text in ("attr_dict", "attr_dict_with_keyword"):
            self.after_punctuation = False
            return [Step(ATTR_DICT, "" if text == "attr_dict" else "attributes")]
        step = self._element(rule)
        if not (step.code == PROPERTY and isinstance(step.prop, Flag)):
            step.lead = " " if self.wants_space or not self.after_punctuation else ""
            self.wants_space, self.after_punctuation = True, False
        return [step]

    def _literal(self, text: str) -> Step:
        step = Step(LITERAL, text)
        hugs = ">)}]," if self.after_punctuation else "<>(){}[],"
        step.lead = " " + text if self.wants_space and (len(text) > 1 or text not in hugs) else text
        self.wants_space = text not in ("<", "(", "{", "[")
        self.after_punctuation = not step.is_keyword
        return step

    def _choice(self, code: int, alternatives: list[Rule]) -> Step:
        step = Step(code)
        before = (self.wants_space, self.after_punctuation)
        after = before
        for alternative in alternatives:
            self.wants_space, self.after_punctuation = before
            step.branches.append(Branch(self._steps(alternative)))
            if step.branches[-1].steps:
                after = (self.wants_space, self.after_punctuation)
        self.wants_space, self.after_punctuation = after
        openers = [b.steps[0].text for b in step.branches if b.steps and b.steps[0].code == LITERAL]
        if len(set(openers)) != len(openers):
            raise TypeError(f"{self.declared.info.name}: two alternatives start alike: {openers}")
        return step

    def _element(self, rule: Rule) -> Step:
        kind, name, arguments = rule
        declared = self.declared
        if kind == "name" and name in declared.props:
            step = Step(PROPERTY)
            step.prop = declared.props[name]
        elif kind == "name" and not isinstance(declared.members.get(name), Directive):
            field = self._field(name)
            if field.group == RESULT:
                raise TypeError(f"{declared.info.name}: a result can only be in type{{{name}}}")
            by_group = {OPERAND: VALUES, REGION: REGIONS, SUCCESSOR: SUCCESSORS}
            step = Step(
                VALUE if (field.group, field.arity) == (OPERAND, ONE) else by_group[field.group]
            )
            step.field = field
        elif name == "type":
            step = self._type(arguments[0])
        elif name == "function_type":
            step = Step(FUNCTION_TYPE)
            step.arguments = [self._type(argument) for argument in arguments]
        elif name in ("ref", "anchor", "qualified"):
            step = self._element(arguments[0])
            step.is_reference |= name == "ref"
            step.is_anchor |= name == "anchor"
            step.qualified |= name == "qualified"
        else:
            step = Step(DIRECTIVE)
            step.directive = declared.members[name]
            step.arguments = [self._element(argument) for argument in arguments]
        return step

    def _type(self, rule: Rule) -> Step:
        field = self._field(rule[1])
        step = Step(TYPE if field.arity == ONE else TYPES)
        step.field = field
        return step

    def _field(self, name: str) -> Field:
        if name in ("operands", "results"):
            return self.all_operands if name == "operands" else self.all_results
        if name not in self.declared.fields:
            raise TypeError(f"the syntax of {self.declared.info.name} names no field: {name}")
        return self.declared.fields[name]


def _whole_group(field: Field, slot: int) -> Field:
    assert field.arity == MANY
    field.variable = 1
    field.slot = slot
    return field


def _alternatives(rule: Rule) -> list[Rule]:
    return list(rule[2]) if rule[0] == "choice" else [rule]


def program_of(declared: Declaration) -> Program:
    if declared.program is None:
        declared.program = Program(declared, declared.syntax or "")
    program: Program = declared.program
    return program
