"""A cursor over the text. There is no token stream: each rule asks for the token that it expects."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final, TypeVar

from mypy_extensions import i64

from pyopt.ir.attribute import from_bytes, to_bytes
from pyopt.ir.diagnostics import IRError, error_at
from pyopt.ir.limits import MAX_NESTING
from pyopt.ir.locations import Source

T = TypeVar("T")

WORD_START: Final = 1
WORD: Final = 2
SUFFIX: Final = 4  # what may follow `%`, `^`, `#` or `!`
DIGIT: Final = 8
_CLOSERS: Final = {"<": ">", "(": ")", "[": "]", "{": "}"}
_ESCAPES: Final = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
_SIGIL_ERRORS: Final = {
    "%": "invalid SSA name",
    "^": "invalid block name",
    "#": "invalid attribute name",
    "!": "invalid type identifier",
}


def is_class(code: i64, wanted: i64) -> bool:
    if 97 <= code <= 122 or 65 <= code <= 90 or code == 95:  # a letter or `_`
        return wanted != DIGIT
    if 48 <= code <= 57:
        return wanted != WORD_START
    if code == 46 or code == 36:  # `.` or `$`
        return wanted in (WORD, SUFFIX)
    return code == 45 and wanted == SUFFIX


def unquote(literal: str) -> str:
    """The value of a string literal."""
    body = literal[1:-1]
    if "\\" not in body:
        return body
    return from_bytes(re.sub(rb'\\(["\\nt]|..)', _unescape, to_bytes(body)))


def _unescape(match: re.Match[bytes]) -> bytes:
    return _ESCAPES.get(match[1]) or bytes([int(match[1], 16)])


def _short_decimal(text: str, start: i64, end: i64) -> i64:
    """Several times as fast as `int`."""
    value: i64 = 0
    for position in range(start, end):
        value = value * 10 + ord(text[position]) - 48
    return value


def integer_value(digits: str) -> int:
    if digits.startswith("0x"):
        return int(digits, 16)
    if len(digits) < 10:
        return _short_decimal(digits, 0, len(digits))
    if len(digits) <= 4000:
        return int(digits)
    half = len(digits) // 2  # `int` takes quadratic time, and by default refuses longer ones
    scale: int = 10**half
    return integer_value(digits[:-half]) * scale + integer_value(digits[-half:])


class Scanner:
    """`position` is always at the start of a token, and `char` is that token's first code (0 at the end)."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.size: i64 = len(source.text)
        self.position: i64 = 0
        self.char: i64 = 0
        self.token_end: i64 = 0  # of the token before `position`
        self.last_sought: object = None  # the token that the grammar last looked for
        self.last_sought_at: i64 = 0
        self.last_found_end: i64 = 0
        self.depth = 0
        self.deepest = 0
        self.op_name = ""  # of the custom op being read
        self.advance(0)

    def advance(self, position: i64) -> None:
        """End the current token at `position`, and skip white space and comments."""
        self.token_end = position
        text, size = self.text, self.size
        while position < size:
            code: i64 = ord(text[position])
            if code == 32 or code == 10 or code == 9 or code == 13 or code == 0:
                position += 1
            elif code == 47 and self.code_at(position + 1) == 47:
                while position < size and ord(text[position]) != 10 and ord(text[position]) != 13:
                    position += 1
            else:
                self.position = position
                self.char = code
                return
        self.position = size
        self.char = 0

    def code_at(self, position: i64) -> i64:
        return ord(self.text[position]) if position < self.size else 0

    def skip_class(self, position: i64, wanted: i64) -> i64:
        text, size = self.text, self.size
        while position < size and is_class(ord(text[position]), wanted):
            position += 1
        return position

    def suffix_end(self) -> i64:
        """Where the name that starts here with a sigil ends."""
        start = self.position + 1
        end = self.skip_class(start, DIGIT if is_class(self.code_at(start), DIGIT) else SUFFIX)
        if end == start:
            raise self.expected("expected a name")
        return end

    def peek(self, token: str) -> bool:
        """Whether the next token is this punctuation or keyword."""
        first: i64 = ord(token[0])
        if self.char != first:
            return False
        position = self.position
        length: i64 = len(token)
        for index in range(1, length):
            if self.code_at(position + index) != ord(token[index]):
                return False
        if is_class(first, WORD_START):
            return not is_class(self.code_at(position + length), WORD)
        if length == 1 and first == 123:  # `{` is not the start of `{-#`
            return self.code_at(position + 1) != 45
        return length > 1 or first != 45 or self.code_at(position + 1) != 62  # nor `-` of `->`

    def accept(self, token: str) -> bool:
        if not self.peek(token):
            return False
        self.advance(self.position + len(token))
        return True

    def expect(self, token: str, context: str = "") -> None:
        """`context` ends the message: `expected ')' in operand list`."""
        if not self.accept(token):
            message = f"expected '{token}'{context and ' '}{context}"
            raise self.op_error(message) if token[0].isalpha() else self.expected(message)

    def peek_keyword(self) -> str:
        """The identifier that comes next, or ""."""
        if not is_class(self.char, WORD_START):
            return ""
        return self.text[self.position : self.skip_class(self.position, WORD)]

    def optional_keyword(self) -> str:
        word = self.peek_keyword()
        if word:
            self.advance(self.position + len(word))
        return word

    def keyword(self) -> str:
        word = self.optional_keyword()
        if not word:
            raise self.op_error("expected valid keyword")
        return word

    def optional_integer(self) -> int | None:
        """Signed, in decimal or hexadecimal; `true` and `false` are 1 and 0."""
        if not is_class(self.char, DIGIT):
            if self.accept("-"):
                if not is_class(self.char, DIGIT):
                    raise self.expected("expected integer value")
                return -self.integer()
            return 1 if self.accept("true") else 0 if self.accept("false") else None
        start = self.position
        end = self.skip_class(start, DIGIT)
        if self.char == 48 and self.code_at(end) == 120:
            hexadecimal = re.compile("0x[0-9a-fA-F]+").match(self.text, start)
            end = end if hexadecimal is None else hexadecimal.end()
        elif end - start < 10:
            self.advance(end)
            return _short_decimal(self.text, start, end)
        self.advance(end)
        return integer_value(self.text[start:end])

    def integer(self) -> int:
        """One that fits 64 bits."""
        start = self.position
        value = self.optional_integer()
        if value is None:
            raise self.op_error("expected integer value")
        if value.bit_length() > 63 and value != -(1 << 63):
            raise self.op_error("integer value too large", start)
        return value

    def string_end(self, start: int) -> int:
        # Weights are strings of many megabytes: without escapes, three quick searches suffice.
        text = self.text
        position = start + 1
        closer = text.find('"', position)
        if (
            closer > 0
            and text.find("\\", position, closer) < 0
            and text.find("\n", position, closer) < 0
        ):
            return closer + 1
        while True:
            code = self.code_at(position)
            if code == 34:
                return position + 1
            if code == 10 or position >= self.size:
                raise self.error("expected '\"' in string literal", position)
            if code == 92:
                if not re.compile(r'["\\nt]|[0-9a-fA-F]{2}').match(self.text, position + 1):
                    raise self.error("unknown escape in string literal", position)
                position += 1
            position += 1

    def string(self) -> str:
        if self.char != 34:
            raise self.op_error("expected string")
        start = self.position
        self.advance(self.string_end(start))
        return unquote(self.text[start : self.token_end])

    def symbol_name(self) -> str:
        """`@name` or `@"name"`."""
        if self.char != 64:
            raise self.op_error("expected valid '@'-identifier for symbol name")
        self.check_token()
        self.advance(self.position + 1)
        return self.string() if self.char == 34 else self.keyword()

    def separated(self, item: Callable[[], T]) -> list[T]:
        """One or more, with commas between."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def delimited(
        self, opener: str, item: Callable[[], T], closer: str, context: str = ""
    ) -> list[T]:
        """Any number, with commas between, in brackets."""
        self.expect(opener, context)
        items = [] if self.peek(closer) else self.separated(item)
        if closer == "]" and not context and not self.peek(closer):
            raise self.expected("expected ',' or ']'")
        self.expect(closer, context)
        return items

    def balanced_end(self) -> int:
        """Where the bracket that comes next is closed."""
        text = self.text
        position = self.position
        opened: list[str] = []
        while True:
            char = text[position : position + 1]
            position += 1
            if char in _CLOSERS:
                opened.append(char)
            elif char == '"':
                position = self.string_end(position - 1)
            elif char == "-" and self.code_at(position) == 62:
                position += 1
            elif char in ">)]}":  # and "", at the end of the text
                if char != _CLOSERS[opened[-1]]:
                    raise self.error(f"unbalanced '{opened[-1]}' character in pretty dialect name")
                opened.pop()
                if not opened:
                    return position

    def descend(self) -> None:
        """Count a level of nesting; the caller lowers `depth` again."""
        self.depth += 1
        self.reach(self.depth)

    def reach(self, depth: int) -> None:
        if depth > self.deepest:
            self.deepest = depth
            if depth > MAX_NESTING:
                raise self.too_deep(self.position)

    def too_deep(self, position: int) -> IRError:
        return self.error(f"nesting exceeds the limit of {MAX_NESTING} levels", position)

    def error(self, message: str, position: int = -1) -> IRError:
        """At `position`, or at the next token."""
        if position < 0:
            self.check_token()
        return error_at(self.source.at(self.position if position < 0 else position), message)

    def op_error(self, message: str, position: int = -1) -> IRError:
        """`error`, naming the custom op that is being read."""
        prefix = f"custom op '{self.op_name}' " if self.op_name else ""
        return self.error(prefix + message, position)

    def expected(self, message: str) -> IRError:
        """Something is missing: the error points just past the last token that was right."""
        self.check_token()
        if self.position == self.size == self.token_end:  # mlir-opt steps back into the text
            return self.error(message, len(self.text[:-1].rstrip()))
        return self.error(message, self.token_end or self.position)

    def check_token(self) -> None:
        """A malformed token is reported in place of whatever the parser made of it."""
        position = self.position
        char = self.text[position : position + 1]
        after = self.code_at(position + 1)
        if char in _SIGIL_ERRORS and not is_class(after, SUFFIX):
            raise self.error(_SIGIL_ERRORS[char], position)
        if char == '"' or (char == "@" and after == 34):
            self.string_end(position + (char == "@"))
        elif char == "@" and not is_class(after, WORD_START):
            raise self.error("@ identifier expected to start with letter or '_'", position + 1)
        elif char == "." and not self.text.startswith("...", position):
            raise self.error("expected three consecutive dots for an ellipsis", position + 1)
        elif char and (char in "$&';\\`~" or not 32 < self.char < 127):
            error = self.error("unexpected character", position)
            raise (
                error.hint("the input is not UTF-8 text")
                if 0xDC80 <= self.char <= 0xDCFF
                else error
            )
