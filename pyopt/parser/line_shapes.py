"""Reads an op as an earlier line of the same shape was read.

A line's shape is its text with the names of values cut out. Real IR has few shapes, so most ops are
made here from a recipe, without running their syntax. Anything unusual about a line (a repeated or
undefined name, another type, text that might continue it) sends it to the parser proper.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, final

from mypy_extensions import i64

from pyopt.ir.core import Operation, Region, Value, create_op, have_types
from pyopt.parser.scanner import WORD, is_class
from pyopt.spec.declaration import Declaration, declaration_of
from pyopt.spec.signatures import signature_of

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

_LONGEST_PIECE: Final = 600
_SHORT_PIECE: Final = 6  # which is quicker to compare than to cut out
_MOST_NAMES: Final = 64
_NO_REGIONS: Final[tuple[Region, ...]] = ()

# What may come after an op. One that stopped before such a token stops before any of its kind.
_VALUE: Final = 1
_CLOSER: Final = 2
_OP_NAME: Final = 4
_LOCATION: Final = 8
_STRING: Final = 16


@final
class Recipe:
    def __init__(self, op: Operation, sources: list[int]) -> None:
        self.info = op.info
        self.sources = sources  # for each operand, which of the line's names it is
        self.is_in_order = all(source == position for position, source in enumerate(sources))
        self.signature = signature_of(op)
        self.attrs = op.attrs
        self.implied_body: Any = declaration_of(op.info).implied_body
        self.followers: i64 = 0

    def regions(self, operands: list[Value]) -> tuple[Region, ...]:
        if self.implied_body is None:
            return _NO_REGIONS
        return (self.implied_body(self.info, operands, self.attrs),)


@final
class Shape:
    """A node in the trie of the pieces of text between names."""

    def __init__(self, piece: str) -> None:
        self.piece = piece
        self.length: i64 = len(piece)
        self.children: dict[str, Shape] = {}
        self.recipe: Recipe | None = None
        self.opens_regions = False  # so lines that start this way are not worth following
        self.needs_dialect = False  # its op's name leaves the default dialect out
        self.declared: Declaration | None = None  # of the op whose full name it starts with
        self.last_child: Shape | None = None
        self.next_line: Shape | None = None  # how the line after this one last started

    def child(self, piece: str) -> Shape:
        found = self.children.get(piece)
        if found is None:
            found = self.children[piece] = Shape(piece)
        return found

    def is_at(self, text: str, position: i64) -> bool:
        if self.length > _SHORT_PIECE:
            return text[position : position + self.length] == self.piece
        for index in range(self.length):
            if ord(text[position + index]) != ord(self.piece[index]):
                return False
        return True

    def follow(self, p: Parser, position: i64, guess: Shape | None) -> Shape | None:
        """The child for the piece at `position`; None if that is too long."""
        if guess is not None:
            stop = p.code_at(position + guess.length)
            if (stop == 37 or stop == 10) and guess.is_at(p.text, position):
                return guess
        end = _piece_end(p, position)
        return None if end < 0 else self.child(p.text[position:end])


@final
class LineShapes:
    def __init__(self) -> None:
        self.root = Shape("")
        self.previous = self.root

    def read_op(self, p: Parser) -> Operation:
        start = position = p.position
        first = self.root.follow(p, position, self.previous.next_line)
        if first is None:
            return p.unnamed_operation(None)
        self.previous.next_line = first
        self.previous = first
        if first.opens_regions:
            return p.unnamed_operation(first.declared)
        if first.recipe is None and not first.children:
            first.needs_dialect = not _is_full_name(p, position)
        shape = first.child(p.default_dialect) if first.needs_dialect else first
        end = position + first.length
        named: list[Value] = []
        while p.code_at(end) == 37:
            name = p.names.at(p.text, end, True)
            position = end + name.length
            value = name.value
            child = shape.last_child = shape.follow(p, position, shape.last_child)
            is_long = len(named) > _MOST_NAMES
            if value is None or child is None or is_long or _position(value, named) >= 0:
                return self._read_anew(p, first, None, named, end)
            named.append(value)
            shape = child
            end = position + child.length
        recipe = shape.recipe
        if recipe is not None:
            before = p.token_end
            p.advance(end)
            operands = named if recipe.is_in_order else [named[n] for n in recipe.sources]
            if recipe.followers & _follower(p) and have_types(
                operands, recipe.signature.operand_types
            ):
                types, attrs = recipe.signature.result_types, recipe.attrs
                regions = recipe.regions(operands)
                op = create_op(recipe.info, operands, types, attrs, regions, (), p.source, start)
                op.signature = recipe.signature
                return op
            p.advance(start)
            p.token_end = before
        return self._read_anew(p, first, shape, named, end)

    def _read_anew(
        self, p: Parser, first: Shape, shape: Shape | None, named: list[Value], end: i64
    ) -> Operation:
        op = p.unnamed_operation(first.declared)
        if first.declared is None and first.piece.startswith(op.info.name):
            first.declared = declaration_of(op.info)
        if op.successors or (op.regions and not _has_implied_body(op, first)):
            first.opens_regions = True
        elif shape is not None and p.token_end <= end <= p.position:
            if shape.recipe is None:
                shape.recipe = _recipe(op, named)
            if shape.recipe is not None:
                shape.recipe.followers |= _follower(p)
        return op


def _piece_end(p: Parser, position: i64) -> i64:
    """The next name, location or end of line; -1 if that is too far."""
    text = p.text
    end: i64 = text.find("\n", position, position + _LONGEST_PIECE)
    stop: i64 = text.find("%", position, position + _LONGEST_PIECE if end < 0 else end)
    if stop < 0:
        stop = end
    if stop - position > 4 and (end < 0 or p.code_at(end - 1) in (41, 13)):  # `)` or CR
        location: i64 = text.find(" loc(", position, stop)
        if location >= 0:
            return location
    return stop


def _is_full_name(p: Parser, position: i64) -> bool:
    """Whether a name with a dialect's prefix starts here."""
    code = p.code_at(position)
    if code == 34:
        return True
    while code != 46 and is_class(code, WORD):
        position += 1
        code = p.code_at(position)
    return code == 46


def _has_implied_body(op: Operation, first: Shape) -> bool:
    if declaration_of(op.info).implied_body is None or first.piece.startswith('"'):
        return False
    return len(op.regions[0].blocks) > 0


def _recipe(op: Operation, named: list[Value]) -> Recipe | None:
    """None unless the line names the op's operands, and nothing else."""
    sources = [_position(value, named) for value in op.operands]
    if -1 in sources or any(_position(value, op.operands) < 0 for value in named):
        return None
    return Recipe(op, sources)


def _position(value: Value, values: list[Value]) -> int:
    for position, other in enumerate(values):
        if other is value:
            return position
    return -1


def _follower(p: Parser) -> i64:
    if p.char == 37:
        return _VALUE
    if p.char == 125:
        return _CLOSER
    if p.peek("loc"):
        return _LOCATION
    if p.char == 34:
        return _STRING
    return _OP_NAME if p.peek("return") or _is_full_name(p, p.position) else 0
