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


def section(p: AttributeParser, parts: list[Any], start: int) -> None:
    for group, *resources in parts[1:]:
        if parts[0] == "external_resources":
            kept = p.source.external_resources.setdefault(group.text, {})
            kept.update(
                {bare_or_quoted(key.text): _respelled(value.text) for key, value in resources}
            )
        elif load_dialect(group.text) is None:
            raise p.error(f"dialect '{group.text}' is unknown", group.position)
        elif group.text != "builtin":
            message = f"unexpected 'resource' section for dialect '{group.text}'"
            raise p.error(message, group.position)
        else:
            for key, value in resources:
                _define_blob(p, bare_or_quoted(key.text), value)


def _respelled(value: str) -> str:
    return quote(unquote(value)) if value.startswith('"') else value


def section_name(p: AttributeParser, parts: list[Any], start: int) -> str:
    name: str = parts[0].text
    if p.peek(":") and name not in ("dialect_resources", "external_resources"):
        raise p.error(f"unknown key '{name}' in file metadata dictionary", start)
    return name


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
