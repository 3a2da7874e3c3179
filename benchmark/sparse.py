"""Times sparse kernels from pyopt beside mlir-opt's, under `mlir-runner -O3`, and SciPy's.

    python benchmark/sparse.py [--nonzeros N] [--runs N]

The matrix is random CSR with ten entries to a row. Each tool lowers the same program itself, with
the self-contained back end. The time is the kernel's processor time, at best of the runs.
"""

import argparse
import math
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
from polybench import RUNNER, RUNTIME, output
from run import PYOPT, measure

CSR = "tensor<?x?xf64, #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>>"
COLUMNS = 16
SPARSIFIER = "--sparsifier=enable-runtime-library=false"
KERNELS = {
    "SpMV": ("matvec", "tensor<?xf64>", lambda a: np.ones(a.shape[1])),
    f"SpMM, {COLUMNS} columns": (
        "matmul",
        f"tensor<?x{COLUMNS}xf64>",
        lambda a: np.ones((a.shape[1], COLUMNS)),
    ),
    "SpGEMM": ("matmul", CSR, lambda a: a),
}
"""The linalg op, the type of its second operand and its result, and that operand for SciPy."""


def filled(name, value, type):
    return f"""{name}_new = tensor.empty(%n) : {type}
      {name}_value = arith.constant {value} : f64
      {name} = linalg.fill ins({name}_value : f64) outs({name}_new : {type}) -> {type}"""


def kernel(op, type):
    start = f"%zeros = tensor.empty(%n, %n) : {CSR}" if type == CSR else filled("%zeros", 0.0, type)
    return f"""func.func @kernel(%a: {CSR}, %b: {type}, %n: index) -> {type} attributes {{no_inline}} {{
      {start}
      %r = linalg.{op} ins(%a, %b : {CSR}, {type}) outs(%zeros : {type}) -> {type}
      return %r : {type}
    }}"""


def program(op, type, runs):
    """For each run, it prints the microseconds and the sum of the result."""
    loops = ["i", "j"] if op == "matmul" else ["i"]
    maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({at})>" for at in (", ".join(loops), ""))
    kinds = ", ".join(['"reduction"'] * len(loops))
    return f"""{kernel(op, type)}
    func.func private @clock() -> i64
    func.func private @getTensorFilename(index) -> !llvm.ptr
    func.func @main() {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %runs = arith.constant {runs} : index
      %path = call @getTensorFilename(%c0) : (index) -> !llvm.ptr
      %a = sparse_tensor.new %path : !llvm.ptr to {CSR}
      %n = tensor.dim %a, %c0 : {CSR}
      {"" if type == CSR else filled("%b", 1.0, type)}
      scf.for %run = %c0 to %runs step %c1 {{
        %start = func.call @clock() : () -> i64
        %r = func.call @kernel(%a, {"%a" if type == CSR else "%b"}, %n) : ({CSR}, {type}, index) -> {type}
        %end = func.call @clock() : () -> i64
        %elapsed = arith.subi %end, %start : i64
        vector.print %elapsed : i64
        %zero = arith.constant dense<0.0> : tensor<f64>
        %sum = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
            ins(%r : {type}) outs(%zero : tensor<f64>) {{
        ^bb0(%x: f64, %so_far: f64):
          %more = arith.addf %so_far, %x : f64
          linalg.yield %more : f64
        }} -> tensor<f64>
        %total = tensor.extract %sum[] : tensor<f64>
        vector.print %total : f64
        bufferization.dealloc_tensor %r : {type}
      }}
      return
    }}"""


def compiled_result(command, text):
    """(milliseconds, the sum of the result)"""
    numbers = [float(word) for word in output(command, text).split()]
    return min(numbers[::2]) / 1000, numbers[1]


def scipy_result(a, b, runs):
    """A sparse result is sorted, as the compiled kernels' is."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        product = a @ b
        if scipy.sparse.issparse(product):
            product.sort_indices()
        times.append(time.process_time() - start)
    return min(times) * 1000, product.sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--nonzeros", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    rows = options.nonzeros // 10
    a = scipy.sparse.random_array((rows, rows), density=10 / rows, format="csr", rng=1)
    theirs = ["mlir-runner-22", "-O3", "--entry-point-result=void", f"--shared-libs={RUNTIME}"]
    print("| kernel | pyopt, ms | mlir-opt, ms | ratio | SciPy, ms | same sums | compile ratio |")
    print("| --- | ---: | ---: | ---: | ---: | --- | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TENSOR0"] = str(Path(folder, "a.mtx"))
        scipy.io.mmwrite(os.environ["TENSOR0"], a)
        for name, (op, type, operand) in KERNELS.items():
            text = program(op, type, options.runs)
            ours = compiled_result([RUNNER, "-O3"], text)
            other = compiled_result(theirs, output(["mlir-opt-22", SPARSIFIER], text))
            reference = scipy_result(a, operand(a), options.runs)
            same = all(
                math.isclose(found[1], reference[1], rel_tol=1e-5) for found in (ours, other)
            )
            source = Path(folder, "kernel.mlir")
            source.write_text(kernel(op, type))
            lowering = measure([[tool, SPARSIFIER, source] for tool in (PYOPT, "mlir-opt-22")], 5)
            times = (
                f"{ours[0]:.1f} | {other[0]:.1f} | {ours[0] / other[0]:.2f} | {reference[0]:.1f}"
            )
            compiling = f"{lowering[0]['seconds'] / lowering[1]['seconds']:.1f}"
            print(f"| {name} | {times} | {'yes' if same else 'no'} | {compiling} |", flush=True)


if __name__ == "__main__":
    main()
