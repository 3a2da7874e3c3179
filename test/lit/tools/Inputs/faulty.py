"""Passes that go wrong, each in its own way."""

from pyopt.dialects import arith
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter


@define_pass(on="func.func")
def miscompile(function):
    """Subtract instead of adding."""
    for op in function.find_all(arith.AddI):
        Rewriter(op).replace_with(op, arith.SubI, op.lhs, op.rhs)


@define_pass(on="func.func")
def refuse(function):
    """Fail half way through."""
    miscompile(function)
    raise function.error("is refused")


@define_pass()
def crash(root):
    """Raise what no pass should."""
    raise KeyError("lost")
