"""Has Lark read a grammar, and flattens each rule into nested tuples. Only run when a table is stale.

A rule becomes `(kind, text, children)`. The kinds are `sequence`, `choice`, `maybe` (for `[x]`), `?`,
`*`, `+`, `literal`, `regex`, `name`, `template`, `alias` (for `x -> name`) and `declared`.
The one child of a `regex` is its table.
"""

from __future__ import annotations

import ast
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, v_args

from pyopt.grammar.automata import automaton
from pyopt.grammar.tables import Rule


@cache
def _notation() -> Lark:
    return Lark.open_from_package("lark", "grammars/lark.lark", parser="lalr")


@v_args(inline=True)
class _Flatten(Transformer[Token, dict[str, Rule]]):
    def start(self, *items: dict[str, Rule]) -> dict[str, Rule]:
        return {name: rule for item in items for name, rule in item.items()}

    def rule(self, name: Token, *rest: Any) -> dict[str, Rule]:
        return {str(name): rest[-1]}

    token = rule

    def declare(self, *names: Rule) -> dict[str, Rule]:
        return {name[1]: ("declared", name[1], ()) for name in names}

    def ignore(self, _: Rule) -> dict[str, Rule]:
        return {}  # the scanner skips white space and comments itself

    def expansions(self, *choices: Rule) -> Rule:
        return ("choice", "", choices)

    def alias(self, body: Rule, name: Token | None) -> Rule:
        return body if name is None else ("alias", str(name), (body,))

    def expansion(self, *parts: Rule) -> Rule:
        return ("sequence", "", parts)

    def expr(self, body: Rule, operator: Token | None, *_: None) -> Rule:
        return body if operator is None else (str(operator), "", (body,))

    def maybe(self, body: Rule) -> Rule:
        return ("maybe", "", (body,))

    def literal(self, token: Token) -> Rule:
        if token.type == "REGEXP":
            return ("regex", token[1:-1], (automaton(token[1:-1]),))
        return ("literal", ast.literal_eval(token), ())

    def name(self, token: Token) -> Rule:
        return ("name", str(token), ())

    def template_usage(self, name: Rule, *arguments: Rule) -> Rule:
        return ("template", name[1], arguments)


def compile_grammar(text: str) -> dict[str, Rule]:
    return _Flatten().transform(_notation().parse(text + "\n"))
