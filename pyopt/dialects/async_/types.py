from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self, cast

from pyopt.ir import Attribute, Formatter, Type
from pyopt.spec.constraints import exactly, instance_of
from pyopt.spec.parametric import DialectType

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


class TokenType(DialectType, name="async.token"):
    """Stands for the completion of some work."""


class ValueType(DialectType, name="async.value"):
    """A value that will be ready later."""

    payload: Type

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        payload = p.type()
        p.expect(">")
        return cls(payload)

    def format_body(self, f: Formatter) -> str:
        return f"<{f.text(self.payload)}>"

    def children(self) -> Sequence[Attribute]:
        return (self.payload,)

    def with_children(self, children: Sequence[Attribute]) -> Attribute:
        return ValueType(cast("Type", children[0]))


class GroupType(DialectType, name="async.group"):
    """A set of tokens and values, to wait for together."""


class CoroIdType(DialectType, name="async.coro.id"):
    pass


class CoroHandleType(DialectType, name="async.coro.handle"):
    pass


class CoroStateType(DialectType, name="async.coro.state"):
    pass


TOKEN = TokenType()
ASYNC_TOKEN = exactly(TOKEN, "async token type")
ASYNC_VALUE = instance_of(ValueType, "async value type")
ASYNC_GROUP = exactly(GroupType(), "async group type")
VALUE_OR_TOKEN = ASYNC_VALUE | ASYNC_TOKEN


def payload_types(types: Sequence[Type]) -> list[Type]:
    """What awaiting each of them gives: nothing, for a token."""
    return [type.payload for type in types if isinstance(type, ValueType)]
