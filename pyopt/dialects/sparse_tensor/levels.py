"""How one level of a sparse tensor is stored."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from pyopt.spec.declaration import Invalid

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

DENSE: Final = "dense"
BATCH: Final = "batch"
COMPRESSED: Final = "compressed"
LOOSE_COMPRESSED: Final = "loose_compressed"
SINGLETON: Final = "singleton"
STRUCTURED: Final = "structured"
FORMATS: Final = (DENSE, BATCH, COMPRESSED, SINGLETON, LOOSE_COMPRESSED, STRUCTURED)
_PROPERTIES: Final = ("nonunique", "nonordered", "soa")


class LevelType(NamedTuple):
    """A structured level keeps `n` of every `m` entries."""

    format: str
    unique: bool = True
    ordered: bool = True
    soa: bool = False
    n: int = 0
    m: int = 0

    @property
    def is_dense(self) -> bool:
        """Whether every coordinate is stored: true of batch levels too."""
        return self.format in (DENSE, BATCH)

    @property
    def has_positions(self) -> bool:
        return self.format in (COMPRESSED, LOOSE_COMPRESSED)

    @property
    def has_coordinates(self) -> bool:
        return not self.is_dense

    def __str__(self) -> str:
        sizes = f"[{self.n}, {self.m}]" if self.format == STRUCTURED else ""
        flags = (not self.unique, not self.ordered, self.soa)
        properties = ", ".join(
            [name for name, flag in zip(_PROPERTIES, flags, strict=True) if flag]
        )
        return self.format + sizes + (f"({properties})" if properties else "")


def parse_level_type(p: Parser) -> LevelType:
    """`compressed(nonunique)` or `structured[2, 4]`"""
    start = p.position
    format = p.optional_keyword()
    if not format:
        raise p.error("expected valid level format (e.g. dense, compressed or singleton)")
    sizes = [0, 0]
    if format == STRUCTURED:
        sizes = []
        if p.peek("["):
            sizes = p.delimited("[", lambda: _structured_size(p), "]", "in structured n out of m")
        if len(sizes) != 2:
            raise p.error("expected exactly 2 structured sizes", start)
        if sizes[0] > sizes[1]:
            raise p.error("expected n <= m in n_out_of_m", start)
    flags = []
    if p.peek("("):
        flags = p.delimited("(", lambda: _property(p), ")", "in level property list")
    if format not in FORMATS:
        raise p.error(f"unknown level format: {format}", start)
    if flags and format in (DENSE, BATCH, STRUCTURED):
        raise p.error("invalid level type: level format doesn't support the properties", start)
    unique, ordered = "nonunique" not in flags, "nonordered" not in flags
    return LevelType(format, unique, ordered, "soa" in flags, sizes[0], sizes[1])


def _structured_size(p: Parser) -> int:
    start = p.position
    size = p.optional_integer()
    if size is None:
        raise p.error("expected valid integer for structured size", start)
    if size < 0:
        raise p.error("expected structured size to be >= 0", start)
    return size


def _property(p: Parser) -> str:
    start = p.position
    name = p.optional_keyword()
    if not name:
        raise p.error("expected valid level property (e.g. nonordered, nonunique or high)")
    if name not in _PROPERTIES:
        raise p.error(f"unknown level property: {name}", start)
    return name


def verify_levels(levels: Sequence[LevelType]) -> None:
    """Which level may follow which."""
    for position, level in enumerate(levels):
        above = levels[position - 1] if position else None
        if level.format != SINGLETON:
            continue
        if above is None or not (above.has_positions or above.format == SINGLETON):
            raise Invalid("expected compressed or loose_compressed level before singleton level")
        if above.format == SINGLETON and above.soa != level.soa:
            raise Invalid(
                "expected all singleton lvlTypes stored in the same memory layout (SoA vs AoS)."
            )
    formats = [level.format for level in levels]
    if BATCH in formats[formats.count(BATCH) :]:
        raise Invalid("Batch lvlType can only be leading levels.")
    if any(level.soa and level.format != SINGLETON for level in levels):
        raise Invalid("SoA is only applicable to singleton lvlTypes.")
    if STRUCTURED in formats:
        if formats.index(STRUCTURED) != len(formats) - 1:
            raise Invalid("expected n_out_of_m to be the last level type")
        if formats.count(DENSE) != len(formats) - 1:
            raise Invalid("expected all dense lvlTypes before a n_out_of_m level")
