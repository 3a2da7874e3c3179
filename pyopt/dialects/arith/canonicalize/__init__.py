"""The canonical patterns of arith."""

from pyopt.dialects.arith.canonicalize import arithmetic, casts, comparisons

__all__ = ["arithmetic", "casts", "comparisons"]
