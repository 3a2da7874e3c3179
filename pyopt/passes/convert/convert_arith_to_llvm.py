from pyopt.ir import Operation
from pyopt.passes.convert._options import IndexBitwidth
from pyopt.passes.registry import define_pass
from pyopt.transforms.to_llvm.lowering import lower_to_llvm


@define_pass(title="ArithToLLVMConversionPass", separable=True)
def convert_arith_to_llvm(
    op: Operation,
    *,
    index_bitwidth: IndexBitwidth = 0,
) -> None:
    """Lower arith to the llvm dialect.

    Ops on tensors, and arithmetic on floats that LLVM lacks, stay as they are.

        %s = arith.addi %x, %y : index   =>   %s = llvm.add %x, %y : i64
    """
    lower_to_llvm(op, "arith", index_bitwidth=index_bitwidth)
