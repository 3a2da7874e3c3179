"""Undefined behaviour, made explicit."""

from pyopt.dialects.ub.ops import *
