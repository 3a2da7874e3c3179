"""The canonical patterns of the bufferization dialect."""

from pyopt.dialects.bufferization.canonicalize import ownership, tensors

__all__ = ["ownership", "tensors"]
