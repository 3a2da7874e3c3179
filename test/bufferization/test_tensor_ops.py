"""Each op on tensors that lowering has to expand, or to copy for, computes what NumPy does."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pyopt

RNG = np.random.default_rng(0)
_ELEMENTS = {"float32": "f32", "uint32": "ui32", "int32": "i32", "int64": "i64"}


def floats(*shape):
    return RNG.standard_normal(shape, np.float32)


def type_of(array, dynamic):
    """`dynamic` is how many of the first dimensions are unknown."""
    sizes = ["?"] * min(dynamic, array.ndim) + list(array.shape[dynamic:])
    return f"tensor<{''.join(f'{size}x' for size in sizes)}{_ELEMENTS[array.dtype.name]}>"


def check(body, expected, *arrays, dynamic=0, tolerance=0):
    """`body` makes %r, of type $r, from %a, %b and %c, of types $a, $b and $c."""
    names = "abc"[: len(arrays)]
    head = ", ".join(f"%{name}: ${name}" for name in names)
    text = f"func.func @f({head}) -> $r {{\n{body}\nreturn %r : $r\n}}"
    for name, array in zip(names + "r", [*arrays, expected], strict=True):
        text = text.replace("$" + name, type_of(array, dynamic))
    result = pyopt.compile(text, opt_level=0).f(*arrays)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(result, expected, tolerance, tolerance)


@pytest.mark.parametrize("dynamic", [0, 2])
@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.float32])
def test_bitcast(dynamic, dtype):
    a = floats(2, 3)
    check("%r = tensor.bitcast %a : $a to $r", a.view(dtype), a, dynamic=dynamic)


@pytest.mark.parametrize("middle", ["*", "?x3"])
def test_bitcast_of_unknown_rank(middle):
    a = floats(2, 3)
    body = f"""%u = tensor.cast %a : $a to tensor<*xf32>
        %v = tensor.bitcast %u : tensor<*xf32> to tensor<{middle}xi32>
        %r = tensor.cast %v : tensor<{middle}xi32> to $r"""
    check(body, a.view(np.int32), a)


@pytest.mark.parametrize("dynamic", [0, 1])
@pytest.mark.parametrize("unit_dims", [(), (2, 4)])
def test_gather(dynamic, unit_dims):
    a, at = floats(4, 3, 5), RNG.integers(0, 4, (2, 6, 2), np.int32)
    expected = np.expand_dims(a[at[..., 0], :, at[..., 1]], unit_dims)
    body = "%r = tensor.gather %a[%b] gather_dims([0, 2]) : ($a, $b) -> $r"
    check(body, expected, a, at, dynamic=dynamic)


@pytest.mark.parametrize("dynamic", [0, 1])
@pytest.mark.parametrize("unit_dims", [(), (1,)])
def test_scatter_keeps_its_destination(dynamic, unit_dims):
    rows, whole, at = floats(2, 3), floats(5, 3), np.array([[4], [1]])
    expected = whole.copy()
    expected[at[:, 0]] = rows
    body = """%s = tensor.scatter %a into %b[%c] scatter_dims([0]) unique : ($a, $b, $c) -> $r
        %r = arith.subf %s, %b : $r"""
    check(body, expected - whole, np.expand_dims(rows, unit_dims), whole, at, dynamic=dynamic)


@pytest.mark.parametrize("dynamic", [0, 3])
def test_pack_pads_and_unpack_crops(dynamic):
    plain = floats(5, 2, 7)
    tiles = np.pad(plain, [(0, 1), (0, 0), (0, 1)], constant_values=9).reshape(3, 2, 2, 2, 4)
    packed = tiles.transpose(2, 3, 0, 4, 1).copy()
    tiling = "outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [4, 2] into %b : $a -> $r"
    body = f"%x = arith.constant 9.0 : f32\n%r = linalg.pack %a padding_value(%x : f32) {tiling}"
    check(body, packed, plain, np.zeros_like(packed), dynamic=dynamic)
    check(f"%r = linalg.unpack %a {tiling}", plain, packed, np.zeros_like(plain), dynamic=dynamic)


def test_pack_by_a_tile_of_unknown_size():
    plain = floats(6)
    body = """%one = arith.constant 1 : index
        %n = tensor.dim %b, %one : $b
        %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [%n] into %b : $a -> $r"""
    check(body, plain.reshape(2, 3), plain, floats(2, 3), dynamic=2)


@pytest.mark.parametrize(("axis", "dynamic"), [(0, 0), (1, 3), (2, 0)])
def test_softmax(axis, dynamic):
    a = floats(2, 3, 4) - 200
    powers = np.exp(a - a.max(axis, keepdims=True))
    body = f"%r = linalg.softmax dimension({axis}) ins(%a : $a) outs(%a : $a) -> $r"
    check(body, powers / powers.sum(axis, keepdims=True), a, dynamic=dynamic, tolerance=1e-6)


@pytest.mark.parametrize(
    ("m", "r", "height", "width"),
    [(2, 3, 3, 3), (4, 3, 3, 3), (2, 5, 5, 5), (4, 3, 1, 3), (2, 5, 5, 1)],
)
def test_the_winograd_transforms_make_a_convolution(m, r, height, width):
    steps = [1 if size == 1 else m for size in (height, width)]
    y, x = steps[0] + height - 1, steps[1] + width - 1
    image = floats(2, 2 * steps[0] + height - 1, 3 * steps[1] + width - 1, 4)
    filter, bias = floats(5, height, width, 4), floats(2, 2 * steps[0], 3 * steps[1], 5)
    windows = sliding_window_view(image, (height, width), (1, 2))
    u, v, w = (f"tensor<{y}x{x}x{rest}xf32>" for rest in ("4x5", "2x3x2x4", "2x3x2x5"))
    loops = "affine_map<(y, x, i, j, n, f, c) ->"
    body = f"""%eu = tensor.empty() : {u}
        %ev = tensor.empty() : {v}
        %ew = arith.constant dense<0.0> : {w}
        %u = linalg.winograd_filter_transform fmr(F_{m}_{r}) ins(%b : $b) outs(%eu : {u}) -> {u}
        %v = linalg.winograd_input_transform fmr(F_{m}_{r}) ins(%a : $a) outs(%ev : {v}) -> {v}
        %w = linalg.contract indexing_maps = [{loops} (y, x, i, j, n, c)>, {loops} (y, x, c, f)>,
          {loops} (y, x, i, j, n, f)>] ins(%v, %u : {v}, {u}) outs(%ew : {w}) -> {w}
        %r = linalg.winograd_output_transform fmr(F_{m}_{r}) ins(%w : {w}) outs(%c : $c) -> $r"""
    expected = np.einsum("nhwcij,fijc->nhwf", windows, filter) + bias
    check(body, expected, image, filter, bias, tolerance=1e-3)


@pytest.mark.parametrize("dynamic", [0, 2])
def test_pad_with_a_value_that_depends_on_the_place(dynamic):
    a = RNG.integers(0, 99, (2, 3))
    expected = np.multiply.outer(np.arange(5), np.arange(4))
    expected[1:3, :3] = a
    body = """%r = tensor.pad %a low[1, 0] high[2, 1] {
        ^bb0(%i: index, %j: index):
          %p = arith.muli %i, %j : index
          %x = arith.index_cast %p : index to i64
          tensor.yield %x : i64
        } : $a to $r"""
    check(body, expected, a, dynamic=dynamic)


@pytest.mark.parametrize("dynamic", [0, 2])
def test_concat(dynamic):
    a, b = floats(2, 3), floats(2, 1)
    body = "%r = tensor.concat dim(1) %a, %b, %a : ($a, $b, $a) -> $r"
    check(body, np.hstack([a, b, a]), a, b, dynamic=dynamic)


@pytest.mark.parametrize(
    "op",
    [
        "tensor.reshape %s(%b) : (tensor<2x3xf32>, $b) -> $r",
        "tensor.collapse_shape %s [[0, 1]] : tensor<2x3xf32> into $r",
    ],
)
def test_reshaping_a_slice_with_gaps(op):
    a = floats(4, 5)
    body = f"%s = tensor.extract_slice %a[1, 0] [2, 3] [2, 2] : $a to tensor<2x3xf32>\n%r = {op}"
    check(body, a[1::2, ::2].ravel(), a, np.array([6]))


def test_elementwise_ops_of_unknown_rank():
    a, b = floats(2, 3), floats(2, 3)
    body = """%u = tensor.cast %a : $a to tensor<*xf32>
        %v = tensor.cast %b : $b to tensor<*xf32>
        %less = arith.cmpf olt, %u, %v : tensor<*xf32>
        %w = arith.select %less, %u, %v : tensor<*xi1>, tensor<*xf32>
        %r = tensor.cast %w : tensor<*xf32> to $r"""
    check(body, np.minimum(a, b), a, b)


def test_a_tensor_of_a_shared_buffer_keeps_its_value():
    a, b = floats(3), floats(3)
    into = "bufferization.materialize_in_destination {} in writable %m : ($a, memref<3xf32>) -> ()"
    body = f"""%m = memref.alloca() : memref<3xf32>
        {into.format("%a")}
        %r = bufferization.to_tensor %m : memref<3xf32> to $r
        {into.format("%b")}"""
    check(body, a, a, b)
