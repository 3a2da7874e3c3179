"""Boxes and dependences of random nests, against running through their iterations."""

import itertools
import random

import pytest

from pyopt.analysis.accesses import Nest
from pyopt.analysis.dependences import carried_dependence
from pyopt.analysis.footprints import access_box, affine_accesses, footprint_bytes, window_around
from pyopt.analysis.loop_constraints import Space
from pyopt.analysis.reordering import permutation_obstacle
from pyopt.analysis.touches import Memory
from pyopt.dialects import affine
from pyopt.ir import AffineMap, Source
from pyopt.parser.file import parse_source

SIZE = 200


def random_nest(seed):
    """The outer loop, its iterations, and the element that the load and the store touch in each."""
    choose = random.Random(seed)

    def subscript():
        a, b, c = choose.randint(-2, 3), choose.randint(-2, 3), choose.randint(50, 54)
        return f"(%i * {a} + %j * {b} + {c}) {choose.choice(['+ 0', 'floordiv 2', 'mod 5'])}"

    step, is_triangle = choose.randint(1, 2), choose.random() < 0.3
    end = "affine_map<(d0) -> (d0 + 1)>(%i)" if is_triangle else "4"
    text = f"""func.func @f(%a: memref<{SIZE}xi32>) {{
      affine.for %i = 0 to 5 step {step} {{ affine.for %j = 0 to {end} {{
        %x = affine.load %a[{subscript()}] : memref<{SIZE}xi32>
        affine.store %x, %a[{subscript()}] : memref<{SIZE}xi32>
      }} }}
      return
    }}"""
    loop = parse_source(Source("test", text)).find_all(affine.For)[1]
    points = [(i, j) for i in range(0, 5, step) for j in range(i + 1 if is_triangle else 4)]
    counters = [loop.induction_var, loop.body_block.first_op.induction_var]

    def element(access, point):
        return access.map.evaluate([point[counters.index(value)] for value in access.indices])[0]

    return loop, points, [{p: element(op, p) for p in points} for op in affine_accesses(loop)]


@pytest.mark.parametrize("seed", range(60))
def test_dependences_are_exact(seed):
    loop, points, (read, written) = random_nest(seed)
    pairs = [
        (p, q)
        for p, q in itertools.combinations(points, 2)
        if written[p] in (read[q], written[q]) or read[p] == written[q]
    ]
    assert (carried_dependence(Nest([loop], Memory())) is None) == all(
        p[0] == q[0] for p, q in pairs
    )
    is_permutable = permutation_obstacle(Nest([loop], Memory()), 2) is None
    assert is_permutable == all(p[1] <= q[1] for p, q in pairs)


@pytest.mark.parametrize("seed", range(60))
def test_a_window_holds_all_that_an_iteration_touches(seed):
    loop, points, touched = random_nest(seed)
    for access, elements in zip(affine_accesses(loop), touched, strict=True):
        box = access_box(access, Space(), [loop.induction_var])
        window = window_around(box, (SIZE,))
        offset = AffineMap.get(len(box.parameters), 0, window.offsets)
        for point in points:
            (start,) = offset.evaluate(point[: len(box.parameters)])
            assert 0 <= elements[point] - start < window.shape[0]
    everything = [element for elements in touched for element in elements.values()]
    assert footprint_bytes(loop) >= 4 * (max(everything) - min(everything) + 1)
