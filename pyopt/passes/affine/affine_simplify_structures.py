from pyopt.analysis.elimination import simplified_set
from pyopt.dialects import affine
from pyopt.dialects.affine.canonicalize.maps import (
    compose_operands,
    drop_empty_else,
    inline_decided_branch,
)
from pyopt.ir import AffineMap, IntegerSet, Operation
from pyopt.ir.affine_simplify import simplify_map
from pyopt.ir.reports import remark_passed
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_to_ops
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable

_PATTERNS: OpTable[Pattern] = OpTable()
_PATTERNS.add(compose_operands, affine.Apply)
_PATTERNS.add(drop_empty_else, affine.If)
_PATTERNS.add(inline_decided_branch, affine.If)


@define_pass(on="func.func", title="SimplifyAffineStructures")
def affine_simplify_structures(function: Operation) -> None:
    """Simplify affine maps and integer sets, and the affine ops that hold them.

    An `affine.if` whose condition always or never holds is replaced by the region that runs.

        affine_map<(i) -> (i * 2 + 1 - i)>   =>   affine_map<(i) -> (i + 1)>
    """
    ops = function.walk_post()
    for op in ops:
        for name, attr in op.attrs.items():
            if isinstance(attr, AffineMap | IntegerSet):
                simple = simplify_map(attr) if isinstance(attr, AffineMap) else simplified_set(attr)
                if simple is not attr:
                    remark_passed(op, f"simplified {name}")
                    op.set_attr(name, simple)
    folded = affine.For | affine.If | affine.Apply
    apply_to_ops([op for op in ops if isinstance(op, folded)], _PATTERNS)
