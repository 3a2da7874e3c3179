"""A kernel on sparse tensors computes what it would with the encodings removed."""

import random
from itertools import pairwise

import pytest
from support.command import pyopt
from support.execution import run_main
from support.sparse_kernels import (
    SPARSIFIER,
    as_main,
    assert_computes_as_dense,
    define,
    dense_twin,
    encoding,
    generic,
    random_kernel,
    show,
    tensor_type,
)

VECTOR = encoding("i: compressed")
CSR = encoding("i: dense, j: compressed")
DCSR = encoding("i: compressed, j: compressed")
MATRIX = [[1, 2, 0, 3], [0, 0, 0, 0], [4, 5, 6, 7], [0, 0, 8, 0]]
PARALLEL = ["parallel", "parallel"]


def printed(body, options=""):
    return [int(word) for word in run_main(as_main(body), SPARSIFIER % options).split()]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "vl=4",
        "parallelization-strategy=any-storage-any-loop",
        "sparse-emit-strategy=sparse-iterator",
    ],
)
def test_random_kernels_over_random_formats(options):
    rng = random.Random(options)
    assert_computes_as_dense(as_main(*[random_kernel(rng) for _ in range(4)]), options)


def test_random_kernels_as_pyopt_run_compiles_them():
    rng = random.Random(0)
    program = as_main(*[random_kernel(rng) for _ in range(6)])
    assert run_main(program) == run_main(dense_twin(program), SPARSIFIER % "")


def on_vectors(body, a, b, x, out_format=""):
    shape = [len(a)]
    text = (
        define("a", shape, a, VECTOR)
        + define("b", shape, b, VECTOR)
        + define("x", shape, x, out_format)
    )
    operands = [(name, tensor_type(shape, VECTOR), "i") for name in "ab"]
    operands.append(("x", tensor_type(shape, out_format), "i"))
    return text + generic("y", operands, ["parallel"], body) + show("y", shape, out_format)


@pytest.mark.parametrize("out_format", ["", VECTOR, encoding("i: dense")])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%c = arith.cmpi eq, %in0, %in1 : i32\n%r = arith.extui %c : i1 to i32", [0, 1, 0, 1]),
        ("%r = arith.muli %out, %in0 : i32", [21, 0, 0, -35]),
        ("%r = arith.muli %in0, %in1 : i32", [0, 0, 0, 25]),
        ("%r = arith.maxsi %in0, %in1 : i32", [3, 0, 2, -5]),
    ],
)
def test_missing_entries_count_as_zero(body, expected, out_format):
    assert printed(on_vectors(body, [3, 0, 0, -5], [0, 0, 2, -5], [7] * 4, out_format)) == expected


def test_a_body_with_side_effects_runs_at_every_point():
    body = "vector.print %in0 : i32\n%r = arith.addi %in0, %in1 : i32"
    assert printed(on_vectors(body, [3, 0], [0, 1], [0, 0], VECTOR)) == [3, 0, 3, 1]


def test_linalg_index_follows_its_loop():
    body = """%j = linalg.index 1 : index
        %n = arith.index_cast %j : index to i32
        %r = arith.muli %in0, %n : i32"""
    blocks = encoding(
        "j floordiv 2: dense, i floordiv 2: compressed, i mod 2: dense, j mod 2: dense"
    )
    for format in encoding("j: dense, i: compressed"), blocks:
        operands = [("a", tensor_type([4, 4], format), "i, j"), ("x", tensor_type([4, 4]), "i, j")]
        text = define("a", [4, 4], MATRIX, format) + define("x", [4, 4], 0)
        text += generic("y", operands, PARALLEL, body) + show("y", [4, 4])
        assert printed(text) == [value * j for row in MATRIX for j, value in enumerate(row)]


def test_unordered_entries_are_sorted_before_a_merge():
    unordered = tensor_type([4], encoding("i: compressed(nonordered)"))
    text = f"""
        %positions = arith.constant dense<[0, 3]> : tensor<2xindex>
        %coordinates = arith.constant dense<[3, 0, 1]> : tensor<3xindex>
        %values = arith.constant dense<[4, 1, 2]> : tensor<3xi32>
        %a = sparse_tensor.assemble (%positions, %coordinates), %values
            : (tensor<2xindex>, tensor<3xindex>), tensor<3xi32> to {unordered}
    """
    text += define("b", [4], [10, 20, 0, 40], VECTOR) + define("x", [4], 0)
    operands = [
        ("a", unordered, "i"),
        ("b", tensor_type([4], VECTOR), "i"),
        ("x", tensor_type([4]), "i"),
    ]
    text += generic("y", operands, ["parallel"], "%r = arith.muli %in0, %in1 : i32")
    assert printed(text + show("y", [4])) == [10, 40, 0, 160]


def test_iterators_walk_unordered_entries_beside_a_dense_level():
    formats = {"a": encoding("i: compressed(nonordered)"), "b": encoding("i: dense"), "x": ""}
    values = {"a": [3, 0, 0, 5], "b": [1, 2, 3, 4], "x": 0}
    text = "".join(define(name, [4], values[name], format) for name, format in formats.items())
    operands = [(name, tensor_type([4], format), "i") for name, format in formats.items()]
    text += generic("y", operands, ["parallel"], "%r = arith.muli %in0, %in1 : i32")
    assert printed(text + show("y", [4]), "sparse-emit-strategy=sparse-iterator") == [3, 0, 0, 20]


@pytest.mark.parametrize("formats", [("compressed",) * 2, ("dense", "compressed")])
@pytest.mark.parametrize(("offset", "stride"), [(2, 1), (1, 2)])
def test_a_slice_shows_the_entries_after_those_it_skips(formats, offset, stride):
    part = f"#sparse_tensor<slice({offset}, 2, {stride})>"
    levels = f"i: {formats[0]}, j: {formats[1]}"
    whole = encoding(levels)
    slice = tensor_type([2, 2], whole.replace("(i, j)", f"(i: {part}, j: {part})"))
    text = define("a", [4, 4], [[9, 9, 1, 2], *MATRIX[2:], [1, 2, 3, 4]], whole) + define(
        "x", [2, 2], 0
    )
    text += f"""%s = tensor.extract_slice %a[{offset}, {offset}] [2, 2] [{stride}, {stride}]
        : {tensor_type([4, 4], whole)} to {slice}
        sparse_tensor.foreach in %s : {slice} do {{
        ^bb0(%i: index, %j: index, %v: i32):
          %zero = arith.constant 0 : i32
          %is_nonzero = arith.cmpi ne, %v, %zero : i32
          scf.if %is_nonzero {{ vector.print %v : i32 }}
        }}
    """
    operands = [("s", slice, "i, j"), ("x", tensor_type([2, 2]), "i, j")]
    text += generic("y", operands, PARALLEL, "%r = arith.addi %in0, %out : i32") + show("y", [2, 2])
    shown = [8, 0, 3, 4] if stride == 1 else [5, 7, 2, 4]
    assert printed(text) == [value for value in shown if value] + shown


@pytest.mark.parametrize("format", [CSR, DCSR, encoding("i: compressed, j: dense")])
def test_padding_is_read_in_place(format):
    source, padded = tensor_type([4, 4], format), tensor_type([7, 6], format)
    text = define("a", [4, 4], MATRIX, format) + define("w", [2], [1, 10]) + define("x", [7, 5], 0)
    text += f"""%zero = arith.constant 0 : i32
        %p = tensor.pad %a low[2, 1] high[1, 1] {{
        ^bb0(%i: index, %j: index):
          tensor.yield %zero : i32
        }} : {source} to {padded}
    """
    operands = [
        ("p", padded, "i, j + k"),
        ("w", tensor_type([2]), "k"),
        ("x", tensor_type([7, 5]), "i, j"),
    ]
    body = "%t = arith.muli %in0, %in1 : i32\n%r = arith.addi %out, %t : i32"
    text += generic("y", operands, [*PARALLEL, "reduction"], body) + show("y", [7, 5])
    rows = [[0] * 6] * 2 + [[0, *row, 0] for row in MATRIX] + [[0] * 6]
    assert printed(text) == [row[j] + 10 * row[j + 1] for row in rows for j in range(5)]


def test_semiring_ops_tell_stored_entries_from_missing_ones():
    body = """%nine = arith.constant 9 : i32
        %u = sparse_tensor.unary %in1 : i32 to i32 present = {} absent = { sparse_tensor.yield %nine : i32 }
        %r = sparse_tensor.binary %in0, %u : i32, i32 to i32
          overlap = {
          ^bb0(%p: i32, %q: i32):
            %m = arith.muli %p, %q : i32
            sparse_tensor.yield %m : i32
          }
          left = identity
          right = {}"""
    assert printed(on_vectors(body, [3, 0, 0, -5], [0, 0, 2, 1], [0] * 4)) == [27, 0, 0, -5]


def test_a_custom_reduction_goes_on_across_an_outer_loop():
    format = encoding("j: compressed, i: dense, k: compressed")
    text = define("a", [2, 2, 2], [[[2, 3], [0, 5]], [[0, 0], [7, 0]]], format)
    text += f"%x = tensor.empty() : {tensor_type([2], VECTOR)}\n%one = arith.constant 1 : i32\n"
    body = """%r = sparse_tensor.reduce %in0, %out, %one : i32 {
        ^bb0(%p: i32, %q: i32):
          %m = arith.muli %p, %q : i32
          sparse_tensor.yield %m : i32
        }"""
    operands = [
        ("a", tensor_type([2, 2, 2], format), "i, j, k"),
        ("x", tensor_type([2], VECTOR), "i"),
    ]
    text += generic("y", operands, ["parallel", "reduction", "reduction"], body)
    assert printed(text + show("y", [2], VECTOR)) == [30, 7]


def test_select_into_a_dense_output_stores_the_value():
    body = """%r = sparse_tensor.select %in0 : i32 {
        ^bb0(%p: i32):
          %two = arith.constant 2 : i32
          %keep = arith.cmpi sgt, %p, %two : i32
          sparse_tensor.yield %keep : i1
        }"""
    assert printed(on_vectors(body, [3, 0, 1, 5], [0] * 4, [7] * 4)) == [3, 0, 0, 5]


@pytest.mark.parametrize("format", ["", VECTOR])
@pytest.mark.parametrize("out_format", ["", VECTOR])
def test_an_input_that_is_also_the_output_keeps_its_values(format, out_format):
    type = tensor_type([4], out_format)
    text = define("a", [4], [1, 0, 0, 2], format) + define("b", [4], [5, 6, 0, 7], out_format)
    operands = [("b", type, "i"), ("b", type, "i")]
    text += generic("x", operands, ["parallel"], "%r = arith.addi %in0, %in0 : i32")
    body = """%u = sparse_tensor.unary %in0 : i32 to i32
          present = { ^bb0(%p: i32): sparse_tensor.yield %p : i32 } absent = {}
        %r = arith.addi %u, %in1 : i32"""
    operands = [("a", tensor_type([4], format), "i"), ("x", type, "i"), ("x", type, "i")]
    text += generic("y", operands, ["parallel"], body)
    text += show("y", [4], out_format) + show("b", [4], out_format)
    assert printed(text) == [11, 12, 0, 16, 5, 6, 0, 7]


def test_a_very_long_body_runs_on_dense_operands():
    names = ["%in1", *(f"%t{n}" for n in range(1100)), "%r"]
    body = "\n".join(f"{new} = arith.addi {old}, %in0 : i32" for old, new in pairwise(names))
    assert printed(on_vectors(body, [1, 0], [0, 2], [0, 0])) == [1101, 2]


def test_a_copy_may_make_a_size_static():
    static, dynamic = tensor_type([3], VECTOR), tensor_type("?", VECTOR)
    text = define("a", [3], [4, 0, 5], VECTOR) + define("x", [3], 7)
    text += f"""%b = sparse_tensor.convert %a : {static} to {dynamic}
        %y = linalg.copy ins(%b : {dynamic}) outs(%x : tensor<3xi32>) -> tensor<3xi32>
    """
    assert printed(text + show("y", [3])) == [4, 0, 5]


def test_a_conversion_to_dense_does_not_drop_the_zeros_of_an_accumulator():
    type = tensor_type([4], VECTOR)
    text = define("a", [4, 4], MATRIX, CSR) + f"%x = tensor.empty() : {type}\n"
    operands = [("a", tensor_type([4, 4], CSR), "i, j"), ("x", type, "i")]
    text += generic("y", operands, ["parallel", "reduction"], "%r = arith.addi %out, %in0 : i32")
    assert printed(text + show("y", [4], VECTOR)) == [6, 0, 22, 8]


def test_a_wide_sum_is_not_expanded_into_every_case(monkeypatch):
    monkeypatch.setattr("pyopt.passes.sparse.sparsification.kernel.MAX_CASES", 20)
    names = [f"a{n}" for n in range(10)]
    text = "".join(define(name, [3], [n, 0, 1], VECTOR) for n, name in enumerate(names))
    operands = [(name, tensor_type([3], VECTOR), "i") for name in names] + [
        ("x", tensor_type([3]), "i")
    ]
    sums = ["%out", *(f"%s{n}" for n in range(9)), "%r"]
    body = "\n".join(f"{sums[n + 1]} = arith.addi %in{n}, {sums[n]} : i32" for n in range(10))
    text += define("x", [3], 2) + generic("y", operands, ["parallel"], body) + show("y", [3])
    assert printed(text) == [47, 2, 12]


def test_inputs_that_skip_nothing_are_made_dense_if_they_are_small():
    rows = [f"r{n}" for n in range(4)]
    text = define("x", [4, 4], MATRIX) + define("m", [4, 4], MATRIX, DCSR) + define("y", [4, 4], 1)
    text += "".join(define(name, [4], [n, 0, -1, 9], VECTOR) for n, name in enumerate(rows))
    operands = [("x", tensor_type([4, 4]), "i, j"), ("m", tensor_type([4, 4], DCSR), "i, j")]
    operands += [(name, tensor_type([4], VECTOR), "ij"[n % 2]) for n, name in enumerate(rows)]
    steps = ["%in0", "%s0", "%s1", "%s2", "%s3"]
    body = [f"{steps[n + 1]} = arith.maxsi {steps[n]}, %in{n + 2} : i32" for n in range(4)]
    body += ["%p = arith.muli %s3, %in1 : i32", "%r = arith.addi %out, %p : i32"]
    text += generic("z", [*operands, ("y", tensor_type([4, 4]), "i, j")], PARALLEL, "\n".join(body))
    program = as_main(text + show("z", [4, 4]))
    assert_computes_as_dense(program)
    flags = "--sparse-reinterpret-map", "--sparsification", "--remarks-filter-missed=.*"
    said = pyopt(*flags, stdin=program).stderr
    assert "input #2 is made dense, because it skips nothing" in said
    assert "input #1" not in said


def test_iterate_carries_its_values_past_a_level_with_repeats():
    coo = encoding("i: compressed(nonunique), j: singleton(soa)")
    type = tensor_type([4, 4], coo)
    rows, columns = (f"!sparse_tensor.iter_space<{coo}, lvls = {level}>" for level in (0, 1))
    program = as_main(
        define("a", [4, 4], MATRIX, coo)
        + f"""%zero = arith.constant 0 : i32
        %rows = sparse_tensor.extract_iteration_space %a lvls = 0 : {type} -> {rows}
        %sum = sparse_tensor.iterate %i in %rows iter_args(%outer = %zero) : {rows} -> i32 {{
          %row = sparse_tensor.extract_iteration_space %a at %i lvls = 1
              : {type}, {rows.replace("iter_space", "iterator")} -> {columns}
          %part = sparse_tensor.iterate %j in %row iter_args(%inner = %outer) : {columns} -> i32 {{
            %v = sparse_tensor.extract_value %a at %j : {type}, {columns.replace("iter_space", "iterator")}
            %next = arith.addi %inner, %v : i32
            sparse_tensor.yield %next : i32
          }}
          sparse_tensor.yield %part : i32
        }}
        vector.print %sum : i32"""
    )
    for passes in (
        "lower-sparse-iteration-to-scf",
        "sparse-space-collapse,lower-sparse-iteration-to-scf",
    ):
        assert run_main(program, f"func.func({passes}),{SPARSIFIER % ''}") == "36\n"


@pytest.mark.parametrize("allocation", ["tensor.empty", "bufferization.alloc_tensor"])
@pytest.mark.parametrize("out_format", ["", CSR])
def test_a_sampled_product_is_fused_without_changing_it(allocation, out_format):
    dense, sparse, result = (tensor_type([4, 4], format) for format in ("", CSR, out_format))
    text = define("s", [4, 4], MATRIX, CSR) + define("a", [4, 4], MATRIX[::-1])
    text += f"""%zeros = arith.constant dense<0> : {dense}
        %all = linalg.matmul ins(%a, %a : {dense}, {dense}) outs(%zeros : {dense}) -> {dense}
        %x = {allocation}() : {result}
        %y = linalg.mul ins(%all, %s : {dense}, {sparse}) outs(%x : {result}) -> {result}
    """
    fused = "linalg-generalize-named-ops,pre-sparsification-rewrite," + SPARSIFIER % ""
    a = MATRIX[::-1]
    expected = [
        MATRIX[i][j] * sum(a[i][k] * a[k][j] for k in range(4)) for i in range(4) for j in range(4)
    ]
    assert run_main(as_main(text + show("y", [4, 4], out_format)), fused).split() == [
        *map(str, expected)
    ]


@pytest.mark.parametrize("last", ["singleton", "singleton(soa)"])
def test_vectors_read_the_coordinates_of_a_list(last):
    coo = encoding(f"i: compressed(nonunique), j: {last}")
    text = (
        define("a", [4, 4], MATRIX, coo)
        + define("b", [4], [1, 10, 100, 1000])
        + define("x", [4], 0)
    )
    operands = [
        ("a", tensor_type([4, 4], coo), "i, j"),
        ("b", tensor_type([4]), "j"),
        ("x", tensor_type([4]), "i"),
    ]
    body = "%t = arith.muli %in0, %in1 : i32\n%r = arith.addi %out, %t : i32"
    text += generic("y", operands, ["parallel", "reduction"], body) + show("y", [4])
    assert printed(text, "vl=2") == [3021, 0, 7654, 800]


def test_a_dense_fill_keeps_the_sign_of_zero():
    body = """%zero = arith.constant -0.0 : f32
        %empty = tensor.empty() : tensor<2xf32>
        %filled = linalg.fill ins(%zero : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
        %buffer = bufferization.to_buffer %filled : tensor<2xf32> to memref<2xf32>
        affine.for %i = 0 to 2 {
          %element = affine.load %buffer[%i] : memref<2xf32>
          %bits = arith.bitcast %element : f32 to i32
          vector.print %bits : i32
        }"""
    assert printed(body) == [-(2**31)] * 2
