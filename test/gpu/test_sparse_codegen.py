"""Sparse kernels and library calls compute what NumPy does."""

import re

import numpy as np
import pytest
from support.execution import run_main

from pyopt.api.module import parse

LEVELS = {
    "CSR": "i : dense, j : compressed",
    "CSC": "j : dense, i : compressed",
    "COO": "i : compressed(nonunique), j : singleton",
    "BSR": "i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense",
    "NV24": "i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]",
}
LIBRARY = "linalg-generalize-named-ops,sparse-gpu-codegen{num-threads=0}"
KERNELS = (
    "linalg-generalize-named-ops,sparse-reinterpret-map,"
    "sparsification{parallelization-strategy=dense-outer-loop},sparse-gpu-codegen{num-threads=3}"
)
REST = (
    "sparsification-and-bufferization{enable-runtime-library=false},"
    "sparse-storage-specifier-to-llvm"
)

A = np.array([[1, 0, 0, 2], [0, 0, 0, 0], [0, 3, 4, 0], [5, 0, 0, 0]], float)
B = np.arange(16.0).reshape(4, 4) % 5
C = np.arange(16.0).reshape(4, 4)


def tensor_type(array, format=""):
    shape = "x".join(map(str, array.shape))
    encoding = format and f", #sparse_tensor.encoding<{{ map = (i, j) -> ({LEVELS[format]}) }}>"
    return f"tensor<{shape}xf64{encoding}>"


def define(name, array, format=""):
    dense = tensor_type(array)
    return f"""
      %{name}_data = arith.constant dense<{array.tolist()}> : {dense}
      %{name}_copy = bufferization.alloc_tensor() copy(%{name}_data) : {dense}
      %{name} = sparse_tensor.convert %{name}_copy : {dense} to {tensor_type(array, format)}"""


def check(body, passes, op, expected, format=""):
    """`body` defines %r, and `passes` must move it to the GPU as `op`."""
    dense, shape = tensor_type(expected), "x".join(map(str, expected.shape))
    program = f"""
      func.func @main() {{
        {body}
        %d = sparse_tensor.convert %r : {tensor_type(expected, format)} to {dense}
        %c0 = arith.constant 0 : index
        %pad = arith.constant 0.0 : f64
        %v = vector.transfer_read %d[{", ".join(["%c0"] * expected.ndim)}], %pad : {dense}, vector<{shape}xf64>
        %flat = vector.shape_cast %v : vector<{shape}xf64> to vector<{expected.size}xf64>
        vector.print %flat : vector<{expected.size}xf64>
        return
      }}"""
    module = parse(program)
    module.run(passes)
    assert op in str(module)
    # One-shot bufferization comes after the pass here, and needs this promise.
    printed = run_main(re.sub(r"to_tensor %\w+", r"\g<0> restrict", str(module)), REST)
    assert [float(x) for x in printed.strip("() \n").split(",")] == expected.ravel().tolist()


def product(name, format, b, c):
    types = f"{tensor_type(A, format)}, {tensor_type(b)}"
    return f"""{define("a", A, format)} {define("b", b)} {define("c", c)}
      %r = linalg.{name} ins(%a, %b : {types}) outs(%c : {tensor_type(c)}) -> {tensor_type(c)}"""


@pytest.mark.parametrize("format", ["CSR", "CSC", "COO"])
def test_matrix_times_vector(format):
    check(product("matvec", format, B[1], C[1]), LIBRARY, "gpu.spmv", C[1] + A @ B[1])


@pytest.mark.parametrize("format", ["CSR", "CSC", "COO", "NV24"])
def test_matrix_times_matrix(format):
    check(product("matmul", format, B, C), LIBRARY, "gpu.spmm", C + A @ B)


def test_sparse_times_sparse():
    type = tensor_type(A, "CSR")
    body = f"""{define("a", A, "CSR")} {define("b", B, "CSR")}
      %c = tensor.empty() : {type}
      %r = linalg.matmul ins(%a, %b : {type}, {type}) outs(%c : {type}) -> {type}"""
    check(body, LIBRARY, "gpu.spgemm_copy", A @ B, "CSR")


@pytest.mark.parametrize("format", ["CSR", "BSR"])
def test_sampled_product(format):
    mask = A * [[1], [1], [1], [0]] * [1, 1, 0, 1]
    type, dense = tensor_type(mask, format), tensor_type(B)
    body = f"""{define("s", mask, format)} {define("b", B)} {define("c", C)}
      %r = linalg.generic {{
        indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                         affine_map<(i, j, k) -> (i, j)>],
        iterator_types = ["parallel", "parallel", "reduction"]
      }} ins(%b, %c : {dense}, {dense}) outs(%s : {type}) {{
      ^bb0(%x: f64, %y: f64, %old: f64):
        %zero = arith.constant 0.0 : f64
        %term = sparse_tensor.unary %old : f64 to f64
          present = {{
          ^bb0(%unused: f64):
            %xy = arith.mulf %x, %y : f64
            sparse_tensor.yield %xy : f64
          }} absent = {{}}
        %new = sparse_tensor.reduce %old, %term, %zero : f64 {{
        ^bb0(%p: f64, %q: f64):
          %sum = arith.addf %p, %q : f64
          sparse_tensor.yield %sum : f64
        }}
        linalg.yield %new : f64
      }} -> {type}"""
    blocks = np.kron(mask.reshape(2, 2, 2, 2).any((1, 3)), np.ones((2, 2)))
    stored = blocks if format == "BSR" else mask != 0
    check(body, LIBRARY, "gpu.sddmm", mask + stored * (B @ C), format)


def test_a_kernel_gives_back_the_buffer_that_it_wrote():
    check(product("matvec", "CSR", B[1], C[1]), KERNELS, "gpu.launch_func", C[1] + A @ B[1])
    check(product("matmul", "CSR", B, C), KERNELS, "gpu.launch_func", C + A @ B)


def test_a_kernel_s_result_reaches_the_next_kernel():
    dense, sparse = tensor_type(A), tensor_type(A, "CSR")
    body = f"""{define("a", A, "CSR")} {define("b", B)} {define("c", C)} {define("e", B)}
      %t = linalg.matmul ins(%b, %a : {dense}, {sparse}) outs(%c : {dense}) -> {dense}
      %r = linalg.matmul ins(%t, %a : {dense}, {sparse}) outs(%e : {dense}) -> {dense}"""
    check(body, KERNELS, "@kernel1", B + (C + B @ A) @ A)


def test_a_kernel_gives_back_a_buffer_that_it_never_reads():
    dense, sparse = tensor_type(A), tensor_type(A, "CSR")
    body = f"""{define("a", A, "CSR")} {define("b", B, "CSR")}
      %c = bufferization.alloc_tensor() : {dense}
      %r = linalg.add ins(%a, %b : {sparse}, {sparse}) outs(%c : {dense}) -> {dense}"""
    check(body, KERNELS, "gpu.launch_func", A + B)


def test_the_sparse_pipeline_can_call_the_library():
    passes = "sparsification-and-bufferization{enable-runtime-library=false enable-gpu-libgen}"
    body = product("matmul", "CSR", B, C)
    check(body, f"linalg-generalize-named-ops,{passes}", "gpu.spmm", C + A @ B)


def test_a_product_keeps_the_entries_of_a_sparse_result():
    type = tensor_type(A, "CSR")
    body = f"""{define("a", A, "CSR")} {define("c", C, "CSR")}
      %r = linalg.matmul ins(%a, %a : {type}, {type}) outs(%c : {type}) -> {type}"""
    check(body, LIBRARY, "linalg.generic", C + A @ A, "CSR")
