"""Integer and floating-point arithmetic."""

from pyopt.dialects.arith.ops import *
