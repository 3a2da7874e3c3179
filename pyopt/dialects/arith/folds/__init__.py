"""The folds of arith. For each op, identities come before constants, as in mlir-opt."""

from pyopt.dialects.arith.builders import materialize_constant
from pyopt.dialects.arith.folds import casts, comparisons, floating, integer
from pyopt.rewrite.rules import materializes

__all__ = ["casts", "comparisons", "floating", "integer"]

materializes("arith")(materialize_constant)
