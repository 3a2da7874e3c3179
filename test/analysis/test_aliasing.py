"""Each value under test has a `tag` attribute on its op, or is an argument."""

import pytest

from pyopt.analysis.aliasing import Aliases
from pyopt.ir import Source
from pyopt.parser.file import parse_source
from pyopt.spec.verifier import verify

PROGRAM = """
memref.global @table : memref<4xi32>
memref.global @other : memref<4xi32>
func.func private @outside(memref<4xi32>) -> memref<4xi32>
func.func private @make() -> memref<4xi32> {
  %new = memref.alloc() : memref<4xi32>
  return %new : memref<4xi32>
}
func.func private @pass_on(%m: memref<4xi32>) -> memref<4xi32> {
  return %m : memref<4xi32>
}
func.func @f(%a: memref<4xi32>, %b: memref<4xi32>, %box: memref<memref<4xi32>>, %test: i1) {
  %0 = memref.alloc() {tag = "kept"} : memref<4xi32>
  %1 = memref.alloc() {tag = "passed"} : memref<4xi32>
  %2 = memref.alloc() {tag = "stored"} : memref<4xi32>
  %3 = memref.alloc() {tag = "swapped"} : memref<4xi32>
  %4 = memref.cast %0 {tag = "cast"} : memref<4xi32> to memref<?xi32>
  %5 = memref.subview %4[1] [2] [1] {tag = "view"}
      : memref<?xi32> to memref<2xi32, strided<[1], offset: 1>>
  %6 = arith.select %test, %0, %a {tag = "select"} : memref<4xi32>
  %7 = call @outside(%1) {tag = "returned"} : (memref<4xi32>) -> memref<4xi32>
  memref.store %2, %box[] : memref<memref<4xi32>>
  %8 = memref.load %box[] {tag = "loaded"} : memref<memref<4xi32>>
  %9 = memref.get_global @table : memref<4xi32> {tag = "table"}
  %10 = memref.get_global @table : memref<4xi32> {tag = "table again"}
  %11 = memref.get_global @other : memref<4xi32> {tag = "other"}
  %12:2 = affine.for %i = 0 to 3 iter_args(%x = %0, %y = %3) -> (memref<4xi32>, memref<4xi32>) {
    affine.yield %y, %x : memref<4xi32>, memref<4xi32>
  } {tag = "loop"}
  %13 = call @make() {tag = "made"} : () -> memref<4xi32>
  %14 = call @pass_on(%a) {tag = "passed on"} : (memref<4xi32>) -> memref<4xi32>
  cf.cond_br %test, ^end(%3 : memref<4xi32>), ^end(%b : memref<4xi32>)
^end(%joined: memref<4xi32>):
  memref.dealloc %0 : memref<4xi32>
  return
}
"""


@pytest.fixture(scope="module")
def values():
    module = parse_source(Source("test", PROGRAM))
    verify(module)
    function = module.regions[0].entry.last_op
    tagged = {op.attrs["tag"].value: op.results[0] for op in function.walk() if "tag" in op.attrs}
    a, b, *_ = function.body.args
    return tagged | {"a": a, "b": b, "joined": function.body.blocks[1].args[0]}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("kept", "cast, view, select, loop"),
        ("swapped", "loop, joined"),
        ("passed", "returned, loaded, passed on"),
        ("made", ""),
        ("table", "table again, a, b, select, joined, returned, loaded, passed on"),
        ("b", "joined, table, table again, other, returned, loaded, passed on"),
    ],
)
def test_what_may_alias(values, name, expected):
    aliases = Aliases(distinct_arguments=True)
    found = {other for other in values if aliases.may_alias(values[name], values[other])}
    assert found == {name, *filter(None, expected.split(", "))}


def test_arguments_may_alias_by_default(values):
    assert Aliases().may_alias(values["a"], values["b"])


def test_only_allocations_that_stay_in_the_function_are_local(values):
    local = {name for name, value in values.items() if Aliases().is_local(value)}
    assert local == {"kept", "swapped", "cast", "view", "loop", "made"}
