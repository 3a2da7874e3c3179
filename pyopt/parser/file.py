"""Reads a whole file into one op."""

from __future__ import annotations

from pyopt.ir.attribute import Attribute
from pyopt.ir.core import NO_ATTRS, Block, Operation, Region, Value, create_op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import FileLoc, Source
from pyopt.parser.parser import Parser
from pyopt.parser.scanner import WORD
from pyopt.spec.declaration import declaration_of
from pyopt.spec.registry import op_named


def parse_source(
    source: Source,
    allow_unregistered: bool = False,
    implicit_module: bool = True,
    names: dict[Value, str] | None = None,
) -> Operation:
    """The one top-level op, or a module around the ops. It is not yet verified.

    `names` gains the name that each value is written with.
    """
    p = Parser(source, allow_unregistered)
    p.written_names = names
    return parse_top_level(p, implicit_module)


def parse_aliases(p: Parser) -> None:
    while p.char == 35 or p.char == 33:
        if p.char == 33:
            p.rule("type_alias")
        elif not _parse_position_alias(p):
            p.positions.note(p.rule("attribute_alias"))


def _parse_position_alias(p: Parser) -> bool:
    """`#loc3 = loc("file":12:7)`"""
    end = p.skip_class(p.position + 1, WORD)
    name = p.text[p.position : end]
    if not name[1:].isidentifier() or p.text.find(" = ", end, end + 3) < 0 or name in p.aliases:
        return False
    location = p.positions.read(p, end + 3)
    if location is not None:
        p.aliases[name] = location
        p.alias_depths[name] = 1
    return location is not None


def parse_top_level(p: Parser, implicit_module: bool) -> Operation:
    block = Block()
    while p.position < p.size:
        if p.peek("#") or p.peek("!"):
            parse_aliases(p)
        elif p.peek("{-#"):
            p.rule("metadata")
        else:
            block.insert(p.operation())
    p.finish(p.aliases)
    ops = block.ops
    module = op_named("builtin.module")
    if len(ops) == 1 and (ops[0].info is module or not implicit_module):
        block.remove(ops[0])
        return ops[0]
    location = p.source.at(0) if p.source.lead else FileLoc.get(p.source.name, 0, 0)
    if not implicit_module:
        message = f"source must contain a single top-level operation, found: {len(ops)}"
        raise error_at(location, message)
    declaration_of(module)
    return create_op(module, [], [], NO_ATTRS, (Region.of(block),), (), location, 0)


def parse_attribute(text: str) -> Attribute:
    p = Parser(Source("<string>", text), True)
    attr = p.attribute()
    if p.position < p.size:
        raise p.error("found trailing characters")
    return attr
