"""The canonical patterns of the linalg dialect."""

from pyopt.dialects.linalg.canonicalize import casts, fills, rearrangements, redundant, relayout

__all__ = ["casts", "fills", "rearrangements", "redundant", "relayout"]
