from pyopt.dialects import linalg
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.linalg.generalize import generalize


@define_pass(title="LinalgGeneralizeNamedOpsPass", separable=True)
def linalg_generalize_named_ops(op: Operation) -> None:
    """Rewrite each named linalg op as a linalg.generic with the same maps and body.

    linalg.add ins(%a, %b) outs(%c)   =>   linalg.generic ins(%a, %b) outs(%c) { arith.addf }
    """
    patterns: OpTable[Pattern] = OpTable()
    patterns.add(generalize, linalg.Structured)
    apply_greedily(op, patterns)
