from pyopt.dialects.affine.index_ops import MixedRadix
from pyopt.ir import Operation
from pyopt.ir.reports import remark_passed
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.index_expansion import expand_index_op

_PATTERNS: OpTable[Pattern] = OpTable()


@_PATTERNS.on(MixedRadix)
def _expand(op: MixedRadix, rw: Rewriter) -> bool:
    remark_passed(op, "expanded to arith ops")
    rw.replace(op, expand_index_op(rw, op))
    return True


@define_pass(separable=True)
def affine_expand_index_ops(op: Operation) -> None:
    """Replace affine.delinearize_index and affine.linearize_index by arith ops.

    A dynamic size must be positive.

        affine.linearize_index [%i, %j] by (4, 8)   =>   %i * 8 + %j
        affine.delinearize_index %k into (4, 8)     =>   %k floordiv 8, %k mod 8
    """
    apply_greedily(op, _PATTERNS)
