"""Runs kernels on an NVIDIA GPU of sm_80 or later, with the CUDA toolkit. Skips without a GPU."""

import ctypes
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from support.cuda import ELEMENTS, device
from support.gpu_binaries import KERNELS
from support.gpu_programs import WORKGROUP

in_each_format = pytest.mark.parametrize("format", ["isa", "bin", "fatbin"])


def whole_numbers(*shape, type="f32"):
    """Their sums and products are exact, in any order."""
    return np.random.default_rng(shape).integers(-9, 10, shape).astype(ELEMENTS[type])


def run_file(name, grid, block, inputs, shape, format):
    text, output = (KERNELS / f"{name}.mlir").read_text(), np.full(shape, np.nan, np.float32)
    return device().launch(text, name, [*inputs, output], block, grid, format)


@in_each_format
def test_vector_add(format):
    a, b = whole_numbers(2, 1000)
    assert_array_equal(run_file("vector_add", (4, 1, 1), (256, 1, 1), [a, b], 1000, format), a + b)


@in_each_format
def test_tiled_matmul(format):
    a, b = whole_numbers(2, 64, 64)
    product = run_file("tiled_matmul", (4, 4, 1), (16, 16, 1), [a, b], (64, 64), format)
    assert_array_equal(product, a @ b)


@in_each_format
def test_row_sums(format):
    rows = whole_numbers(8, 87)
    sums = run_file("row_sums", (8, 1, 1), (87, 1, 1), [rows], 8, format)
    assert_array_equal(sums, rows.sum(axis=1))


@pytest.mark.parametrize("mode", ["xor", "up", "down", "idx"])
@pytest.mark.parametrize("type", ELEMENTS)
def test_a_shuffle_reads_the_lane_that_it_names(mode, type):
    for width in 16, 23, 32:
        body = f"""
          %three = arith.constant 3 : i32
          %width = arith.constant {width} : i32
          %got, %valid = gpu.shuffle {mode} %x, %three, %width : {type}
          %r = arith.select %valid, %got, %y : {type}"""
        x = np.frombuffer(np.random.default_rng(width).bytes(width * 8), ELEMENTS[type])[:width]
        y, lanes = whole_numbers(width, type=type), np.arange(width)
        source = {"xor": lanes ^ 3, "up": lanes - 3, "down": lanes + 3, "idx": lanes * 0 + 3}[mode]
        expected = np.where((source >= 0) & (source < width), x[source % width], y)
        assert device().each_thread(body, [x, y], type).tobytes() == expected.tobytes()


def unsigned(choose):
    return lambda x: choose(x.view(f"u{x.itemsize}")).astype(x.dtype)


INTEGER_REDUCTIONS = {
    "add": lambda x: x.sum(dtype=x.dtype),
    "minsi": np.min,
    "maxsi": np.max,
    "minui": unsigned(np.min),
    "maxui": unsigned(np.max),
    "and": np.bitwise_and.reduce,
    "or": np.bitwise_or.reduce,
    "xor": np.bitwise_xor.reduce,
}
FLOAT_REDUCTIONS = {"add": np.sum, "minnumf": np.min, "maximumf": np.max}


@pytest.mark.parametrize(
    ("type", "kind"),
    [(type, kind) for type in ("i8", "i32", "i64") for kind in INTEGER_REDUCTIONS]
    + [(type, kind) for type in ("f16", "f32", "f64") for kind in FLOAT_REDUCTIONS],
)
def test_all_threads_get_the_reduction_of_their_block(type, kind):
    body = f"%r = gpu.all_reduce {kind} %x uniform {{}} : ({type}) -> {type}"
    for block in (1, 1, 1), (31, 1, 1), (33, 1, 1), (13, 7, 1), (1024, 1, 1):
        x = whole_numbers(math.prod(block), type=type)
        total = (FLOAT_REDUCTIONS | INTEGER_REDUCTIONS)[kind](x)
        assert_array_equal(device().each_thread(body, [x], type, block), total)


def test_a_round_of_a_reduction_does_not_disturb_the_one_before():
    body = """
      %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
      %rounds = arith.constant 500 : index
      %r = scf.for %i = %c0 to %rounds step %c1 iter_args(%v = %x) -> i32 {
        %sum = gpu.all_reduce add %v uniform {} : (i32) -> i32
        %next = arith.xori %sum, %x : i32
        scf.yield %next : i32
      }"""
    expected = x = whole_numbers(999, type="i32")
    for _ in range(500):
        expected = expected.sum(dtype=np.int32) ^ x
    assert_array_equal(device().each_thread(body, [x], "i32"), expected)


@pytest.mark.parametrize("kind", INTEGER_REDUCTIONS)
def test_each_warp_gets_its_own_reduction(kind):
    warps = whole_numbers(3, 32, type="i32")
    body = f"%r = gpu.subgroup_reduce {kind} %x uniform : (i32) -> i32"
    expected = np.repeat([INTEGER_REDUCTIONS[kind](warp) for warp in warps], 32)
    assert_array_equal(device().each_thread(body, [warps.ravel()], "i32"), expected)


SAME_NAME = """acos acosh asin asinh atan atanh cbrt ceil cos cosh exp exp2 expm1 floor log log10
    log1p log2 sin sinh sqrt tan tanh trunc""".split()
UNARY = {f"math.{name}": getattr(np, name) for name in SAME_NAME} | {
    "math.absf": np.abs,
    "math.erf": special.erf,
    "math.erfc": special.erfc,
    "math.round": lambda x: np.trunc(x + np.copysign(0.5, x)),
    "math.roundeven": np.rint,
    "math.rsqrt": lambda x: 1 / np.sqrt(x),
}
BINARY = {
    "arith.divf": np.divide,
    "arith.maximumf": np.maximum,
    "arith.maxnumf": np.fmax,
    "arith.minimumf": np.minimum,
    "arith.minnumf": np.fmin,
    "arith.remf": np.fmod,
    "math.atan2": np.atan2,
    "math.copysign": np.copysign,
    "math.powf": np.pow,
}
NUMBERS = [-np.inf, -7.25, -2.5, -1, -0.375, 0, 0.5, 0.875, 1, 1.5, 3, np.inf, np.nan]


@pytest.mark.parametrize("op", UNARY | BINARY)
@pytest.mark.parametrize("type", ["f16", "f32", "f64"])
def test_math(op, type):
    dtype = ELEMENTS[type]
    operands = [grid.ravel() for grid in np.meshgrid(*[NUMBERS] * (1 + (op in BINARY)))]
    body = f"%r = {op} {'%x, %y' if op in BINARY else '%x'} : {type}"
    found = device().each_thread(body, [x.astype(dtype) for x in operands], type)
    with np.errstate(all="ignore"):
        expected = (UNARY | BINARY)[op](*operands).astype(dtype)
    assert_allclose(found, expected, rtol=8 * np.finfo(dtype).eps)


@pytest.mark.parametrize("name", ["isnan", "isinf", "isfinite"])
@pytest.mark.parametrize("type", ["f16", "f32", "f64"])
def test_classes_of_numbers(name, type):
    body = f"%is = math.{name} %x : {type}  %r = arith.extui %is : i1 to i8"
    x = np.array(NUMBERS, ELEMENTS[type])
    assert_array_equal(device().each_thread(body, [x], "i8"), getattr(np, name)(x))


@pytest.mark.parametrize("a_transposed", [False, True])
@pytest.mark.parametrize("b_transposed", [False, True])
@pytest.mark.parametrize("type", ["f16", "f32"])
def test_tensor_cores(a_transposed, b_transposed, type):
    a_type, b_type, c_type = (
        f'!gpu.mma_matrix<16x16x{element}, "{role}Op">'
        for element, role in zip(("f16", "f16", type), "ABC", strict=True)
    )
    rows, half, sums = "leadDimension = 16 : index", "memref<16x16xf16>", f"memref<16x16x{type}>"
    flags = ["a_transpose"] * a_transposed + ["b_transpose"] * b_transposed
    text = f"""gpu.module @m {{ gpu.func @k(%as: {half}, %bs: {half}, %cs: {sums}) kernel {{
      %o = arith.constant 0 : index
      %a = gpu.subgroup_mma_load_matrix %as[%o, %o] {{{rows}{", transpose" * a_transposed}}}
        : {half} -> {a_type}
      %b = gpu.subgroup_mma_load_matrix %bs[%o, %o] {{{rows}{", transpose" * b_transposed}}}
        : {half} -> {b_type}
      %c = gpu.subgroup_mma_load_matrix %cs[%o, %o] {{{rows}}} : {sums} -> {c_type}
      %d = gpu.subgroup_mma_compute %a, %b, %c {{{", ".join(flags)}}} : {a_type}, {b_type} -> {c_type}
      %five = arith.constant 5.0 : {type}
      %floor = gpu.subgroup_mma_constant_matrix %five : {c_type}
      %e = gpu.subgroup_mma_elementwise maxf %d, %floor : ({c_type}, {c_type}) -> {c_type}
      gpu.subgroup_mma_store_matrix %e, %cs[%o, %o] {{{rows}}} : {c_type}, {sums}
      gpu.return
    }} }}"""
    (a, b), c = whole_numbers(2, 16, 16, type="f16"), whole_numbers(16, 16, type=type)
    arrays = [a.T if a_transposed else a, b.T if b_transposed else b, c]
    assert_array_equal(device().launch(text, "k", arrays, (32, 1, 1)), np.maximum(a @ b + c, 5))


def test_inline_ptx_binds_each_operand_to_its_own_register():
    body = """
      nvvm.inline_ptx "sub.s32 {$rw0}, {$rw0}, {$r0};" ro(%y : i32) rw(%x : i32)
      %lane = nvvm.inline_ptx "mov.u32 {$w0}, %laneid;" -> i32
      %r = arith.muli %x, %lane : i32"""
    x, y = whole_numbers(2, 32, type="i32")
    assert_array_equal(device().each_thread(body, [x, y], "i32"), (x - y) * np.arange(32))


def test_a_padded_tile_does_not_run_into_the_next():
    tile = f"memref<8x8xi32, strided<[9, 1]>, {WORKGROUP}>"
    body = f"""
      memref.store %x, %first[%ty, %tx] : {tile}
      memref.store %y, %second[%ty, %tx] : {tile}
      gpu.barrier
      %p = memref.load %first[%tx, %ty] : {tile}
      %q = memref.load %second[%tx, %ty] : {tile}
      %r = arith.subi %p, %q : i32"""
    x, y = whole_numbers(2, 8, 8, type="i32")
    clauses = f"workgroup(%first: {tile}, %second: {tile})"
    found = device().each_thread(body, [x.ravel(), y.ravel()], "i32", (8, 8, 1), clauses)
    assert_array_equal(found, (x - y).T.ravel())


def test_dynamic_shared_memory():
    raw, items = f"memref<?xi8, {WORKGROUP}>", f"memref<64xf64, {WORKGROUP}>"
    body = f"""
      %c16 = arith.constant 16 : index  %c63 = arith.constant 63 : index
      %bytes = gpu.dynamic_shared_memory : {raw}
      %items = memref.view %bytes[%c16][] : {raw} to {items}
      memref.store %x, %items[%t] : {items}
      gpu.barrier
      %other = arith.subi %c63, %t : index
      %r = memref.load %items[%other] : {items}"""
    x = whole_numbers(64, type="f64")
    assert_array_equal(device().each_thread(body, [x], "f64", shared_bytes=528), x[::-1])


def test_printf_promotes_its_arguments(capfd):
    body = """
      gpu.printf "%d %.1f %lld\\n", %x, %y, %z : i8, f16, i64
      %r = arith.addi %x, %x : i8"""
    device().each_thread(body, [np.int8([7]), np.float16([1.5]), np.int64([-(2**40)])], "i8")
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr().out == f"7 1.5 {-(2**40)}\n"
