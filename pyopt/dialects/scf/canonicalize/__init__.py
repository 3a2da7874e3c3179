"""The canonical patterns of scf."""

from pyopt.dialects.scf.canonicalize import conditionals, forall, loops, parallel, while_
from pyopt.dialects.scf.ops import ExecuteRegion, For, If, IndexSwitch, While
from pyopt.rewrite.region_inputs import REGION_INPUT_PATTERNS
from pyopt.rewrite.rules import CANONICAL

__all__ = ["conditionals", "forall", "loops", "parallel", "while_"]

for _pattern in REGION_INPUT_PATTERNS:
    CANONICAL.add(_pattern, ExecuteRegion, For, If, IndexSwitch, While, benefit=0)
