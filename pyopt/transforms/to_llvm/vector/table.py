from typing import Final, NamedTuple

from pyopt.ir import Type, i64
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable

PATTERNS: Final[OpTable[ConversionPattern]] = OpTable()
REWRITES: Final[OpTable[ConversionPattern]] = OpTable()


class VectorOptions(NamedTuple):
    reassociate_reductions: bool = False
    lane_type: Type = i64
    """The integer in which a mask's lanes are compared with its bound."""
    align_to_vectors: bool = False
