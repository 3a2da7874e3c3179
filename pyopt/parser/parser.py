"""Reads operations, regions and blocks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import final

from mypy_extensions import mypyc_attr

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
from pyopt.parser.custom import parse_custom
from pyopt.parser.generic import parse_generic
from pyopt.parser.line_shapes import LineShapes
from pyopt.parser.positions import Positions
from pyopt.parser.scanner import DIGIT, is_class
from pyopt.parser.value_names import Name
from pyopt.parser.value_parser import UNRESOLVED, ValueParser
from pyopt.spec.builder import ensure_terminator
from pyopt.spec.declaration import Declaration, Invalid, declaration_of, with_segments
from pyopt.spec.fields import OPERAND
from pyopt.spec.registry import OPS, dialect_modules, find_op, missing_dialect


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
            self.attrs = self.attrs | attrs if self.attrs else attrs

    def set_segments(self, sizes: list[int]) -> None:
        """How many operands each operand field has."""
        self.attrs = with_segments(self.attrs, OPERAND, sizes)

    def add_region(self, region: Region) -> None:
        self.regions = (*self.regions, region) if self.regions else (region,)


@final
class Parser(ValueParser):
    def __init__(self, source: Source, allow_unregistered: bool) -> None:
        super().__init__(source, allow_unregistered)
        self.blocks: dict[str, Block] = {}
        self.undefined_blocks: dict[Block, int] = {}
        self.forward_locations: list[tuple[Operation | BlockArgument, ForwardLocation]] = []
        self.default_dialect = "builtin"
        self.property_name = ""  # of the property being read, for messages
        self.stops_at_body = False  # of a function, which is then read as a declaration
        self.line_shapes = LineShapes()
        self.positions = Positions()
        self._declarations: dict[str, Declaration] = {}
        self._argument_lists: dict[str, list[Argument]] = {}  # with positions from the list's start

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
            arguments.append(self.argument(UNRESOLVED))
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
        if blocks:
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
        if self.blocks:
            self.check_blocks_defined()
            self.blocks.clear()
        self.blocks, self.undefined_blocks = blocks, undefined
        self.end_scope(first_name)
        self.depth -= 1
        return region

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
            self.fail_at_each(
                list(self.undefined_blocks.values()), "reference to an undefined block"
            )

    def _add_entry_argument(self, block: Block, argument: Argument) -> None:
        known = argument.name.value
        if known is not None:
            message = f"region entry argument '{argument.name.text}' is already in use"
            place = self.place_of_definition(argument.name.text, known)
            raise self.error(message, argument.position).note(place, "previously referenced here")
        self._add_argument(block, argument, argument.position)

    def _add_argument(self, block: Block, argument: Argument, position: int) -> None:
        value = BlockArgument(argument.type, block, len(block.args), self.source, position)
        block.args.append(value)
        self.define(argument.name, value, position)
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
            self._block_arguments(block)
        self.expect(":", "after block name")
        return block

    def _block_arguments(self, block: Block) -> None:
        """`%a: i32, %b: f32)`, remembered by its text: the bodies of linalg ops all start alike."""
        start = self.position
        key = self.text_before(")")
        arguments = self._argument_lists.get(key)
        if arguments is not None:
            for argument in arguments:
                self._add_argument(block, argument, start + argument.position)
            self.advance(start + len(key) + 1)
            return
        arguments = []
        while not self.peek(")") and (not arguments or self.accept(",")):
            argument = self.argument(UNRESOLVED)
            self.expect(":", "and type for SSA operand")
            argument.type = self.type()
            argument.location = self.trailing_location()
            self._add_argument(block, argument, argument.position)
            argument.position -= start
            arguments.append(argument)
        if key and self.position == start + len(key) and len(self.blocks) == 1:
            self._argument_lists[key] = arguments  # the names in later blocks seldom repeat
        self.expect(")")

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

    def unnamed_operation(self, known: Declaration | None) -> Operation:
        """An op from its name up to its location. A `known` one starts with its full name."""
        outer_position = self.op_position
        self.op_position = self.position
        state = parse_generic(self) if self.char == 34 else self._custom_operation(known)
        self.op_position = outer_position
        if state.regions:
            self.reopen_references(state.operands)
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
        first = 0
        for name, count in groups:
            for number in range(count):
                numbered = self.names.named(f"{name.text}#{number}") if number else name
                self.define(numbered, op.results[first + number], start)
            first += count

    def new_state(self, declared: Declaration, position: int) -> OpState:
        return OpState(declared, position)

    def _custom_operation(self, declared: Declaration | None) -> OpState:
        start = self.position
        if declared is None:
            word = self.optional_keyword()
            declared = self._declarations.get(word)
            if declared is None:
                declared = self._find_declaration(word, start)
        else:
            self.advance(start + len(declared.info.name))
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
        self.check_values_defined()
        for owner, forward in self.forward_locations:
            location = aliases.get(forward.alias)
            if location is None:
                raise self.error("operation location alias was never defined", forward.position)
            if not isinstance(location, Location):
                raise self.error(f"expected location, but found '{location}'", forward.position)
            owner.origin = location
        self.forward_locations = []
