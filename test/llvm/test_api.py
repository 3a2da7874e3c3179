"""The Python API."""

import copy
import gc
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pyopt
from pyopt.dialects import affine, arith
from pyopt.spec.builder import Builder

STRIDED = "memref<?x?xf64, strided<[?, ?], offset: ?>>"
KERNELS = f"""
func.func @gemm(%alpha: f64, %a: {STRIDED}, %b: memref<?x?xf64>, %c: memref<?x?xf64>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %c, %c0 : memref<?x?xf64>
  %m = memref.dim %c, %c1 : memref<?x?xf64>
  %depth = memref.dim %b, %c0 : memref<?x?xf64>
  affine.for %i = 0 to %n {{
    affine.for %k = 0 to %depth {{
      affine.for %j = 0 to %m {{
        %x = affine.load %a[%i, %k] : {STRIDED}
        %y = affine.load %b[%k, %j] : memref<?x?xf64>
        %z = affine.load %c[%i, %j] : memref<?x?xf64>
        %scaled = arith.mulf %alpha, %x : f64
        %product = arith.mulf %scaled, %y : f64
        %sum = arith.addf %z, %product : f64
        affine.store %sum, %c[%i, %j] : memref<?x?xf64>
      }}
    }}
  }}
  return
}}
func.func @scalars(%a: i1, %b: i8, %c: f16, %d: complex<f32>, %e: index)
    -> (i1, i8, f16, complex<f32>, index) {{
  return %a, %b, %c, %d, %e : i1, i8, f16, complex<f32>, index
}}
func.func @copy(%m: memref<3xi32>) -> (memref<3xi32>, memref<3xi32>) {{
  %new = memref.alloc() {{alignment = 64}} : memref<3xi32>
  memref.copy %m, %new : memref<3xi32> to memref<3xi32>
  return %new, %new : memref<3xi32>, memref<3xi32>
}}
func.func @tail(%m: memref<3xi32>) -> memref<2xi32, strided<[1], offset: 1>> {{
  %v = memref.subview %m[1] [2] [1] : memref<3xi32> to memref<2xi32, strided<[1], offset: 1>>
  return %v : memref<2xi32, strided<[1], offset: 1>>
}}
func.func @first(%m: memref<2xi32, strided<[2], offset: 5>>) -> i32 {{
  %x = affine.load %m[0] : memref<2xi32, strided<[2], offset: 5>>
  return %x : i32
}}
memref.global constant @primes : memref<3xi8> = dense<[2, 3, 5]>
func.func @"the primes"() -> memref<3xi8> {{
  %g = memref.get_global @primes : memref<3xi8>
  return %g : memref<3xi8>
}}
func.func @unranked(%m: memref<*xf32>) -> (index, memref<*xf32>) {{
  %rank = memref.rank %m : memref<*xf32>
  return %rank, %m : index, memref<*xf32>
}}
func.func @release(%m: memref<3xi32>) {{
  memref.dealloc %m : memref<3xi32>
  return
}}
func.func @lanes(%v: vector<4xf32>) {{
  return
}}
"""


@pytest.fixture(scope="module")
def kernels():
    return pyopt.compile(KERNELS)


def test_gemm_equals_numpy_on_strided_arrays(kernels):
    rng = np.random.default_rng(0)
    a, b, c = rng.random((14, 5)).T[::-1, ::2], rng.random((7, 6)), rng.random((5, 6))
    a.flags.writeable = b.flags.writeable = False
    expected = c + 1.5 * a @ b
    kernels.gemm(1.5, a, b, c)
    np.testing.assert_allclose(c, expected, rtol=1e-14)


def test_scalars_go_in_and_out(kernels):
    assert kernels.scalars(np.True_, 200, 0.1, 1 - 2j, -5) == (
        True,
        -56,
        float(np.float16(0.1)),
        1 - 2j,
        -5,
    )


def test_a_new_buffer_belongs_to_its_arrays(kernels):
    first, second = kernels.copy(np.array([1, 2, 3], np.int32))
    assert np.shares_memory(first, second)
    del first
    gc.collect()
    kernels.copy(np.zeros(3, np.int32))
    assert second.tolist() == [1, 2, 3]


def test_a_view_of_an_argument_keeps_it_alive(kernels):
    given = np.array([1, 2, 3], np.int32)
    view = kernels.tail(given)
    assert np.shares_memory(view, given)
    del given
    gc.collect()
    assert view.tolist() == [2, 3]


def test_a_view_of_a_read_only_argument_is_read_only(kernels):
    assert not kernels.tail(read_only(np.ones(3, np.int32))).flags.writeable


def test_a_global_is_read_only_and_outlives_its_module():
    primes = pyopt.compile(KERNELS, opt_level=0)["the primes"]()
    gc.collect()
    assert primes.tolist() == [2, 3, 5]
    assert not primes.flags.writeable


def test_a_static_offset_is_allowed_for(kernels):
    assert kernels.first(np.arange(4, dtype=np.int32)[1::2]) == 1


def test_unranked_memrefs(kernels):
    given = np.ones((2, 1, 3), np.float32)
    rank, same = kernels.unranked(given)
    assert (rank, same.shape, np.shares_memory(same, given)) == (3, (2, 1, 3), True)


def read_only(array):
    array.flags.writeable = False
    return array


SQUARE = np.ones((2, 2))


@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("copy", [[1, 2, 3]], TypeError, "expected a NumPy array, got list"),
        ("copy", [np.ones(3)], TypeError, "expected dtype int32, got float64"),
        ("copy", [np.ones(3, ">i4")], TypeError, "expected dtype int32, got >i4"),
        ("copy", [np.ones((3, 1), np.int32)], ValueError, "expected 1 dimensions, got 2"),
        ("copy", [np.ones(4, np.int32)], ValueError, r"has the shape \(4,\)"),
        ("copy", [np.ones(6, np.int32)[::2]], ValueError, r"strides \[2\] in elements, not \[1\]"),
        ("copy", [np.ones(13, np.int8)[1:].view(np.int32)], ValueError, "not aligned"),
        ("copy", [], TypeError, "takes 1 arguments, but 0 were given"),
        ("gemm", [1, SQUARE, SQUARE.T, SQUARE], ValueError, "argument 3 of gemm.*ascontiguous"),
        ("gemm", [1, SQUARE, SQUARE, read_only(SQUARE.copy())], ValueError, "read-only"),
        ("gemm", ["1", SQUARE, SQUARE, SQUARE], TypeError, "expected a real number"),
        ("scalars", [True, 256, 0, 0, 0], OverflowError, "256 does not fit"),
        ("scalars", [True, 1.5, 0, 0, 0], TypeError, "cannot be interpreted as an integer"),
        ("release", [np.ones(3, np.int32)], ValueError, "frees this memref"),
        ("lanes", [np.ones(4)], TypeError, "no value of type vector<4xf32>"),
    ],
)
def test_a_wrong_argument_never_reaches_machine_code(kernels, name, arguments, error, message):
    with pytest.raises(error, match=message):
        kernels[name](*arguments)


def test_compiling_leaves_the_module_as_it_was():
    module = pyopt.parse(KERNELS)
    before = str(module)
    with pytest.raises(AttributeError, match="did you mean 'gemm'"):
        pyopt.compile(module, opt_level=0).gem()
    assert str(module) == before


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("call @missing() : () -> ()", "3:1: error: undefined symbol 'missing'"),
        ("%0 = llvm.mlir.zero : vector<[4]xi8>", "3:6: error: .* uses scalable vectors"),
    ],
)
def test_what_cannot_be_compiled_is_an_exception(body, message):
    with pytest.raises(pyopt.IRError, match=message):
        pyopt.compile(f"func.func private @missing()\nfunc.func @f() {{\n{body}\nreturn\n}}")


def test_edit_then_run():
    module = pyopt.parse(KERNELS)
    for op in module.find_all(arith.AddF):
        op.replace_uses([Builder(op).value(arith.SubF, op.lhs, op.rhs)])
        op.erase()
    c = np.zeros((2, 2))
    pyopt.compile(module.run("canonicalize,cse"), opt_level=0).gemm(1, SQUARE, SQUARE, c)
    assert c.tolist() == [[-2, -2], [-2, -2]]


def test_pass_options_as_keywords_or_text():
    by_keyword = pyopt.parse(KERNELS).run("affine-loop-unroll", unroll_factor=2)
    by_text = pyopt.parse(KERNELS).run(
        "builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))"
    )
    assert str(by_keyword) == str(by_text)
    assert [loop.step for loop in by_text.find_all(affine.For)] == [1, 1, 2, 1]
    with pytest.raises(pyopt.UsageError, match="no such option factor"):
        by_text.run("affine-loop-unroll", factor=2)


def test_a_file_with_a_byte_order_mark_and_crlf(tmp_path):
    path = tmp_path / "kernels.mlir"
    path.write_bytes(KERNELS.replace("\n", "\r\n").encode("utf-8-sig"))
    assert str(pyopt.read(path)) == str(pyopt.parse(KERNELS))


def test_bad_text_names_its_place():
    with pytest.raises(pyopt.IRError, match=r"kernel:1:\d+: error"):
        pyopt.parse("func.func @f(", name="kernel")


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_importing_the_package_loads_nothing():
    assert python("import pyopt, sys; print('pyopt.ir' in sys.modules)").stdout == "False\n"


def test_without_the_extra_the_message_says_how_to_install_it():
    done = python("import sys; sys.modules['llvmlite'] = None; import pyopt; pyopt.compile('')")
    assert "pip install '.[llvm]'" in done.stderr


def test_the_examples_in_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text()
    namespace = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(example, namespace)
    assert namespace["values"].tolist() == [0, 1, 2, 3, 4]


SUM = "func.func @f(%a: i8) -> i8 {\n %b = arith.addi %a, %a : i8\n return %b : i8\n}"


def test_a_module_that_handed_out_nothing_leaves_no_cycles():
    pyopt.parse(SUM).run("cse").text()
    gc.collect()
    pyopt.parse(SUM).run("cse").text()
    gc.set_debug(gc.DEBUG_SAVEALL)
    gc.collect()
    gc.set_debug(0)
    assert not [item for item in gc.garbage if isinstance(item, arith.AddI)]
    gc.garbage.clear()


@pytest.mark.parametrize(
    "reach", [lambda m: m.op, lambda m: m["f"], lambda m: m.walk()[1], lambda m: copy.copy(m).op]
)
def test_an_op_outlives_its_module(reach):
    op = reach(pyopt.parse(SUM).run("cse"))
    assert "arith.addi" in [inner.name for inner in op.walk()]


def test_an_edit_is_verified_even_after_a_pass():
    module = pyopt.parse(SUM)
    ending = module["f"].regions[0].entry.terminator
    module.run("cse")
    ending.erase()
    for edited in module, module.clone():
        with pytest.raises(pyopt.IRError, match="terminator"):
            str(edited)


def test_a_tensor_keeps_its_value_when_its_array_is_also_an_output():
    compiled = pyopt.compile("""
    func.func @reverse(%values: tensor<4xf64>, %out: memref<4xf64>) {
      affine.for %i = 0 to 4 {
        %mirrored = affine.apply affine_map<(i) -> (3 - i)>(%i)
        %x = tensor.extract %values[%mirrored] : tensor<4xf64>
        affine.store %x, %out[%i] : memref<4xf64>
      }
      return
    }""")
    values = np.arange(4.0)
    compiled.reverse(values, values)
    assert values.tolist() == [3, 2, 1, 0]


def test_integers_of_thousands_of_digits_are_printed():
    limit, number = sys.get_int_max_str_digits(), "9" * 5000
    assert number in str(pyopt.parse(f"arith.constant {number} : i20000"))
    assert sys.get_int_max_str_digits() == limit


def test_a_list_option_may_be_an_array():
    tiled = [
        pyopt.parse(KERNELS).run("affine-loop-tile", tile_sizes=sizes)
        for sizes in ([2, 3], np.array([2, 3]))
    ]
    assert str(tiled[0]) == str(tiled[1])
