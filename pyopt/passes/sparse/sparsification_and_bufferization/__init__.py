from typing import Annotated

from pyopt.dialects import sparse_tensor
from pyopt.ir import Operation, TensorType, traits
from pyopt.passes.manager import run_passes
from pyopt.passes.registry import define_pass
from pyopt.passes.sparse._options import (
    AnalysisOnly,
    BufferInitialization,
    CreateDeallocs,
    GpuLibraries,
    NarrowIndices,
    RuntimeLibrary,
    Scalable,
    VectorLength,
    configured,
)
from pyopt.passes.sparse.sparsification import EmitStrategy, Parallelization
from pyopt.passes.sparse.sparsification_and_bufferization import fallbacks, temporaries
from pyopt.rewrite.conversion.casts import CAST
from pyopt.spec.interfaces import Loop
from pyopt.transforms.bufferize.one_shot import OneShot
from pyopt.transforms.bufferize.options import IDENTITY_LAYOUT, Options
from pyopt.transforms.hoisting import hoist_invariant_ops
from pyopt.transforms.sparse.tensors import has_sparse_values

_LOWER_FOREACH = "sparse-reinterpret-map{scope=except-generic},lower-sparse-foreach-to-scf"


@define_pass(on="builtin.module")
def sparsification_and_bufferization(
    module: Operation,
    *,
    vl: VectorLength = 0,
    enable_vla_vectorization: Scalable = False,
    enable_simd_index32: NarrowIndices = False,
    enable_gpu_libgen: GpuLibraries = False,
    sparse_emit_strategy: EmitStrategy = "functional",
    parallelization_strategy: Parallelization = "none",
    enable_runtime_library: RuntimeLibrary = False,
    enable_buffer_initialization: BufferInitialization = False,
    create_sparse_deallocs: CreateDeallocs = False,
    test_bufferization_analysis_only: AnalysisOnly = False,
    free_temporaries: Annotated[
        bool, "Free each tensor that a function makes, and neither frees nor hands on"
    ] = False,
    tune: Annotated[bool, "Add --sparse-look-ahead and sort-by-bitmap, for faster code"] = False,
) -> None:
    """Lower every tensor, sparse or dense, to buffers.

    One analysis decides which tensors can be updated in place. Then the sparse passes run, and last
    the dense tensors are bufferized. An op with no sparse form works on a dense copy, and a remark
    says so.

        linalg.matvec on a CSR tensor   =>   scf.for loops over memrefs of positions and values
    """

    def run(*passes: str) -> None:
        run_passes(module, ",".join(passes), verify_each=False)

    bufferizer = OneShot(module, _bufferization_options(test_bufferization_analysis_only))
    run("pre-sparsification-rewrite,empty-tensor-to-alloc-tensor")
    if any(op.has(traits.ELEMENTWISE) and _has_tensor_result(op) for op in module.walk()):
        run("convert-elementwise-to-linalg,empty-tensor-to-alloc-tensor")
    if test_bufferization_analysis_only:
        return bufferizer.annotate()
    if any(_has_tensor_result(loop) for loop in module.find_all(sparse_tensor.Foreach)):
        run(_LOWER_FOREACH)  # the analysis follows tensors through scf's loops
    bufferizer.insert_copies()

    library = {"enable_runtime_library": enable_runtime_library}
    if enable_gpu_libgen:
        run(configured("sparse-gpu-codegen", num_threads=0, **library))
    strategies = {
        "parallelization_strategy": parallelization_strategy,
        "sparse_emit_strategy": sparse_emit_strategy,
    }
    run("sparse-reinterpret-map", configured("sparsification", **strategies))
    if any(op.name == "sparse_tensor.extract_iteration_space" for op in module.walk()):
        run("sparse-space-collapse,lower-sparse-iteration-to-scf")
    fallbacks.rewrite_unsupported(module)
    run("stage-sparse-ops")
    if enable_runtime_library:
        fallbacks.copy_by_entries(module)
    run(configured("lower-sparse-ops-to-foreach", **library), _LOWER_FOREACH)
    for loop in module.find_all(Loop):
        hoist_invariant_ops(loop, _may_leave_loop)
    if vl:
        lanes = {"enable_vla_vectorization": enable_vla_vectorization, "vl": vl}
        run(configured("sparse-vectorization", enable_simd_index32=enable_simd_index32, **lanes))
    if tune:
        run("sparse-look-ahead")

    if free_temporaries:
        temporaries.free_sparse(module)
    zeroing = {"enable_buffer_initialization": enable_buffer_initialization}
    buffer_rewrite = configured("sparse-buffer-rewrite", **zeroing)
    if not enable_runtime_library:
        frees = create_sparse_deallocs or free_temporaries
        settings = {"create_sparse_deallocs": frees, "sort_by_bitmap": tune}
        run(configured("sparse-tensor-codegen", **settings, **zeroing))
        run(buffer_rewrite)
    else:
        if any(isinstance(op, sparse_tensor.Sort | sparse_tensor.PushBack) for op in module.walk()):
            run(buffer_rewrite)
        run("sparse-tensor-conversion")
    _refuse_leftovers(module)
    bufferizer.bufferize()
    if free_temporaries:
        temporaries.free_dense(module)
    return None


def _bufferization_options(analysis_only: bool) -> Options:
    return Options(
        function_boundaries=True,
        allow_unknown_ops=True,
        allow_loop_allocs=True,
        boundary_layout=IDENTITY_LAYOUT,
        unknown_layout=IDENTITY_LAYOUT,
        analysis_only=analysis_only,
        print_conflicts=analysis_only,
    )


def _has_tensor_result(op: Operation) -> bool:
    return any(isinstance(type, TensorType) for type in op.result_types)


def _may_leave_loop(op: Operation) -> bool:
    """The analysis has let each iteration overwrite the tensors that it makes."""
    return op.has(traits.CONSTANT_LIKE) or not _has_tensor_result(op)


def _refuse_leftovers(module: Operation) -> None:
    for op in module.walk():
        is_known = op.name != CAST and not op.has(traits.UNREGISTERED)
        if is_known and has_sparse_values(op):
            error = op.error("cannot work on sparse tensors")
            raise error.hint("convert them with sparse_tensor.convert")
