"""Simplified expressions, sets and index ops keep their values."""

import itertools
import random

import pytest
from support.execution import assert_same_output
from support.index_programs import index_function, random_expr

from pyopt.analysis.elimination import are_contradictory, simplified_set
from pyopt.ir import Source
from pyopt.ir.affine_simplify import simplify_map
from pyopt.parser.parser import Parser

POINTS = list(itertools.product(range(-7, 8, 2), range(-4, 6), [1, 2, 5]))


def attribute(text):
    return Parser(Source("<test>", text), False).attribute()


def contains(tested, point):
    pairs = zip(tested.map.evaluate(point), tested.equalities, strict=True)
    return all(value == 0 if is_equality else value >= 0 for value, is_equality in pairs)


def test_simplified_maps_agree():
    rng = random.Random(0)
    changed = 0
    for _ in range(300):
        expr = random_expr(rng, ["d0", "d1", "s0"], 4, ["s0"])
        map = attribute(f"affine_map<(d0, d1)[s0] -> ({expr})>")
        simple = simplify_map(map)
        changed += simple is not map
        for point in rng.sample(POINTS, 10):
            assert simple.evaluate(point) == map.evaluate(point), (expr, point)
    assert changed > 50


@pytest.mark.parametrize(
    ("expr", "simple"),
    [
        ("d0 + (d1 - d0) * 2", "-d0 + d1 * 2"),
        ("(d0 * 2 + 4) floordiv 6", "(d0 + 2) floordiv 3"),
        ("(d0 * s0 + s0) floordiv s0", "d0 + 1"),
        ("(d0 - d0 mod s0) mod s0", "0"),
        ("(d0 - d0 mod s0) floordiv s0", "(d0 - d0 mod s0) floordiv s0"),
        # For s0 = 2 this is 1, so the halves cannot be divided one by one.
        ("(s0 floordiv 2 + (s0 * 3) floordiv 4) floordiv s0", None),
    ],
)
def test_simplified_forms(expr, simple):
    map = attribute(f"affine_map<(d0, d1)[s0] -> ({expr})>")
    assert simplify_map(map).results[0].format() == (simple or expr)


def test_simplified_sets_have_the_same_points():
    rng = random.Random(1)
    emptied = 0
    for _ in range(150):
        constraints = [
            random_expr(rng, ["d0", "d1", "s0"], 2) + rng.choice([" >= 0", " >= 0", " == 0"])
            for _ in range(rng.randint(1, 4))
        ]
        tested = attribute(f"affine_set<(d0, d1)[s0] : ({', '.join(constraints)})>")
        simple = simplified_set(tested)
        emptied += simple.map.single_constant == 1
        for point in POINTS[::3]:
            assert contains(simple, point) == contains(tested, point), (constraints, point)
    assert emptied > 10


def test_contradictions_count_only_integers():
    between = attribute("affine_map<(x, y) -> (x * 4 - 1, 3 - x * 4, y)>").results
    assert are_contradictory(between)
    assert not are_contradictory(between[1:])


@pytest.mark.parametrize("passes", ["canonicalize", "affine-expand-index-ops"])
def test_index_ops_keep_their_values(passes):
    seeds = range(60)
    types = "(index, index, index, index)"
    calls = []
    for seed, arguments in itertools.product(seeds, ["%a, %b, %c, %c", "%b, %c, %a, %c"]):
        result = f"%r{len(calls)}"
        prints = [f"vector.print {result}#{position} : index" for position in range(4)]
        calls.append(f"{result}:4 = call @f{seed}({arguments}) : {types} -> {types}")
        calls += prints
    body = "\n".join(calls)
    main = f"""
    func.func @main() {{
      %a = arith.constant 37 : index
      %b = arith.constant -11 : index
      %c = arith.constant 5 : index
      {body}
      return
    }}"""
    assert_same_output("".join(map(index_function, seeds)) + main, passes)
