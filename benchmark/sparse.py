"""Times sparse kernels from pyopt beside mlir-opt's, under `mlir-runner -O3`, and SciPy's.

    python benchmark/sparse.py [--nonzeros N] [--rounds N]

kernel_timing.py has the method. The matrix is random CSR with ten entries to a row on average. Both
tools use the self-contained back end. A kernel's time includes allocating its result, and SciPy's
includes sorting a sparse one, as the others do.
"""

import argparse
import math
import os
import statistics
import struct
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.io
import scipy.sparse
from kernel_timing import CLOCK, HEADINGS, compare, timed

CSR = "tensor<?x?xf64, #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>>"
COLUMNS = 16
THEIR_FLAGS = ["--sparsifier=enable-runtime-library=false"]


class Kernel(NamedTuple):
    op: str
    type: str
    """Of the second operand, and of the result."""
    scipy_operand: Callable
    repetitions: int


KERNELS = {
    "SpMV": Kernel("matvec", "tensor<?xf64>", lambda a: np.ones(a.shape[1]), 300),
    f"SpMM, {COLUMNS} columns": Kernel(
        "matmul", f"tensor<?x{COLUMNS}xf64>", lambda a: np.ones((a.shape[1], COLUMNS)), 40
    ),
    "SpGEMM": Kernel("matmul", CSR, lambda a: a, 4),
}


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


def program(op, type, repetitions):
    """Its checksum is the bits of the result's sum."""
    loops = ["i", "j"] if op == "matmul" else ["i"]
    maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({at})>" for at in (", ".join(loops), ""))
    kinds = ", ".join(['"reduction"'] * len(loops))
    other = "%a" if type == CSR else "%b"
    return f"""{kernel(op, type)} {CLOCK}
    func.func private @getTensorFilename(index) -> !llvm.ptr
    func.func @main() {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %repetitions = arith.constant {repetitions} : index
      %path = call @getTensorFilename(%c0) : (index) -> !llvm.ptr
      %a = sparse_tensor.new %path : !llvm.ptr to {CSR}
      %n = tensor.dim %a, %c0 : {CSR}
      {"" if type == CSR else filled("%b", 1.0, type)}
      scf.for %repetition = %c0 to %repetitions step %c1 {{
        {timed(f"%r = func.call @kernel(%a, {other}, %n) : ({CSR}, {type}, index) -> {type}")}
        %zero = arith.constant dense<0.0> : tensor<f64>
        %sum = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
            ins(%r : {type}) outs(%zero : tensor<f64>) {{
        ^bb0(%x: f64, %so_far: f64):
          %more = arith.addf %so_far, %x : f64
          linalg.yield %more : f64
        }} -> tensor<f64>
        %total = tensor.extract %sum[] : tensor<f64>
        %bits = arith.bitcast %total : f64 to i64
        vector.print %bits : i64
        bufferization.dealloc_tensor %r : {type}
      }}
      return
    }}"""


def scipy_result(a, b, repetitions):
    """(milliseconds, the sum of the result)"""
    times = []
    for _ in range(repetitions):
        start = time.thread_time()
        product = a @ b
        if scipy.sparse.issparse(product):
            product.sort_indices()
        times.append(time.thread_time() - start)
    return statistics.median(times[1:]) * 1000, product.sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--nonzeros", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    rows = options.nonzeros // 10
    a = scipy.sparse.random_array((rows, rows), density=10 / rows, format="csr", rng=1)
    print(f"| kernel | {HEADINGS} | SciPy, ms | SciPy's sum |")
    print("| --- | ---: | ---: | ---: | ---: | --- | ---: | --- |")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TENSOR0"] = str(Path(folder, "a.mtx"))
        scipy.io.mmwrite(os.environ["TENSOR0"], a)
        for name, (op, type, operand, repetitions) in KERNELS.items():
            found = compare(program(op, type, repetitions), THEIR_FLAGS, options.rounds)
            milliseconds, total = scipy_result(a, operand(a), repetitions)
            sums = [struct.unpack("d", struct.pack("q", bits))[0] for bits in found.checksums]
            agrees = "yes" if all(math.isclose(other, total) for other in sums) else "no"
            print(f"| {name} | {found.cells()} | {milliseconds:.2f} | {agrees} |", flush=True)


if __name__ == "__main__":
    main()
