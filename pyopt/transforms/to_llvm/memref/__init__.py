"""Lowering the memref dialect. Subviews and reassociating reshapes must have been expanded first."""

from pyopt.transforms.to_llvm.memref import access, allocation, casts, regions, views  # noqa: F401
from pyopt.transforms.to_llvm.memref.allocation import Allocator
from pyopt.transforms.to_llvm.memref.common import PATTERNS

__all__ = ["PATTERNS", "Allocator"]
