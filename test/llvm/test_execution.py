"""What programs print after lowering, against values worked out with NumPy or by hand."""

import numpy as np
import pytest
from support.execution import assert_same_output, run_main


def numbers(text):
    return [float(word) for word in text.translate(str.maketrans("(),", "   ")).split()]


def main(body, prelude=""):
    return f"{prelude}\nfunc.func @main() {{\n{body}\nreturn\n}}"


CALLS = """
func.func @split(%m: memref<?xi32>, %i: index) -> (i32, memref<*xi32>) {
  %x = memref.load %m[%i] : memref<?xi32>
  %u = memref.cast %m : memref<?xi32> to memref<*xi32>
  return %x, %u : i32, memref<*xi32>
}
func.func @same(%m: memref<3xi32>) -> memref<3xi32> {
  return %m : memref<3xi32>
}
func.func private @printMemrefI32(memref<*xi32>) attributes {llvm.emit_c_interface}
memref.global @data : memref<3xi32> = dense<[5, 6, 7]>
func.func @main() {
  %g = memref.get_global @data : memref<3xi32>
  %s = call @same(%g) : (memref<3xi32>) -> memref<3xi32>
  %m = memref.cast %s : memref<3xi32> to memref<?xi32>
  %i = arith.constant 2 : index
  %f = constant @split : (memref<?xi32>, index) -> (i32, memref<*xi32>)
  %x, %u = call_indirect %f(%m, %i) : (memref<?xi32>, index) -> (i32, memref<*xi32>)
  cf.switch %x : i32, [default: ^end(%x : i32), 7: ^seven]
^seven:
  call @printMemrefI32(%u) : (memref<*xi32>) -> ()
  %one = arith.constant 1 : i32
  cf.br ^end(%one : i32)
^end(%y: i32):
  vector.print %y : i32
  return
}
"""


@pytest.mark.parametrize(
    "passes",
    [
        "convert-func-to-llvm",
        "convert-cf-to-llvm",
        "convert-to-llvm",
        "convert-cf-to-llvm,convert-func-to-llvm,reconcile-unrealized-casts,canonicalize",
        "lower-to-llvm,canonicalize,cse",
    ],
)
def test_calls_and_branches(passes):
    header = "Unranked Memref rank = 1 offset = 0 sizes = [3] strides = [1] data = \n"
    assert assert_same_output(CALLS, passes) == header + "[5,  6,  7]\n1\n"


def test_bare_pointers():
    prelude = """
        func.func @last(%m: memref<2x2xf32>) -> f32 {
          %c1 = arith.constant 1 : index
          %x = memref.load %m[%c1, %c1] : memref<2x2xf32>
          return %x : f32
        }
        memref.global @data : memref<2x2xf32> = dense<[[1.0, 2.0], [3.0, 4.5]]>"""
    body = """
        %g = memref.get_global @data : memref<2x2xf32>
        %x = call @last(%g) : (memref<2x2xf32>) -> f32
        vector.print %x : f32"""
    passes = "convert-func-to-llvm{use-bare-ptr-memref-call-conv}"
    assert assert_same_output(main(body, prelude), passes) == "4.5\n"


@pytest.mark.parametrize("first", ["", "finalize-memref-to-llvm,"])
@pytest.mark.parametrize(
    "source",
    [
        "memref.get_global @data : memref<2xi8>",
        "memref.alloc() : memref<2xi8>",
        "memref.alloc() {alignment = 4096} : memref<2xi8>",
        "memref.view %bytes[%one][] : memref<4xi8> to memref<2xi8>",
    ],
)
def test_a_returned_bare_pointer_is_to_the_data(source, first):
    prelude = f"""
        memref.global @data : memref<2xi8> = dense<0>
        func.func @make(%bytes: memref<4xi8>) -> memref<2xi8> {{
          %one = arith.constant 1 : index
          %m = {source}
          %x = arith.constant 77 : i8
          memref.store %x, %m[%one] : memref<2xi8>
          return %m : memref<2xi8>
        }}"""
    body = """
        %bytes = memref.alloc() : memref<4xi8>
        %f = constant @make : (memref<4xi8>) -> memref<2xi8>
        %m = call_indirect %f(%bytes) : (memref<4xi8>) -> memref<2xi8>
        %one = arith.constant 1 : index
        %x = memref.load %m[%one] : memref<2xi8>
        vector.print %x : i8"""
    passes = first + "convert-func-to-llvm{use-bare-ptr-memref-call-conv}"
    assert assert_same_output(main(body, prelude), passes) == "77\n"


def test_a_strided_copy_and_a_clone():
    prelude = """
        func.func private @printMemrefF64(memref<*xf64>)
        memref.global @data : memref<2x3xf64> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.5]]>"""
    view = "memref<2x2xf64, strided<[3, 2]>>"
    body = f"""
        %g = memref.get_global @data : memref<2x3xf64>
        %v = memref.subview %g[0, 0] [2, 2] [1, 2] : memref<2x3xf64> to {view}
        %u = memref.cast %v : {view} to memref<*xf64>
        %c = bufferization.clone %u : memref<*xf64> to memref<*xf64>
        call @printMemrefF64(%c) : (memref<*xf64>) -> ()"""
    printed = assert_same_output(main(body, prelude), "convert-bufferization-to-memref")
    assert printed.endswith("strides = [2, 1] data = \n[[1,   3], \n [4,   6.5]]\n")


def test_a_large_global_keeps_its_values():
    values = np.arange(600, dtype=np.float32) / 4
    prelude = f'memref.global @data : memref<20x30xf32> = dense<"0x{values.tobytes().hex()}">'
    body = """
        %g = memref.get_global @data : memref<20x30xf32>
        %x = affine.load %g[19, 28] : memref<20x30xf32>
        vector.print %x : f32"""
    assert numbers(run_main(main(body, prelude))) == [values[598]]


@pytest.mark.parametrize(
    ("source", "value", "rounded"),
    [
        ("f32", 1 + 2**-8, 1),
        ("f32", 1 + 3 * 2**-8, 1 + 2**-6),
        ("f64", 1 + 2**-8 + 2**-40, 1 + 2**-7),
    ],
)
def test_rounding_to_bfloat(source, value, rounded):
    prelude = f"""
        func.func @round(%x: {source}) -> f32 {{
          %0 = arith.truncf %x : {source} to bf16
          %1 = arith.extf %0 : bf16 to f32
          return %1 : f32
        }}"""
    body = f"""
        %x = arith.constant {value!r} : {source}
        %y = call @round(%x) : ({source}) -> f32
        vector.print %y : f32"""
    assert numbers(run_main(main(body, prelude))) == pytest.approx([rounded], rel=1e-5)


CUBE = np.random.default_rng(0).integers(-9, 9, (2, 3, 4))


def vector(name, array, element="i32"):
    type = f"vector<{'x'.join([*map(str, array.shape), element])}>" if array.ndim else element
    literal = str(array.tolist()).lower()
    return (
        f"%{name} = arith.constant {f'dense<{literal}>' if array.ndim else literal} : {type}\n",
        type,
    )


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("dims", [(0,), (2,), (0, 2), (0, 1, 2)])
def test_multi_reduction(dims, masked):
    mask = CUBE % 2 == 0 if masked else np.ones_like(CUBE, bool)
    acc = np.asarray(CUBE.max(dims))
    (source, whole), (start, part), (lanes, flags) = (
        vector("v", CUBE),
        vector("a", acc),
        vector("m", mask, "i1"),
    )
    reduction = f"vector.multi_reduction <add>, %v, %a {list(dims)} : {whole} to {part}"
    if masked:
        reduction = f"vector.mask %m {{ {reduction} }} : {flags} -> {part}"
    printed = run_main(main(f"{source}{start}{lanes}%r = {reduction}\nvector.print %r : {part}"))
    assert numbers(printed) == np.ravel((CUBE * mask).sum(dims) + acc).tolist()


@pytest.mark.parametrize("inclusive", [False, True])
def test_scan(inclusive):
    start = CUBE[:, 0]
    (source, whole), (initial, part) = vector("v", CUBE), vector("s", start)
    options = f"inclusive = {str(inclusive).lower()}, reduction_dim = 1"
    body = f"""{source}{initial}%r, %last = vector.scan <add>, %v, %s {{{options}}} : {whole}, {part}
        vector.print %r : {whole}"""
    terms = CUBE if inclusive else np.concatenate([start[:, None], CUBE[:, :-1]], 1)
    assert numbers(run_main(main(body))) == terms.cumsum(1).ravel().tolist()


def test_a_constant_memref_a_tiny_float_and_an_unreachable_block():
    body = """
        %m = arith.constant dense<[1.0, 2.9]> : memref<2xf32>
        %x = affine.load %m[1] : memref<2xf32>
        %tiny = arith.truncf %x : f32 to f4E2M1FN
        %y = arith.extf %tiny : f4E2M1FN to f32
        vector.print %y : f32
        return
      ^never(%i: index):
        vector.print %i : index"""
    assert run_main(main(body)) == "3\n"


def test_a_masked_transfer():
    body = """
        %g = memref.get_global @data : memref<4xi32>
        %c0 = arith.constant 0 : index
        %pad = arith.constant -1 : i32
        %m = vector.constant_mask [2] : vector<4xi1>
        %v = vector.mask %m {
          vector.transfer_read %g[%c0], %pad : memref<4xi32>, vector<4xi32>
        } : vector<4xi1> -> vector<4xi32>
        vector.print %v : vector<4xi32>"""
    prelude = "memref.global @data : memref<4xi32> = dense<[1, 2, 3, 4]>"
    assert numbers(run_main(main(body, prelude))) == [1, 2, -1, -1]


TAKING_STACK = {
    "alloca": """%a = memref.alloca() : memref<4xindex>
        memref.store %c2, %a[%c1] : memref<4xindex>
        %two = memref.load %a[%c1] : memref<4xindex>""",
    "dim": """%axis = arith.remui %i, %c2 : index
        %two = memref.dim %m, %axis : memref<?x?xf32>""",
    "unranked": """%u = memref.cast %m : memref<?x?xf32> to memref<*xf32>
        %two = func.call @rank(%u) : (memref<*xf32>) -> index""",
}


@pytest.mark.parametrize("step", TAKING_STACK.values(), ids=TAKING_STACK)
def test_a_long_loop_does_not_overflow_the_stack(step):
    rank = "func.func @rank(%m: memref<*xf32>) -> index {"
    rank += " %r = memref.rank %m : memref<*xf32> return %r : index }"
    body = f"""%c1 = arith.constant 1 : index
        %c2 = arith.constant 2 : index
        %m = memref.alloc(%c2, %c2) : memref<?x?xf32>
        %sum = affine.for %i = 0 to 5000000 iter_args(%s = %c1) -> index {{
          {step}
          %t = arith.addi %s, %two : index
          affine.yield %t : index
        }}
        vector.print %sum : index"""
    assert numbers(run_main(main(body, rank))) == [10_000_001]
