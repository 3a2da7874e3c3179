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
    numbers = [-1 if number is None else number for number in suffix]
    first_line, first_column, end_line, end_column = numbers + [0, -1, -1][len(numbers) - 1 :]
    return FileLoc.get(name, first_line, first_column, end_line, end_column)


def _coordinate(p: AttributeParser, digits: str, noun: str, start: int) -> int:
    value = integer_value(digits)
    if value.bit_length() > 32:
        raise p.error(f"expected integer {noun} number in FileLineColRange", start)
    return value


def line(p: AttributeParser, parts: list[Any], start: int) -> int:
    return _coordinate(p, parts[0].text, "line", start)


def column(p: AttributeParser, parts: list[Any], start: int) -> int:
    return _coordinate(p, parts[0].text, "column", start)


def call_site(p: AttributeParser, parts: list[Any], start: int) -> Location:
    return CallSiteLoc.get(parts[0], parts[1])


def fused(p: AttributeParser, parts: list[Any], start: int) -> Location:
    return FusedLoc.get(parts[1:], parts[0])
