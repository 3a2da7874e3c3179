"""Reads the names of values, and resolves each to its definition, which may come later."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final, final

from pyopt.ir.affine_map import AffineMap
from pyopt.ir.attribute import Type
from pyopt.ir.core import BlockArgument, Value
from pyopt.ir.diagnostics import IRError
from pyopt.ir.locations import Location, Source
from pyopt.ir.types import index
from pyopt.parser.actions.affine import AffineScope
from pyopt.parser.attribute_parser import AttributeParser
from pyopt.parser.scanner import DIGIT, is_class
from pyopt.parser.value_names import Name, Names

UNRESOLVED: Final = Type()
"""The type of a value whose type has yet to be read."""


@final
class Placeholder(Value):
    """Stands for a value that is used before it is defined."""

    def __init__(self, name: str, position: int) -> None:
        super().__init__(UNRESOLVED, None, 0)
        self.name = name
        self.position = position


@final
class Subscripts:
    def __init__(self, map: AffineMap, names: list[Name]) -> None:
        self.map = map
        self.names = names


class ValueParser(AttributeParser):
    """Operands are Values from the start. `resolve` then checks one against its written type."""

    def __init__(self, source: Source, allow_unregistered: bool) -> None:
        super().__init__(source, allow_unregistered)
        self.names = Names()
        self.defined: list[Name] = []  # in order, so that a region can forget its own
        self.placeholders: dict[Placeholder, None] = {}
        self.written_names: dict[Value, str] | None = None  # filled in if someone provides it
        self.op_position = 0
        self._subscripts: dict[str, Subscripts] = {}

    def value_name(self) -> Name:
        if self.char != 37:
            raise self.expected("expected SSA operand")
        name = self.names.at(self.text, self.position, False)
        if name.length == 1:
            raise self.expected("expected a name")
        self.advance(self.position + name.length)
        return name

    def operand(self) -> Value:
        start = self.position
        name = self.value_name()
        if self.char == 35 and is_class(self.code_at(self.position + 1), DIGIT):
            whole = self.names.at(self.text, start, True)
            if whole.value is not None and whole is not name:
                self.advance(start + whole.length)
                return whole.value
            self.advance(self.position + 1)
            return self._lookup(f"{name.text}#{self.integer()}", start)
        return self._lookup(name.text, start) if name.value is None else name.value

    def _lookup(self, text: str, position: int) -> Value:
        stem, _, number = text.partition("#")
        name = self.names.named(f"{stem}#{int(number)}" if number.strip("0") else stem)
        value = name.value
        if value is None:
            if not isinstance(self.names.named(stem).value, (Placeholder, type(None))):
                raise self.error("reference to invalid result number", position)
            value = name.value = Placeholder(name.text, position)
            self.placeholders[value] = None
        return value

    def operands(self) -> list[Value]:
        """Any number, with commas between."""
        if self.char != 37:
            return []
        values = [self.operand()]
        while self.accept(","):
            values.append(self.operand())
        return values

    def operands_in(self, opener: str, closer: str) -> list[Value]:
        self.expect(opener, "in operand list")
        values = self.operands()
        self.expect(closer, "in operand list")
        return values

    def closed_operands(self) -> list[Value]:
        """`%a, %b : f32, i32)`"""
        values = self.operands()
        self.expect(":")
        return self.resolve_all(values, self.closed_types())

    def resolve(self, value: Value, type: Type) -> Value:
        if value.type is not type:
            if value.type is not UNRESOLVED:
                raise self._type_conflict(value, type)
            value.type = type
        return value

    def resolve_all(self, values: list[Value], types: Sequence[Type] | Type) -> list[Value]:
        """Against a type each, or one type for all."""
        if isinstance(types, Type):
            for value in values:
                self.resolve(value, types)
        elif len(values) == len(types):
            for position, value in enumerate(values):
                self.resolve(value, types[position])
        else:
            counts = f"got {len(values)} operands and {len(types)} types"
            raise self.op_error(
                f"number of operands and types do not match: {counts}", self.op_position
            )
        return values

    def _type_conflict(self, value: Value, type: Type) -> IRError:
        if isinstance(value, Placeholder):  # its name may have gone out of scope
            name = value.name
        else:
            name = next(known.text for known in self.names.all if known.value is value)
        name = name.partition("#")[0]
        use = re.compile(re.escape(name) + r"(?![\w$.-])").search(self.text, self.op_position)
        types = f"'{type}' vs '{value.type}'"
        message = f"use of value '{name}' expects different type than prior uses: {types}"
        error = self.error(message, use.start() if use else self.op_position)
        return error.note(self.place_of_definition(name, value), "prior use here")

    def place_of_definition(self, name: str, value: Value) -> Location:
        if isinstance(value, Placeholder):
            return self.source.at(value.position)
        offset = value.offset if isinstance(value, BlockArgument) else -1
        if value.producer is not None:
            offset = self.text.rfind(name, 0, value.producer.offset)
        return self.source.at(offset)

    def define(self, name: Name, value: Value, position: int) -> None:
        if name.value is not None:
            self._meet_reference(name.text, name.value, value, position)
        name.value = value
        self.defined.append(name)

    def _meet_reference(self, name: str, known: Value, value: Value, position: int) -> None:
        if not isinstance(known, Placeholder):
            error = self.error(f"redefinition of SSA value '{name}'", position)
            raise error.note(self.place_of_definition(name, known), "previously defined here")
        if known.type is not value.type and known.type is not UNRESOLVED:
            full = name if "#" in name else name + "#0"
            message = f"definition of SSA value '{full}' has type '{value.type}'"
            place = self.source.at(known.position)
            raise self.error(message, position).note(
                place, f"previously used here with type '{known.type}'"
            )
        known.replace_uses(value)
        del self.placeholders[known]

    def reopen_references(self, operands: list[Value]) -> None:
        """A definition inside an op's own regions does not meet the op's forward references."""
        for position, value in enumerate(operands):
            if isinstance(value, Placeholder) and value not in self.placeholders:
                again = self._lookup(value.name, value.position)
                operands[position] = self.resolve(again, value.type)

    def end_scope(self, first: int) -> None:
        """Forget the names that were defined since `defined` had that length."""
        self._record_names(first)
        defined = self.defined
        for position in range(first, len(defined)):
            defined[position].value = None
        del defined[first:]

    def _record_names(self, first: int) -> None:
        if self.written_names is not None:
            for name in self.defined[first:]:
                if name.value is not None:
                    self.written_names[name.value] = name.text.partition("#")[0]

    def check_values_defined(self) -> None:
        """At the end of the file."""
        self._record_names(0)
        if self.placeholders:
            positions = [placeholder.position for placeholder in self.placeholders]
            self.fail_at_each(positions, "use of undeclared SSA value name")

    def fail_at_each(self, positions: list[int], message: str) -> None:
        raise IRError(*[self.error(message, place).diagnostics[0] for place in sorted(positions)])

    def affine_subscripts(self, operands: list[Value]) -> AffineMap:
        """`[%i + 1, symbol(%n)]` as a map. Its dimensions, then symbols, are added to `operands`."""
        start = self.position
        end = self.text.find("]", start) + 1
        key = self.text[start:end]
        known = self._subscripts.get(key)
        if known is None:
            known = self._read_affine("affine_subscripts")
            if self.token_end == end:
                self._subscripts[key] = known
        else:
            self.advance(end)
        self._add_affine_operands(known, operands, start)
        return known.map

    def affine_expression(self, operands: list[Value], listed: bool = False) -> AffineMap:
        """Like `affine_subscripts`, for one bare expression, or several `listed` in parentheses."""
        start = self.position
        read = self._read_affine("affine_range" if listed else "affine_sum")
        self._add_affine_operands(read, operands, start)
        return read.map

    def _read_affine(self, rule: str) -> Subscripts:
        scope = self.affine_scope = AffineScope(True)
        results = self.rule(rule)
        map = scope.map(results if isinstance(results, list) else [results])
        return Subscripts(
            map, [self.names.named(token.text) for token in scope.dims + scope.symbols]
        )

    def _add_affine_operands(self, read: Subscripts, operands: list[Value], start: int) -> None:
        for name in read.names:
            value = name.value
            if value is None:
                value = self._lookup(name.text, self.text.find(name.text, start))
            operands.append(self.resolve(value, index))
