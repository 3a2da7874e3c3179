"""What follows `#` and `!`: aliases, and the attributes and types of dialects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.ir.attribute import Attribute
from pyopt.ir.attributes import OpaqueAttr
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.types import OpaqueType, none
from pyopt.parser.driver import Token
from pyopt.spec.registry import SYMBOLS, load_dialect, load_whole_dialect, missing_dialect

if TYPE_CHECKING:
    from pyopt.parser.attribute_parser import AttributeParser


def _new_alias(p: AttributeParser, name: Token, noun: str) -> str:
    if name.text in p.aliases:
        raise p.error(f"redefinition of {noun} alias id '{name.text[1:]}'", name.position)
    if "." in name.text:
        message = f"{noun} names with a '.' are reserved for dialect-defined names"
        raise p.error(message, name.position)
    p.deepest = 0
    return name.text


def new_attribute_alias(p: AttributeParser, parts: list[Any], start: int) -> str:
    return _new_alias(p, parts[0], "attribute")


def new_type_alias(p: AttributeParser, parts: list[Any], start: int) -> str:
    return _new_alias(p, parts[0], "type")


def attribute_alias(p: AttributeParser, parts: list[Any], start: int) -> Any:
    p.aliases[parts[0]] = parts[1]
    p.alias_depths[parts[0]] = p.deepest - 1
    return parts[1]


def type_alias(p: AttributeParser, parts: list[Any], start: int) -> None:
    attribute_alias(p, parts, start)


def aliased_attribute(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    name: str = parts[0].text
    attr = p.aliases.get(name)
    if attr is None:
        raise p.expected(f"undefined symbol alias id '{name[1:]}'").hint(
            suggestion(name, p.aliases)
        )
    p.reach(p.depth + p.alias_depths[name])
    return attr


def aliased_type(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    return aliased_attribute(p, parts, start)


def dialect_body_end(p: AttributeParser) -> int:
    return p.balanced_end() if p.char == ord("<") and p.position == p.token_end else -1


def dialect_type(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    return dialect_attribute(p, [*parts, None], start)


def dialect_attribute(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    """`#dialect.name<...>`, or `#dialect<name ...>`."""
    name: Token = parts[0]
    sigil = name.text[0]
    dialect, dot, mnemonic = name.text[1:].partition(".")
    brackets: str = "" if parts[1] is None else parts[1].text
    body = mnemonic + brackets if dot else brackets[1:-1]
    if load_dialect(dialect) is not None and not _is_missing_part(sigil, dialect, body):
        return _registered(p, sigil, dialect, start + len(dialect) + 2, len(body))
    if not dialect.replace("$", "_").isidentifier() or dialect[0] == "$":
        raise p.error(f"invalid dialect namespace '\"{dialect}\"'", start)
    attr = (
        OpaqueType.get(dialect, body)
        if sigil == "!"
        else OpaqueAttr.get(dialect, body, parts[2] or none)
    )
    if not p.allow_unregistered:
        noun = "type" if sigil == "!" else "attribute"
        spelled = (
            f'`!{dialect}<"{body}">`'
            if sigil == "!"
            else f"#{dialect}<\"{body}\"> : '{parts[2] or none}'"
        )
        message = f"{spelled} {noun} created with unregistered dialect. {UNREGISTERED_ADVICE}"
        raise p.error(message, start).hint(missing_dialect(dialect))
    return attr


UNREGISTERED_ADVICE = (
    "If this is intended, please call allowUnregisteredDialects() on the MLIRContext, or use"
    " -allow-unregistered-dialect with the MLIR opt tool used"
)


def _is_missing_part(sigil: str, dialect: str, body: str) -> bool:
    mnemonic = body.strip().partition("<")[0].partition(" ")[0]
    return bool(missing_dialect(dialect)) and f"{sigil}{dialect}.{mnemonic}" not in SYMBOLS


def _unknown_symbol(sigil: str, dialect: str, mnemonic: str) -> str:
    noun = "type" if sigil == "!" else "attribute"
    if sigil == "!" and hasattr(load_dialect(dialect), "UNKNOWN_TYPE"):
        return f"{load_dialect(dialect).UNKNOWN_TYPE}: {mnemonic}"
    if not any(name.startswith(f"{sigil}{dialect}.") for name in SYMBOLS):
        return f"dialect '{dialect}' provides no {noun} parsing hook"
    return f"unknown {' ' if sigil == '!' else ''}{noun} `{mnemonic}` in dialect `{dialect}`"


def _registered(p: AttributeParser, sigil: str, dialect: str, start: int, length: int) -> Attribute:
    """Go back into the body, which so far was only skipped, and have its class read it."""
    resume, op_name = p.token_end, p.op_name
    p.op_name = ""
    p.advance(start)
    mnemonic = p.keyword()
    if f"{sigil}{dialect}.{mnemonic}" not in SYMBOLS:
        load_whole_dialect(dialect)
    cls = SYMBOLS.get(f"{sigil}{dialect}.{mnemonic}")
    if cls is None:
        error = p.error(_unknown_symbol(sigil, dialect, mnemonic), start)
        raise error.hint(suggestion(f"{sigil}{dialect}.{mnemonic}", SYMBOLS))
    attr: Attribute = p.checked(start, lambda: cls.parse(p))
    if p.position < start + length:
        raise p.error(f"unexpected text in {sigil}{dialect}.{mnemonic}")
    p.op_name = op_name
    p.advance(resume)
    return attr
