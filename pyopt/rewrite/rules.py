"""Where dialects register their folds, canonical patterns and constants.

A dialect keeps these in its `folds` and `canonicalize` modules, which load when first needed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, Final

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.core import Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable
from pyopt.spec.registry import OPS, dialect_modules


class InPlace:
    """The fold changed the op's operands or attributes, and the op stays."""


IN_PLACE: Final = InPlace()

Folded = Value | Attribute | int | Sequence[Value | Attribute] | InPlace | None
"""What replaces the results. An int is a constant, or splat, of the result's type."""

Pattern = Callable[[Any, Rewriter], bool]
"""`pattern(op, rw)` returns whether it changed anything. `rw` starts before `op`, at its location."""

Materializer = Callable[[Builder, Attribute, Type], Value | None]

FOLDS: Final[OpTable[Callable[[Any], Folded]]] = OpTable(
    load=lambda name: load_rules(name, "folds")
)
CANONICAL: Final[OpTable[Pattern]] = OpTable(load=lambda name: load_rules(name, "canonicalize"))
MATERIALIZERS: Final[dict[str, Materializer]] = {}

folds: Final = FOLDS.on
"""`@folds(AddI)`. A fold creates no op, and never raises."""
canonicalizes: Final = CANONICAL.on
"""`@canonicalizes(AddI)`, on a Pattern."""


def materializes(*dialects: str) -> Callable[[Materializer], Materializer]:
    """Marks the function that makes a constant op for what the dialects' ops fold to."""

    def register(materializer: Materializer) -> Materializer:
        MATERIALIZERS.update(dict.fromkeys(dialects, materializer))
        return materializer

    return register


_loaded: Final[dict[str, set[str]]] = {"folds": set(), "canonicalize": set(), "shapes": set()}
_ops_seen: Final = [0]


def load_rules(dialect: str, part: str) -> None:
    if dialect in _loaded[part]:
        return
    _loaded[part].add(dialect)
    package = dialect_modules().get(dialect)
    if package is not None:
        try:
            import_module(f"{package}.{part}")
        except ModuleNotFoundError as missing:
            if missing.name != f"{package}.{part}":
                raise


def load_canonical_patterns() -> None:
    """Of every dialect loaded so far: one dialect's patterns may start at another's ops."""
    if _ops_seen[0] == len(OPS):
        return
    _ops_seen[0] = len(OPS)
    for dialect in dict.fromkeys([info.dialect for info in OPS.values()]):
        load_rules(dialect, "canonicalize")
