"""The answers that need no isl are those that isl gives."""

import random
import subprocess
import sys

from pyopt.analysis import solver
from pyopt.analysis.conditions import all_of, any_of, at_least, equal
from pyopt.analysis.projection import has_solution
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


def test_images_are_covered_where_isl_says_so(monkeypatch):
    rng = random.Random(1)

    def image(most):
        return random_condition(rng, most), (random_expr(rng),)

    questions = [(image(4), tuple(image(2) for _ in range(rng.randint(0, 2)))) for _ in range(400)]
    answers = [solver.is_covered.__wrapped__(*question) for question in questions]
    monkeypatch.setattr(solver, "has_solution", lambda condition: None)
    assert answers == [solver.is_covered.__wrapped__(*question) for question in questions]
    assert 40 < sum(answers) < 360


def test_plain_loops_do_not_load_isl():
    script = """
import pyopt, sys
module = pyopt.parse('''func.func @sums(%m: memref<?xf32>, %n: index) {
  affine.for %i = 1 to %n {
    %x = affine.load %m[%i - 1] : memref<?xf32>
    affine.store %x, %m[%i] : memref<?xf32>
  }
  return
}''')
module.run("affine-parallelize,affine-data-copy-generate")
assert "affine.parallel" not in str(module) and "islpy._isl" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
