from typing import Annotated

from pyopt.dialects import async_, gpu, vector
from pyopt.dialects.dlti.layout import index_width
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Target, convert
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.gpu_lowering import async_regions, sparse_calls  # noqa: F401 - they add patterns
from pyopt.transforms.gpu_lowering.runtime_calls import HostLowering, HostTypes
from pyopt.transforms.vector import transfers
from pyopt.transforms.vector.unrolling import unroll_from_elements

_EXPANSIONS: OpTable[Pattern] = OpTable()
_EXPANSIONS.add(transfers.read_to_load, vector.TransferRead)
_EXPANSIONS.add(transfers.write_to_store, vector.TransferWrite)
_EXPANSIONS.add(unroll_from_elements, vector.FromElements)


@define_pass(on="builtin.module", title="GpuToLLVMConversionPass", separable=True)
def gpu_to_llvm(
    module: Operation,
    *,
    use_bare_pointers_for_host: Annotated[
        bool, "Pass a static memref to a host function, and so to a kernel, as a pointer alone"
    ] = False,
    use_bare_pointers_for_kernels: Annotated[
        bool, "Pass a static memref to a kernel as a pointer alone. Lower the kernel likewise"
    ] = False,
    intersperse_sizes_for_kernels: Annotated[
        bool, "Follow each bare pointer with its size in bytes, as the Vulkan runtime needs"
    ] = False,
) -> None:
    """Lower the host's code to the llvm dialect, with calls of MLIR's GPU runtime wrappers.

    Copies, allocations and the like must be `async`, as --gpu-async-region makes them. A
    gpu.launch_func stays, with LLVM's types, and so do the async ops and each gpu.module.

        %t = gpu.wait async           %stream = llvm.call @mgpuStreamCreate()
        gpu.wait [%t]            =>   llvm.call @mgpuStreamSynchronize(%stream)
                                      llvm.call @mgpuStreamDestroy(%stream)
    """
    apply_greedily(module, _EXPANSIONS)
    types = HostTypes(index_width(module), use_bare_pointers_for_host)
    lowering = HostLowering(types, None)
    lowering.bare_kernels = use_bare_pointers_for_kernels
    lowering.intersperse_sizes = intersperse_sizes_for_kernels
    target = Target(legal=["llvm"])
    target.legal_if(lambda op: True, gpu.Module, gpu.Binary)
    target.legal_if(
        lambda op: all(types.convert(t) is t for t in op.operand_types + op.result_types),
        *(gpu.LaunchFunc, async_.Execute, async_.Await, async_.Yield),
    )
    convert(module, target, lowering)
