from typing import Annotated

from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pipeline
from pyopt.targets.gpu.compilers import warm_up


@define_pipeline
def gpu_lower_to_nvvm_pipeline(
    *,
    index_bitwidth: Annotated[int, "The bits in an index", AtLeast(0)] = 64,
    cubin_triple: Annotated[str, "LLVM's target triple"] = "nvptx64-nvidia-cuda",
    cubin_chip: Annotated[str, "The GPU, such as sm_80"] = "sm_50",
    cubin_features: Annotated[str, "LLVM's target features, such as the PTX version"] = "+ptx60",
    cubin_format: Annotated[str, "The format, as for --gpu-module-to-binary"] = "fatbin",
    ptxas_cmd_options: Annotated[str, "More arguments for ptxas"] = "",
    opt_level: Annotated[int, "The optimisation level, from 0 to 3"] = 2,
    kernel_bare_ptr_calling_convention: Annotated[
        bool, "Pass a static memref to a kernel as a pointer alone"
    ] = False,
    host_bare_ptr_calling_convention: Annotated[bool, "Likewise to a host function"] = False,
    allow_pattern_rollback: Annotated[bool, "No effect on the output, as in mlir-opt"] = True,
) -> str:
    """Outline launches, compile the kernels for an NVIDIA GPU, and lower the host's code to llvm.

    The program may use affine, arith, func, gpu, index, math, memref, nvvm, scf and vector.

        gpu.launch { ... }   =>   gpu.binary @kernel [...], and a host function in llvm that launches it
    """
    warm_up()
    width = f"index-bitwidth={index_bitwidth}"
    bare_kernels, bare_host = (
        int(kernel_bare_ptr_calling_convention),
        int(host_bare_ptr_calling_convention),
    )
    target = {"triple": cubin_triple, "chip": cubin_chip, "features": cubin_features}
    target |= {"ptxas-cmd-options": ptxas_cmd_options, "O": str(opt_level)}
    options = " ".join([f"{name}={{{text}}}" for name, text in target.items()])
    return f"""
        gpu-kernel-outlining, convert-vector-to-scf, convert-scf-to-cf, convert-nvvm-to-llvm,
        convert-func-to-llvm, expand-strided-metadata,
        nvvm-attach-target{{{options}}},
        lower-affine, convert-scf-to-cf, convert-arith-to-llvm, convert-index-to-llvm{{{width}}},
        canonicalize, cse,
        gpu.module(
            convert-gpu-to-nvvm{{{width} use-bare-ptr-memref-call-conv={bare_kernels}}},
            convert-math-to-llvm, canonicalize, cse, reconcile-unrealized-casts
        ),
        gpu-to-llvm{{use-bare-pointers-for-host={bare_host} use-bare-pointers-for-kernels={bare_kernels}}},
        gpu-module-to-binary{{format={{{cubin_format}}}}},
        convert-math-to-llvm, canonicalize, cse, reconcile-unrealized-casts
    """
