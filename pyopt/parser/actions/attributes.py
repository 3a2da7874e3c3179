"""Builtin attributes other than literals, affine structures and locations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.ir.attribute import Attribute
from pyopt.ir.attributes import (
    FALSE,
    TRUE,
    UNIT_ATTR,
    ArrayAttr,
    DictAttr,
    DistinctAttr,
    SymbolRefAttr,
)
from pyopt.ir.shaped import DYNAMIC, StridedLayout
from pyopt.parser.driver import Token
from pyopt.parser.scanner import integer_value, unquote

if TYPE_CHECKING:
    from pyopt.parser.attribute_parser import AttributeParser


def true(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    return TRUE


def false(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    return FALSE


def unit(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    return UNIT_ATTR


def array(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    return ArrayAttr.get(parts)


def bare_or_quoted(text: str) -> str:
    return unquote(text) if text.startswith('"') else text


def entry_name(p: AttributeParser, parts: list[Any], start: int) -> Token:
    name = bare_or_quoted(parts[0].text)
    if not name:
        raise p.error("expected valid attribute name", start)
    return Token(name, start)


def dictionary(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    entries: dict[str, Attribute] = {}
    for name, value in parts:
        if name.text in entries:
            raise p.error(f"duplicate key '{name.text}' in dictionary attribute", name.position)
        entries[name.text] = UNIT_ATTR if value is None else value
    return DictAttr.get(entries)


def symbol_reference(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    return SymbolRefAttr.get(*[bare_or_quoted(token.text[1:]) for token in parts])


def stride(p: AttributeParser, parts: list[Any], start: int) -> int:
    text: str = parts[0].text
    if text == "?":
        return DYNAMIC
    magnitude = integer_value(text.lstrip("-").lstrip())
    if magnitude.bit_length() > 63:
        raise p.error("expected a 64-bit signed integer or '?'", start)
    return -magnitude if text.startswith("-") else magnitude


def strided_layout(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    offset = parts.pop()
    return StridedLayout.get(parts, 0 if offset is None else offset[0])


def distinct_id(p: AttributeParser, parts: list[Any], start: int) -> int:
    text: str = parts[0].text
    if "." in text:
        raise p.error("expected distinct ID", start)
    if integer_value(text).bit_length() > 64:
        raise p.error("expected an unsigned 64-bit integer", start)
    return integer_value(text)


def distinct(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    referenced = parts[1] or UNIT_ATTR
    attr = p.distinct.setdefault(parts[0], DistinctAttr(referenced))
    if attr.referenced is not referenced:
        message = f"referenced attribute does not match previous definition: {attr.referenced}"
        raise p.error(message, start)
    return attr
