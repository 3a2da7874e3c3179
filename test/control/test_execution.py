"""Programs print the same before and after the passes on control flow."""

import pytest
from support.control_programs import control_program
from support.execution import assert_same_output, run_main

PIPELINES = [
    "canonicalize",
    "canonicalize{region-simplify=aggressive top-down=false}",
    "convert-scf-to-cf,canonicalize{region-simplify=aggressive},cse",
    "cse,loop-invariant-code-motion,cse",
    "inline{default-pipeline=},sccp",
    "symbol-privatize{exclude=main},sccp,inline,symbol-dce",
    "scf-forall-to-for,strip-debuginfo",
    "scf-forall-to-parallel,scf-parallel-loop-tiling{parallel-loop-tile-sizes=2}",
]


@pytest.mark.parametrize("passes", PIPELINES)
def test_random_programs(passes):
    first = 5 * PIPELINES.index(passes)
    for seed in range(first, first + 5):
        assert_same_output(control_program(seed), passes)


def test_lowered_control_flow_computes_known_values():
    """The other tests lower both sides alike, so they could not see a fault in the lowering."""
    program = """
    func.func @main() {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c10 = arith.constant 10 : index
      %fibonacci:2 = scf.for %i = %c0 to %c10 step %c1 iter_args(%a = %c0, %b = %c1) -> (index, index) {
        %sum = arith.addi %a, %b : index
        scf.yield %b, %sum : index, index
      }
      vector.print %fibonacci#0 : index
      %power = scf.while (%a = %c1) : (index) -> index {
        %small = arith.cmpi slt, %a, %fibonacci#0 : index
        scf.condition(%small) %a : index
      } do {
      ^bb0(%a: index):
        %twice = arith.muli %a, %c2 : index
        scf.yield %twice : index
      }
      vector.print %power : index
      %total = scf.parallel (%i, %j) = (%c1, %c0) to (%c10, %c2) step (%c2, %c1) init (%c1) -> index {
        scf.reduce(%i : index) {
        ^bb0(%x: index, %y: index):
          %sum = arith.addi %x, %y : index
          scf.reduce.return %sum : index
        }
      }
      vector.print %total : index
      %large = arith.constant 4294967296 : index
      %chosen = scf.index_switch %large -> index
      case 0 { scf.yield %c1 : index }
      default { scf.yield %c2 : index }
      vector.print %chosen : index
      return
    }"""
    assert run_main(program).split() == ["55", "64", "51", "2"]


@pytest.mark.parametrize("option", ["", "no-min-max-bounds"])
@pytest.mark.parametrize(("lower", "upper", "step"), [(0, 7, 1), (0, 14, 3), (-5, 2, 1), (4, 1, 1)])
def test_tiling_visits_each_index_once(lower, upper, step, option):
    program = f"""
    func.func @main() {{
      %lower = arith.constant {lower} : index
      %upper = arith.constant {upper} : index
      %step = arith.constant {step} : index
      scf.parallel (%i) = (%lower) to (%upper) step (%step) {{
        %signed = arith.index_cast %i : index to i32
        vector.print %signed : i32
      }}
      return
    }}"""
    printed = run_main(program, f"scf-parallel-loop-tiling{{parallel-loop-tile-sizes=4 {option}}}")
    assert list(map(int, printed.split())) == list(range(lower, upper, step))


def test_guard_moved_into_a_while_body_keeps_its_values():
    program = """
    func.func @main() {
      %c1 = arith.constant 1 : i32
      %c3 = arith.constant 3 : i32
      %r:2 = scf.while (%a = %c1) : (i32) -> (i32, i32) {
        %more = arith.cmpi slt, %a, %c3 : i32
        %next = arith.addi %a, %c1 : i32
        %b = scf.if %more -> i32 {
          vector.print %a : i32
          %square = arith.muli %next, %next : i32
          scf.yield %square : i32
        } else {
          scf.yield %a : i32
        }
        scf.condition(%more) %b, %b : i32, i32
      } do {
      ^bb0(%b: i32, %same: i32):
        vector.print %same : i32
        scf.yield %b : i32
      }
      vector.print %r#1 : i32
      return
    }"""
    assert run_main(program, "canonicalize").split() == ["1", "4", "4"]


def test_unsigned_loop_with_a_large_step_runs():
    program = """
    func.func @main() {
      %lower = arith.constant 7 : i8
      %upper = arith.constant 9 : i8
      %step = arith.constant 200 : i8
      scf.for unsigned %i = %lower to %upper step %step : i8 { vector.print %i : i8 }
      return
    }"""
    assert assert_same_output(program, "canonicalize").split() == ["7"]


@pytest.mark.parametrize(
    ("kind", "type", "lower", "upper", "step"),
    [
        ("", "i8", 0, 127, 100),
        ("", "i8", -128, 127, 127),
        ("unsigned", "i8", 10, 255, 200),
        ("", "i32", 2**31 - 4, 2**31 - 1, 2),
    ],
)
def test_a_loop_ends_though_its_counter_would_wrap(kind, type, lower, upper, step):
    widen = "arith.extui" if kind else "arith.extsi"
    program = f"""
    func.func @main() {{
      %lower = arith.constant {lower} : {type}
      %upper = arith.constant {upper} : {type}
      %step = arith.constant {step} : {type}
      scf.for {kind} %i = %lower to %upper step %step : {type} {{
        %wide = {widen} %i : {type} to i64
        vector.print %wide : i64
      }}
      return
    }}"""
    assert list(map(int, run_main(program).split())) == list(range(lower, upper, step))
