"""Dialect conversion: rewriting ops whose operands and results change type. See docs/declaring.md."""

from pyopt.rewrite.conversion.casts import reconcile_casts
from pyopt.rewrite.conversion.driver import convert
from pyopt.rewrite.conversion.rewriter import Conversion, ConversionPattern
from pyopt.rewrite.conversion.target import Target
from pyopt.rewrite.conversion.type_converter import TypeConverter

__all__ = [
    "Conversion",
    "ConversionPattern",
    "Target",
    "TypeConverter",
    "convert",
    "reconcile_casts",
]
