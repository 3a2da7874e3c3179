"""The quick proof that a buffer is filled before it is read agrees with isl's trace."""

from support.affine_programs import HELPERS, random_kernel

from pyopt.analysis import dataflow
from pyopt.analysis.accesses import Nest
from pyopt.analysis.touches import Memory
from pyopt.dialects import func, memref
from pyopt.ir import Source
from pyopt.parser.file import parse_source


def programs(text):
    function = parse_source(Source("<test>", text)).find_all(func.Func)[-1]
    nest = Nest(function.body.entry.body_ops, Memory())
    for buffer in function.body.args + [op.results[0] for op in function.find_all(memref.Alloc)]:
        accesses = [access for access in nest.accesses if access.buffer is buffer]
        if not all(a.is_write for a in accesses) and dataflow.is_traceable(accesses, nest):
            yield tuple(dataflow.events(accesses, nest.facts))


def test_what_is_filled_first_has_a_source():
    found = [p for seed in range(60) for p in programs(HELPERS + random_kernel(seed))]
    filled = [program for program in found if dataflow.is_filled_first(program)]
    assert 10 < len(filled) < len(found) - 10
    assert not any(map(dataflow._has_unsourced_read, filled))


def test_the_depth_that_a_value_stays_within():
    (program,) = programs("""
    func.func @f(%t: memref<8x8xf32>, %x: f32) {
      affine.for %i = 0 to 8 {
        affine.for %j = 0 to 8 { affine.store %x, %t[%i, %j] : memref<8x8xf32> }
        affine.for %j = 0 to 8 { %y = affine.load %t[%i, 7 - %j] : memref<8x8xf32> }
      }
      return
    }""")
    assert [dataflow.is_filled_first(program, depth) for depth in range(3)] == [True, True, False]


def test_a_value_from_an_earlier_iteration_does_not_count():
    (program,) = programs("""
    func.func @f(%t: memref<8xf32>, %x: f32) {
      affine.for %i = 0 to 8 {
        affine.store %x, %t[%i] : memref<8xf32>
        %y = affine.load %t[%i floordiv 2] : memref<8xf32>
      }
      return
    }""")
    assert not dataflow.is_filled_first(program, 1)
