"""What the benchmark runs, and on which material."""

from typing import NamedTuple


class Material(NamedTuple):
    """Programs, from which inputs of any size are joined."""

    name: str
    families: str  # of random programs, which stand in for the sources under a seed
    sources: str = ""  # globs of conformance suites or programs; by default, `big-input NAME`
    prepare: str = ""  # the earlier passes, which mlir-opt runs
    small: str = ""  # where the small file comes from, if not from the sources
    function: str = "func.func"  # the op whose bodies make up the large function
    seed: int = 0

    def after(self, name: str, flags: str, function: str = "func.func") -> "Material":
        return self._replace(name=name, prepare=f"{self.prepare} {flags}", function=function)

    @property
    def is_big_input(self) -> bool:
        return not (self.sources or self.seed)


class Workload(NamedTuple):
    name: str
    material: Material | str  # a string names one input, in programs/ or in synthetic.py
    flags: str = ""
    peer_flags: str = ""  # where mlir-opt spells them differently
    peer: str = "mlir-opt-22"
    tool: str = "pyopt"
    shrink: int = 1  # divides the sizes, where the work multiplies the lines or ends in LLVM
    has_caller: bool = False  # a function that calls all the others

    def seeded(self, seed: int) -> "Workload":
        return self._replace(material=self.material._replace(seed=seed, small=""))


def of_pass(material: Material, flag: str, **options) -> Workload:
    return Workload(flag.partition("=")[0], material, f"--'{flag}'", **options)


def on_functions(name: str) -> str:
    return f"--pass-pipeline='builtin.module(func.func({name}))'"


UNROLL = (
    "--affine-loop-unroll=unroll-factor=8",
    on_functions("affine-loop-unroll{unroll-factor=8}"),
)
CLEAN_UP = "--canonicalize --cse"
ONE_SHOT = "--one-shot-bufferize=bufferize-function-boundaries"
BUFFERIZE = f"{ONE_SHOT} --buffer-deallocation-pipeline"
TO_BUFFERS = "--sparse-tensor-codegen --sparse-buffer-rewrite --canonicalize"
LOWER = (
    "--lower-affine --convert-scf-to-cf --expand-strided-metadata --finalize-memref-to-llvm"
    " --convert-math-to-llvm --convert-arith-to-llvm --convert-func-to-llvm --convert-cf-to-llvm"
    " --reconcile-unrealized-casts"
)
LOWER_PROGRAM = (
    "--convert-linalg-to-loops --convert-vector-to-scf --expand-strided-metadata --lower-affine"
    " --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts"
)

AFFINE = Material("affine", "nests layers", small="polybench/gemm")
NESTS = Material("nests", "nests layers", "polybench/*")
TENSOR = Material("tensor", "networks tensors", small="real/buffer")
REAL = Material("real", "nests networks control buffers vectors", "real/core real/syntax")
LOOPS = Material("loops", "nests layers", "polybench/* real/affine affine/*")
INDEXING = Material("indexing", "indices nests", "affine/* core/canonicalize-affine")
TRANSFERS = LOOPS.after("transfers", "--affine-data-copy-generate=generate-dma=true")
STRUCTURED = LOOPS.after("scf", "--lower-affine")
BRANCHES = STRUCTURED.after("cf", "--convert-scf-to-cf")
CASTS = BRANCHES.after(
    "casts", "--finalize-memref-to-llvm --convert-arith-to-llvm --convert-cf-to-llvm"
)
CALLS = Material(
    "calls", "control buffers", "polybench/* real/core run/scalar run/vector core/inline"
)
SYMBOLS = Material(
    "symbols",
    "control buffers tensors",
    "real/core run/* core/symbol-dce",
    "--inline --symbol-privatize=exclude=main",
)
VECTORS = Material("vectors", "vectors", "run/vector real/llvm llvm/convert-vector-to-*")
VIEWS = Material(
    "views", "networks tensors", "real/llvm real/buffer llvm/expand-strided-metadata", ONE_SHOT
)
PROGRAMS = Material("programs", "control buffers", "run/scalar run/vector run/linalg")

TENSORS = Material("tensors", "networks tensors", "real/buffer buffer/*")
BUFFERS = TENSORS.after("buffers", ONE_SHOT)
UNFREED = Material("unfreed", "networks tensors", "real/buffer", ONE_SHOT)
OWNED = UNFREED.after("owned", "--ownership-based-buffer-deallocation --canonicalize")
FREED = TENSORS.after("freed", BUFFERIZE)
PRIVATE = BUFFERS.after("private", "--symbol-privatize")
HALF_BUFFERIZED = Material("half-bufferized", "casts", "buffer/finalizing-bufferize")
ALLOCATIONS = Material(
    "allocations", "buffers layers", "buffer/buffer-deallocation real/affine affine/*"
)

LINALG = Material("linalg", "networks", "real/linalg real/gpu linalg/*", ONE_SHOT)
PARALLEL = LINALG.after("parallel", "--convert-linalg-to-parallel-loops")
MAPPED = PARALLEL.after("mapped", "--gpu-map-parallel-loops")
LAUNCHES = MAPPED.after("launches", "--convert-parallel-loops-to-gpu --lower-affine")
OUTLINED = LAUNCHES.after("outlined", "--gpu-kernel-outlining")
KERNELS = OUTLINED.after("kernels", "--convert-scf-to-cf", "gpu.func")
NVVM = KERNELS.after(
    "nvvm", "--convert-gpu-to-nvvm --reconcile-unrealized-casts --nvvm-attach-target", "llvm.func"
)
BARRIERS = Material("barriers", "barriers", "gpu/* real/gpu")

SPARSE = Material("sparse", "einsums", "sparse/* run/sparse-codegen")
GENERIC = SPARSE.after("generic", "--linalg-generalize-named-ops")
DEMAPPED = GENERIC.after("demapped", "--pre-sparsification-rewrite --sparse-reinterpret-map")
SPARSIFIED = DEMAPPED.after("sparsified", "--sparsification --cse")
ITERATORS = DEMAPPED.after(
    "iterators", "--sparsification=sparse-emit-strategy=sparse-iterator --cse"
)
SPARSE_PARALLEL = DEMAPPED.after(
    "parallel", "--sparsification=parallelization-strategy=dense-outer-loop"
)
STAGED = SPARSIFIED.after("staged", "--stage-sparse-ops")
FOREACH = STAGED.after("foreach", "--lower-sparse-ops-to-foreach=enable-runtime-library=false")
AFTER_FOREACH = "--sparse-reinterpret-map=scope=except-generic --lower-sparse-foreach-to-scf"
SPARSE_LOOPS = FOREACH.after("loops", AFTER_FOREACH)
LIBRARY_LOOPS = STAGED.after("loops", f"--lower-sparse-ops-to-foreach {AFTER_FOREACH}")
STORAGE = SPARSE_LOOPS.after("storage", "--sparse-tensor-codegen")

GROUPS = {
    "Whole jobs": [
        Workload("round trip", AFFINE),
        Workload("round trip", TENSOR),
        Workload("unroll by 8", AFFINE, *UNROLL),
        Workload("canonicalize and cse", TENSOR, CLEAN_UP),
        Workload("bufferize and deallocate", TENSOR, BUFFERIZE),
        Workload("lower to LLVM", AFFINE, LOWER),
        Workload("round trip, joined by calls", NESTS, has_caller=True),
        Workload("unroll by 8, joined by calls", NESTS, *UNROLL, has_caller=True),
        Workload("lower to LLVM, joined by calls", NESTS, LOWER, has_caller=True),
        Workload("sparse tensors to buffers", SPARSE_LOOPS, TO_BUFFERS),
        of_pass(SPARSE, "sparsifier", shrink=25),
        of_pass(LAUNCHES, "gpu-lower-to-nvvm-pipeline=cubin-format=isa", shrink=10),
        Workload("pyopt-run", PROGRAMS, "-O0", LOWER_PROGRAM, tool="pyopt-run", shrink=10),
        Workload("Python API", TENSOR, "canonicalize,cse", CLEAN_UP, tool="api"),
    ],
    "General passes": [
        of_pass(REAL, "canonicalize"),
        of_pass(STRUCTURED, "cse"),
        of_pass(CALLS, "inline"),
        of_pass(STRUCTURED, "loop-invariant-code-motion"),
        of_pass(REAL, "sccp"),
        of_pass(SYMBOLS, "symbol-dce"),
    ],
    "Lowerings": [
        of_pass(AFFINE, "lower-affine"),
        of_pass(LINALG, "convert-linalg-to-loops"),
        of_pass(VECTORS, "convert-vector-to-scf"),
        of_pass(VECTORS, "convert-vector-to-llvm"),
        of_pass(VIEWS, "expand-strided-metadata"),
        of_pass(STRUCTURED, "convert-scf-to-cf"),
        of_pass(BRANCHES, "finalize-memref-to-llvm"),
        of_pass(BRANCHES, "convert-arith-to-llvm"),
        of_pass(BRANCHES, "convert-func-to-llvm"),
        of_pass(BRANCHES, "convert-cf-to-llvm"),
        of_pass(BRANCHES, "convert-to-llvm"),
        of_pass(CASTS, "reconcile-unrealized-casts"),
        of_pass(MAPPED, "convert-parallel-loops-to-gpu"),
        of_pass(KERNELS, "convert-gpu-to-nvvm"),
        of_pass(KERNELS, "convert-gpu-to-rocdl"),
    ],
    "Affine": [
        of_pass(AFFINE, "affine-data-copy-generate=generate-dma=false"),
        of_pass(INDEXING, "affine-expand-index-ops"),
        of_pass(LOOPS, "affine-loop-coalescing"),
        of_pass(AFFINE, "affine-loop-fusion"),
        of_pass(AFFINE, "affine-loop-invariant-code-motion"),
        of_pass(AFFINE, "affine-loop-normalize=promote-single-iter=true"),
        of_pass(AFFINE, "affine-loop-tile=tile-size=32"),
        of_pass(LOOPS, "affine-loop-unroll", peer_flags=on_functions("affine-loop-unroll")),
        of_pass(
            AFFINE, "affine-loop-unroll-jam", peer_flags=on_functions("affine-loop-unroll-jam")
        ),
        of_pass(AFFINE, "affine-parallelize"),
        of_pass(TRANSFERS, "affine-pipeline-data-transfer"),
        of_pass(AFFINE, "affine-scalrep"),
        of_pass(LOOPS, "affine-simplify-structures"),
        of_pass(LOOPS, "affine-super-vectorize=virtual-vector-size=8"),
    ],
    "Bufferization": [
        of_pass(ALLOCATIONS, "buffer-deallocation", peer="mlir-opt-19"),
        of_pass(OWNED, "buffer-deallocation-simplification"),
        of_pass(BUFFERS, "buffer-hoisting"),
        of_pass(BUFFERS, "buffer-loop-hoisting"),
        of_pass(PRIVATE, "buffer-results-to-out-params"),
        of_pass(OWNED, "bufferization-lower-deallocations"),
        of_pass(PRIVATE, "drop-equivalent-buffer-results"),
        of_pass(TENSORS, "eliminate-empty-tensors"),
        of_pass(TENSOR, "empty-tensor-to-alloc-tensor"),
        of_pass(HALF_BUFFERIZED, "finalizing-bufferize", peer="mlir-opt-19"),
        of_pass(TENSOR, ONE_SHOT[2:]),
        of_pass(FREED, "optimize-allocation-liveness"),
        of_pass(UNFREED, "ownership-based-buffer-deallocation"),
        of_pass(BUFFERS, "promote-buffers-to-stack"),
    ],
    "GPU": [
        of_pass(OUTLINED, "gpu-async-region"),
        of_pass(LAUNCHES, "gpu-decompose-memrefs"),
        of_pass(BARRIERS, "gpu-eliminate-barriers"),
        of_pass(LAUNCHES, "gpu-kernel-outlining"),
        of_pass(LAUNCHES, "gpu-launch-sink-index-computations"),
        of_pass(PARALLEL, "gpu-map-parallel-loops"),
        of_pass(NVVM, "gpu-module-to-binary=format=isa", shrink=10),
        of_pass(KERNELS, "nvvm-attach-target=features=+ptx60"),
        of_pass(KERNELS, "rocdl-attach-target=abi=500"),
        of_pass(KERNELS, "spirv-attach-target"),
    ],
    "Sparse": [
        of_pass(FOREACH, "lower-sparse-foreach-to-scf"),
        of_pass(ITERATORS, "lower-sparse-iteration-to-scf"),
        of_pass(STAGED, "lower-sparse-ops-to-foreach=enable-runtime-library=false"),
        of_pass(GENERIC, "pre-sparsification-rewrite"),
        of_pass(SPARSE, "sparse-assembler"),
        of_pass(STORAGE, "sparse-buffer-rewrite"),
        of_pass(SPARSE_PARALLEL, "sparse-gpu-codegen"),
        of_pass(GENERIC, "sparse-reinterpret-map"),
        of_pass(ITERATORS, "sparse-space-collapse"),
        of_pass(STORAGE, "sparse-storage-specifier-to-llvm"),
        of_pass(SPARSE_LOOPS, "sparse-tensor-codegen"),
        of_pass(LIBRARY_LOOPS, "sparse-tensor-conversion"),
        of_pass(SPARSIFIED, "sparse-vectorization=vl=8"),
        of_pass(DEMAPPED, "sparsification"),
        of_pass(GENERIC, "sparsification-and-bufferization", shrink=25),
        of_pass(SPARSE, "stage-sparse-ops"),
    ],
    "Single inputs": [
        Workload("unroll by 8, cholesky", "polybench/cholesky", *UNROLL),
        Workload("round trip, DeepSeek", "models/deepseek-decode-memref"),
        Workload("round trip, a chain of 50,000", "chain 50000"),  # xDSL can read it
        Workload("round trip, 200 MB of hex", "weights hex"),
        Workload("round trip, 200 MB of resources", "weights resource"),
        Workload("canonicalize and cse, ResNet-50", "models/resnet50-linalg", CLEAN_UP),
        Workload("canonicalize and cse, DeepSeek", "models/deepseek-decode-memref", CLEAN_UP),
        Workload("bufferize and deallocate, ResNet-50", "models/resnet50-linalg", BUFFERIZE),
        # mlir-opt takes 163 s on the shorter chain.
        Workload("bufferize, a chain of 2,000", "chain 2000", ONE_SHOT, peer=""),
        Workload("bufferize, a chain of 20,000", "chain 20000", ONE_SHOT, peer=""),
        Workload("sparsifier, one kernel", "spmv 1", "--sparsifier"),
        Workload("outline, 2,000 launches", "launches 2000", "--gpu-kernel-outlining"),
        Workload(
            "outline and lower to NVVM, 2,000 launches",
            "launches 2000",
            "--gpu-kernel-outlining --convert-gpu-to-nvvm",
        ),
    ],
}
