"""Integer and floating-point arithmetic."""

from pyopt.dialects.arith.casts import *
from pyopt.dialects.arith.ops import *
