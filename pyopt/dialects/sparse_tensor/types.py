"""The types of a sparse tensor's sizes, and of walks over its levels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from pyopt.dialects.sparse_tensor.encoding import Encoding
from pyopt.ir import AffineMap, Formatter
from pyopt.spec.parametric import DialectType, Stripped

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

ENCODING = Stripped(Encoding, "")


def parse_encoding(p: Parser) -> Encoding:
    start = p.position
    encoding = p.checked(start, lambda: ENCODING.parse(p))
    assert isinstance(encoding, Encoding)
    return encoding


def parse_level_range(p: Parser) -> tuple[int, int]:
    """`1`, or `1 to 3`, which leaves out level 3."""
    start = p.position
    low = p.integer()
    high = p.integer() if p.accept("to") else low + 1
    if high <= low or low < 0:
        raise p.op_error("expect larger level upper bound than lower bound", start)
    return low, high


def format_level_range(low: int, high: int) -> str:
    return str(low) if high == low + 1 else f"{low} to {high}"


class SpecifierType(DialectType, name="sparse_tensor.storage_specifier"):
    """The sizes of a sparse tensor's levels and arrays. Make one with `of`."""

    encoding: Encoding

    @classmethod
    def of(cls, encoding: Encoding) -> Self:
        """Encodings that differ only in what does not change the set of sizes share a type."""
        levels = [level._replace(unique=True, ordered=True) for level in encoding.levels]
        identity = AffineMap.identity(len(levels))
        return cls(Encoding(tuple(levels), identity, slices=encoding.slices, of_specifier=True))

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        encoding = parse_encoding(p)
        p.expect(">")
        return cls.of(encoding)

    def format_body(self, f: Formatter) -> str:
        return f"<{f.text(self.encoding)}>"


class _LevelRange(DialectType):
    encoding: Encoding
    low: int
    high: int

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        encoding = parse_encoding(p)
        for token in (",", "lvls", "="):
            p.expect(token)
        low, high = parse_level_range(p)
        p.expect(">")
        return cls(encoding, low, high)

    def format_body(self, f: Formatter) -> str:
        levels = format_level_range(self.low, self.high)
        return f"<{ENCODING.format(f, self.encoding)}, lvls = {levels}>"


class IteratorType(_LevelRange, name="sparse_tensor.iterator"):
    """A place in an iteration space."""


class IterSpaceType(_LevelRange, name="sparse_tensor.iter_space"):
    """The entries stored in some consecutive levels, below one place in the level above."""

    @property
    def rank(self) -> int:
        return self.high - self.low

    @property
    def iterator(self) -> IteratorType:
        return IteratorType(self.encoding, self.low, self.high)
