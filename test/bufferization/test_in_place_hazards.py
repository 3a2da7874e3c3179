"""Programs that go wrong if one more operand is taken in place."""

import pytest
from support.execution import run_main

T = "tensor<4xi32>"
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops %s}"
PRELUDE = """
func.func private @show(%t: T) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %zero : T, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
"""
VALUES = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  %ones = tensor.splat %one : T
"""


def program(body, callees=""):
    text = f"{PRELUDE}{callees}func.func @main() {{\n{VALUES}{body}\nreturn\n}}"
    lines = [
        f"func.call @show({line.split()[1]}) : (T) -> ()"
        if line.strip().startswith("SHOW")
        else line
        for line in text.split("\n")
    ]
    return "\n".join(lines).replace("T", T)


CASES = {
    "an affine loop reads again": (
        """affine.for %i = 0 to 2 {
          SHOW %ones
          %u = tensor.insert %nine into %ones[%i] : T
        }""",
        "",
        "1111 1111",
    ),
    "a switch yields a tensor that is read later": (
        """%r = scf.index_switch %c0 -> T default { scf.yield %ones : T }
        %u = tensor.insert %nine into %r[%c0] : T
        SHOW %ones""",
        "",
        "1111",
    ),
    "the write is in another block than the argument": (
        """cf.br ^first(%ones : T)
        ^first(%t: T):
          cf.br ^second
        ^second:
          %u = tensor.insert %nine into %t[%c0] : T
          SHOW %t""",
        "",
        "1111",
    ),
    "a loop of branches repeats a nested read": (
        """cf.br ^loop(%c0 : index)
        ^loop(%i: index):
          scf.execute_region {
            SHOW %ones
            scf.yield
          }
          %u = tensor.insert %nine into %ones[%c0] : T
          %next = arith.addi %i, %c1 : index
          %more = arith.cmpi ult, %next, %c2 : index
          cf.cond_br %more, ^loop(%next : index), ^end
        ^end:""",
        "",
        "1111 1111",
    ),
    "a callee returns a constant": (
        """%r = call @get() : () -> T
        %u = tensor.insert %nine into %r[%c0] : T
        SHOW %u""",
        "func.func private @get() -> T { %k = arith.constant dense<2> : T\n return %k : T }\n",
        "9222",
    ),
    "a recursive callee returns a constant": (
        """%true = arith.constant true
        %r = call @get(%true) : (i1) -> T
        %u = tensor.insert %nine into %r[%c0] : T
        SHOW %u""",
        """func.func private @get(%again: i1) -> T {
          %r = scf.if %again -> T {
            %false = arith.constant false
            %inner = func.call @get(%false) : (i1) -> T
            scf.yield %inner : T
          } else {
            %k = arith.constant dense<2> : T
            scf.yield %k : T
          }
          return %r : T
        }\n""",
        "9222",
    ),
    "a callee returns one buffer twice": (
        """%a, %b = call @twins(%one) : (i32) -> (T, T)
        %u = tensor.insert %nine into %a[%c0] : T
        SHOW %b""",
        "func.func private @twins(%x: i32) -> (T, T) { %t = tensor.splat %x : T\n return %t, %t : T, T }\n",
        "1111",
    ),
    "a callee returns a cast": (
        """%r = call @widen(%ones) : (T) -> tensor<?xi32>
        %u = tensor.insert %nine into %r[%c0] : tensor<?xi32>
        %v = tensor.cast %u : tensor<?xi32> to T
        %w = tensor.cast %r : tensor<?xi32> to T
        SHOW %v
        SHOW %w""",
        """func.func private @widen(%t: T) -> tensor<?xi32> {
          %r = tensor.cast %t : T to tensor<?xi32>
          return %r : tensor<?xi32>
        }\n""",
        "9111 1111",
    ),
    "a loop yields one buffer twice": (
        """%x, %y = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %ones, %b = %ones) -> (T, T) {
          %u = tensor.insert %nine into %a[%i] : T
          SHOW %b
          scf.yield %u, %u : T, T
        }
        %z = tensor.insert %one into %x[%c0] : T
        %p, %q = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %z, %b = %z) -> (T, T) {
          %new = tensor.splat %nine : T
          scf.yield %new, %new : T, T
        }
        %r = tensor.insert %one into %p[%c0] : T
        SHOW %q""",
        "",
        "1111 9111 9999",
    ),
    "each iteration updates another slice of an outer tensor": (
        """scf.for %i = %c0 to %c2 step %c1 {
          %s = tensor.extract_slice %ones[%i] [1] [1] : T to tensor<1xi32>
          %f = linalg.fill ins(%nine : i32) outs(%s : tensor<1xi32>) -> tensor<1xi32>
          %u = tensor.insert_slice %f into %ones[%i] [1] [1] : tensor<1xi32> into T
          SHOW %u
        }""",
        "",
        "9111 1911",
    ),
    "a generic writes only some elements": (
        """%half = tensor.splat %nine : tensor<2xi32>
        %u = linalg.generic {iterator_types = ["parallel"],
            indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i * 2)>]}
            ins(%half : tensor<2xi32>) outs(%ones : T) {
          ^bb0(%x: i32, %old: i32):
            linalg.yield %x : i32
        } -> T
        SHOW %u
        SHOW %ones""",
        "",
        "9191 1111",
    ),
    "a masked write keeps the other lanes": (
        """%v = vector.broadcast %nine : i32 to vector<4xi32>
        %mask = vector.create_mask %c1 : vector<4xi1>
        %u = vector.transfer_write %v, %ones[%c0], %mask : vector<4xi32>, T
        SHOW %u
        SHOW %ones""",
        "",
        "9111 1111",
    ),
    "a parallel loop swaps its outputs": (
        """%nines = tensor.splat %nine : T
        %x, %y = scf.forall (%i) in (1) shared_outs(%a = %ones, %b = %nines) -> (T, T) {
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %a into %b[0] [4] [1] : T into T
            tensor.parallel_insert_slice %b into %a[0] [4] [1] : T into T
          }
        }
        SHOW %x
        SHOW %y""",
        "",
        "9999 1111",
    ),
}


@pytest.mark.parametrize("options", ["", "analysis-heuristic=top-down"])
@pytest.mark.parametrize("name", CASES)
def test_prints_the_values_of_the_tensors(name, options):
    body, callees, rows = CASES[name]
    expected = "".join(f"( {', '.join(row)} )\n" for row in rows.split())
    assert run_main(program(body, callees), BUFFERIZE % options) == expected


@pytest.mark.parametrize(
    ("before", "after", "printed"),
    [
        ("", "", "9 9"),
        ("%old = memref.load %m[%c0] : memref<4xi32>\nvector.print %old : i32", "", "1 9 9"),
        ("memref.store %one, %m[%c0] : memref<4xi32>", "", "9 9"),
        ("", "%u = tensor.insert %one into %f[%c0] : T", "9 9"),
        ("", "memref.store %one, %m[%c0] : memref<4xi32>", "9 1"),
    ],
)
def test_a_tensor_is_computed_in_a_memref_only_if_nothing_can_tell(before, after, printed):
    body = f"""%m = memref.alloc() : memref<4xi32>
      linalg.fill ins(%one : i32) outs(%m : memref<4xi32>)
      %e = tensor.empty() : T
      %f = linalg.fill ins(%nine : i32) outs(%e : T) -> T
      {before}
      bufferization.materialize_in_destination %f in restrict writable %m : (T, memref<4xi32>) -> ()
      {after}
      {"" if "%u" in after else "%u = tensor.cast %f : T to T"}
      %x = tensor.extract %u[%c{int("%u" in after)}] : T
      %y = memref.load %m[%c0] : memref<4xi32>
      vector.print %x : i32
      vector.print %y : i32"""
    output = run_main(program(body), "eliminate-empty-tensors," + BUFFERIZE % "")
    assert output.split() == printed.split()


def test_an_affine_loop_may_pass_on_another_buffer_without_an_option():
    body = """%r = affine.for %i = 0 to 2 iter_args(%t = %ones) -> T {
        %u = tensor.insert %nine into %t[%i] : T
        SHOW %u
        affine.yield %ones : T
      }
      SHOW %r"""
    output = run_main(program(body), "one-shot-bufferize{bufferize-function-boundaries}")
    assert output == "( 9, 1, 1, 1 )\n( 1, 9, 1, 1 )\n( 1, 1, 1, 1 )\n"
