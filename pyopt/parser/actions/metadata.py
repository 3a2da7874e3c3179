"""The `{-# ... #-}` section, which holds resources."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.ir.attribute import quote
from pyopt.parser.actions.attributes import bare_or_quoted
from pyopt.parser.actions.literals import hex_bytes
from pyopt.parser.driver import Token
from pyopt.parser.scanner import unquote
from pyopt.spec.registry import load_dialect

if TYPE_CHECKING:
    from pyopt.parser.attribute_parser import AttributeParser


def section_name(p: AttributeParser, parts: list[Any], start: int) -> None:
    name = p.resource_section = parts[0].text
    if p.peek(":") and name not in ("dialect_resources", "external_resources"):
        raise p.error(f"unknown key '{name}' in file metadata dictionary", start)


def group_name(p: AttributeParser, parts: list[Any], start: int) -> None:
    name = p.resource_group = parts[0].text
    if p.resource_section == "dialect_resources" and name != "builtin" and p.peek(":"):
        if load_dialect(name) is None:
            raise p.error(f"dialect '{name}' is unknown", start)
        raise p.error(f"unexpected 'resource' section for dialect '{name}'", start)


def resource(p: AttributeParser, parts: list[Any], start: int) -> None:
    """Handled one by one, so that only one blob is held as text at a time."""
    name = bare_or_quoted(parts[0].text)
    value: Token = parts[1]
    if p.resource_section == "dialect_resources":
        _define_blob(p, name, value)
    elif not value.text.startswith('"') and value.text not in ("true", "false"):
        raise p.error(f"expected string value for key '{name}'", value.position)
    else:
        p.source.external_resources.setdefault(p.resource_group, {})[name] = _respelled(value.text)


def _respelled(text: str) -> str:
    if hex_bytes(text) is not None:
        return text[:3] + text[3:].upper()
    return quote(unquote(text)) if text.startswith('"') else text


def _define_blob(p: AttributeParser, name: str, value: Token) -> None:
    data = hex_bytes(value.text)
    problem = f"expected hex string blob for key '{name}'"
    if data is None:
        raise p.error(problem, value.position)
    if len(data) < 4:
        raise p.error(problem + " to encode alignment in first 4 bytes", value.position)
    alignment = int.from_bytes(data[:4], "little")
    if alignment & (alignment - 1):
        wrong = f"but got non-power-of-2 value: {alignment}"
        raise p.error(f"{problem} to encode alignment in first 4 bytes, {wrong}", value.position)
    blob = p.blob(name)
    blob.alignment = alignment
    blob.data = data[4:]
