"""Arithmetic on `index`, whose width is the target's."""

from pyopt.dialects.index.ops import *
