"""Code for MLIR's sparse runtime library, executed on a stand-in for it."""

import random

import pytest
from support import sparse_library, stand_ins
from support.execution import run_main
from support.sparse_kernels import (
    as_main,
    define,
    dense_twin,
    encoding,
    generic,
    random_kernel,
    show,
    tensor_type,
)

import pyopt

CSR = encoding("i: dense, j: compressed")
MATRIX = [[1, 0, 2], [0, 0, 0], [0, 3, 0]]


@pytest.fixture(autouse=True)
def library(monkeypatch):
    stand_ins.install(monkeypatch, sparse_library.FUNCTIONS)


def printed(body):
    return [int(word) for word in run_main(as_main(body), "sparsifier").split()]


def test_random_kernels():
    rng = random.Random(0)
    kernels = [random_kernel(rng) for _ in range(30)]
    kept = [text for text in kernels if "batch" not in text and "?" not in text][:4]
    assert run_main(as_main(*kept), "sparsifier") == run_main(dense_twin(as_main(*kept)))


@pytest.mark.parametrize("allocation", ["tensor.empty", "bufferization.alloc_tensor"])
def test_a_tensor_that_gets_no_entry_is_finished_before_it_is_read(allocation):
    body = f"%a = {allocation}() : {tensor_type([2, 2], CSR)}\n"
    assert printed(body + show("a", [2, 2], CSR)) == [0] * 4


def test_scratch_arrays_do_not_fill_the_stack_in_a_long_loop():
    """Each iteration would take 800 bytes of it, for the coordinates of a row."""
    dims = [f"d{n}" for n in range(100)]
    levels = ", ".join(f"{dim} : {'compressed' if dim in dims[-2:] else 'dense'}" for dim in dims)
    format = f"#sparse_tensor.encoding<{{map = ({', '.join(dims)}) -> ({levels})}}>"
    type = tensor_type([1] * 98 + [50_000, 4], format)
    body = f"""%c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %rows = arith.constant 50000 : index
      %new = bufferization.alloc_tensor() : {type}
      %last = scf.for %i = %c0 to %rows step %c1 iter_args(%t = %new) -> {type} {{
        %values, %filled, %added, %count = sparse_tensor.expand %new
            : {type} to memref<?xi32>, memref<?xi1>, memref<?xindex>
        %more = sparse_tensor.compress %values, %filled, %added, %count into %t[{"%c0, " * 98}%i]
            : memref<?xi32>, memref<?xi1>, memref<?xindex>, {type}
        scf.yield %more : {type}
      }}
      %r = sparse_tensor.load %last hasInserts : {type}
      %entries = sparse_tensor.number_of_entries %r : {type}
      vector.print %entries : index"""
    assert printed(body) == [0]


def test_a_tensor_that_is_still_needed_is_copied():
    type = tensor_type([3, 3], CSR)
    body = define("a", [3, 3], MATRIX, CSR)
    body += generic(
        "twice", [("a", type, "i, j")], ["parallel"] * 2, "%r = arith.addi %out, %out : i32"
    )
    flat = [value for row in MATRIX for value in row]
    shown = printed(body + show("twice", [3, 3], CSR) + show("a", [3, 3], CSR))
    assert shown == [2 * value for value in flat] + flat


def test_widths_change_entry_by_entry():
    narrow = encoding("i: dense, j: compressed", ", posWidth = 8, crdWidth = 16")
    body = define("a", [3, 3], MATRIX, CSR)
    body += f"""%b = sparse_tensor.convert %a : {tensor_type([3, 3], CSR)} to {tensor_type([3, 3], narrow)}
      %count = sparse_tensor.number_of_entries %b : {tensor_type([3, 3], narrow)}
      vector.print %count : index
    """
    assert printed(body + show("b", [3, 3], narrow)) == [3, 1, 0, 2, 0, 0, 0, 0, 3, 0]


def test_a_copy_that_is_only_read_is_finished_once():
    type = tensor_type([3, 3], CSR)
    body = (
        define("a", [3, 3], MATRIX, CSR) + f"%b = bufferization.alloc_tensor() copy(%a) : {type}\n"
    )
    text = as_main(body + f"sparse_tensor.print %b : {type}")
    module = pyopt.parse(text)
    module.run("sparsification-and-bufferization{enable-runtime-library}")
    assert str(module).count("call @endLexInsert") == 2


def test_an_element_is_looked_up():
    coo = encoding("j: compressed(nonunique), i: singleton")
    for format in CSR, coo:
        body = define("a", [3, 3], MATRIX, format)
        body += f"""%c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c3 = arith.constant 3 : index
        scf.for %i = %c0 to %c3 step %c1 {{ scf.for %j = %c0 to %c3 step %c1 {{
          %element = tensor.extract %a[%i, %j] : {tensor_type([3, 3], format)}
          vector.print %element : i32
        }} }}"""
        assert printed(body) == [value for row in MATRIX for value in row]
