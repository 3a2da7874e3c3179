"""Reads operations, regions and blocks, and resolves the names of values and blocks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final, final

from mypy_extensions import mypyc_attr

from pyopt.ir.affine_map import AffineMap
from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.core import (
    NO_ATTRS,
    Block,
    BlockArgument,
    Operation,
    Region,
    Value,
    create_op,
)
from pyopt.ir.diagnostics import IRError, suggestion
from pyopt.ir.locations import Location, Source
from pyopt.ir.op_attrs import with_attr
from pyopt.ir.traits import SINGLE_BLOCK
from pyopt.ir.types import index
from pyopt.parser.actions.affine import AffineScope
from pyopt.parser.attribute_parser import AttributeParser
from pyopt.parser.custom import parse_custom
from pyopt.parser.generic import parse_generic
from pyopt.parser.line_shapes import LineShapes
from pyopt.parser.positions import Positions
from pyopt.parser.scanner import DIGIT, is_class
from pyopt.parser.value_names import Name, Names
from pyopt.spec.builder import ensure_terminator
from pyopt.spec.declaration import Declaration, Invalid, declaration_of, with_segments
from pyopt.spec.fields import OPERAND
from pyopt.spec.registry import OPS, dialect_modules, find_op, missing_dialect

_UNRESOLVED: Final = Type()


@final
class Placeholder(Value):
    """Stands for a value that is used before it is defined."""

    def __init__(self, name: str, position: int) -> None:
        super().__init__(_UNRESOLVED, None, 0)
        self.name = name
        self.position = position


@final
class Argument:
    """A block argument that has been read, for a region that has not."""

    def __init__(self, name: Name, position: int, type: Type) -> None:
        self.name = name
        self.position = position
        self.type = type
        self.attrs = NO_ATTRS
        self.location: Location | ForwardLocation | None = None


class ForwardLocation:
    """`loc(#alias)`, where the alias is defined further down."""

    def __init__(self, alias: str, position: int) -> None:
        self.alias = alias
        self.position = position


@final
@mypyc_attr(free_list_len=1)
class OpState:
    """The parts of the op that is being read."""

    def __init__(self, declared: Declaration, position: int) -> None:
        self.declared = declared
        self.position = position  # of the op's name
        self.operands: list[Value] = []
        self.result_types: list[Type] = []
        self.attrs = declared.defaults
        self.regions: tuple[Region, ...] = ()
        self.successors: tuple[Block, ...] = ()

    def set_attr(self, name: str, attr: Attribute) -> None:
        self.attrs = with_attr(self.attrs, name, attr)

    def set_prop(self, field: str, value: object) -> None:
        """A property by its field's name, from its Python value."""
        prop = self.declared.props[field]
        attr = prop.attribute(value)
        if attr is not None:
            self.set_attr(prop.key, attr)

    def add_attrs(self, attrs: dict[str, Attribute]) -> None:
        if attrs:
            self.attrs = self.attrs | attrs

    def set_segments(self, sizes: list[int]) -> None:
        """How many operands each operand field has."""
        self.attrs = with_segments(self.attrs, OPERAND, sizes)

    def add_region(self, region: Region) -> None:
        self.regions = (*self.regions, region) if self.regions else (region,)


@final
class Subscripts:
    def __init__(self, map: AffineMap, names: list[Name]) -> None:
        self.map = map
        self.names = names


@final
class Parser(AttributeParser):
    """Operands are Values from the start. `resolve` then checks one against its written type."""

    def __init__(self, source: Source, allow_unregistered: bool) -> None:
        super().__init__(source, allow_unregistered)
        self.names = Names()
        self.defined: list[Name] = []  # in order, so that a region can forget its own
        self.placeholders: dict[Placeholder, None] = {}
        self.written_names: dict[Value, str] | None = None  # filled in if someone provides it
        self.blocks: dict[str, Block] = {}
        self.undefined_blocks: dict[Block, int] = {}
        self.forward_locations: list[tuple[Operation | BlockArgument, ForwardLocation]] = []
        self.default_dialect = "builtin"
        self.op_position = 0
        self.property_name = ""  # of the property being read, for messages
        self.line_shapes = LineShapes()
        self.positions = Positions()
        self._declarations: dict[str, Declaration] = {}
        self._subscripts: dict[str, Subscripts] = {}

    # Values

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

    def resolve(self, value: Value, type: Type) -> Value:
        if value.type is not type:
            if value.type is not _UNRESOLVED:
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
        name = next(name.text for name in self.names.all if name.value is value).partition("#")[0]
        use = re.compile(re.escape(name) + r"(?![\w$.-])").search(self.text, self.op_position)
        types = f"'{type}' vs '{value.type}'"
        message = f"use of value '{name}' expects different type than prior uses: {types}"
        error = self.error(message, use.start() if use else self.op_position)
        return error.note(self._definition(name, value), "prior use here")

    def _definition(self, name: str, value: Value) -> Location:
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
            raise error.note(self._definition(name, known), "previously defined here")
        if known.type is not value.type and known.type is not _UNRESOLVED:
            full = name if "#" in name else name + "#0"
            message = f"definition of SSA value '{full}' has type '{value.type}'"
            place = self.source.at(known.position)
            raise self.error(message, position).note(
                place, f"previously used here with type '{known.type}'"
            )
        known.replace_uses(value)
        del self.placeholders[known]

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

    # Regions and blocks

    def argument(self, type: Type | None = None, with_attrs: bool = False) -> Argument:
        """`%name`, when its type is given; else `%name: type`. A location may follow."""
        start = self.position
        name = self.value_name()
        if self.char == 35:
            raise self.error("result number not allowed in argument list")
        argument = Argument(name, start, self.colon_type() if type is None else type)
        if with_attrs:
            argument.attrs = self.attr_dict()
        argument.location = self.trailing_location()
        return argument

    def assignments(self) -> tuple[list[Argument], list[Value]]:
        """`(%a = %x, %b = %y)`. The caller gives the arguments their types."""
        arguments: list[Argument] = []
        values: list[Value] = []
        self.expect("(")
        while not self.peek(")") and (not values or self.accept(",")):
            arguments.append(self.argument(_UNRESOLVED))
            self.expect("=")
            values.append(self.operand())
        self.expect(")")
        return arguments, values

    def trailing_location(self) -> Location | ForwardLocation | None:
        if self.char != 108:
            return None
        location: Location | ForwardLocation | None = self.positions.read(self, self.position)
        if location is not None or not self.accept("loc"):
            return location
        self.expect("(", "in location")
        if self.char == 35:
            start = self.position
            self.advance(self.suffix_end())
            location = ForwardLocation(self.text[start : self.token_end], start)
        else:
            location = self.rule("location")
            self.positions.note(location)
        self.expect(")", "in location")
        return location

    def successor(self) -> Block:
        if self.char != 94:
            raise self.expected("expected block name")
        start = self.position
        self.advance(self.suffix_end())
        name = self.text[start : self.token_end]
        block = self.blocks.get(name)
        if block is None:
            block = self.blocks[name] = Block()
            self.undefined_blocks[block] = start
        return block

    def region(self, arguments: Sequence[Argument] = ()) -> Region:
        """`{ ... }`, whose entry block has the arguments given."""
        self.descend()
        self.expect("{", "to begin a region")
        region = Region()
        blocks, undefined, first_name = self.blocks, self.undefined_blocks, len(self.defined)
        self.blocks, self.undefined_blocks = {}, {}
        if arguments and self.char == 94:
            raise self.error("invalid block name in region with named arguments")
        if arguments or (self.char != 125 and self.char != 94):
            block = region.insert(Block())
            for argument in arguments:
                self._add_entry_argument(block, argument)
            self._block_body(block)
        while self.char != 125:
            self._block_body(self._block_label(region))
        self.advance(self.position + 1)
        self.check_blocks_defined()
        self.blocks, self.undefined_blocks = blocks, undefined
        self._record_names(first_name)
        while len(self.defined) > first_name:
            self.defined.pop().value = None
        self.depth -= 1
        return region

    def _record_names(self, first: int) -> None:
        if self.written_names is not None:
            for name in self.defined[first:]:
                if name.value is not None:
                    self.written_names[name.value] = name.text.partition("#")[0]

    def terminated_region(self, state: OpState, arguments: Sequence[Argument] = ()) -> Region:
        """`region`, with the block and the implicit terminator that the text may leave out."""
        region = self.region(arguments)
        terminator = state.declared.implicit_terminator
        if terminator:
            ensure_terminator(region, terminator, self.source, state.position)
        elif state.declared.info.traits & SINGLE_BLOCK and not region.blocks:
            region.insert(Block())
        return region

    def check_blocks_defined(self) -> None:
        if self.undefined_blocks:
            self._fail_at_each(
                list(self.undefined_blocks.values()), "reference to an undefined block"
            )

    def _fail_at_each(self, positions: list[int], message: str) -> None:
        raise IRError(*[self.error(message, place).diagnostics[0] for place in sorted(positions)])

    def _add_entry_argument(self, block: Block, argument: Argument) -> None:
        known = argument.name.value
        if known is not None:
            message = f"region entry argument '{argument.name.text}' is already in use"
            place = self._definition(argument.name.text, known)
            raise self.error(message, argument.position).note(place, "previously referenced here")
        self._add_argument(block, argument)

    def _add_argument(self, block: Block, argument: Argument) -> None:
        value = BlockArgument(argument.type, block, len(block.args), self.source, argument.position)
        block.args.append(value)
        self.define(argument.name, value, argument.position)
        if isinstance(argument.location, ForwardLocation):
            self.forward_locations.append((value, argument.location))
        elif argument.location is not None:
            value.origin = argument.location

    def _block_label(self, region: Region) -> Block:
        start = self.position
        block = self.successor()
        if self.undefined_blocks.pop(block, None) is None:
            raise self.error(f"redefinition of block '{self.text[start : self.token_end]}'", start)
        region.insert(block)
        if self.accept("("):
            while not self.peek(")") and (not block.args or self.accept(",")):
                argument = self.argument(_UNRESOLVED)
                self.expect(":", "and type for SSA operand")
                argument.type = self.type()
                argument.location = self.trailing_location()
                self._add_argument(block, argument)
            self.expect(")")
        self.expect(":", "after block name")
        return block

    def _block_body(self, block: Block) -> None:
        while self.char != 125 and self.char != 94:
            block.insert(self.operation())

    # Operations

    def operation(self) -> Operation:
        start = self.position
        name: Name | None = None
        groups: list[tuple[Name, int]] | None = None
        if self.char == 37:
            name = self.value_name()
            if self.char != 61:
                groups = self._result_groups(name)
            self.advance(self.position + 1)
        op = self.line_shapes.read_op(self)
        if self.char == 108:
            location = self.trailing_location()
            if isinstance(location, ForwardLocation):
                self.forward_locations.append((op, location))
            elif location is not None:
                op.origin = location
        if name is not None and groups is None and len(op.results) == 1:
            self.define(name, op.results[0], start)
        elif name is not None:
            self._define_results(op, groups or [(name, 1)], start)
        return op

    def unnamed_operation(self) -> Operation:
        """An op from its name up to its location."""
        outer_position = self.op_position
        self.op_position = self.position
        state = parse_generic(self) if self.char == 34 else self._custom_operation()
        self.op_position = outer_position
        if state.regions:
            self._reopen_references(state.operands)
        return create_op(
            state.declared.info,
            state.operands,
            state.result_types,
            state.attrs,
            state.regions,
            state.successors,
            self.source,
            state.position,
        )

    def _reopen_references(self, operands: list[Value]) -> None:
        """A definition inside an op's own regions does not meet the op's forward references."""
        for position, value in enumerate(operands):
            if isinstance(value, Placeholder) and value not in self.placeholders:
                again = self._lookup(value.name, value.position)
                operands[position] = self.resolve(again, value.type)

    def _result_groups(self, name: Name) -> list[tuple[Name, int]]:
        """The rest of `%a:2, %b`, up to the `=`."""
        groups: list[tuple[Name, int]] = []
        while True:
            count = 1
            if self.accept(":"):
                if not is_class(self.char, DIGIT):
                    raise self.expected("expected integer number of results")
                count = self.integer()
                if count < 1:
                    raise self.error(
                        "expected named operation to have at least 1 result", self.token_end
                    )
            groups.append((name, count))
            if not self.accept(","):
                break
            if self.char != 37:
                raise self.expected("expected valid ssa identifier")
            name = self.value_name()
        if self.char != 61:
            raise self.expected("expected '=' after SSA name")
        return groups

    def _define_results(self, op: Operation, groups: list[tuple[Name, int]], start: int) -> None:
        named = sum([count for _, count in groups])
        if not op.results:
            raise self.error("cannot name an operation with no results", start)
        if named != len(op.results):
            counts = f"{len(op.results)} results but was provided {named} to bind"
            raise self.error(f"operation defines {counts}", start)
        results = iter(op.results)
        for name, count in groups:
            for number in range(count):
                numbered = self.names.named(f"{name.text}#{number}") if number else name
                self.define(numbered, next(results), start)

    def new_state(self, declared: Declaration, position: int) -> OpState:
        return OpState(declared, position)

    def _custom_operation(self) -> OpState:
        start = self.position
        word = self.optional_keyword()
        declared = self._declarations.get(word)
        if declared is None:
            declared = self._find_declaration(word, start)
        state = OpState(declared, start)
        outer_name, outer_dialect = self.op_name, self.default_dialect
        self.op_name, self.default_dialect = declared.info.name, declared.default_dialect
        try:
            if declared.parse is None:
                parse_custom(self, state)
            else:
                declared.parse(self, state)
        except Invalid as invalid:
            raise self.op_error(str(invalid), start) from None
        self.op_name, self.default_dialect = outer_name, outer_dialect
        return state

    def _find_declaration(self, word: str, start: int) -> Declaration:
        if not word:
            raise self.expected("expected operation name in quotes")
        name = word if "." in word else f"{self.default_dialect}.{word}"
        declared = self._declarations.get(name)
        if declared is not None:
            return declared
        info = find_op(name)
        if info is None:
            if re.fullmatch("[su]?i[0-9]+", word):
                raise self.error("expected operation name in quotes", start)
            raise self._unknown_op(word, name, start)
        declared = declaration_of(info)
        if not declared.has_custom_form:
            raise self.error(f"custom op '{name}' has no custom assembly form", start)
        self._declarations[name] = declared
        return declared

    def _unknown_op(self, word: str, name: str, start: int) -> IRError:
        dialect = name.partition(".")[0]
        dialects = dialect_modules()
        if dialect in dialects:
            tried = "" if word == name else f" (tried '{name}' as well)"
            error = self.error(f"custom op '{word}' is unknown{tried}", start)
            return error.hint(missing_dialect(dialect) or suggestion(name, OPS))
        error = self.error(f"Dialect `{dialect}' not found for custom op '{word}' ", start)
        error.note(self.source.at(start), f"Available dialects: {', '.join(sorted(dialects))}")
        near = suggestion(dialect, dialects) if dialect else suggestion("func." + word, OPS)
        return error.hint(missing_dialect(dialect) or near)

    def finish(self, aliases: dict[str, Attribute]) -> None:
        """Check, at the end of the file, that every forward reference was met."""
        self.check_blocks_defined()
        self._record_names(0)
        if self.placeholders:
            positions = [placeholder.position for placeholder in self.placeholders]
            self._fail_at_each(positions, "use of undeclared SSA value name")
        for owner, forward in self.forward_locations:
            location = aliases.get(forward.alias)
            if location is None:
                raise self.error("operation location alias was never defined", forward.position)
            if not isinstance(location, Location):
                raise self.error(f"expected location, but found '{location}'", forward.position)
            owner.origin = location
        self.forward_locations = []
