"""Reads types and attributes by the grammar, and remembers them by their text."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeVar

from mypy_extensions import i64

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import DictAttr, DistinctAttr
from pyopt.ir.core import NO_ATTRS
from pyopt.ir.diagnostics import IRError
from pyopt.ir.elements import Blob
from pyopt.ir.locations import Source
from pyopt.ir.shaped import ShapedType
from pyopt.ir.types import FunctionType
from pyopt.parser.actions import affine, attributes, literals, locations, metadata, symbols, types
from pyopt.parser.actions.affine import AffineScope
from pyopt.parser.driver import Action, Grammar
from pyopt.parser.messages import MESSAGES
from pyopt.parser.scanner import SUFFIX, WORD, Scanner
from pyopt.spec.declaration import Invalid

T = TypeVar("T")

_LONGEST_REMEMBERED: Final = 400
_LONGEST_DICTIONARY: Final = 2000


def _action(rule: str) -> Action | None:
    for module in (types, attributes, literals, affine, symbols, locations, metadata):
        action: Action | None = vars(module).get(rule)
        if getattr(action, "__module__", None) == module.__name__:
            return action
    return None


def _string_end(p: Scanner) -> int:
    return p.string_end(p.position)


def _is_plain(spelling: str) -> bool:
    """Without aliases and attributes, which may hide any depth."""
    return "!" not in spelling and "," not in spelling


def _known_type(p: AttributeParser) -> Type | None:
    return p.known_flat_type()


_SCANNERS: Final[dict[str, Callable[[Any], int]]] = {
    "DIALECT_BODY": symbols.dialect_body_end,
    "STRING": _string_end,
}
GRAMMAR: Final = Grammar("mlir", _action, MESSAGES, _SCANNERS, {"type": _known_type})


class Remembered:
    def __init__(self, value: Attribute, length: int) -> None:
        self.value = value
        self.length = length


class AttributeParser(Scanner):
    def __init__(self, source: Source, allow_unregistered: bool) -> None:
        super().__init__(source)
        self.allow_unregistered = allow_unregistered
        self.aliases: dict[str, Attribute] = {}  # by name, with its `#` or `!`
        self.alias_depths: dict[str, int] = {}
        self.distinct: dict[int, DistinctAttr] = {}
        self.blobs: dict[str, Blob] = {}
        self.resource_section = ""
        self.resource_group = ""
        self.affine_scope = AffineScope(False)
        self._dictionaries: dict[str, DictAttr] = {}
        self._types: dict[str, Type] = {}
        self._flat_types: dict[str, Type] = {}  # those that nest one level, so their depth is known
        self._type_lists: dict[str, list[Type]] = {}
        self._attributes: dict[str, Remembered] = {}

    def rule(self, name: str) -> Any:
        """The value of any rule in mlir.lark."""
        return GRAMMAR.parse(name, self)

    def checked(self, position: int, build: Callable[[], T]) -> T:
        """`build()`, with an `Invalid` that it raises reported at `position`."""
        try:
            return build()
        except Invalid as invalid:
            raise self.error(str(invalid), position) from None

    def blob(self, name: str) -> Blob:
        return self.blobs.get(name) or self.blobs.setdefault(name, Blob(name))

    def starts_type(self) -> bool:
        return GRAMMAR.rule("type").starts(self)

    def type(self) -> Type:
        start = self.position
        if self.char == 40:
            function = self.attribute()
            assert isinstance(function, Type)
            return function
        end = self._guess_type_end()
        key = self.text[start:end]
        known = self._types.get(key)
        if known is not None:
            self.advance(end)
            return known
        type: Type = self.rule("type")
        if self.token_end == end:
            self._types[key] = type
            if isinstance(type, ShapedType) and key.count("<") == 1 and _is_plain(key):
                self._flat_types[key] = type
        return type

    def known_flat_type(self) -> Type | None:
        """Inside a type or an attribute, reads one such as `tensor<4xf32>` if `type` has met it."""
        end = self._guess_type_end()
        if self.code_at(end - 1) != 62:
            return None
        known = self._flat_types.get(self.text[self.position : end])
        if known is not None:
            self.reach(self.depth + 1)
            self.advance(end)
        return known

    def _guess_type_end(self) -> i64:
        """A name and its angle brackets. A wrong guess only means that the type is not remembered."""
        position = self.skip_class(self.position + 1, SUFFIX if self.char == 33 else WORD)
        if self.code_at(position) != 60:
            return position
        text = self.text
        limit = min(self.size, position + _LONGEST_REMEMBERED)
        depth: i64 = 0
        while position < limit:
            code: i64 = ord(text[position])
            position += 1
            if code == 60:
                depth += 1
            elif code == 62 and ord(text[position - 2]) != 45:
                depth -= 1
                if not depth:
                    break
        return position

    def types(self) -> list[Type]:
        """One or more, with commas between."""
        found = [self.type()]
        while self.accept(","):
            found.append(self.type())
        return found

    def text_before(self, bracket: str) -> str:
        """To remember what it spells by. "" if the next such bracket is far."""
        end = self.text.find(bracket, self.position, self.position + _LONGEST_REMEMBERED)
        return self.text[self.position : end] if end > 0 else ""

    def closed_types(self) -> list[Type]:
        """`types`, and the `)` after them. The result is shared: do not change it."""
        start = self.position
        key = self.text_before(")")
        found = self._type_lists.get(key)
        if found is not None:
            self.advance(start + len(key) + 1)
            return found
        found = self.types()
        if self.position == start + len(key):
            self._type_lists[key] = found
        self.expect(")")
        return found

    def colon_type(self) -> Type:
        self.expect(":")
        return self.type()

    def result_types(self) -> list[Type]:
        """What follows `->`: one type, or a list in parentheses."""
        if not self.accept("("):
            return [self.type()]
        return [] if self.accept(")") else self.closed_types().copy()

    def optional_arrow_types(self) -> list[Type]:
        return self.result_types() if self.accept("->") else []

    def function_type(self) -> FunctionType:
        start = self.position
        type = self.type()
        if not isinstance(type, FunctionType):
            raise self.wrong_kind_of_type("builtin.function", type, start)
        return type

    def wrong_kind_of_type(self, wanted: str, found: Type, position: int) -> IRError:
        """`wanted` is "" for a kind that has no name, such as ranked and unranked tensors."""
        detail = f": expected {wanted}, but found '{found}'" if wanted else ""
        return self.op_error("invalid kind of type specified" + detail, position)

    def starts_attribute(self) -> bool:
        return GRAMMAR.rule("attribute").starts(self)

    def attribute(self) -> Attribute:
        """Remembered by the rest of its line, since its own end is not known before it is read."""
        start = self.position
        end = self.text.find("\n", start, start + _LONGEST_REMEMBERED)
        key = self.text[start:end] if end > 0 else ""
        known = self._attributes.get(key)
        if known is not None:
            self.advance(start + known.length)
            if self.position < end or self.char != 58:  # a `:` on the next line may continue it
                return known.value
            self.advance(start)
        attr: Attribute = self.rule("attribute")
        if self.token_end <= end:
            self._attributes[key] = Remembered(attr, self.token_end - start)
        return attr

    def attribute_of_type(self, type: Type) -> Attribute:
        """An attribute whose `: type` the syntax leaves out."""
        if not GRAMMAR.rule("literal").starts(self):
            return self.attribute()
        literal: literals.Literal = self.rule("literal")
        return literal.typed(self, type, literal.position)

    def attr_dict(self, keyword: str = "") -> dict[str, Attribute]:
        """An optional `{a = 1}`, or `keyword {a = 1}`. The result is shared: do not change it."""
        if not (self.accept(keyword) if keyword else self.peek("{")):
            return NO_ATTRS
        return self.dictionary().entries

    def dictionary(self) -> DictAttr:
        """`{a = 1}`, remembered by the text up to the first closing brace if that is its own."""
        start = self.position
        end = self.text.find("}", start, start + _LONGEST_DICTIONARY) + 1
        key = self.text[start:end]
        known = self._dictionaries.get(key)
        if known is not None:
            self.advance(end)
            return known
        attr = self.attribute() if self.peek("{") else self.rule("dictionary")
        assert isinstance(attr, DictAttr)
        if self.token_end == end:
            self._dictionaries[key] = attr
        return attr
