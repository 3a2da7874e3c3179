from pyopt.ir import Operation
from pyopt.passes.convert._options import IndexBitwidth
from pyopt.passes.registry import define_pass
from pyopt.transforms.to_llvm.lowering import lower_to_llvm


@define_pass(title="ConvertIndexToLLVMPass", separable=True)
def convert_index_to_llvm(
    op: Operation,
    *,
    index_bitwidth: IndexBitwidth = 0,
) -> None:
    """Lower index to the llvm dialect.

    %m = index.maxs %x, %y   =>   %m = llvm.intr.smax(%x, %y) : (i64, i64) -> i64
    """
    lower_to_llvm(op, "index", index_bitwidth=index_bitwidth)
