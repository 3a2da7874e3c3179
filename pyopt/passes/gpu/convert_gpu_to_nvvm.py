from typing import Annotated

from pyopt.ir import Operation
from pyopt.passes.convert._options import IndexBitwidth
from pyopt.passes.gpu._devices import AllowedDialects, BarePointers, checked_dialects
from pyopt.passes.registry import define_pass
from pyopt.transforms.gpu_lowering.to_nvvm import NVVMLowering


@define_pass(on="gpu.module", title="ConvertGpuOpsToNVVMOps")
def convert_gpu_to_nvvm(
    module: Operation,
    *,
    index_bitwidth: IndexBitwidth = 0,
    has_redux: Annotated[bool, "The GPU has redux.sync, as sm_80 and later do"] = False,
    use_bare_ptr_memref_call_conv: BarePointers = False,
    allow_pattern_rollback: Annotated[bool, "No effect on the output, as in mlir-opt"] = True,
    allowed_dialects: AllowedDialects = (),
) -> None:
    """Lower kernels to the llvm and nvvm dialects, for NVIDIA's GPUs.

    Math becomes calls of libdevice. Loops must have been lowered to branches.

        gpu.func @k() kernel { %0 = gpu.thread_id x ... }
        =>
        llvm.func @k() attributes {nvvm.kernel} { %0 = nvvm.read.ptx.sreg.tid.x : i32 ... }
    """
    dialects = checked_dialects(allowed_dialects)
    lowering = NVVMLowering(module, index_bitwidth, use_bare_ptr_memref_call_conv, dialects)
    lowering.has_redux = has_redux
    lowering.run()
