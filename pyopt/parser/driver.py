"""Runs the rules that Lark compiled from a grammar file, looking one token ahead.

Values are built as Lark's transformers build them: quoted literals and `_TOKENS` are dropped, `[x]`
gives None when absent, `_rules` are spliced in, and `?rules` with one value are that value.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, Final

from pyopt.grammar.tables import PACKAGE, Rule, compiled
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


class Token:
    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.position = position


class Node:
    def __init__(self) -> None:
        self.message: Message = ""  # for when it should start and does not

    def starts(self, p: Scanner) -> bool:
        raise NotImplementedError

    def may_start(self, char: int) -> bool:
        """False if it never starts with that character."""
        raise NotImplementedError

    def may_be_empty(self) -> bool:
        return False

    def parse(self, p: Scanner, values: list[Any]) -> None:
        raise NotImplementedError

    def failure(self, p: Scanner) -> IRError:
        return p.expected(self.message) if isinstance(self.message, str) else self.message(p)


class Literal(Node):
    def __init__(self, text: str) -> None:
        self.message = f"expected '{text}'"
        self.text = text

    def starts(self, p: Scanner) -> bool:
        return p.peek(self.text)

    def may_start(self, char: int) -> bool:
        return char == ord(self.text[0])

    def parse(self, p: Scanner, values: list[Any]) -> None:
        if not p.accept(self.text):
            raise self.failure(p)


class Terminal(Node):
    def __init__(self, name: str, definition: Rule, grammar: Grammar) -> None:
        self.message = f"expected {name.strip('_').lower().replace('_', ' ')}"
        self.kept = not name.startswith("_")
        self.scan = grammar.scanners.get(name)
        self.literal = definition[1] if definition[0] == "literal" else ""
        self.regex = definition[1]
        is_plain = self.literal or self.regex[0] in '%#!@"'
        self.openers = self.regex[0] if is_plain else grammar.openers.get(name, "")
        self.match: Any = None

    def may_start(self, char: int) -> bool:
        return not self.openers or chr(char) in self.openers

    def end(self, p: Scanner) -> int:
        """Where the token ends, or -1 if it is not next. Each rule that it may begin asks in turn."""
        if p.last_sought is not self or p.last_sought_at != p.position:
            p.last_found_end = self._find_end(p) if self.may_start(p.char) else -1
            p.last_sought = self
            p.last_sought_at = p.position
        return p.last_found_end

    def _find_end(self, p: Scanner) -> int:
        if self.literal:
            return p.position + len(self.literal) if p.peek(self.literal) else -1
        if self.scan is not None:
            return self.scan(p)
        if self.match is None:
            self.match = re.compile(self.regex, re.ASCII).match
        found = self.match(p.text, p.position)
        return -1 if found is None else int(found.end())

    def starts(self, p: Scanner) -> bool:
        return self.end(p) >= 0

    def parse(self, p: Scanner, values: list[Any]) -> None:
        end = self.end(p)
        if end < 0:
            raise self.failure(p)
        if self.kept:
            values.append(Token(p.text[p.position : end], p.position))
        p.advance(end)


class Sequence(Node):
    def __init__(self, parts: list[Node]) -> None:
        super().__init__()
        self.parts = parts

    def starts(self, p: Scanner) -> bool:
        for part in self.parts:
            if part.starts(p):
                return True
            if not part.may_be_empty():
                break
        return False

    def may_be_empty(self) -> bool:
        return all(part.may_be_empty() for part in self.parts)

    def may_start(self, char: int) -> bool:
        for part in self.parts:
            if part.may_start(char):
                return True
            if not part.may_be_empty():
                break
        return False

    def parse(self, p: Scanner, values: list[Any]) -> None:
        for part in self.parts:
            part.parse(p, values)


class Choice(Node):
    def __init__(self, alternatives: list[Node], message: Message) -> None:
        self.message = message
        self.alternatives = alternatives
        self.by_char: dict[int, list[Node]] = {}

    def candidates(self, char: int) -> list[Node]:
        found = self.by_char.get(char)
        if found is None:
            found = self.by_char[char] = [a for a in self.alternatives if a.may_start(char)]
        return found

    def may_start(self, char: int) -> bool:
        return len(self.candidates(char)) > 0

    def starts(self, p: Scanner) -> bool:
        for alternative in self.candidates(p.char):
            if alternative.starts(p):
                return True
        return False

    def may_be_empty(self) -> bool:
        return self.alternatives[-1].may_be_empty()

    def parse(self, p: Scanner, values: list[Any]) -> None:
        for alternative in self.candidates(p.char):
            if alternative.starts(p):
                alternative.parse(p, values)
                return
        if not self.may_be_empty():
            raise self.failure(p)
        self.alternatives[-1].parse(p, values)


class Repeat(Node):
    """`[x]`, `x?` or `x*`."""

    def __init__(self, body: Node, operator: str) -> None:
        super().__init__()
        self.body = body
        self.many = operator == "*"
        self.placeholder = operator == "maybe"
        self.closer = ""  # if it fills a pair of brackets: anything else must then be its start

    def starts(self, p: Scanner) -> bool:
        return self.body.starts(p)

    def may_start(self, char: int) -> bool:
        return self.body.may_start(char)

    def may_be_empty(self) -> bool:
        return True

    def parse(self, p: Scanner, values: list[Any]) -> None:
        while not p.peek(self.closer) if self.closer else self.body.starts(p):
            self.body.parse(p, values)
            if not self.many:
                return
        if self.placeholder:
            values.append(None)


class Reduce(Node):
    """Turns the values of `body` into one."""

    def __init__(self, body: Node, action: Action | None, inline_single: bool) -> None:
        super().__init__()
        self.body = body
        self.action = action
        self.inline_single = inline_single

    def starts(self, p: Scanner) -> bool:
        return self.body.starts(p)

    def may_start(self, char: int) -> bool:
        return self.body.may_start(char)

    def may_be_empty(self) -> bool:
        return self.body.may_be_empty()

    def parse(self, p: Scanner, values: list[Any]) -> None:
        start = p.position
        parts: list[Any] = []
        self.body.parse(p, parts)
        if self.inline_single and len(parts) == 1:
            values.append(parts[0])
        else:
            values.append(parts if self.action is None else self.action(p, parts, start))


class Reference(Node):
    """A use of a rule, which is built when it is first needed."""

    def __init__(self, grammar: Grammar, name: str) -> None:
        super().__init__()
        self.grammar = grammar
        self.name = name
        self.nests = name in _RECURSIVE
        self.resolved: Node | None = None

    def target(self) -> Node:
        if self.resolved is None:
            self.resolved = self.grammar.rule(self.name)
        return self.resolved

    def starts(self, p: Scanner) -> bool:
        return self.target().starts(p)

    def may_start(self, char: int) -> bool:
        return self.target().may_start(char)

    def may_be_empty(self) -> bool:
        return self.target().may_be_empty()

    def parse(self, p: Scanner, values: list[Any]) -> None:
        if self.message and not self.starts(p):
            raise self.failure(p)
        if self.nests:
            p.descend()
        self.target().parse(p, values)
        if self.nests:
            p.depth -= 1


def _mark_bracketed(parts: list[Node]) -> None:
    for index in range(1, len(parts) - 1):
        before, part, after = parts[index - 1], parts[index], parts[index + 1]
        if isinstance(part, Repeat) and isinstance(before, Literal) and isinstance(after, Literal):
            if not part.many and before.text + after.text in ("()", "[]", "{}", "<>", "{-##-}"):
                part.closer = after.text


class Explained(Node):
    """Follows an error in `body` with a second, which says what was being read."""

    def __init__(self, body: Node, explanation: str) -> None:
        super().__init__()
        self.body = body
        self.explanation = explanation

    def starts(self, p: Scanner) -> bool:
        return self.body.starts(p)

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
    `openers` has the characters that a token may start with, which spare most tries of its pattern.
    """

    def __init__(
        self,
        name: str,
        action: Callable[[str], Action | None],
        messages: Mapping[tuple[str, str], Message],
        scanners: Mapping[str, Callable[[Any], int]],
        openers: Mapping[str, str] | None = None,
    ) -> None:
        with open(os.path.join(PACKAGE, "parser", name + ".lark"), encoding="utf-8") as file:
            self.definitions = compiled(name + ".lark", file.read())
        self.action = action
        self.messages = messages
        self.scanners = scanners
        self.openers = openers or {}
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
