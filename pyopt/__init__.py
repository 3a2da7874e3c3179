"""pyopt: mlir-opt in Python."""

__version__ = "0.1.0"
