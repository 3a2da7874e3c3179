from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.to_llvm.lowering import lower_to_llvm


@define_pass(title="ConvertNVVMToLLVMPass", separable=True)
def convert_nvvm_to_llvm(op: Operation) -> None:
    """Lower the nvvm ops that LLVM has no intrinsic for to inline PTX.

    nvvm.barrier.arrive number_of_threads = %n  =>  llvm.inline_asm "bar.arrive 0, $0;", "r" %n
    """
    lower_to_llvm(op, "nvvm")
