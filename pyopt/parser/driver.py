"""Runs the rules that Lark compiled from a grammar file, looking one token ahead.

Values are built as Lark's transformers build them: quoted literals and `_TOKENS` are dropped, `[x]`
gives None when absent, `_rules` are spliced in, and `?rules` with one value are that value.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any, Final, final

from mypy_extensions import i64

from pyopt.grammar.tables import (
    ACCEPTS,
    BEYOND_ASCII,
    COLUMNS,
    END_OF_TEXT,
    PACKAGE,
    START,
    Rule,
    compiled,
)
from pyopt.ir.diagnostics import IRError
from pyopt.parser.scanner import Scanner

Action = Callable[[Any, list[Any], int], Any]
"""(parser, the values of the rule's parts, where the rule started) -> the rule's value"""
Message = str | Callable[[Any], IRError]

# The rules through which the grammar recurses: each counts as a level of nesting.
_RECURSIVE: Final = (
    "type",
    "attribute",
    "elements",
    "scalar",
    "affine_operand",
    "location",
    "pipeline",
)


@final
class Token:
    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.position = position


class Node:
    def __init__(self) -> None:
        self.message: Message = ""  # for when it should start and does not
        self._openers: list[list[Leaf] | None] = []  # by character

    def first_tokens(self) -> list[Leaf]:
        """Those that it may start with."""
        raise NotImplementedError

    def may_be_empty(self) -> bool:
        return False

    def starts(self, p: Scanner) -> bool:
        if not self._openers:
            self._openers = [None] * COLUMNS
        column = _column(p.char)
        tokens = self._openers[column]
        if tokens is None:
            tokens = self._openers[column] = [t for t in self.first_tokens() if t.may_start(column)]
        for token in tokens:
            if token.starts(p):
                return True
        return False

    def parse(self, p: Scanner, values: list[Any]) -> None:
        raise NotImplementedError

    def failure(self, p: Scanner) -> IRError:
        return p.expected(self.message) if isinstance(self.message, str) else self.message(p)


class Leaf(Node):
    def first_tokens(self) -> list[Leaf]:
        return [self]

    def may_start(self, char: i64) -> bool:
        """False if it never starts with that character."""
        raise NotImplementedError


@final
class Literal(Leaf):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.message = f"expected '{text}'"
        self.text = text

    def starts(self, p: Scanner) -> bool:
        return p.peek(self.text)

    def may_start(self, char: i64) -> bool:
        return char == ord(self.text[0])

    def parse(self, p: Scanner, values: list[Any]) -> None:
        if not p.accept(self.text):
            raise self.failure(p)


@final
class Terminal(Leaf):
    def __init__(self, name: str, definition: Rule, grammar: Grammar) -> None:
        super().__init__()
        self.message = f"expected {name.strip('_').lower().replace('_', ' ')}"
        self.kept = not name.startswith("_")
        self.scan = grammar.scanners.get(name)
        self.literal = definition[1] if definition[0] == "literal" else ""
        self.table: bytes = definition[2][0] if definition[0] == "regex" else b""

    def may_start(self, char: i64) -> bool:
        if self.table:
            return self.table[START * COLUMNS + _column(char)] != 0
        return not self.literal or char == ord(self.literal[0])

    def end(self, p: Scanner) -> i64:
        """Where the token ends, or -1 if it is not next. Each rule that it may begin asks in turn."""
        if p.last_sought is not self or p.last_sought_at != p.position:
            p.last_found_end = self._find_end(p)
            p.last_sought = self
            p.last_sought_at = p.position
        return p.last_found_end

    def _find_end(self, p: Scanner) -> i64:
        if not self.may_start(p.char):
            return -1
        if self.literal:
            return p.position + len(self.literal) if p.peek(self.literal) else -1
        if self.scan is not None:
            return self.scan(p)
        return longest_match(self.table, p.text, p.position)

    def starts(self, p: Scanner) -> bool:
        return self.end(p) >= 0

    def parse(self, p: Scanner, values: list[Any]) -> None:
        end = self.end(p)
        if end < 0:
            raise self.failure(p)
        if self.kept:
            values.append(Token(p.text[p.position : end], p.position))
        p.advance(end)


def _column(code: i64) -> i64:
    if code < BEYOND_ASCII:  # mypyc would box a conditional expression
        return code
    return BEYOND_ASCII


def longest_match(table: bytes, text: str, position: i64) -> i64:
    """Where it ends, or -1."""
    size: i64 = len(text)
    state: i64 = START
    end: i64 = -1
    while state and position < size:
        state = table[state * COLUMNS + _column(ord(text[position]))]
        if state >= ACCEPTS:
            state -= ACCEPTS
            end = position
        position += 1
    return size if table[state * COLUMNS + END_OF_TEXT] else end


@final
class Sequence(Node):
    def __init__(self, parts: list[Node]) -> None:
        super().__init__()
        self.parts = parts

    def first_tokens(self) -> list[Leaf]:
        tokens: list[Leaf] = []
        for part in self.parts:
            tokens += part.first_tokens()
            if not part.may_be_empty():
                break
        return tokens

    def may_be_empty(self) -> bool:
        return all(part.may_be_empty() for part in self.parts)

    def parse(self, p: Scanner, values: list[Any]) -> None:
        for part in self.parts:
            part.parse(p, values)


@final
class Choice(Node):
    def __init__(self, alternatives: list[Node], message: Message) -> None:
        super().__init__()
        self.message = message
        self.alternatives = alternatives
        self._candidates: list[list[Node] | None] = [None] * COLUMNS  # by character

    def first_tokens(self) -> list[Leaf]:
        return [token for node in self.alternatives for token in node.first_tokens()]

    def may_be_empty(self) -> bool:
        return self.alternatives[-1].may_be_empty()

    def parse(self, p: Scanner, values: list[Any]) -> None:
        column = _column(p.char)
        candidates = self._candidates[column]
        if candidates is None:
            candidates = self._candidates[column] = [
                node
                for node in self.alternatives
                if any(token.may_start(column) for token in node.first_tokens())
            ]
        for alternative in candidates:
            if alternative.starts(p):
                alternative.parse(p, values)
                return
        if not self.may_be_empty():
            raise self.failure(p)
        self.alternatives[-1].parse(p, values)


class Wrapper(Node):
    def __init__(self, body: Node) -> None:
        super().__init__()
        self.body = body

    def first_tokens(self) -> list[Leaf]:
        return self.body.first_tokens()

    def may_be_empty(self) -> bool:
        return self.body.may_be_empty()


@final
class Repeat(Wrapper):
    """`[x]`, `x?` or `x*`."""

    def __init__(self, body: Node, operator: str) -> None:
        super().__init__(body)
        self.many = operator == "*"
        self.placeholder = operator == "maybe"
        self.closer = ""  # if it fills a pair of brackets: anything else must then be its start

    def may_be_empty(self) -> bool:
        return True

    def parse(self, p: Scanner, values: list[Any]) -> None:
        while not p.peek(self.closer) if self.closer else self.body.starts(p):
            self.body.parse(p, values)
            if not self.many:
                return
        if self.placeholder:
            values.append(None)


@final
class Reduce(Wrapper):
    """Turns the values of `body` into one."""

    def __init__(self, body: Node, action: Action | None, inline_single: bool) -> None:
        super().__init__(body)
        self.action = action
        self.inline_single = inline_single

    def parse(self, p: Scanner, values: list[Any]) -> None:
        start = p.position
        if self.inline_single:  # most often, it has one value and needs no list
            first = len(values)
            self.body.parse(p, values)
            if len(values) == first + 1:
                return
            parts = values[first:]
            del values[first:]
        else:
            parts = []
            self.body.parse(p, parts)
        values.append(parts if self.action is None else self.action(p, parts, start))


@final
class Reference(Node):
    """A use of a rule, which is built when it is first needed."""

    def __init__(self, grammar: Grammar, name: str) -> None:
        super().__init__()
        self.grammar = grammar
        self.name = name
        self.nests = name in _RECURSIVE
        self.shortcut = grammar.shortcuts.get(name)
        self.resolved: Node | None = None

    def target(self) -> Node:
        if self.resolved is None:
            self.resolved = self.grammar.rule(self.name)
        return self.resolved

    def first_tokens(self) -> list[Leaf]:
        return self.target().first_tokens()

    def may_be_empty(self) -> bool:
        return self.target().may_be_empty()

    def parse(self, p: Scanner, values: list[Any]) -> None:
        if self.message and not self.starts(p):
            raise self.failure(p)
        if self.nests:
            p.descend()
        known = None if self.shortcut is None else self.shortcut(p)
        if known is None:
            self.target().parse(p, values)
        else:
            values.append(known)
        if self.nests:
            p.depth -= 1


def _mark_bracketed(parts: list[Node]) -> None:
    for index in range(1, len(parts) - 1):
        before, part, after = parts[index - 1], parts[index], parts[index + 1]
        if isinstance(part, Repeat) and isinstance(before, Literal) and isinstance(after, Literal):
            if not part.many and before.text + after.text in ("()", "[]", "{}", "<>", "{-##-}"):
                part.closer = after.text


@final
class Explained(Wrapper):
    """Follows an error in `body` with a second, which says what was being read."""

    def __init__(self, body: Node, explanation: str) -> None:
        super().__init__(body)
        self.explanation = explanation

    def parse(self, p: Scanner, values: list[Any]) -> None:
        start = p.position
        try:
            self.body.parse(p, values)
        except IRError as error:
            if error.diagnostics[-1].message != self.explanation:
                error.then(p.error(self.explanation, start))
            raise


class Grammar:
    """`action(name)` finds a rule's action; a rule without one has the list of its parts as its value.

    `messages` maps (rule, expected part) to the error; the part is "" for the rule's alternatives.
    Under (rule, "in " + part) is a second error, for when the part itself has one.
    `scanners` find the end of each `%declare`d token, and of any whose pattern would be slow.
    `shortcuts` read a rule's value without the grammar, or return None and read nothing.
    """

    def __init__(
        self,
        name: str,
        action: Callable[[str], Action | None],
        messages: Mapping[tuple[str, str], Message],
        scanners: Mapping[str, Callable[[Any], int]],
        shortcuts: Mapping[str, Callable[[Any], object]] | None = None,
    ) -> None:
        with open(os.path.join(PACKAGE, "parser", name + ".lark"), encoding="utf-8") as file:
            self.definitions = compiled(name + ".lark", file.read())
        self.action = action
        self.messages = messages
        self.scanners = scanners
        self.shortcuts = shortcuts or {}
        self.rules: dict[str, Node] = {}

    def parse(self, rule: str, p: Scanner) -> Any:
        values: list[Any] = []
        self.rule(rule).parse(p, values)
        return values[0]

    def rule(self, name: str) -> Node:
        node = self.rules.get(name)
        if node is None:
            node = self.rules[name] = self._build(name)
        return node

    def _build(self, name: str) -> Node:
        inline_single = "?" + name in self.definitions
        definition = self.definitions["?" + name if inline_single else name]
        if name.startswith("_"):
            return self._node(name, definition)
        alternatives: list[Node] = []
        for choice in definition[2] if definition[0] == "choice" else (definition,):
            if choice[0] == "alias":
                body = self._node(name, choice[2][0])
                alternatives.append(Reduce(body, self.action(choice[1]), False))
            else:
                alternatives.append(
                    Reduce(self._node(name, choice), self.action(name), inline_single)
                )
        return alternatives[0] if len(alternatives) == 1 else self._choice(name, alternatives)

    def _choice(self, rule: str, alternatives: list[Node]) -> Node:
        return Choice(
            alternatives, self.messages.get((rule, ""), f"expected {rule.replace('_', ' ')}")
        )

    def _node(self, rule: str, definition: Rule) -> Node:
        kind, text, children = definition
        parts = [self._node(rule, child) for child in children]
        node: Node
        if kind == "sequence":
            _mark_bracketed(parts)
            return Sequence(parts)
        if kind == "choice":
            return self._choice(rule, parts)
        if kind in ("maybe", "?", "*"):
            return Repeat(parts[0], kind)
        if kind == "literal":
            node = Literal(text)
        elif text.isupper():
            node = Terminal(text, self.definitions[text], self)
        else:
            node = Reference(self, text)
        node.message = self.messages.get((rule, text), node.message)
        explanation = self.messages.get((rule, "in " + text))
        return Explained(node, explanation) if isinstance(explanation, str) else node
