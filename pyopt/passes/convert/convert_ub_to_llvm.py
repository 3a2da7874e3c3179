from pyopt.ir import Operation
from pyopt.passes.convert._options import IndexBitwidth
from pyopt.passes.registry import define_pass
from pyopt.transforms.to_llvm.lowering import lower_to_llvm


@define_pass(title="UBToLLVMConversionPass", separable=True)
def convert_ub_to_llvm(
    op: Operation,
    *,
    index_bitwidth: IndexBitwidth = 0,
) -> None:
    """Lower ub to the llvm dialect.

    %p = ub.poison : index   =>   %p = llvm.mlir.poison : i64
    """
    lower_to_llvm(op, "ub", index_bitwidth=index_bitwidth)
