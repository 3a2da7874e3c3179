"""Loops, conditions and memory accesses whose bounds and subscripts are affine maps."""

from pyopt.dialects.affine.control_ops import For, If, Parallel, Yield
from pyopt.dialects.affine.index_ops import (
    Apply,
    DelinearizeIndex,
    Extremum,
    LinearizeIndex,
    Max,
    Min,
)
from pyopt.dialects.affine.memory_ops import (
    Access,
    Dma,
    DmaStart,
    DmaWait,
    Load,
    Prefetch,
    Read,
    Store,
    VectorLoad,
    VectorStore,
    Write,
)

__all__ = [
    "Access",
    "Apply",
    "DelinearizeIndex",
    "Dma",
    "DmaStart",
    "DmaWait",
    "Extremum",
    "For",
    "If",
    "LinearizeIndex",
    "Load",
    "Max",
    "Min",
    "Parallel",
    "Prefetch",
    "Read",
    "Store",
    "VectorLoad",
    "VectorStore",
    "Write",
    "Yield",
]
