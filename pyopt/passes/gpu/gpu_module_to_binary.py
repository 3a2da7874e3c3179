import os
from collections.abc import Sequence
from typing import Annotated, Literal

from pyopt.dialects import gpu, nvvm, rocdl
from pyopt.ir import Attribute, Operation
from pyopt.passes.gpu._attach import modules_in, split_arguments
from pyopt.passes.options import Spelled, UsageError
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.targets.gpu.amd import AmdSerializer
from pyopt.targets.gpu.nvidia import NvidiaSerializer
from pyopt.targets.gpu.serializer import Serializer, Settings

Format = Literal["llvm", "isa", "bin", "fatbin", "offloading", "assembly", "binary", "fatbinary"]
_ENCODINGS = {"llvm": "offload", "offloading": "offload", "isa": "assembly"}
_ENCODINGS |= {"binary": "bin", "fatbinary": "fatbin"}


@define_pass(title="GpuModuleToBinaryPass")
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
    if toolkit and not os.path.isdir(toolkit):
        raise UsageError(f"gpu-module-to-binary: the toolkit '{toolkit}' is not a directory")
    arguments = split_arguments("opts", opts)
    settings = Settings(_ENCODINGS.get(format, format), toolkit, libraries, arguments, section)
    modules = modules_in(op)
    users: dict[Attribute, list[gpu.Module]] = {}
    for module in modules:
        if not module.targets:
            error = module.plain_error("the module has no target attributes")
            raise error.hint("add one with --nvvm-attach-target or --rocdl-attach-target")
        for target in dict.fromkeys(module.targets):
            users.setdefault(target, []).append(module)
    serializers = {target: _serializer(target, settings, on[0]) for target, on in users.items()}
    objects = {
        (module, target): made
        for target, on in users.items()
        for module, made in zip(on, serializers[target].objects(on), strict=True)
    }
    for module in modules:
        Rewriter(module).replace_with(
            module,
            gpu.Binary,
            sym_name=module.sym_name,
            offloading_handler=module.offloading_handler or gpu.SelectObject(),
            objects=[objects[module, target] for target in module.targets or []],
        )


def _serializer(target: Attribute, settings: Settings, module: gpu.Module) -> Serializer:
    if isinstance(target, nvvm.Target):
        return NvidiaSerializer(target, settings)
    if isinstance(target, rocdl.Target):
        return AmdSerializer(target, settings)
    raise module.plain_error("serialisation to SPIR-V is not built yet")
