"""Locations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.ir.locations import UNKNOWN_LOC, CallSiteLoc, FileLoc, FusedLoc, Location, NameLoc
from pyopt.parser.actions.symbols import aliased_attribute
from pyopt.parser.scanner import integer_value, unquote

if TYPE_CHECKING:
    from pyopt.parser.attribute_parser import AttributeParser


def unknown_location(p: AttributeParser, parts: list[Any], start: int) -> Location:
    return UNKNOWN_LOC


def aliased_location(p: AttributeParser, parts: list[Any], start: int) -> Location:
    attr = aliased_attribute(p, parts, start)
    if not isinstance(attr, Location):
        raise p.error(f"expected location attribute, but got{attr}", start)
    return attr


def string_location(p: AttributeParser, parts: list[Any], start: int) -> Location:
    name, suffix = unquote(parts[0].text), parts[1]
    if not isinstance(suffix, list):
        return NameLoc.get(name, suffix or UNKNOWN_LOC)
    numbers = [-1 if token is None else integer_value(token.text) for token in suffix]
    line, column, end_line, end_column = numbers + [0, -1, -1][len(numbers) - 1 :]
    return FileLoc.get(name, line, column, end_line, end_column)


def call_site(p: AttributeParser, parts: list[Any], start: int) -> Location:
    return CallSiteLoc.get(parts[0], parts[1])


def fused(p: AttributeParser, parts: list[Any], start: int) -> Location:
    return FusedLoc.get(parts[1:], parts[0])
