"""The canonical patterns of vector."""

from pyopt.dialects.vector.canonicalize import (
    elements,
    masks,
    memory,
    reductions,
    shapes,
    slices,
    transfers,
)

__all__ = ["elements", "masks", "memory", "reductions", "shapes", "slices", "transfers"]
