"""The vector ops of rank 0 or 1, and those that take n-D vectors apart, as llvm ops."""

from pyopt.transforms.to_llvm.vector import elements, memory, printing, reductions
from pyopt.transforms.to_llvm.vector.table import PATTERNS, REWRITES, VectorOptions

__all__ = ["PATTERNS", "REWRITES", "VectorOptions", "elements", "memory", "printing", "reductions"]
