"""The answers that need no isl are those that isl gives."""

import random
import subprocess
import sys

import pytest

from pyopt.analysis import solver
from pyopt.analysis.conditions import all_of, any_of, at_least, equal, in_range
from pyopt.analysis.points import all_points, first_point
from pyopt.analysis.projection import has_solution
from pyopt.analysis.refutation import is_refuted
from pyopt.ir import affine_constant, affine_dim, affine_symbol

VARIABLES = [affine_dim(0), affine_dim(1), affine_dim(2), affine_symbol(0), affine_symbol(1)]


def random_expr(rng):
    expr = affine_constant(rng.randint(-4, 4))
    for variable in rng.sample(VARIABLES, rng.randint(1, 2)):
        expr = expr + variable * rng.choice([1, 1, 1, -1, -1, -1, 2, -2, 3])
    return rng.choice([expr] * 10 + [expr // 3, expr % 2])


def random_condition(rng, most):
    def comparison():
        return rng.choice([at_least, at_least, at_least, equal])(random_expr(rng), 0)

    parts = [comparison() for _ in range(rng.randint(1, most))]
    return all_of([*parts, any_of([comparison() for _ in range(rng.randint(1, 2))])])


def test_solutions_exist_where_isl_finds_them():
    rng = random.Random(0)
    answers = {c: has_solution(c) for c in [random_condition(rng, 9) for _ in range(600)]}
    for condition, answer in answers.items():
        assert answer in (None, solver._ask_isl(condition))
        assert solver.is_satisfiable(condition) is solver._ask_isl(condition)
    assert min(list(answers.values()).count(truth) for truth in (True, False)) > 100


def digits(number, sizes):
    """As a reshape spells them, each from the remainder of the one before."""
    found = []
    for size in sizes:
        found.append(number // size)
        number = number % size
    return [*found, number]


def test_numbers_with_the_same_digits_are_equal():
    x, y = VARIABLES[:2]
    one, other = digits(x, [700, 140, 20, 5]), digits(y, [700, 140, 20, 5])
    assert is_refuted(all_of([*map(equal, one, other), at_least(x, y + 1)]))
    assert not is_refuted(all_of([*map(equal, one[1:], other[1:]), at_least(x, y + 1)]))


def test_what_is_refuted_has_no_solution():
    rng = random.Random(3)

    def nested(depth):
        if not depth:
            return random_expr(rng)
        inner, by = nested(depth - 1) * rng.choice([1, 1, -1, 2, 6]), rng.choice([2, 3, 4, 6, 12])
        return rng.choice([inner // by, inner % by, inner.ceildiv(by)]) + rng.randint(-2, 2)

    def comparisons():
        expr = nested(rng.randint(0, 2))
        return rng.choice(
            [[at_least(expr, 0)], [equal(expr, 0)], [at_least(expr, 0), at_least(-expr, 0)]]
        )

    conditions = [in_box(all_of(comparisons() + comparisons()), 4) for _ in range(300)]
    refuted = [condition for condition in conditions if is_refuted(condition)]
    assert len(refuted) > 60
    assert all(first_point(condition, ()) == [] for condition in refuted)


def in_box(condition, size):
    low, high = [affine_constant(-size // 2)], [affine_constant(size // 2)]
    return all_of([condition, *[in_range(variable, low, high, 1) for variable in VARIABLES]])


def test_the_points_of_short_loops_are_all_listed():
    rng = random.Random(2)
    counts = []
    for _ in range(60):
        condition = in_box(random_condition(rng, 3), 4)
        points = all_points(condition, VARIABLES)
        counts.append(solver._solutions(condition, ()).count_val().get_num_si())
        assert len(set(points)) == len(points) == counts[-1]
        assert first_point(condition, VARIABLES) == points[:1]
        for point in points[::40]:
            assert solver._ask_isl(all_of([condition, *map(equal, VARIABLES, point)]))
    assert 0 in counts and max(counts) > 100


def test_long_and_endless_loops_are_not_visited():
    assert all_points(in_box(all_of([]), 1 << 40), ()) is None
    assert first_point(at_least(VARIABLES[0], 0), ()) is None


@pytest.mark.parametrize("is_short", [False, True])
def test_images_are_covered_where_isl_says_so(monkeypatch, is_short):
    rng = random.Random(1)

    def image(most):
        condition = random_condition(rng, most)
        return in_box(condition, 2) if is_short else condition, (random_expr(rng),)

    questions = [(image(4), tuple(image(2) for _ in range(rng.randint(0, 2)))) for _ in range(400)]
    answers = [solver.is_covered.__wrapped__(*question) for question in questions]
    monkeypatch.setattr(solver, "has_solution", lambda condition: None)
    assert answers == [solver.is_covered.__wrapped__(*question) for question in questions]
    monkeypatch.setattr(solver, "all_points", lambda condition, exprs: None)
    assert answers == [solver.is_covered.__wrapped__(*question) for question in questions]
    assert 40 < sum(answers) < 360


def test_plain_or_short_loops_do_not_load_isl():
    script = """
import pyopt, sys
module = pyopt.parse('''func.func @sums(%m: memref<?xf32>, %n: index) {
  affine.for %i = 1 to %n {
    %x = affine.load %m[%i - 1] : memref<?xf32>
    affine.store %x, %m[%i] : memref<?xf32>
  }
  return
}
func.func @short(%m: memref<8x8xf32>, %t: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 6 step 2 {
      affine.store %x, %t[(%i * 3 + %j) mod 4] : memref<8xf32>
      %y = affine.load %t[%j floordiv 3] : memref<8xf32>
      affine.store %y, %m[%i mod 3, %j mod 4] : memref<8x8xf32>
    }
  }
  return
}''')
module.run("affine-loop-tile{tile-size=2},affine-parallelize,affine-data-copy-generate")
assert "affine.parallel" not in str(module) and "islpy._isl" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
