"""Programs on which mlir-opt fails, or changes the result. `T` stands for memref<i32>."""

import re

import pytest
from support.allocator import assert_frees_everything, run_counted

PIPELINE = "buffer-deallocation-pipeline"


def program(body, functions=""):
    text = f"""
    func.func private @yes() -> i1 {{
      %true = arith.constant true
      return %true : i1
    }}
    {functions}
    func.func @main() {{
      %yes = call @yes() : () -> i1
      %one = arith.constant 1 : i32
      %two = arith.constant 2 : i32
      {body}
      return
    }}"""
    show = r"%shown_\1 = memref.load %\1[] : T\n vector.print %shown_\1 : i32"
    text = re.sub(r"show %(\w+)", show, text)
    text = re.sub(r"(%\w+) = new (%\w+)", r"\1 = memref.alloc() : T\n set \1 \2", text)
    text = re.sub(r"set (%\w+) (%\w+)", r"memref.store \2, \1[] : T", text)
    return re.sub(r"\bT\b", "memref<i32>", text)


def test_the_allocator_counts_leaks():
    assert run_counted(program("%a = new %one\n %b = new %two\n show %b")) == ("2\n", 2)


@pytest.mark.parametrize("misuse", ["show %a", "memref.dealloc %a : T"])
def test_the_allocator_catches_a_freed_buffer(misuse):
    with pytest.raises(AssertionError, match="ended with status"):
        run_counted(program(f"%a = new %one\n memref.dealloc %a : T\n {misuse}"))


def test_a_region_result_lives_across_blocks():
    body = """
      %r = scf.if %yes -> T { %a = new %one
        scf.yield %a : T
      } else { %b = new %two
        scf.yield %b : T }
      cf.cond_br %yes, ^next(%r : T), ^end
    ^next(%s: T):
      show %s
      cf.br ^end
    ^end:
      show %r"""
    assert assert_frees_everything(program(body), PIPELINE) == "1\n1\n"


def test_affine_for_carries_a_buffer():
    body = """
      %a = new %one
      %r = affine.for %i = 0 to 3 iter_args(%old = %a) -> T {
        show %old
        %b = new %two
        affine.yield %b : T
      }"""
    assert assert_frees_everything(program(body), PIPELINE) == "1\n2\n2\n"


def test_a_masked_access_keeps_its_region():
    body = """
      %c0 = arith.constant 0 : index
      %a = memref.alloc() : memref<2xi32>
      %v = vector.broadcast %two : i32 to vector<2xi32>
      %mask = vector.broadcast %yes : i1 to vector<2xi1>
      vector.mask %mask {
        vector.transfer_write %v, %a[%c0] : vector<2xi32>, memref<2xi32>
      } : vector<2xi1>
      %x = memref.load %a[%c0] : memref<2xi32>
      vector.print %x : i32"""
    assert assert_frees_everything(program(body), PIPELINE) == "2\n"


@pytest.mark.parametrize("passes", ["ownership-based-buffer-deallocation", "buffer-deallocation"])
def test_unreachable_blocks_stay_valid(passes):
    body = """
      %a = new %one
      cf.br ^end(%a : T)
    ^dead:
      %b = new %two
      cf.br ^end(%b : T)
    ^end(%r: T):
      show %r"""
    assert_frees_everything(program(body), "buffer-hoisting,buffer-loop-hoisting," + passes)


@pytest.mark.parametrize("visibility", ["private", ""])
@pytest.mark.parametrize("first", ["", "buffer-results-to-out-params{modify-public-functions},"])
def test_a_returned_argument_stays_one_buffer(visibility, first):
    functions = f"""
      func.func {visibility} @inner(%m: T) -> T {{ return %m : T }}
      func.func {visibility} @outer(%m: T) -> T {{
        %r = call @inner(%m) : (T) -> T
        return %r : T
      }}"""
    body = "%a = new %one\n %r = call @outer(%a) : (T) -> T\n set %r %two\n show %a"
    assert assert_frees_everything(program(body, functions), first + PIPELINE) == "2\n"


STORED_IN_A_LOOP = """
  %table = memref.alloca() : memref<2xmemref<i32>>
  affine.for %i = 0 to 2 {
    %k = arith.index_cast %i : index to i32
    %a = new %k
    affine.store %a, %table[%i] : memref<2xmemref<i32>>
  }
  %first = affine.load %table[0] : memref<2xmemref<i32>>
  show %first"""


@pytest.mark.parametrize(
    "passes", [PIPELINE, "buffer-deallocation", "buffer-loop-hoisting", "promote-buffers-to-stack"]
)
def test_a_stored_buffer_outlives_its_block(passes):
    assert run_counted(program(STORED_IN_A_LOOP), passes) == ("0\n", 2)


STORED = """
  %table = memref.alloca() : memref<memref<i32>>
  %a = new %one
  memref.store %a, %table[] : memref<memref<i32>>
  %loaded = memref.load %table[] : memref<memref<i32>>
  show %loaded"""


def test_a_stored_buffer_ends_with_its_table():
    assert_frees_everything(program(STORED), PIPELINE)


def test_a_stored_buffer_is_not_freed_early():
    body = STORED + "\n memref.dealloc %a : T"
    assert_frees_everything(program(body), "optimize-allocation-liveness")


def test_a_dealloc_leaves_the_loop_with_its_buffer():
    body = "affine.for %i = 0 to 2 { %a = new %one\n show %a\n memref.dealloc %a : T }"
    assert_frees_everything(program(body), "buffer-loop-hoisting")


def test_a_freed_buffer_is_not_hoisted_from_its_branch():
    body = """
      %r = scf.if %yes -> T { %a = new %one
        scf.yield %a : T
      } else { %b = new %two
        scf.yield %b : T }
      show %r
      memref.dealloc %r : T"""
    assert_frees_everything(program(body), "buffer-hoisting")
    assert_frees_everything(program(body), "promote-buffers-to-stack")
    assert_frees_everything(program(body), "buffer-deallocation")


def test_a_buffer_is_not_hoisted_from_a_loop_of_branches():
    body = """
      %start = new %two
      cf.br ^head(%start, %yes, %one : T, i1, i32)
    ^head(%old: T, %again: i1, %k: i32):
      cf.br ^body
    ^body:
      %a = new %k
      show %old
      %no = arith.constant false
      cf.cond_br %again, ^head(%a, %no, %two : T, i1, i32), ^end
    ^end:"""
    assert run_counted(program(body), "buffer-hoisting")[0] == "2\n1\n"


def test_a_merged_buffer_is_not_copied_if_it_is_written():
    body = """
      %a = new %one
      %r = scf.if %yes -> T { scf.yield %a : T } else { %b = new %two
        scf.yield %b : T }
      set %r %two
      show %a"""
    assert assert_frees_everything(program(body), "buffer-deallocation") == "2\n"


def test_an_initial_buffer_is_not_copied_if_the_loop_writes_it():
    body = """
      %a = new %one
      %r = affine.for %i = 0 to 1 iter_args(%old = %a) -> T {
        set %a %two
        show %old
        %b = new %one
        affine.yield %b : T
      }"""
    assert assert_frees_everything(program(body), "buffer-deallocation") == "2\n"


def test_a_buffer_is_passed_to_a_block_and_used_later():
    body = """
      %a = new %one
      cf.cond_br %yes, ^next(%a : T), ^end
    ^next(%b: T):
      show %b
      cf.br ^end
    ^end:
      vector.print %two : i32
      show %a"""
    for passes in PIPELINE, "buffer-deallocation":
        assert assert_frees_everything(program(body), passes) == "1\n2\n1\n"


def test_one_allocation_is_returned_twice():
    functions = """func.func private @both(%k: i32) -> (T, T) { %a = new %k
      return %a, %a : T, T }"""
    body = "%x, %y = call @both(%two) : (i32) -> (T, T)\n show %x\n show %y"
    passes = "buffer-results-to-out-params{hoist-static-allocs}," + PIPELINE
    assert assert_frees_everything(program(body, functions), passes) == "2\n2\n"


def test_either_of_two_allocations_is_returned():
    functions = """func.func private @either(%c: i1, %j: i32, %k: i32) -> T {
      %a = new %j
      %b = new %k
      cf.cond_br %c, ^first, ^second
    ^first:
      return %a : T
    ^second:
      return %b : T }"""
    body = "%r = call @either(%yes, %one, %two) : (i1, i32, i32) -> T\n show %r"
    passes = "buffer-results-to-out-params{hoist-static-allocs}," + PIPELINE
    assert assert_frees_everything(program(body, functions), passes) == "1\n"
