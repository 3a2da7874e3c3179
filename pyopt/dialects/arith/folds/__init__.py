"""The folds of arith."""

from pyopt.dialects.arith.builders import materialize_constant
from pyopt.rewrite.rules import materializes

materializes("arith")(materialize_constant)
