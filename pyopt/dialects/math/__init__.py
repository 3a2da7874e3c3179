"""Mathematical functions of integers and floats."""

from pyopt.dialects.math.ops import *
