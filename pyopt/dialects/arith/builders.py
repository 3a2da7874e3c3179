"""Making arith ops from Python values."""

from pyopt.dialects.arith.ops import Constant
from pyopt.ir import Type, Value, index
from pyopt.rewrite.folding import constant_attr
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed


def constant(b: Builder, number: float, type: Type = index) -> Value:
    """An integer, index or float constant; a splat if `type` is shaped."""
    return b.value(Constant, value=constant_attr(number, type), result=type)


def as_value(b: Builder, item: Mixed, type: Type = index) -> Value:
    return constant(b, item, type) if isinstance(item, int) else item
