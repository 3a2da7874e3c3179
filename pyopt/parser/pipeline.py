"""Reads `--pass-pipeline` strings and pass options, by pipeline.lark."""

from __future__ import annotations

from typing import Any, Final

from pyopt.ir.locations import Source
from pyopt.parser.driver import Action, Grammar, Token
from pyopt.parser.scanner import Scanner

Options = list[tuple[str, str | None]]
"""Each option's name and text; None when it has no `=`."""


class Element:
    """A pass with its options, or, with `nested`, the name of an op and the pipeline to run on it."""

    def __init__(self, name: str, options: Options, nested: list[Element] | None) -> None:
        self.name = name
        self.options = options
        self.nested = nested


def _unnested_end(text: str, position: int, stops: str) -> int:
    """The first of `stops` from `position` on that is outside braces, parentheses and quotes."""
    depth = 0
    while position < len(text) and (depth or text[position] not in stops):
        char = text[position]
        if char in "\"'":
            position = max(text.find(char, position + 1), position)
        elif char in "{(":
            depth += 1
        elif char in "})" and depth:
            depth -= 1
        position += 1
    return position


def _option_value_end(p: Scanner) -> int:
    return _unnested_end(p.text, p.position, " \t\r\n}") if p.peek("=") else -1


def unwrap_value(text: str) -> str:
    """Without the quotes or braces around all of it."""
    text = text.strip()
    if len(text) > 1 and text[0] in "\"'" and text.find(text[0], 1) == len(text) - 1:
        return text[1:-1].strip()
    if text.startswith("{") and _unnested_end(text, 1, "}") == len(text) - 1:
        return text[1:-1].strip()
    return text


def split_list(text: str) -> list[str]:
    """`1,{a,b},"c"` has three items."""
    items = []
    start = 0
    while start < len(text):
        end = _unnested_end(text, start, ",")
        items.append(unwrap_value(text[start:end]))
        start = end + 1
    return items


def _option(p: Scanner, parts: list[Any], start: int) -> tuple[str, str | None]:
    value: Token | None = parts[1]
    return parts[0].text, None if value is None else unwrap_value(value.text[1:])


def _element(p: Scanner, parts: list[Any], start: int) -> Element:
    return Element(parts[0].text, parts[1] or [], parts[2])


_ACTIONS: Final[dict[str, Action]] = {"option": _option, "pipeline_element": _element}
GRAMMAR: Final = Grammar(
    "pipeline",
    _ACTIONS.get,
    {
        ("pipeline_element", ")"): "encountered unbalanced parentheses while parsing pipeline",
        ("pipeline_element", "}"): "missing closing '}' while processing pass options",
        ("pipeline_element", "NAME"): "expected the name of a pass",
    },
    {"OPTION_VALUE": _option_value_end},
)


def _parse(rule: str, text: str, trailing: str) -> Any:
    p = Scanner(Source("MLIR Textual PassPipeline Parser", text))
    value = GRAMMAR.parse(rule, p)
    if p.peek(")"):
        raise p.error(
            "encountered extra closing ')' creating unbalanced parentheses while parsing pipeline"
        )
    if p.position < p.size:
        raise p.error(trailing, p.position)
    return value


def parse_pipeline(text: str) -> list[Element]:
    elements: list[Element] = _parse("pipeline", text, "expected ',' after parsing pipeline")
    return elements


def parse_options(text: str) -> Options:
    """What follows a pass flag's `=`."""
    options: Options = _parse("options", unwrap_value(text), "expected a pass option")
    return options
