"""Programs on tensors, lowered and called with no passes named."""

import numpy as np
import pytest
from support.allocator import run_counted

import pyopt

NETWORK = """
#each = affine_map<(n, h, w, c) -> (n, h, w, c)>
func.func @classify(%image: tensor<1x8x8x2xf32>, %filter: tensor<3x3x2x4xf32>, %bias: tensor<4xf32>,
                    %weights: tensor<64x5xf32>) -> tensor<1x5xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x8x8x2xf32> to tensor<1x10x10x2xf32>
  %empty = tensor.empty() : tensor<1x8x8x4xf32>
  %biased = linalg.broadcast ins(%bias : tensor<4xf32>) outs(%empty : tensor<1x8x8x4xf32>)
    dimensions = [0, 1, 2]
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : tensor<1x10x10x2xf32>, tensor<3x3x2x4xf32>)
    outs(%biased : tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32>
  %relu = arith.maximumf %conv, %zeros : tensor<1x8x8x4xf32>
  %skip = arith.addf %relu, %biased : tensor<1x8x8x4xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %start = arith.constant dense<0.0> : tensor<1x4x4x4xf32>
  %pooled = linalg.pooling_nhwc_sum {strides = dense<2> : tensor<2xi64>}
    ins(%skip, %window : tensor<1x8x8x4xf32>, tensor<2x2xf32>)
    outs(%start : tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32>
  %flat = tensor.collapse_shape %pooled [[0], [1, 2, 3]] : tensor<1x4x4x4xf32> into tensor<1x64xf32>
  %none = tensor.splat %zero : tensor<1x5xf32>
  %scores = linalg.matmul ins(%flat, %weights : tensor<1x64xf32>, tensor<64x5xf32>)
    outs(%none : tensor<1x5xf32>) -> tensor<1x5xf32>
  return %scores : tensor<1x5xf32>
}
"""


def test_a_convolutional_network_agrees_with_numpy():
    rng = np.random.default_rng(1)
    shapes = (1, 8, 8, 2), (3, 3, 2, 4), (4,), (64, 5)
    image, filter, bias, weights = (rng.standard_normal(s, np.float32) for s in shapes)
    padded = np.pad(image, [(0, 0), (1, 1), (1, 1), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
    skip = np.maximum(np.einsum("nhwcij,ijcf->nhwf", windows, filter) + bias, 0) + bias
    expected = skip.reshape(1, 4, 2, 4, 2, 4).sum((2, 4)).reshape(1, 64) @ weights
    classify = pyopt.compile(NETWORK, opt_level=1).classify
    for _ in range(2):
        np.testing.assert_allclose(classify(image, filter, bias, weights), expected, 1e-4, 1e-4)


@pytest.fixture(scope="module")
def compiled():
    return pyopt.compile("""
    func.func @update(%t: tensor<?xi64>, %i: index, %x: i64) -> tensor<?xi64> {
      %r = tensor.insert %x into %t[%i] : tensor<?xi64>
      return %r : tensor<?xi64>
    }
    func.func @same(%t: tensor<2x2xi64>) -> (tensor<2x2xi64>, tensor<2x2xi64>) {
      return %t, %t : tensor<2x2xi64>, tensor<2x2xi64>
    }
    func.func @mixed(%t: tensor<i64>, %m: memref<i64>) -> memref<i64> {
      %x = tensor.extract %t[] : tensor<i64>
      memref.store %x, %m[] : memref<i64>
      return %m : memref<i64>
    }""")


def test_a_tensor_argument_never_changes(compiled):
    given = np.arange(4)
    assert compiled.update(given, 1, 7).tolist() == [0, 7, 2, 3]
    assert given.tolist() == [0, 1, 2, 3]


def test_a_tensor_takes_any_strides_and_comes_back_as_a_new_array(compiled):
    given = np.arange(4).reshape(2, 2).T
    given.flags.writeable = False
    for result in compiled.same(given):
        assert result.tolist() == [[0, 2], [1, 3]]
        assert not np.shares_memory(result, given)


def test_a_memref_beside_tensors_is_still_shared(compiled):
    cell = np.zeros((), np.int64)
    assert np.shares_memory(compiled.mixed(np.array(5), cell), cell)
    assert cell == 5


def test_a_wrong_array_is_reported_with_the_tensor_type(compiled):
    with pytest.raises(TypeError, match=r"tensor<\?xi64>: expected dtype int64"):
        compiled.update(np.zeros(2), 0, 0)


def test_memrefs_that_the_program_manages_stay_its_own():
    text = """
    func.func @make(%x: i32) -> memref<i32> {
      %t = tensor.from_elements %x : tensor<i32>
      %m = memref.alloc() : memref<i32>
      bufferization.materialize_in_destination %t in writable %m : (tensor<i32>, memref<i32>) -> ()
      bufferization.dealloc_tensor %t : tensor<i32>
      return %m : memref<i32>
    }
    func.func @main() {
      %x = arith.constant 6 : i32
      %m = call @make(%x) : (i32) -> memref<i32>
      %t = bufferization.to_tensor %m restrict : memref<i32> to tensor<i32>
      %u = arith.addi %t, %t : tensor<i32>
      %y = tensor.extract %u[] : tensor<i32>
      vector.print %y : i32
      memref.dealloc %m : memref<i32>
      return
    }"""
    assert run_counted(text) == ("12\n", 0)


def test_a_function_with_a_loop_of_branches_still_gives_its_caller_a_buffer_to_free():
    text = """
    func.func @spin(%t: tensor<i32>, %again: i1) -> tensor<i32> {
      %false = arith.constant false
      cf.br ^loop(%again : i1)
    ^loop(%more: i1):
      cf.cond_br %more, ^loop(%false : i1), ^end
    ^end:
      return %t : tensor<i32>
    }
    func.func @main() {
      %true = arith.constant true
      %k = arith.constant dense<3> : tensor<i32>
      %t = call @spin(%k, %true) : (tensor<i32>, i1) -> tensor<i32>
      %x = tensor.extract %t[] : tensor<i32>
      vector.print %x : i32
      return
    }"""
    assert run_counted(text) == ("3\n", 0)


def main_with(body, others=""):
    """`body` makes the f32 %y from %t, a tensor of threes, and %m, its buffer."""
    text = f"""{others}
    func.func @main() {{
      %x = arith.constant 3.0 : f32
      %t = tensor.from_elements %x : T
      {"%m = bufferization.to_buffer %t : T to M" if "%m" in body else ""}
      {body}
      vector.print %y : f32
      return
    }}"""
    return text.replace(" T", " tensor<f32>").replace(" M", " memref<f32>")


ADDRESS = """%a = memref.extract_aligned_pointer_as_index %m : M -> index
    %i = arith.index_cast %a : index to i64
    %p = llvm.inttoptr %i : i64 to !llvm.ptr
    {}
    %y = llvm.load %p : !llvm.ptr -> f32"""


@pytest.mark.parametrize(
    ("body", "others", "leaks"),
    [
        (ADDRESS.format(""), "", 0),
        (ADDRESS.format("cf.br ^next\n^next:"), "", 1),
        (
            "%n = call @same(%m) : ( M) -> M\ncf.br ^next\n^next: %y = memref.load %n[] : M",
            "func.func @same(%a: M) -> M { return %a : M }",
            0,
        ),
        (
            """%y = llvm.call @through(%x) : (f32) -> f32""",
            """llvm.func @through(%x: f32) -> f32 {
              %t = tensor.from_elements %x : T
              %y = tensor.extract %t[] : T
              llvm.return %y : f32
            }""",
            0,
        ),
        (
            """%c = arith.cmpf oeq, %x, %x : f32
            %u = arith.negf %t : T
            llvm.cond_br %c, ^read, ^other
            ^other: %v = tensor.extract %u[] : T
            return
            ^read: %y = tensor.extract %t[] : T""",
            "",
            0,
        ),
        (
            """%n = arith.fptosi %x : f32 to i32
            %u = arith.negf %t : T
            cf.switch %n : i32, [default: ^read(%u : T), 3: ^read(%t : T), 4: ^other]
            ^other: return
            ^read(%v: T): %y = tensor.extract %v[] : T""",
            "",
            0,
        ),
        (
            """%done, %later = async.execute -> !async.value< T> {
              %u = math.absf %t : T
              async.yield %u : T
            }
            %u = async.await %later : !async.value< T>
            %y = tensor.extract %u[] : T""",
            "",
            0,
        ),
    ],
)
def test_a_buffer_lives_for_as_long_as_it_can_be_reached(body, others, leaks):
    assert run_counted(main_with(body, others)) == ("3\n", leaks)


def test_a_region_that_nothing_waits_for_frees_its_own_copy():
    body = """%done = async.execute {
        %v = tensor.extract %t[] : T
        vector.print %v : f32
        async.yield
      }
      %y = tensor.extract %t[] : T"""
    assert run_counted(main_with(body), "bufferize-program") == ("3\n3\n", 0)


def test_python_can_call_a_function_with_async_tensors():
    negate = pyopt.compile("""func.func @negate(%t: tensor<2xf32>) -> tensor<2xf32> {
      %done, %later = async.execute -> !async.value<tensor<2xf32>> {
        %u = arith.negf %t : tensor<2xf32>
        async.yield %u : tensor<2xf32>
      }
      %u = async.await %later : !async.value<tensor<2xf32>>
      return %u : tensor<2xf32>
    }""").negate
    assert negate(np.array([1, 2], np.float32)).tolist() == [-1, -2]


def test_a_tensor_may_be_printed_and_then_used():
    show = "call @printMemrefF32(%u) : (tensor<*xf32>) -> ()"
    body = f"%u = tensor.cast %t : T to tensor<*xf32>\n{show}\n{show}\n%y = tensor.extract %t[] : T"
    printed, leaks = run_counted(
        main_with(body, "func.func private @printMemrefF32(tensor<*xf32>)")
    )
    assert (printed.count("[3]"), printed[-2:], leaks) == (2, "3\n", 0)


def test_a_callee_that_overwrites_an_unranked_tensor_gets_a_copy():
    negate = """func.func @negate(%u: tensor<*xf32>) -> T {
      %t = tensor.cast %u : tensor<*xf32> to T
      %r = arith.negf %t : T
      return %r : T
    }"""
    body = """%u = tensor.cast %t : T to tensor<*xf32>
      %r = call @negate(%u) : (tensor<*xf32>) -> T
      %d = arith.subf %t, %r : T
      %y = tensor.extract %d[] : T"""
    assert run_counted(main_with(body, negate)) == ("6\n", 0)


def test_a_switch_may_close_a_loop_that_swaps_and_makes_tensors():
    body = """%zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %n = arith.negf %t : T
      cf.br ^loop(%zero, %t, %n : i32, T, T)
    ^loop(%i: i32, %a: T, %b: T):
      %j = arith.addi %i, %one : i32
      %c = arith.addf %a, %t : T
      cf.switch %i : i32, [default: ^end, 0: ^loop(%j, %c, %a : i32, T, T),
                           1: ^loop(%j, %b, %b : i32, T, T), 2: ^loop(%j, %c, %n : i32, T, T)]
    ^end:
      %d = arith.addf %c, %b : T
      %y = tensor.extract %d[] : T"""
    assert run_counted(main_with(body)) == ("6\n", 0)
