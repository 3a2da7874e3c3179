"""Stack buffers stay apart, and are given back, after the passes that move them."""

import pytest
from support.execution import assert_same_output

USE = """
  %m = memref.alloca() : memref<4096xindex>
  %at = arith.constant 7 : index
  memref.store %i, %m[%at] : memref<4096xindex>
  %x = memref.load %m[%at] : memref<4096xindex>
  %last = arith.constant 99999 : index
  %is_last = arith.cmpi eq, %x, %last : index
  scf.if %is_last { vector.print %x : index }
"""


def in_long_loop(body):
    return f"""
    func.func private @step(%i: index) {{ {USE} return }}
    func.func @main() {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = arith.constant 100000 : index
      scf.for %i = %c0 to %n step %c1 {{ {body} }}
      return
    }}"""


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        (f"memref.alloca_scope {{ {USE} }}", "canonicalize"),
        (
            f"%c = arith.cmpi ne, %i, %c1 : index scf.if %c {{ memref.alloca_scope {{ {USE} }} }}",
            "canonicalize",
        ),
        ("func.call @step(%i) : (index) -> ()", "inline"),
    ],
    ids=["scope", "scope in a branch", "call"],
)
def test_a_long_loop_does_not_overflow(body, passes):
    assert assert_same_output(in_long_loop(body), passes) == "99999\n"


def test_the_buffers_of_two_iterations_stay_apart():
    program = """
    func.func @count(%c: i1) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %first = memref.alloca() : memref<index>
      memref.store %c0, %first[] : memref<index>
      scf.if %c {
        memref.alloca_scope {
          scf.while (%old = %first) : (memref<index>) -> memref<index> {
            %i = memref.load %old[] : memref<index>
            %next = arith.addi %i, %c1 : index
            %new = memref.alloca() : memref<index>
            memref.store %next, %new[] : memref<index>
            %again = memref.load %old[] : memref<index>
            vector.print %again : index
            %more = arith.cmpi eq, %i, %c0 : index
            scf.condition(%more) %new : memref<index>
          } do {
          ^bb0(%m: memref<index>):
            scf.yield %m : memref<index>
          }
        }
      }
      return
    }
    func.func @main() {
      %true = arith.constant true
      call @count(%true) : (i1) -> ()
      return
    }"""
    assert assert_same_output(program, "canonicalize").split() == ["0", "1"]
