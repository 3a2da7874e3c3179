"""The folds of vector."""

from pyopt.dialects.arith.builders import materialize_constant
from pyopt.dialects.vector.folds import elements, extract, masks, memory, shapes, slices
from pyopt.rewrite.rules import materializes

__all__ = ["elements", "extract", "masks", "memory", "shapes", "slices"]

materializes("vector")(materialize_constant)
