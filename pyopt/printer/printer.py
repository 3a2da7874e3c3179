"""Prints operations, regions and blocks."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Final

from pyopt.ir.attribute import Attribute, Formatted, Formatter, Type, quote, walk_attribute
from pyopt.ir.attributes import format_entries
from pyopt.ir.core import Block, BlockArgument, Operation, Region, Value
from pyopt.ir.locations import Location, format_nested
from pyopt.ir.traits import ISOLATED, TERMINATOR
from pyopt.ir.types import format_results
from pyopt.printer import comments
from pyopt.printer.custom import print_custom
from pyopt.printer.names import Namer, shows_regions
from pyopt.printer.options import PrintOptions
from pyopt.printer.templates import write_by_template
from pyopt.spec.declaration import RAW_PROPERTIES, Declaration, declaration_of

_LINE_STARTS: Final = ["\n"]


class Printer(Formatter):
    """`write` adds text. The methods that return text are meant for its f-strings."""

    def __init__(self, options: PrintOptions, namer: Namer) -> None:
        super().__init__()
        self.options = options
        self.hex_above = options.hex_above
        self.elide_above = options.elide_elements_above
        self.blobs = []
        self.namer = namer
        self.op_ids = namer.op_ids
        self.pieces: list[str] = []
        self.raw_properties: dict[int, Attribute] = {}  # by the piece that waits for them
        self.identity = object()  # marks its templates without keeping its text alive
        self.wanting_aliases: list[Attribute] = []
        self.indent = 0
        self.default_dialect = "builtin"

    def write(self, text: str) -> None:
        self.pieces.append(text)

    def newline(self, deeper: int = 0) -> None:
        """Start a line at the current op's indent, plus `deeper` levels."""
        depth = self.indent + deeper
        while depth >= len(_LINE_STARTS):
            _LINE_STARTS.append(_LINE_STARTS[-1] + "  ")
        self.pieces.append(_LINE_STARTS[depth])

    def name(self, value: Value) -> str:
        return value.printed_name or "<<UNKNOWN SSA VALUE>>"

    def names(self, values: Sequence[Value]) -> str:
        return ", ".join([self.name(value) for value in values])

    def types_of(self, values: Sequence[Value]) -> str:
        return ", ".join([self.text(value.type) for value in values])

    def result_types(self, types: Sequence[Type]) -> str:
        """What follows `->`."""
        return format_results(self, types)

    def optional_arrow_types(self, types: Sequence[Type]) -> str:
        return " -> " + format_results(self, types) if types else ""

    def function_type(self, inputs: Sequence[Type], results: Sequence[Type]) -> str:
        return f"({self.texts(inputs)}) -> {format_results(self, results)}"

    def successor(self, block: Block) -> str:
        return f"^bb{block.number}"

    def attr_dict(
        self, attrs: dict[str, Attribute], elide: Collection[str] = (), keyword: str = ""
    ) -> str:
        """` {a = 1}` or ` keyword {a = 1}`, with its leading space; "" if nothing is left."""
        names = [name for name in attrs if name not in elide]
        if not names:
            return ""
        names.sort()
        return f" {keyword}{keyword and ' '}{format_entries(self, attrs, names)}"

    def argument(
        self, arg: Value, attrs: dict[str, Attribute] | None = None, typed: bool = True
    ) -> str:
        """The definition of a block argument: `%arg0: i32 {attrs} loc(...)`."""
        text = f"{self.name(arg)}: {self.text(arg.type)}" if typed else self.name(arg)
        if attrs:
            text += self.argument_attrs(attrs)
        if not self.options.debug_info:
            return text
        assert isinstance(arg, BlockArgument)
        return text + self.location(arg.origin, arg.offset, False)

    def argument_attrs(self, attrs: dict[str, Attribute]) -> str:
        """They use an alias that something else brings about, and bring about none themselves."""
        parts = [part for attr in attrs.values() for part in walk_attribute(attr)]
        aliasable = [part for part in parts if part.alias_prefix()]
        if not (aliasable and self.use_aliases):
            return self.attr_dict(attrs)
        self.wanting_aliases += aliasable
        plain = Printer(self.options, self.namer)
        plain.distinct_ids, plain.resources = self.distinct_ids, self.resources
        plain.blobs = self.blobs
        for part in aliasable:
            if part in self.alias_names:
                plain.known[part] = Formatted(part, False)
                plain.known[part].text = self.alias_names[part]
        return plain.attr_dict(attrs)

    def location(self, origin: Location, offset: int, trails: bool) -> str:
        """One that trails an op may be an alias, which is defined at the file's end."""
        location = origin.at(offset)
        self.deferring = trails
        if self.options.pretty_debug_info:
            text = comments.pretty_location(self, location)
        elif trails:
            text = f"loc({format_nested(self, location)})"
        else:
            self.text(location)
            text = self.known[location].definition
        self.deferring = False
        return " " + text

    def region(
        self,
        region: Region,
        entry_args: bool = True,
        terminator: bool = True,
        empty_block: bool = False,
    ) -> None:
        """Write `{ ... }`. The flags say what of the entry block to show."""
        if self.options.skip_regions:
            self.write("{...}")
            return
        self.write("{")
        outer_dialect = self.default_dialect
        if region.owner is not None:
            self.default_dialect = declaration_of(region.owner.info).default_dialect
        is_entry = True
        for block in region.blocks:
            if not is_entry or (entry_args and block.args) or (empty_block and not block.first_op):
                self._block_header(block, is_entry)
            self.indent += 1
            if self.options.value_users:
                comments.write_argument_users(self, block)
            last = block.last_op
            if terminator or not is_entry or last is None or not last.info.traits & TERMINATOR:
                last = None
            op = block.first_op
            while op is not None and op is not last:
                self.newline()
                self.operation(op)
                op = op.next_op
            self.indent -= 1
            is_entry = False
        self.default_dialect = outer_dialect
        self.newline()
        self.write("}")

    def _block_header(self, block: Block, is_entry: bool) -> None:
        self.newline()
        self.write("^bb0" if is_entry else self.successor(block))
        for arg in block.args:
            self.write(", " if arg.index else "(")
            self.write(self.argument(arg))
        self.write("):" if block.args else ":")
        if is_entry and not block.branches:
            return
        numbers = sorted([source.number for source in block.predecessors])
        listed = ", ".join([f"^bb{number}" for number in numbers])
        if numbers:
            count = "pred" if len(numbers) == 1 else f"{len(numbers)} preds"
            self.write(f"  // {count}: {listed}")
        else:
            self.write("  // no predecessors")

    def root(self, op: Operation) -> None:
        """Write `op`, leaving the first piece for the alias definitions."""
        self.write("")
        self.operation(op)
        # The properties of unregistered ops use the aliases that exist, and make no new ones.
        self.use_aliases = False
        for piece, properties in self.raw_properties.items():
            self.pieces[piece] = f" <{self.text(properties)}>"

    def operation(self, op: Operation) -> None:
        # First, because that is the order in which aliases are numbered.
        suffix = self.location(op.origin, op.offset, True) if self.options.debug_info else ""
        if op.results:
            self.write(
                self.name(op.results[0]) if len(op.results) == 1 else _result_groups(op.results)
            )
            self.write(" = ")
        if op.successors or (op.regions and shows_regions(op, self.options)):
            if op.info.traits & ISOLATED and op in self.namer.postponed:
                self.namer.postponed.remove(op)
                self.namer.name_regions(op)
            self.unnamed_operation(op)
        else:
            write_by_template(self, op)
        if suffix:
            self.write(suffix)
        if self.options.value_users:
            comments.write_result_users(self, op)

    def unnamed_operation(self, op: Operation) -> None:
        """The op without its results' names and its location."""
        declared = declaration_of(op.info)
        if self.options.generic or not declared.has_custom_form:
            self._generic(op, declared)
        else:
            info = op.info
            self.write(info.short_name if info.dialect == self.default_dialect else info.name)
            if declared.print is None:
                print_custom(self, op, declared)
            else:
                declared.print(op, self)

    def _generic(self, op: Operation, declared: Declaration) -> None:
        self.write(f"{quote(op.info.name)}({self.names(op.operands)})")
        if op.successors:
            self.write(f"[{', '.join([self.successor(block) for block in op.successors])}]")
        # Aliases are numbered regions first, then types, then attributes: the properties wait.
        properties_piece = len(self.pieces)
        self.write("")
        for index, region in enumerate(op.regions):
            self.write(", " if index else " (")
            self.region(region, True, True, True)
        if op.regions:
            self.write(")")
        type = self.function_type([v.type for v in op.operands], [v.type for v in op.results])
        discardable = ""
        if op.attrs:
            if self.use_aliases:
                for name in sorted(op.attrs.keys() - {RAW_PROPERTIES}):
                    self.text(op.attrs[name])
            inherent = sorted([name for name in op.attrs if name in declared.inherent])
            if inherent:
                self.pieces[properties_piece] = f" <{format_entries(self, op.attrs, inherent)}>"
            elif RAW_PROPERTIES in op.attrs:
                self.raw_properties[properties_piece] = op.attrs[RAW_PROPERTIES]
            discardable = self.attr_dict(op.attrs, inherent or [RAW_PROPERTIES])
        self.write(f"{discardable} : {type}")


def _result_groups(results: list[Value]) -> str:
    """`%a, %b:2` for results named `%a`, `%b#0` and `%b#1`."""
    first = results[0].printed_name
    if results[-1].printed_name == f"{first[:-1]}{len(results) - 1}" and first.endswith("#0"):
        return f"{first[:-2]}:{len(results)}"
    sizes: dict[str, int] = {}
    for result in results:
        name = result.printed_name.partition("#")[0]
        sizes[name] = sizes.get(name, 0) + 1
    return ", ".join([name if size == 1 else f"{name}:{size}" for name, size in sizes.items()])
