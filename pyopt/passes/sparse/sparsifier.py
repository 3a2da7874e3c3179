from typing import Annotated

from pyopt.passes.convert.convert_vector_to_llvm import Unsupported
from pyopt.passes.registry import define_pipeline
from pyopt.passes.sparse._options import (
    AnalysisOnly,
    BufferInitialization,
    CreateDeallocs,
    GpuLibraries,
    RuntimeLibrary,
    VectorLength,
    configured,
)
from pyopt.passes.sparse.sparsification import EmitStrategy, Parallelization


@define_pipeline
def sparsifier(
    *,
    parallelization_strategy: Parallelization = "none",
    sparse_emit_strategy: EmitStrategy = "functional",
    enable_runtime_library: RuntimeLibrary = True,
    test_bufferization_analysis_only: AnalysisOnly = False,
    enable_buffer_initialization: BufferInitialization = False,
    create_sparse_deallocs: CreateDeallocs = True,
    vl: VectorLength = 0,
    reassociate_fp_reductions: Annotated[bool, "Let LLVM reorder reductions of floats"] = False,
    enable_index_optimizations: Annotated[bool, "Assume that indices fit in 32 bits"] = True,
    enable_amx: Unsupported = False,
    enable_arm_neon: Unsupported = False,
    enable_arm_sve: Unsupported = False,
    enable_x86vector: Unsupported = False,
    enable_gpu_libgen: GpuLibraries = False,
    gpu_triple: Annotated[str, "Compile for a GPU with this triple: nvptx64-nvidia-cuda"] = "",
    gpu_chip: Annotated[str, "With gpu-triple: the GPU, such as sm_80"] = "sm_50",
    gpu_features: Annotated[str, "With gpu-triple: LLVM's features, such as +ptx71"] = "",
    gpu_format: Annotated[str, "With gpu-triple: as for --gpu-module-to-binary"] = "fatbin",
) -> str:
    """Lower a program on sparse and dense tensors all the way to the llvm dialect.

    By default the result calls MLIR's runtime library, as mlir-opt's does. With
    `enable-runtime-library=false` it is self-contained, and pyopt-run needs nothing else to run it.

    With `gpu-triple`, the loops that `parallelization-strategy` makes parallel become kernels for an
    NVIDIA GPU. Their launches, and the calls of `enable-gpu-libgen`, go to MLIR's CUDA runtime.

        linalg.matvec on a CSR tensor   =>   llvm.func that visits only the stored entries
    """
    tensors = configured(
        "sparsification-and-bufferization",
        vl=vl,
        enable_vla_vectorization=enable_arm_sve,
        enable_simd_index32=enable_index_optimizations,
        enable_gpu_libgen=enable_gpu_libgen,
        sparse_emit_strategy=sparse_emit_strategy,
        parallelization_strategy=parallelization_strategy,
        enable_runtime_library=enable_runtime_library,
        enable_buffer_initialization=enable_buffer_initialization,
        create_sparse_deallocs=create_sparse_deallocs,
        test_bufferization_analysis_only=test_bufferization_analysis_only,
    )
    vectors = configured(
        "convert-vector-to-llvm",
        reassociate_fp_reductions=reassociate_fp_reductions,
        force_32bit_vector_indices=enable_index_optimizations,
        enable_amx=enable_amx,
        enable_arm_neon=enable_arm_neon,
        enable_arm_sve=enable_arm_sve,
        enable_x86vector=enable_x86vector,
    )
    passes = ["func.func(linalg-generalize-named-ops,linalg-fuse-elementwise-ops)", tensors]
    if test_bufferization_analysis_only:
        return ",".join(passes)
    kernels = [
        "sparse-gpu-codegen",
        "gpu.module(strip-debuginfo,convert-scf-to-cf,convert-gpu-to-nvvm)",
    ]
    binaries = [
        configured("nvvm-attach-target", triple=gpu_triple, chip=gpu_chip, features=gpu_features),
        "gpu-to-llvm",
        configured("gpu-module-to-binary", format=gpu_format),
    ]
    passes += [
        "sparse-storage-specifier-to-llvm,func.func(canonicalize)",
        *(kernels if gpu_triple else ()),
        "func.func(convert-linalg-to-loops,convert-vector-to-scf,expand-realloc,convert-scf-to-cf)",
        "expand-strided-metadata,lower-affine",
        vectors,
        "func.func(convert-complex-to-standard,arith-expand,convert-math-to-llvm)",
        "convert-math-to-libm,convert-complex-to-libm",
        vectors,
        *(binaries if gpu_triple else ()),
        "convert-to-llvm,reconcile-unrealized-casts",
    ]
    return ",".join(passes)
