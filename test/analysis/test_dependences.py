"""Dependences of small nests whose answers are known by inspection."""

import pytest

from pyopt.analysis.accesses import Nest
from pyopt.analysis.conditions import equal
from pyopt.analysis.dependences import carried_dependence
from pyopt.analysis.reordering import jam_obstacle, permutation_obstacle, reordering_obstacle
from pyopt.analysis.solver import implies
from pyopt.analysis.touches import Memory
from pyopt.dialects import affine
from pyopt.ir import Source, affine_dim
from pyopt.parser.file import parse_source

GRID = "memref<16x16xi32>"
ROW = "memref<16xi32>"


def outer_loop(body, before="", after=""):
    text = f"""func.func @f(%a: {GRID}, %b: {GRID}, %r: {ROW}, %n: index, %x: i32) {{
        {before}
        affine.for %i = 1 to 9 {{ affine.for %j = 0 to 8 {{ {body} }} }}
        return
    }} {after}"""
    return parse_source(Source("test", text)).find_all(affine.For)[1]


def update(source, target, memref="%a", type=GRID):
    load = f"%v = affine.load {memref}[{source}] : {type}"
    return f"{load}\n affine.store %v, {memref}[{target}] : {type}"


def parallel_loops(loop):
    loops = [loop, loop.body_block.first_op]
    return [carried_dependence(Nest([each], Memory())) is None for each in loops]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("%i, %j", "%i, %j", [True, True]),
        ("%i - 1, %j", "%i, %j", [False, True]),
        ("%i, %j + 1", "%i, %j", [True, False]),
        ("%i, %j + 8", "%i, %j", [True, True]),
        ("%i, %j * 2 + 1", "%i, %j * 2", [True, True]),
        ("%i, %j mod 7", "%i, %j mod 7", [True, False]),
        ("%i, %j mod 8", "%i, %j mod 8", [True, True]),
        ("%i, %j + symbol(%n)", "%i, %j + symbol(%n)", [True, True]),
        ("%i, %j + symbol(%n)", "%i, %j", [True, False]),
        ("%i, %j floordiv symbol(%n)", "%i, %j floordiv symbol(%n)", [True, False]),
        ("0, %i", "%i, %j", [True, True]),
    ],
)
def test_parallel_loops(source, target, expected):
    assert parallel_loops(outer_loop(update(source, target))) == expected


@pytest.mark.parametrize(("offset", "expected"), [(0, True), (1, False), (8, True)])
def test_a_subview_is_followed_to_its_source(offset, expected):
    type = f"memref<16x8xi32, strided<[16, 1], offset: {offset}>>"
    view = f"%w = memref.subview %a[0, {offset}] [16, 8] [1, 1] : {GRID} to {type}"
    body = f"%v = affine.load %a[%i, %j] : {GRID}\n affine.store %v, %w[%i, %j] : {type}"
    assert parallel_loops(outer_loop(body, view)) == [True, expected]


def test_a_collapsed_view_is_followed_to_its_source():
    view = f"%w = memref.collapse_shape %a [[0, 1]] : {GRID} into memref<256xi32>"
    load = f"%v = affine.load %a[%i, %j] : {GRID}\n"
    for shift, expected in (0, [True, True]), (16, [False, True]):
        store = f"affine.store %v, %w[%i * 16 + %j + {shift}] : memref<256xi32>"
        assert parallel_loops(outer_loop(load + store, view)) == expected


def test_a_broadcasting_view_is_one_element():
    type = "memref<16x16xi32, strided<[0, 1]>>"
    sizes = "offset: [0], sizes: [16, 16], strides: [0, 1]"
    view = f"%w = memref.reinterpret_cast %r to {sizes} : {ROW} to {type}"
    assert not parallel_loops(outer_loop(update("%i, %j", "%i, %j", "%w", type), view))[0]


def test_a_selected_buffer_may_be_either():
    chosen = f"%t = arith.constant true\n %w = arith.select %t, %a, %b : {GRID}"
    body = f"%v = affine.load %a[%i - 1, %j] : {GRID}\n affine.store %v, %w[%i, %j] : {GRID}"
    assert not parallel_loops(outer_loop(body, chosen))[0]


def test_vectors_overlap_by_their_width():
    for stride, expected in (1, False), (2, True):
        place = f"%a[%i, %j * {stride}] : {GRID}, vector<2xi32>"
        body = f"%v = affine.vector_load {place}\n affine.vector_store %v, {place}"
        assert parallel_loops(outer_loop(body)) == [True, expected]


def test_a_guard_narrows_the_iterations():
    store = f"affine.store %x, %r[%i] : {ROW}"
    once = f"affine.if affine_set<(d0) : (d0 == 0)>(%j) {{ {store} }}"
    otherwise = f"affine.if affine_set<(d0) : (d0 == 0)>(%j) {{}} else {{ {store} }}"
    assert parallel_loops(outer_loop(once)) == [True, True]
    assert parallel_loops(outer_loop(otherwise)) == [True, False]


def test_each_iteration_has_its_own_allocation():
    body = f"%t = memref.alloc() : {ROW}\n {update('0', '0', '%t', ROW)}\n"
    assert parallel_loops(outer_loop(f"{body} memref.dealloc %t : {ROW}")) == [True, True]


@pytest.mark.parametrize(
    ("callee", "expected"),
    [
        (f"{{ %v = affine.load %m[0] : {ROW}\n return }}", True),
        (f"{{ {update('0', '1', '%m', ROW)}\n return }}", False),
        ('{ vector.print str "hello"\n return }', False),
        (f"{{ func.call @g(%m) : ({ROW}) -> ()\n return }}", False),
        ("", False),
    ],
)
def test_a_call_does_what_its_callee_does(callee, expected):
    call = f"func.call @g(%r) : ({ROW}) -> ()"
    loop = outer_loop(call, after=f"func.func private @g(%m: {ROW}) {callee}")
    assert parallel_loops(loop) == [expected, expected]


def test_a_dependence_that_runs_back_by_several_distances():
    nest = Nest([outer_loop(update("%i - 1, %j * 2 + 1", "%i, %j"))], Memory())
    assert permutation_obstacle(nest, 2).runs_back_unevenly()


def test_a_skewed_dependence_forbids_permutation():
    nest = Nest([outer_loop(update("%i - 1, %j + 1", "%i, %j"))], Memory())
    found = permutation_obstacle(nest, 2)
    for difference, distance in zip(found._differences(), [1, -1], strict=True):
        assert implies(found.condition, equal(difference, distance))
    assert not found.runs_back_unevenly()
    assert found.describe() == "the store at 4:2 reaches the load at 3:64 at distance (1, -1)"
    i, j = affine_dim(0), affine_dim(1)
    assert reordering_obstacle(nest, 2, [j, i])
    assert reordering_obstacle(nest, 2, [i // 4, j // 4])
    assert not reordering_obstacle(nest, 2, [i // 4, j // 8])


def test_jamming_is_legal_for_groups_shorter_than_the_distance():
    nest = Nest([outer_loop(update("%i + 2, %j", "%i, %j + 1"))], Memory())
    assert not jam_obstacle(nest, affine_dim(0) // 2, lambda op: 0)
    nest = Nest([outer_loop(update("%i + 2, %j", "%i, %j - 1"))], Memory())
    assert not jam_obstacle(nest, affine_dim(0) // 4, lambda op: 0)
    nest = Nest([outer_loop(update("%i + 2, %j", "%i, %j + 1"))], Memory())
    assert jam_obstacle(nest, affine_dim(0) // 4, lambda op: 0)


@pytest.mark.parametrize(("height", "expected"), [(1, [True, True]), (2, [False, True])])
def test_an_op_on_a_whole_subview_stays_within_it(height, expected):
    type = f"memref<{height}x2xi32, strided<[16, 1], offset: ?>>"
    body = f"""%k = affine.apply affine_map<(d0) -> (d0 * 2)>(%j)
        %w = memref.subview %a[%i, %k] [{height}, 2] [1, 1] : {GRID} to {type}
        linalg.fill ins(%x : i32) outs(%w : {type})"""
    assert parallel_loops(outer_loop(body)) == expected


@pytest.mark.parametrize(("kind", "expected"), [("constant", True), ("", False)])
def test_an_argument_may_be_a_global_unless_that_is_constant(kind, expected):
    body = f"%v = affine.load %g[%j] : {ROW}\n affine.store %v, %a[%i, %j] : {GRID}"
    declared = f"memref.global {kind} @g : {ROW} = dense<1>"
    loop = outer_loop(body, f"%g = memref.get_global @g : {ROW}", declared)
    assert parallel_loops(loop) == [expected, expected]
