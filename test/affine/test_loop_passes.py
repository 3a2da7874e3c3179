"""Each loop pass keeps what a kernel computes, on the kernels where that is easy to get wrong."""

import pytest
from support.execution import assert_same_output

from pyopt.ir import Source
from pyopt.parser.file import parse_source
from pyopt.passes.manager import run_passes
from pyopt.printer.file import print_op

ROW, GRID = "memref<16xi32>", "memref<8x8xi32>"

FIBONACCI = """
  %r:3 = affine.for %i = 0 to 11 iter_args(%p = %k, %q = %k, %last = %n) -> (i32, i32, index) {
    %s = arith.addi %p, %q : i32
    vector.print %last : index
    affine.yield %q, %s, %i : i32, i32, index
  }
  vector.print %r#0 : i32
  vector.print %r#2 : index
"""
ANY_RANGE = f"""
  affine.for %i = %m to %n {{
    %x = affine.load %a[%i + 8] : {ROW}
    %y = arith.divsi %k, %x : i32
    %z = arith.addi %x, %y : i32
    affine.store %z, %a[%i + 8] : {ROW}
  }}
"""
TOTAL = f"""
  %r = affine.for %i = 0 to 7 iter_args(%s = %k) -> i32 {{
    %row = affine.for %j = 0 to %n iter_args(%t = %s) -> i32 {{
      %x = affine.load %g[%i, %j] : {GRID}
      %u = arith.addi %t, %x : i32
      affine.yield %u : i32
    }}
    affine.yield %row : i32
  }}
  vector.print %r : i32
"""
HORNER = f"""
  %r = affine.for %i = 0 to 7 iter_args(%s = %k) -> i32 {{
    %row = affine.for %j = 0 to %n iter_args(%t = %k) -> i32 {{
      %x = affine.load %g[%i, %j] : {GRID}
      %u = arith.xori %t, %x : i32
      affine.yield %u : i32
    }}
    %scaled = arith.muli %s, %k : i32
    %next = arith.addi %scaled, %row : i32
    affine.yield %next : i32
  }}
  vector.print %r : i32
"""
FLOAT_SUM = f"""
  %r = affine.for %i = 0 to 16 iter_args(%s = %big) -> f32 {{
    %x = affine.load %a[%i] : {ROW}
    %f = arith.sitofp %x : i32 to f32
    %t = arith.addf %s, %f : f32
    affine.yield %t : f32
  }}
  %bits = arith.bitcast %r : f32 to i32
  vector.print %bits : i32
"""
RECTANGLE = f"""
  affine.for %i = 0 to %n {{
    affine.for %j = 0 to %m {{
      %x = affine.load %g[%i, %j] : {GRID}
      %y = affine.load %a[5] : {ROW}
      %z = arith.muli %x, %y : i32
      affine.store %z, %g[%i, %j] : {GRID}
    }}
  }}
"""
STRIDED = """
  %c2 = arith.constant 2 : index
  scf.for %i = %m to %n step %c2 {
    scf.for %j = %c2 to %n step %c2 {
      vector.print %i : index
      vector.print %j : index
    }
  }
"""
INVARIANT = f"""
  affine.for %i = 0 to %n {{
    %d = arith.index_cast %n : index to i32
    %q = arith.divsi %k, %d : i32
    affine.store %q, %a[3] : {ROW}
  }}
"""
RELOADS = f"""
  affine.for %i = 0 to %n {{
    affine.store %k, %a[%i] : {ROW}
    %x = affine.load %a[%i + 1] : {ROW}
    affine.store %x, %a[2] : {ROW}
    %y = affine.load %a[%i] : {ROW}
    %z = affine.load %g[%i, 0] : {GRID}
    %w = affine.load %g[%i, 0] : {GRID}
    %s = arith.addi %z, %w : i32
    affine.store %y, %g[%i, 1] : {GRID}
    affine.store %s, %g[%i, 2] : {GRID}
  }}
"""
WRAPPING_BOUND = """
  affine.for %i = 4 to 9 {
    affine.for %j = max affine_map<(i) -> (i ceildiv 2, i mod 8)>(%i) to 5 {
      %twice = affine.apply affine_map<(j) -> (j * 3 - (j + 1))>(%j)
      vector.print %twice : index
    }
  }
"""


def program(kernel):
    """Runs the kernel with ranges that are ragged, empty and negative, and prints the buffers."""
    signature = f"({ROW}, {GRID}, i32, index, index, f32) -> ()"
    calls = "\n".join(
        f"""%n{k} = arith.constant {n} : index
        %m{k} = arith.constant {m} : index
        func.call @kernel(%a, %g, %k, %n{k}, %m{k}, %big) : {signature}"""
        for k, (n, m) in enumerate([(7, 2), (5, 6), (0, 0), (-2, -1)])
    )
    return f"""
    func.func @kernel(%a: {ROW}, %g: {GRID}, %k: i32, %n: index, %m: index, %big: f32) {{
      {kernel}
      return
    }}
    memref.global "private" @a : {ROW} = dense<{list(range(1, 17))}>
    memref.global "private" @g : {GRID} = dense<{[list(range(n, n + 8)) for n in range(8)]}>
    func.func private @printMemrefI32(memref<*xi32>)
    func.func @main() {{
      %a = memref.get_global @a : {ROW}
      %g = memref.get_global @g : {GRID}
      %k = arith.constant 100 : i32
      %big = arith.constant 1.0e8 : f32
      {calls}
      %any_a = memref.cast %a : {ROW} to memref<*xi32>
      %any_g = memref.cast %g : {GRID} to memref<*xi32>
      func.call @printMemrefI32(%any_a) : (memref<*xi32>) -> ()
      func.call @printMemrefI32(%any_g) : (memref<*xi32>) -> ()
      return
    }}"""


@pytest.mark.parametrize(
    ("kernel", "passes"),
    [
        ("FIBONACCI", "affine-loop-unroll"),
        ("FIBONACCI", "affine-loop-unroll{unroll-full}"),
        ("FIBONACCI", "affine-loop-unroll-jam{unroll-jam-factor=3}"),
        ("ANY_RANGE", "affine-loop-unroll{unroll-factor=3}"),
        ("ANY_RANGE", "affine-loop-unroll-jam{unroll-jam-factor=2}"),
        ("ANY_RANGE", "affine-loop-normalize"),
        ("ANY_RANGE", "affine-super-vectorize{virtual-vector-size=4}"),
        ("TOTAL", "affine-loop-unroll-jam{unroll-jam-factor=2}"),
        ("HORNER", "affine-loop-unroll-jam{unroll-jam-factor=3}"),
        ("HORNER", "affine-super-vectorize{virtual-vector-size=4 vectorize-reductions}"),
        ("TOTAL", "affine-parallelize{parallel-reductions}"),
        ("RECTANGLE", "affine-loop-coalescing"),
        ("RECTANGLE", "affine-parallelize,affine-loop-normalize"),
        ("RECTANGLE", "affine-loop-invariant-code-motion"),
        ("RECTANGLE", "affine-super-vectorize{virtual-vector-size=2,4}"),
        ("STRIDED", "affine-loop-coalescing"),
        ("INVARIANT", "affine-loop-invariant-code-motion"),
        ("RELOADS", "affine-scalrep"),
        ("WRAPPING_BOUND", "canonicalize"),
        ("WRAPPING_BOUND", "affine-simplify-structures"),
        ("FLOAT_SUM", "affine-loop-unroll-jam"),
    ],
)
def test_changes_the_kernel_but_not_its_output(kernel, passes):
    text = program(globals()[kernel])
    module = parse_source(Source("<test>", text))
    function = module.regions[0].entry.ops[0]
    before = print_op(function)
    run_passes(module, passes)
    assert print_op(function) != before
    assert_same_output(text, passes)
