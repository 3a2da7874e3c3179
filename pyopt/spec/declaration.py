"""An op's class, read once on first use into the tables that everything else runs on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, final

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import DenseArrayAttr
from pyopt.ir.core import Operation, OpInfo, Value, set_op_attr
from pyopt.ir.op_attrs import with_attr
from pyopt.ir.traits import EQUAL_VARIADICS, SAME_OPERAND_TYPE, SAME_TYPE
from pyopt.ir.types import i32
from pyopt.spec.constraints import TypeRule
from pyopt.spec.fields import (
    ONE,
    OPERAND,
    REGION,
    RESULT,
    SEGMENT_SIZES,
    SUCCESSOR,
    Field,
    Property,
)
from pyopt.spec.signatures import Trie

RAW_PROPERTIES: Final = "\0properties"
"""Where an unregistered op keeps the attribute in its `<...>`."""

_SEGMENT_SIZES: Final[dict[int, DenseArrayAttr]] = {}


class Invalid(Exception):
    """A message about bad input from code that has no location. Its caller adds one."""


@final
class Inference:
    """One step that gives `target` its type: a fixed one, or that of `source`, perhaps derived."""

    def __init__(
        self, target: Field, source: Field | None, derive: Callable[[Any], Any] | None
    ) -> None:
        self.target = target
        self.source = source
        self.derive = derive

    def run(self, slots: list[Any]) -> None:
        source = self.source
        if source is None:
            slots[self.target.slot + 1] = self.target.constraint.only
            return
        found = slots[source.slot + 1]
        if found is None:
            found = []
        if self.derive is not None:
            if isinstance(found, Type) and not source.constraint.accepts(found):
                wanted = source.constraint.description
                raise Invalid(f"'{source.name}' must be {wanted}, but got '{found}'")
            found = self.derive(found)
        if self.target.arity == ONE and isinstance(found, list):
            if not found:
                raise Invalid(f"expected a type for '{self.target.name}'")
            found = found[0]
        slots[self.target.slot + 1] = found


@final
class Declaration:
    def __init__(self, info: OpInfo) -> None:
        cls = info.cls
        self.info = info
        self.members: dict[str, Any] = {}
        # A copy is a real dictionary, which is merged several times as fast as the proxy.
        bases = [vars(base).copy() for base in cls.__mro__[::-1] if base not in (Operation, object)]
        for base in bases:
            self.members.update(base)
        self.fields: dict[str, Field] = {}
        self.props: dict[str, Property] = {}
        for name, member in self.members.items():
            if isinstance(member, Field):
                # A copy, because an inherited field may sit elsewhere in each subclass.
                field = self.fields[name] = type(member)(member.constraint, member.effects)
                field.name = name
                field.slot = 2 * (len(self.fields) - 1)
                setattr(cls, name, field)
            elif isinstance(member, Property):
                member.key = member.key or name
                self.props[name] = member
        self.sorted_props = sorted(self.props.values(), key=lambda prop: prop.key)
        self.operands = self._group(OPERAND)
        self.results = self._group(RESULT)
        self.regions = self._group(REGION)
        self.successors = self._group(SUCCESSOR)
        self.operand_segments = bool(self.operands and self.operands[0].segments)
        self.result_segments = bool(self.results and self.results[0].segments)
        self.inherent = {prop.key for prop in self.props.values()}
        self.inherent.update([field.segments for field in self.fields.values() if field.segments])
        self.defaults: dict[str, Attribute] = {}
        for prop in self.props.values():
            if prop.default is not None and prop.stored:
                self.defaults[prop.key] = prop.default
        self.effect_fields = [field for field in self.fields.values() if field.effects]

        self.type_rules: list[TypeRule] = list(cls.type_rules)
        self.parents: list[str] = list(cls.parents)
        self.implicit_terminator: str = cls.implicit_terminator
        self.default_dialect: str = cls.default_dialect
        self.result_name: str = cls.result_name
        self.global_effects: int = cls.global_effects
        self.verify_types = _all_hooks(bases, "verify_types")
        self.verify = _all_hooks(bases, "verify")
        self.verify_types_last = _all_hooks(bases, "verify_types_last")
        self.verify_regions = _all_hooks(bases, "verify_regions")
        self.verify_symbols = _all_hooks(bases, "verify_symbols")
        self.infer_types: Any = getattr(cls, "infer_types", None)
        self.accepts_inferred: Any = getattr(cls, "accepts_inferred", None)
        self.result_names: Any = getattr(cls, "result_names", None)
        self.arg_names: Any = getattr(cls, "arg_names", None)
        self.effects: Any = getattr(cls, "effects", None)
        self.is_speculatable: Any = getattr(cls, "is_speculatable", None)
        self.implied_body: Any = getattr(cls, "implied_body", None)
        self.parse: Any = getattr(cls, "parse", None)
        self.print: Any = getattr(cls, "print", None)
        self.syntax: str | None = cls.syntax
        self.has_custom_form = self.syntax is not None or self.print is not None

        self.program: Any = None  # spec.syntax.Program
        self.storable: Attribute | None = None  # the last `<{...}>` that the parser found fit
        self.flow_signatures = Trie()
        self.result_inferences = self.plan_inference(self.operands)

    def _group(self, group: int) -> list[Field]:
        fields = [field for field in self.fields.values() if field.group == group]
        variable = len([field for field in fields if field.arity != ONE])
        segmented = variable > 1 and group <= RESULT and not self.info.traits & EQUAL_VARIADICS
        before = 0
        for position, field in enumerate(fields):
            field.position = position
            field.siblings = len(fields)
            field.variable = variable
            field.variable_before = before
            field.segments = SEGMENT_SIZES[group] if segmented else ""
            before += field.arity != ONE
        return fields

    def plan_inference(self, given: list[Field]) -> list[Inference]:
        """The steps that find the other fields' types from those of `given`."""
        typed = self.operands + self.results
        rules = [([self.fields[n] for n in rule.fields], rule.derive) for rule in self.type_rules]
        if self.info.traits & (SAME_TYPE | SAME_OPERAND_TYPE):
            rules.append((typed if self.info.traits & SAME_TYPE else self.operands, None))
        steps = [Inference(f, None, None) for f in typed if f.constraint.only and f not in given]
        known = given + [step.target for step in steps]
        for _ in rules:
            for fields, derive in rules:
                sources = [field for field in (fields[:1] if derive else fields) if field in known]
                sources = [field for field in sources if field.arity == ONE] or sources
                for field in fields:
                    if sources and field not in known:
                        steps.append(Inference(field, sources[0], derive))
                        known.append(field)
        return steps

    def gather_results(
        self,
        slots: list[Any],
        operands: list[Value],
        attrs: dict[str, Attribute],
        types: list[Type],
    ) -> dict[str, Attribute]:
        """Append the result types in `slots` to `types`. Returns `attrs` with their segment sizes."""
        for field in self.results:
            found = slots[field.slot + 1]
            if isinstance(found, Type):
                types.append(found)
            elif found is not None:
                types += found
            elif self.infer_types is not None:
                types[:] = self.infer_types(operands, attrs)
                return attrs
            elif field.arity == ONE:
                raise TypeError(f"{self.info.name} needs a type for '{field.name}'")
        if not self.result_segments:
            return attrs
        sizes = [len(as_list(slots[field.slot + 1])) for field in self.results]
        return with_segments(attrs, RESULT, sizes)

    def update(self, op: Operation, changes: dict[str, Any]) -> None:
        groups = {field.name: field.values(op) for field in self.operands}
        regroup = False
        for name, value in changes.items():
            prop = self.props.get(name)
            if prop is not None:
                attr = prop.attribute(value) or self.defaults.get(prop.key)
                set_op_attr(op, prop.key, attr)
            elif self.fields[name].arity == ONE:
                op.set_operand(self.fields[name].first_index(op, len(op.operands)), value)
                groups[name] = [value]
            else:
                groups[name] = as_list(value)
                regroup = True
        if regroup:
            op.set_operands([value for group in groups.values() for value in group])
            if self.operand_segments:
                op.attrs = with_segments(op.attrs, OPERAND, [len(g) for g in groups.values()])


def _all_hooks(bases: list[Any], name: str) -> list[Any]:
    return [base[name] for base in bases if name in base]


def as_list(items: Any) -> list[Any]:
    """The items of a field, whether it was given none, one or a sequence."""
    if items is None:
        return []
    return list(items) if isinstance(items, (list, tuple)) else [items]


def segment_sizes(sizes: list[int]) -> DenseArrayAttr:
    key = 1  # a small number is much faster to look up than a tuple
    for size in sizes:
        if not 0 <= size < 64:
            return DenseArrayAttr.get(sizes, i32)
        key = key * 64 + size
    return _SEGMENT_SIZES.get(key) or _SEGMENT_SIZES.setdefault(key, DenseArrayAttr.get(sizes, i32))


def with_segments(
    attrs: dict[str, Attribute], group: int, sizes: list[int]
) -> dict[str, Attribute]:
    return with_attr(attrs, SEGMENT_SIZES[group], segment_sizes(sizes))


def declaration_of(info: OpInfo) -> Declaration:
    if info.declaration is None:
        info.declaration = Declaration(info)
    declaration: Declaration = info.declaration
    return declaration
