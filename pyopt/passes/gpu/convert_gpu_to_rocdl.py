import re
from typing import Annotated, Literal

from pyopt.dialects import gpu
from pyopt.ir import MemRefType, Operation
from pyopt.passes.convert._options import IndexBitwidth
from pyopt.passes.gpu._devices import AllowedDialects, BarePointers, checked_dialects
from pyopt.passes.options import UsageError
from pyopt.passes.registry import define_pass
from pyopt.transforms.gpu_lowering.to_rocdl import ROCDLLowering
from pyopt.transforms.to_llvm.type_converter import is_fully_static


@define_pass(on="gpu.module", title="ConvertGpuOpsToROCDLOps")
def convert_gpu_to_rocdl(
    module: Operation,
    *,
    chipset: Annotated[str, "The GPU, such as gfx90a"] = "gfx000",
    index_bitwidth: IndexBitwidth = 0,
    use_bare_ptr_memref_call_conv: BarePointers = False,
    runtime: Annotated[
        Literal["unknown", "HIP", "OpenCL"], "What runs the kernel. gpu.printf needs to know"
    ] = "unknown",
    allowed_dialects: AllowedDialects = (),
) -> None:
    """Lower kernels to the llvm and rocdl dialects, for AMD's GPUs.

    Math becomes LLVM's intrinsics, or calls of OCML. Loops must have been lowered to branches.

        gpu.func @k() kernel { %0 = gpu.thread_id x ... }
        =>
        llvm.func @k() attributes {rocdl.kernel} { %0 = rocdl.workitem.id.x : i32 ... }
    """
    if not re.fullmatch(r"gfx[0-9]{1,3}[0-9a-f]{2}", chipset):
        raise UsageError(f"Invalid chipset name: {chipset}")
    for function in module.find_all(gpu.Func) if use_bare_ptr_memref_call_conv else ():
        if any(isinstance(t, MemRefType) and not is_fully_static(t) for t in function.input_types):
            needs = "requires all memrefs to have static shape and use the identity map"
            raise function.plain_error(f"bare pointer calling convention {needs}")
    dialects = checked_dialects(allowed_dialects)
    lowering = ROCDLLowering(module, index_bitwidth, use_bare_ptr_memref_call_conv, dialects)
    lowering.chipset, lowering.runtime = chipset, runtime
    lowering.run()
