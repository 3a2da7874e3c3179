from collections.abc import Sequence
from typing import Annotated

from pyopt.ir import Operation
from pyopt.passes.options import UsageError
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Target, convert
from pyopt.transforms.to_llvm.lowering import Lowering, has_lowering, llvm_types


@define_pass(title="ConvertToLLVMPass", separable=True)
def convert_to_llvm(
    op: Operation,
    *,
    allow_pattern_rollback: Annotated[bool, "No effect on the output, as in mlir-opt"] = True,
    dynamic: Annotated[
        bool, "Follow the module: its data layout, and the NVVM target of a gpu.module"
    ] = False,
    filter_dialects: Annotated[Sequence[str], "Lower only these dialects"] = (),
) -> None:
    """Lower every dialect that maps directly to the llvm dialect, in one step.

    Those are arith, cf, complex, func, index, math, memref, ub and vector, and the nvvm ops that
    need inline PTX. Loops, affine ops and the like stay: --lower-to-llvm lowers a whole program.

        %0 = arith.addi %a, %b : i32   =>   %0 = llvm.add %a, %b : i32
    """
    for dialect in filter_dialects:
        if not has_lowering(dialect):
            raise UsageError(f"convert-to-llvm: the dialect '{dialect}' has no patterns to LLVM")
    if dynamic and op.name == "gpu.module" and _lower_for_nvidia(op, filter_dialects):
        return
    types = llvm_types(op, 0 if dynamic else 64)
    convert(op, Target(legal=["llvm"]), Lowering(types, filter_dialects or None))


def _lower_for_nvidia(module: Operation, dialects: Sequence[str]) -> bool:
    from pyopt.transforms.gpu_lowering.to_nvvm import NVVMLowering, has_nvvm_target

    if has_nvvm_target(module):
        NVVMLowering(module, dialects=dialects or None).convert()
    return has_nvvm_target(module)
