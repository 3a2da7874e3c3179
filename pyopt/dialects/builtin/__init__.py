"""Modules, and the cast that stands in while types are being converted."""

from pyopt.dialects.builtin.ops import *
