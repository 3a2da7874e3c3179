"""Programs whose results mlir-opt 22 changes, and accesses that the random programs leave out."""

import numpy as np
import pytest
from support.execution import run_main
from support.vector_programs import Value, listed

TO_LLVM = "convert-vector-to-llvm"


def printed(body, passes="", **inputs):
    """The output of `body`, on one line. `inputs` are `literal : type`, and opaque to folds."""
    types = [text.rpartition(" : ")[2] for text in inputs.values()]
    names = [f"%{name}" for name in inputs]
    constants = "\n".join(f"%{name} = arith.constant {text}" for name, text in inputs.items())
    program = f"""
    func.func @kernel({listed(f"{n}: {t}" for n, t in zip(names, types, strict=True))}) {{
      %c0 = arith.constant 0 : index
      {body}
      return
    }}
    func.func @main() {{
      {constants}
      func.call @kernel({listed(names)}) : ({listed(types)}) -> ()
      return
    }}"""
    return " ".join(run_main(program, passes).split())


def ints(*rows):
    return Value("", np.array(rows, "int32")).literal


def bools(*rows):
    return Value("", np.array(rows, bool)).literal


def test_reshaped_broadcast_keeps_its_order():
    body = """%0 = vector.broadcast %v : vector<2x1xi32> to vector<2x2x1xi32>
      %1 = vector.shape_cast %0 : vector<2x2x1xi32> to vector<2x2xi32>
      vector.print %1 : vector<2x2xi32>"""
    assert printed(body, "canonicalize", v=ints([1], [2])) == "( ( 1, 2 ), ( 1, 2 ) )"


def test_reducing_no_dimension_adds_the_accumulator():
    body = """%0 = vector.multi_reduction <add>, %v, %acc [] : vector<2xi32> to vector<2xi32>
      vector.print %0 : vector<2xi32>"""
    assert printed(body, "canonicalize", v=ints(1, 2), acc=ints(10, 20)) == "( 11, 22 )"


def test_masked_off_lanes_of_a_unit_reduction_keep_the_accumulator():
    body = """%0 = vector.mask %m {
        vector.multi_reduction <add>, %v, %acc [0] : vector<1x2xi32> to vector<2xi32>
      } : vector<1x2xi1> -> vector<2xi32>
      vector.print %0 : vector<2xi32>"""
    inputs = {"v": ints([1, 2]), "acc": ints(10, 20), "m": bools([1, 0])}
    assert printed(body, "canonicalize", **inputs) == "( 11, 20 )"


def test_masked_off_single_lane_is_not_reduced():
    body = """%0 = vector.mask %m { vector.reduction <add>, %v : vector<1xi32> into i32 }
        : vector<1xi1> -> i32
      vector.print %0 : i32"""
    assert printed(body, "canonicalize", v=ints(7), m=bools(0)) == "0"


def test_slice_sees_an_insert_that_starts_inside_it():
    body = """%0 = vector.insert_strided_slice %a, %v {offsets = [0], strides = [1]}
        : vector<3xi32> into vector<4xi32>
      %1 = vector.insert_strided_slice %b, %0 {offsets = [1], strides = [1]}
        : vector<1xi32> into vector<4xi32>
      %2 = vector.extract_strided_slice %1 {offsets = [0], sizes = [2], strides = [1]}
        : vector<4xi32> to vector<2xi32>
      vector.print %2 : vector<2xi32>"""
    assert (
        printed(body, "canonicalize", a=ints(1, 2, 3), b=ints(9), v=ints(0, 0, 0, 0)) == "( 1, 9 )"
    )


def test_addition_stays_out_of_a_contraction_of_another_kind():
    body = """%zero = arith.constant 0 : i32
      %0 = vector.contract {
        indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
        iterator_types = ["reduction"], kind = #vector.kind<maxsi>
      } %v, %v, %zero : vector<2xi32>, vector<2xi32> into i32
      %1 = arith.addi %0, %x : i32
      vector.print %1 : i32"""
    assert printed(body, "canonicalize", v=ints(2, 3), x="100 : i32") == "109"


@pytest.mark.parametrize(
    ("kind", "lanes", "result"),
    [("maximumf", "[-3.0, 5.0]", "-3"), ("minimumf", "[0x7F800000, 5.0]", "inf")],
)
def test_masked_off_lanes_are_neutral_to_float_extremes(kind, lanes, result):
    body = f"""%0 = vector.mask %m {{ vector.reduction <{kind}>, %v : vector<2xf32> into f32 }}
        : vector<2xi1> -> f32
      vector.print %0 : f32"""
    assert printed(body, v=f"dense<{lanes}> : vector<2xf32>", m=bools(1, 0)) == result


def test_mask_bound_beyond_32_bits():
    body = """%0 = vector.create_mask %n : vector<2xi1>
      vector.print %0 : vector<2xi1>"""
    assert printed(body, TO_LLVM, n="4294967296 : index") == "( 1, 1 )"


def test_vector_mask_keeps_the_transfers_own_mask():
    body = """%buffer = memref.alloca() : memref<4xi32>
      vector.store %v, %buffer[%c0] : memref<4xi32>, vector<4xi32>
      %0 = vector.mask %outer {
        vector.transfer_read %buffer[%c0], %pad, %own : memref<4xi32>, vector<4xi32>
      } : vector<4xi1> -> vector<4xi32>
      %1 = vector.mask %outer, %other {
        vector.transfer_read %buffer[%c0], %pad, %own : memref<4xi32>, vector<4xi32>
      } : vector<4xi1> -> vector<4xi32>
      vector.print %0 : vector<4xi32>
      vector.print %1 : vector<4xi32>"""
    masks = {"outer": bools(1, 1, 0, 0), "own": bools(1, 0, 1, 0)}
    output = printed(body, v=ints(1, 2, 3, 4), other=ints(5, 6, 7, 8), pad="0 : i32", **masks)
    assert output == "( 1, 0, 0, 0 ) ( 1, 0, 7, 8 )"


MATRIX = """%m = memref.alloca() : memref<2x3xi32>
  vector.store %v, %m[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>
"""
PRINT_MATRIX = """
  %all = vector.load %m[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>
  vector.print %all : vector<2x3xi32>"""
ROWS = ints([1, 2, 3], [4, 5, 6])


@pytest.mark.parametrize("passes", ["", TO_LLVM])
def test_masked_accesses_follow_the_last_stride(passes):
    column = "memref<2xi32, strided<[3]>>"
    body = f"""%column = memref.subview %m[0, 0] [2, 1] [1, 1] : memref<2x3xi32> to {column}
      %0 = vector.maskedload %column[%c0], %on, %x
        : {column}, vector<2xi1>, vector<2xi32> into vector<2xi32>
      vector.print %0 : vector<2xi32>
      vector.maskedstore %column[%c0], %on, %x : {column}, vector<2xi1>, vector<2xi32>"""
    output = printed(MATRIX + body + PRINT_MATRIX, passes, v=ROWS, on=bools(1, 1), x=ints(8, 9))
    assert output == "( 1, 4 ) ( ( 8, 2, 3 ), ( 9, 5, 6 ) )"


def test_vectors_and_scalars_agree_on_a_memref_of_bits():
    body = """%c1 = arith.constant 1 : index
      %m = memref.alloca() : memref<3xi1>
      vector.store %v, %m[%c0] : memref<3xi1>, vector<3xi1>
      %0 = memref.load %m[%c1] : memref<3xi1>
      memref.store %0, %m[%c0] : memref<3xi1>
      %1 = vector.transfer_read %m[%c0], %0 : memref<3xi1>, vector<4xi1>
      vector.print %1 : vector<4xi1>"""
    assert printed(body, v=bools(0, 1, 0)) == "( 1, 1, 0, 1 )"


def test_gather_and_scatter_of_rank_two():
    types = "memref<2x3xi32>, vector<2x1xi32>, vector<2x1xi1>, vector<2x1xi32>"
    body = f"""%0 = vector.gather %m[%c0, %c0][%at], %on, %x : {types} into vector<2x1xi32>
      vector.print %0 : vector<2x1xi32>
      vector.scatter %m[%c0, %c0][%at], %on, %x : {types}"""
    inputs = {"at": ints([2], [1]), "on": bools([1], [0]), "x": ints([8], [9])}
    output = printed(MATRIX + body + PRINT_MATRIX, v=ROWS, **inputs)
    assert output == "( ( 3 ), ( 9 ) ) ( ( 1, 2, 8 ), ( 4, 5, 6 ) )"


def test_expand_load_and_compress_store():
    types = "memref<2x3xi32>, vector<3xi1>, vector<3xi32>"
    body = f"""%0 = vector.expandload %m[%c0, %c0], %on, %x : {types} into vector<3xi32>
      vector.print %0 : vector<3xi32>
      vector.compressstore %m[%c0, %c0], %on, %x : {types}"""
    output = printed(MATRIX + body + PRINT_MATRIX, v=ROWS, on=bools(0, 1, 1), x=ints(7, 8, 9))
    assert output == "( 7, 1, 2 ) ( ( 8, 9, 3 ), ( 4, 5, 6 ) )"


def test_transposing_16x16_by_shuffles():
    matrix = np.arange(256).reshape(16, 16)
    body = """%0 = vector.transpose %v, [1, 0] : vector<16x16xi32> to vector<16x16xi32>
      vector.print %0 : vector<16x16xi32>"""
    output = printed(body, TO_LLVM + "{vector-transpose-lowering=shuffle16x16}", v=ints(*matrix))
    assert output == str(matrix.T.tolist()).replace("[", "( ").replace("]", " )")


def test_contraction_widens_its_factors():
    body = """%0 = vector.contract {
        indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
        iterator_types = ["reduction"]
      } %v, %v, %acc : vector<2xi8>, vector<2xi8> into i32
      vector.print %0 : i32"""
    assert printed(body, v="dense<[100, -100]> : vector<2xi8>", acc="1 : i32") == "20001"


def test_prints_of_each_kind():
    body = """vector.print str "a \\22b\\22\\n"
      vector.print %narrow : vector<2xi4>
      vector.print %half : f16
      vector.print %c0 : index punctuation <comma>
      vector.print %single : vector<f64>"""
    inputs = {"narrow": "dense<[-3, 7]> : vector<2xi4>", "single": "dense<2.5> : vector<f64>"}
    assert printed(body, half="0.5 : f16", **inputs) == 'a "b" ( -3, 7 ) 0.5 0, ( 2.5 )'
