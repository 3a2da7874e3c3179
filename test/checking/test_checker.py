"""The check finds real differences, passes over undefined ones, and owns up to what it skips."""

import pytest

import pyopt
from pyopt.checking.checker import Checker
from pyopt.ir import IRError


def compare(before, after, seconds=10):
    """`after` is text, or a pair of what to replace in `before`."""
    if isinstance(after, tuple):
        assert after[0] in before
        after = before.replace(*after)
    checker = Checker(pyopt.parse(before, allow_unregistered=True).op, 0, seconds)
    checker.compare(pyopt.parse(after, allow_unregistered=True).op, "the edit")
    return checker.histories


def difference(before, after, **limits):
    with pytest.raises(IRError) as caught:
        compare(before, after, **limits)
    return str(caught.value)


def assert_agrees(before, after):
    history = compare(before, after)["@f"]
    assert history.unchecked == []
    assert history.calls > 0


def why_skipped(before, after, **limits):
    (reason,) = compare(before, after, **limits)["@f"].unchecked
    return reason


def binary(type, op):
    return f"""func.func @f(%a: {type}, %b: {type}) -> {type} {{
      %r = {op} %a, %b : {type}
      return %r : {type}
    }}"""


@pytest.mark.parametrize(
    ("type", "right", "wrong"),
    [
        ("i8", "arith.addi", "arith.subi"),
        ("i1", "arith.andi", "arith.ori"),
        ("index", "arith.addi", "arith.muli"),
        ("f16", "arith.addf", "arith.subf"),
        ("complex<f64>", "complex.add", "complex.sub"),
        ("vector<2x3xf32>", "arith.addf", "arith.mulf"),
        ("tensor<?x3xi32>", "arith.addi", "arith.subi"),
    ],
)
def test_each_kind_of_value(type, right, wrong):
    program = binary(type, right)
    assert_agrees(program, ("%a, %b :", "%b, %a :"))
    assert "the edit changes what @f computes: result #0" in difference(program, (right, wrong))


SHIFTED = """func.func @f(%m: memref<?xf32>, %at: index) {
  affine.for %i = 0 to 100 {
    %x = affine.load %m[%i + symbol(%at)] : memref<?xf32>
    %y = arith.addf %x, %x : f32
    affine.store %y, %m[%i] : memref<?xf32>
  }
  return
}"""


def test_sizes_and_offsets_are_found_that_stay_in_bounds():
    assert "argument #0[99] is " in difference(SHIFTED, ("0 to 100", "0 to 99"))


def test_a_new_access_out_of_bounds():
    message = difference(SHIFTED, ("0 to 100", "0 to 4000"))
    assert "it now goes out of bounds in 'memref.load' at 3:10" in message


def test_a_function_that_is_never_in_bounds_is_skipped():
    program = SHIFTED.replace("?x", "50x")
    assert "it goes out of bounds" in why_skipped(program, ("addf", "mulf"))


def test_operands_of_a_kernel_get_sizes_that_match():
    program = """func.func @f(%a: memref<?x19xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
      linalg.matmul ins(%a, %b : memref<?x19xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
      return
    }"""
    assert_agrees(program, str(pyopt.parse(program).run("convert-linalg-to-affine-loops")))


def test_a_strided_argument():
    type = "memref<4xi32, strided<[3], offset: 2>>"
    program = f"""func.func @f(%m: {type}, %x: i32) {{
      affine.store %x, %m[2] : {type}
      return
    }}"""
    assert "argument #0[2] is " in difference(program, ("%m[2]", "%m[3]"))


HALF_SET = """func.func @f(%x: i32) -> memref<2xi32> {
  %m = memref.alloc() : memref<2xi32>
  affine.store %x, %m[0] : memref<2xi32>
  return %m : memref<2xi32>
}"""
ALL_SET = HALF_SET.replace("  return", "affine.store %x, %m[1] : memref<2xi32>\nreturn")


def test_uninitialised_memory_may_become_anything_but_not_the_reverse():
    assert_agrees(HALF_SET, ALL_SET)
    assert "result #0[1] is " in difference(ALL_SET, HALF_SET)


def test_a_read_past_an_argument_proves_nothing_and_a_new_write_is_a_difference():
    program = """func.func @f(%m: memref<4xi32>) -> i32 {
      %x = arith.constant 1 : i32
      %wide = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [1] : memref<4xi32> to memref<8xi32>
      %r = affine.load %wide[6] : memref<8xi32>
      return %r : i32
    }"""
    assert_agrees(program, ("return %r", "return %x"))
    overrun = ("return", "affine.store %x, %wide[5] : memref<8xi32> \n return")
    assert "it now writes outside argument #0" in difference(program, overrun)


def test_an_address_proves_nothing():
    program = """func.func @f() -> index {
      %m = memref.alloc() : memref<4xi32>
      %p = memref.extract_aligned_pointer_as_index %m : memref<4xi32> -> index
      return %p : index
    }"""
    assert "uninitialised memory" in why_skipped(program, ("4xi32", "400xi32"))


def test_freed_memory_is_as_good_as_uninitialised():
    freed = ALL_SET.replace("return", "memref.dealloc %m : memref<2xi32> \n return")
    assert "result #0[0] is " in difference(ALL_SET, freed)
    assert "uninitialised memory" in why_skipped(freed, ALL_SET)


def test_poison_proves_nothing():
    program = "func.func @f() -> i32 { %p = ub.poison : i32 \n return %p : i32 }"
    assert "uninitialised memory or poison" in why_skipped(
        program, ("ub.poison", "arith.constant 1")
    )


PRINTS = "func.func @f() { %x = arith.constant 1000000 : i32 \n vector.print %x : i32 \n return }"


def test_printed_integers_are_exact():
    assert "line 1 is '1000001', not '1000000'" in difference(PRINTS, ("1000000", "1000001"))


def test_a_missing_line():
    assert "it prints 0 lines, not 1" in difference(PRINTS, ("vector.print %x : i32", ""))


def test_floats_may_round_differently():
    program = "func.func @f() -> f32 { %x = arith.constant 0.001 : f32 \n return %x : f32 }"
    assert_agrees(program, ("0.001", "0.00100001"))
    assert "is 0.001001, not 0.001" in difference(program, ("0.001", "0.001001"))


HANGS = PRINTS.replace("return", "cf.br ^again \n ^again: cf.br ^again")


def test_a_hang_before_is_skipped():
    assert "does not finish in 0.2 s" in why_skipped(HANGS, PRINTS, seconds=0.2)


def test_a_crash_after_is_a_difference():
    assert "it now crashes with SIG" in difference(PRINTS, ("return", "llvm.intr.trap \n return"))


def test_outside_functions_are_never_called():
    program = """func.func private @close(i32) -> i32
    func.func @f(%x: i32) -> i32 {
      %y = arith.addi %x, %x : i32
      %r = call @close(%y) : (i32) -> i32
      return %r : i32
    }"""
    assert "calls @close, which the module does not define" in why_skipped(
        program, ("addi", "muli")
    )


def test_one_function_that_cannot_run_does_not_hide_another():
    program = 'func.func @g() { "some.op"() : () -> () \n return }' + binary("i32", "arith.addi")
    edited = program.replace("some.op", "other.op").replace("%a, %b :", "%b, %a :")
    histories = compare(program, edited)
    assert "cannot lower 'some.op'" in histories["@g"].unchecked[0]
    assert histories["@f"].calls and not histories["@f"].unchecked


def test_a_function_in_a_nested_module():
    program = f"module {{ module @inner {{ {binary('i32', 'arith.addi')} }} }}"
    assert "what @inner::@f computes" in difference(program, ("addi", "subi"))


def test_a_lost_function_or_a_new_signature_is_not_a_pass():
    assert "it is gone" in why_skipped(PRINTS, "module {}")
    assert "its signature changed" in why_skipped(PRINTS, ("@f()", "@f(%unused: i32)"))


def test_a_private_function_may_be_specialised_for_its_callers():
    program = """func.func private @g(%x: i32) -> i32 { return %x : i32 }
    func.func @f() -> i32 {
      %one = arith.constant 1 : i32
      %r = call @g(%one) : (i32) -> i32
      return %r : i32
    }"""
    constant = "%c = arith.constant {} : i32 \n return %c"
    assert_agrees(program, ("return %x", constant.format(1)))
    assert "what @f computes" in difference(program, ("return %x", constant.format(2)))


def test_a_function_is_still_checked_in_the_llvm_dialect():
    lowered = str(pyopt.parse(SHIFTED).run("lower-to-llvm"))
    assert_agrees(SHIFTED, lowered)
    assert "argument #0[0]" in difference(SHIFTED, lowered.replace("llvm.fadd", "llvm.fsub"))


def test_a_partly_bufferized_function():
    program = binary("tensor<?xf32>", "arith.addf")
    partly = str(pyopt.parse(program).run("convert-elementwise-to-linalg,one-shot-bufferize"))
    assert "to_tensor" in partly
    assert_agrees(program, partly)
    assert "result #0[0]" in difference(program, partly.replace("addf", "subf"))


def test_a_sparse_argument():
    program = """#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
    func.func @f(%a: tensor<4x6xf64, #csr>, %x: tensor<6xf64>, %y: tensor<4xf64>) -> tensor<4xf64> {
      %r = linalg.matvec ins(%a, %x : tensor<4x6xf64, #csr>, tensor<6xf64>)
                         outs(%y : tensor<4xf64>) -> tensor<4xf64>
      return %r : tensor<4xf64>
    }"""
    assert_agrees(program, str(pyopt.parse(program).run("linalg-generalize-named-ops")))
    assert "result #0[" in difference(program, ("return %r", "return %y"))
