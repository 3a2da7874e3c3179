from pyopt.ir import Operation
from pyopt.ir.reports import count_statistic
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.cse import Eliminator


@define_pass(
    title="CSE",
    statistics={
        "num-cse'd": "Number of operations CSE'd",
        "num-dce'd": "Number of operations DCE'd",
    },
    separable=True,
    local=True,
)
def cse(op: Operation) -> None:
    """Compute each common subexpression once, and erase unused ops.

    Reads from memory are merged within a block, when nothing between them may write.

        %0 = arith.addi %a, %b : i32        %0 = arith.addi %a, %b : i32
        %1 = arith.addi %b, %a : i32   =>   return %0, %0 : i32, i32
        return %0, %1 : i32, i32
    """
    eliminator = Eliminator(Rewriter())
    eliminator.run(op)
    count_statistic("num-cse'd", eliminator.merged)
    count_statistic("num-dce'd", eliminator.dead)
