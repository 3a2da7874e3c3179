"""Asks an op for the sizes of its results, in terms of its operands.

A dialect answers for its ops in its `shapes` module, which loads when first needed.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyopt.ir import Operation
from pyopt.rewrite.rules import load_rules
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed
from pyopt.spec.op_table import OpTable

_RESULT_SHAPES: OpTable[Callable[[Any, Builder], list[list[Mixed]]]] = OpTable()

gives_result_shapes = _RESULT_SHAPES.on
"""`@gives_result_shapes(Pad)`, on `def shapes(op, b)`, which returns the sizes of each result."""


def result_shapes(b: Builder, op: Operation) -> list[list[Mixed]] | None:
    """Builds the sizes of each result; None, with nothing built, if the op cannot say."""
    load_rules(op.info.dialect, "shapes")
    rule = _RESULT_SHAPES.first_for(op)
    return None if rule is None else rule(op, b)
