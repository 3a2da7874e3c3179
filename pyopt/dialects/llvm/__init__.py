"""LLVM IR as a dialect: what every lowering ends in."""

from pyopt.dialects.llvm.constants import *
