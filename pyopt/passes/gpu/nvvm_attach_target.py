from collections.abc import Sequence
from typing import Annotated

from pyopt.dialects import nvvm
from pyopt.ir import ArrayAttr, Operation, StringAttr
from pyopt.passes.gpu._attach import (
    Level,
    ModulePattern,
    attach,
    flag_set,
    modules_in,
    split_arguments,
)
from pyopt.passes.options import Spelled
from pyopt.passes.registry import define_pass


@define_pass(title="GpuNVVMAttachTarget", separable=True)
def nvvm_attach_target(
    op: Operation,
    *,
    module: ModulePattern = "",
    triple: Annotated[str, "LLVM's target triple"] = "nvptx64-nvidia-cuda",
    chip: Annotated[str, "The GPU, such as sm_80"] = "sm_50",
    features: Annotated[str, "LLVM's target features, such as the PTX version"] = "+ptx60",
    level: Level = 2,
    fast: Annotated[bool, "Divide and take square roots of f32 values approximately"] = False,
    ftz: Annotated[bool, "Flush denormal f32 values to zero"] = False,
    libraries: Annotated[Sequence[str], "Bitcode files to link", Spelled("l")] = (),
    ptxas_cmd_options: Annotated[str, "More arguments for ptxas"] = "",
) -> None:
    """Add an NVIDIA target to GPU modules, for --gpu-module-to-binary to compile for.

    gpu.module @m { ... }  =>  gpu.module @m [#nvvm.target<chip = "sm_80">] { ... }
    """
    arguments = [StringAttr.get(w) for w in split_arguments("ptxas-cmd-options", ptxas_cmd_options)]
    extra = {"ptxas-cmd-options": ArrayAttr.get(arguments)} if arguments else {}
    attach(
        modules_in(op),
        module,
        lambda: nvvm.Target.of(
            O=level,
            triple=triple,
            chip=chip,
            features=features,
            flags=flag_set({"fast": fast, "ftz": ftz}, **extra),
            link=[StringAttr.get(path) for path in libraries] or None,
        ),
    )
