"""What the benchmark runs, and on which inputs."""

import random
import subprocess
import sys
from typing import NamedTuple


class Workload(NamedTuple):
    name: str
    input: str
    flags: str = ""
    mlir_opt_flags: str = ""  # where mlir-opt spells them differently
    xdsl: bool = False
    peer: bool = True  # false where mlir-opt takes minutes


def on_functions(name):
    return f"--pass-pipeline='builtin.module(func.func({name}))'"


UNROLL = (
    "--affine-loop-unroll=unroll-factor=8",
    on_functions("affine-loop-unroll{unroll-factor=8}"),
)
CLEAN_UP = "--canonicalize --cse"
BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline"
LOWER = (
    "--lower-affine --convert-scf-to-cf --expand-strided-metadata --finalize-memref-to-llvm"
    " --convert-math-to-llvm --convert-arith-to-llvm --convert-func-to-llvm --convert-cf-to-llvm"
    " --reconcile-unrealized-casts"
)
AFFINE_PASSES = [
    ("--affine-data-copy-generate=generate-dma=false",),
    ("--affine-expand-index-ops",),
    ("--affine-loop-coalescing",),
    ("--affine-loop-fusion",),
    ("--affine-loop-invariant-code-motion",),
    ("--affine-loop-normalize=promote-single-iter=true",),
    ("--affine-loop-tile=tile-size=32",),
    ("--affine-loop-unroll-jam", on_functions("affine-loop-unroll-jam")),
    ("--affine-parallelize",),
    ("--affine-pipeline-data-transfer",),
    ("--affine-scalrep",),
    ("--affine-simplify-structures",),
    ("--affine-super-vectorize=virtual-vector-size=8",),
]

WORKLOADS = [
    Workload("round trip, gemm", "programs/polybench/gemm.mlir", xdsl=True),
    Workload("unroll by 8, gemm", "programs/polybench/gemm.mlir", *UNROLL),
    Workload("unroll by 8, cholesky", "programs/polybench/cholesky.mlir", *UNROLL),
    Workload("round trip, affine 50,000", "affine 50000", xdsl=True),
    Workload("round trip, affine 500,000", "affine 500000"),
    Workload("unroll by 8, affine 50,000", "affine 50000", *UNROLL),
    Workload("unroll by 8, affine 500,000", "affine 500000", *UNROLL),
    Workload("round trip, tensor 50,000", "tensor 50000"),
    Workload("round trip, DeepSeek", "programs/models/deepseek-decode-memref.mlir"),
    Workload("round trip, 200 MB of hex", "hex weights"),
    Workload("round trip, 200 MB of resources", "resource weights"),
    Workload("canonicalize and cse, tensor 50,000", "tensor 50000", CLEAN_UP),
    Workload("canonicalize and cse, ResNet-50", "programs/models/resnet50-linalg.mlir", CLEAN_UP),
    Workload(
        "canonicalize and cse, DeepSeek", "programs/models/deepseek-decode-memref.mlir", CLEAN_UP
    ),
    Workload("bufferize and deallocate, tensor 50,000", "tensor 50000", BUFFERIZE),
    Workload(
        "bufferize and deallocate, ResNet-50", "programs/models/resnet50-linalg.mlir", BUFFERIZE
    ),
    Workload(
        "bufferize, a chain of 2,000",
        "chain 2000",
        "--one-shot-bufferize=bufferize-function-boundaries",
        peer=False,
    ),
    Workload(
        "bufferize, a chain of 20,000",
        "chain 20000",
        "--one-shot-bufferize=bufferize-function-boundaries",
        peer=False,
    ),
    Workload("sparsifier, one kernel", "spmv 1", "--sparsifier"),
    Workload("outline, 2,000 launches", "launches 2000", "--gpu-kernel-outlining"),
    Workload(
        "outline and lower to NVVM, 2,000 launches",
        "launches 2000",
        "--gpu-kernel-outlining --convert-gpu-to-nvvm",
    ),
    Workload("lower to LLVM, gemm", "programs/polybench/gemm.mlir", LOWER),
    Workload("lower to LLVM, affine 50,000", "affine 50000", LOWER),
    *(
        Workload(f"{flags[0][2:].partition('=')[0]}, affine 50,000", "affine 50000", *flags)
        for flags in AFFINE_PASSES
    ),
]


def write_weights(file, kind):
    """A hundred constants of a million bytes each."""
    rng = random.Random(0)
    type = "tensor<250000xf32>"
    file.write("func.func @weights() {\n")
    for n in range(100):
        value = (
            f'dense<"0x{rng.randbytes(10**6).hex()}">' if kind == "hex" else f"dense_resource<w{n}>"
        )
        file.write(f"  %{n} = arith.constant {value} : {type}\n")
    file.write("  return\n}\n")
    if kind == "resource":
        file.write("{-# dialect_resources: { builtin: {\n")
        for n in range(100):
            file.write(f'{"," if n else ""} w{n}: "0x04000000{rng.randbytes(10**6).hex()}"\n')
        file.write("} } #-}\n")


def write_launches(file, count):
    """One function, in which each launch scales a vector."""
    file.write("func.func @launches(%v: memref<?xf32>, %x: f32, %n: index) {\n")
    file.write("  %one = arith.constant 1 : index\n")
    for number in range(count):
        file.write(f"""  %threads{number} = arith.constant {32 << number % 5} : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %n, %gy = %one, %gz = %one)
      threads(%t, %ty, %tz) in (%nx = %threads{number}, %ny = %one, %nz = %one) {{
    %first = arith.muli %b, %nx : index
    %i = arith.addi %first, %t : index
    %old = memref.load %v[%i] : memref<?xf32>
    %new = arith.mulf %old, %x : f32
    memref.store %new, %v[%i] : memref<?xf32>
    gpu.terminator
  }}
""")
    file.write("  return\n}\n")


def write_chain(file, count):
    """One function, in which each tensor is the one before with an element moved."""
    type = "tensor<64xf32>"
    file.write(f"func.func @chain(%t0: {type}, %i: index, %j: index) -> {type} {{\n")
    for n in range(count // 2):
        file.write(f"  %e{n} = tensor.extract %t{n}[%i] : {type}\n")
        file.write(f"  %t{n + 1} = tensor.insert %e{n} into %t{n}[%j] : {type}\n")
    file.write(f"  return %t{count // 2} : {type}\n}}\n")


SPMV = """
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @spmv(%a: tensor<?x?xf64, #csr>, %x: tensor<?xf64>, %y: tensor<?xf64>) -> tensor<?xf64> {
  %0 = linalg.matvec ins(%a, %x : tensor<?x?xf64, #csr>, tensor<?xf64>) outs(%y : tensor<?xf64>) -> tensor<?xf64>
  return %0 : tensor<?xf64>
}
"""


class Inputs:
    """Makes each generated input once."""

    def __init__(self, shared, folder):
        self.shared = shared
        self.folder = folder

    def path(self, name):
        if name.endswith(".mlir"):
            return str(self.shared / name)
        kind, size = name.split()
        path = self.folder / f"{kind}-{size}.mlir"
        if not path.exists():
            with path.open("w") as file:
                if size == "weights":
                    write_weights(file, kind)
                elif kind == "chain":
                    write_chain(file, int(size))
                elif kind == "spmv":
                    file.write(SPMV)
                elif kind == "launches":
                    write_launches(file, int(size))
                else:
                    subprocess.run(
                        [sys.executable, self.shared / "big-input", kind, size],
                        stdout=file,
                        check=True,
                    )
        return str(path)
