import os
from collections.abc import Sequence
from typing import Annotated, Literal

from pyopt.ir import Operation
from pyopt.passes.options import Spelled, UsageError
from pyopt.passes.registry import define_pass
from pyopt.targets.gpu.compilers import warm_up

Format = Literal["llvm", "isa", "bin", "fatbin", "offloading", "assembly", "binary", "fatbinary"]
_ENCODINGS = {"llvm": "offload", "offloading": "offload", "isa": "assembly"}
_ENCODINGS |= {"binary": "bin", "fatbinary": "fatbin"}


@define_pass(title="GpuModuleToBinaryPass", separable=True, prepare=warm_up)
def gpu_module_to_binary(
    op: Operation,
    *,
    toolkit: Annotated[str, "The directory of CUDA or ROCm"] = "",
    libraries: Annotated[Sequence[str], "Bitcode files to link", Spelled("l")] = (),
    opts: Annotated[str, "More arguments for ptxas or ld.lld"] = "",
    format: Annotated[Format, "Bitcode, assembly, a binary, or a binary with its PTX"] = "fatbin",
    section: Annotated[str, "The section of the host's ELF file for an NVIDIA object"] = "",
) -> None:
    """Compile each GPU module for its targets, and replace it by the code.

    `llvm` and `isa` need only llvmlite. `bin` and `fatbin` run ptxas and fatbinary, or ld.lld.

        gpu.module @m [#nvvm.target<chip = "sm_80">] { llvm.func ... }
        =>
        gpu.binary @m [#gpu.object<#nvvm.target<chip = "sm_80">, bin = "...">]
    """
    # Not at the top, so that LLVM is loading meanwhile.
    from pyopt.passes.gpu._attach import modules_in, split_arguments
    from pyopt.targets.gpu.binaries import replace_by_binaries
    from pyopt.targets.gpu.serializer import Settings

    if toolkit and not os.path.isdir(toolkit):
        raise UsageError(f"gpu-module-to-binary: the toolkit '{toolkit}' is not a directory")
    arguments = split_arguments("opts", opts)
    settings = Settings(_ENCODINGS.get(format, format), toolkit, libraries, arguments, section)
    replace_by_binaries(modules_in(op), settings)
