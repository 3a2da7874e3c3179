from pyopt.ir import Operation
from pyopt.passes.convert._options import IndexBitwidth
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Target, convert
from pyopt.transforms.to_llvm.lowering import Lowering, llvm_types


@define_pass(on="builtin.module", title="ConvertControlFlowToLLVMPass", separable=True)
def convert_cf_to_llvm(module: Operation, *, index_bitwidth: IndexBitwidth = 0) -> None:
    """Lower branches, and the arguments of the blocks that they reach, to the llvm dialect.

    A failed cf.assert prints its message and aborts.

        cf.br ^next(%i : index)   =>   llvm.br ^next(%i : i64)
    """
    target = Target(illegal=["cf"], others_legal=True)
    convert(module, target, Lowering(llvm_types(module, index_bitwidth), ["cf"]))
