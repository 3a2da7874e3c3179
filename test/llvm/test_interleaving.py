"""Interleaved loops compute the same bits, whichever buffers overlap."""

import cProfile
import os
import pstats
import random

import numpy as np
import pytest

import pyopt

SIZE = 21
MATRIX, VECTOR = "memref<?x?xf64>", "memref<?xf64>"
STRIDED = "memref<?x?xf64, strided<[?, ?], offset: ?>>"
BUFFERS = {"%A": MATRIX, "%B": MATRIX, "%S": STRIDED, "%x": VECTOR, "%y": VECTOR}


class RandomNest:
    """Loops from 1 to %n, so that a subscript can be shifted by one either way."""

    def __init__(self, rng):
        self.rng = rng
        self.count = 0
        self.places = {}

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def subscript(self, counters):
        counter = self.rng.choice([*counters, *counters, "1"])
        return counter + self.rng.choice([""] * 8 + [" + 1", " - 1"])

    def place(self, buffer, counters):
        """Mostly where the buffer was last used, as in real kernels."""
        last = self.places.get(buffer)
        in_scope = last and all(at.split()[0] in (*counters, "1") for at in last)
        if not in_scope or self.rng.random() < 0.2:
            rank = 1 if BUFFERS[buffer] == VECTOR else 2
            self.places[buffer] = [self.subscript(counters) for _ in range(rank)]
        return f"{buffer}[{', '.join(self.places[buffer])}] : {BUFFERS[buffer]}"

    def update(self, counters):
        """Its result depends on the order in which it meets the others."""
        target, source = self.rng.choice(["%A", "%B", "%x", "%y"]), self.rng.choice([*BUFFERS])
        old, term, half, new = [self.name() for _ in range(4)]
        return f"""{old} = affine.load {self.place(target, counters)}
          {term} = affine.load {self.place(source, counters)}
          {half} = arith.mulf {old}, %half : f64
          {new} = arith.subf {term}, {half} : f64
          affine.store {new}, {self.place(target, counters)}"""

    def total(self, counters):
        total, counter, so_far, term, more = [self.name() for _ in range(5)]
        return f"""{total} = affine.for {counter} = 1 to %n iter_args({so_far} = %half) -> f64 {{
            {term} = affine.load {self.place(self.rng.choice([*BUFFERS]), [*counters, counter])}
            {more} = arith.subf {term}, {so_far} : f64
            affine.yield {more} : f64
          }}
          affine.store {total}, {self.place(self.rng.choice(["%A", "%x"]), counters)}"""

    def loop(self, counters=()):
        counters = [*counters, self.name()]
        kinds = {1: [self.loop] * 4, 2: [self.loop]}.get(len(counters), [])
        kinds += [self.update, self.update, self.total]
        body = [self.rng.choice(kinds)(counters) for _ in range(self.rng.choice([1, 1, 2, 3]))]
        return f"affine.for {counters[-1]} = 1 to %n {{\n" + "\n".join(body) + "\n}"


def interleaved_nests(rng, count):
    """Functions that the pass changes."""
    parameters = ", ".join(f"{name}: {type}" for name, type in BUFFERS.items())
    found = []
    while len(found) < count:
        text = f"""func.func @f{len(found)}({parameters}, %n: index) {{
          %half = arith.constant 0.5 : f64
          {RandomNest(rng).loop()}
          return
        }}"""
        module = pyopt.parse(text)
        module.run("lower-affine,interleave-loops")
        found += [text] * ("interleaved" in str(module))
    return found


def outcome(function, starts, n):
    """All five buffers are parts of one array."""
    memory = np.random.default_rng(0).random(5 * SIZE * SIZE)
    a, b, s, x, y = [memory[start : start + SIZE * SIZE].reshape(SIZE, SIZE) for start in starts]
    function(a, b, s.T[::-1], x[0], y[0], n)
    return memory.tobytes()


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_random_nests(seed):
    rng = random.Random(seed)
    texts = interleaved_nests(rng, 6)
    plain, fast = [pyopt.compile("\n".join(texts), opt_level=level) for level in (0, 3)]
    apart = [n * SIZE * SIZE for n in range(5)]
    for number, text in enumerate(texts):
        cases = [(apart, n) for n in (0, 2, 9, SIZE - 1)]
        for _ in range(12):
            starts, (one, other) = apart.copy(), rng.sample(range(5), 2)
            shift = rng.choice([0, 1, SIZE + 2, rng.randrange(SIZE * SIZE)])
            starts[one] = min(starts[other] + shift, apart[-1])
            cases.append((starts, SIZE - 1))
        for case in cases:
            assert outcome(fast[f"f{number}"], *case) == outcome(plain[f"f{number}"], *case), text


@pytest.mark.parametrize(("element", "dtype"), [("f32", "f4"), ("i8", "i1"), ("i64", "i8")])
@pytest.mark.parametrize("columns", [5, 67])
def test_a_product_of_static_tensors(element, dtype, columns):
    shapes = (60, 70), (70, columns), (60, columns)
    a, b, c = [f"tensor<{rows}x{length}x{element}>" for rows, length in shapes]
    module = pyopt.parse(f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %r = linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
      return %r : {c}
    }}""")
    compiled = pyopt.compile(module)
    module.run("lower-to-llvm")
    assert "f.interleaved" in str(module)
    x, y, z = [np.random.default_rng(1).integers(0, 9, shape).astype(dtype) for shape in shapes]
    assert np.array_equal(compiled.f(x, y, z.copy()), z + x @ y)


def test_many_loops_in_one_are_examined_in_linear_time():
    def calls(count):
        inner = "scf.for %k = %n to %m step %n { memref.store %k, %a[%i] : memref<?xindex> }\n"
        module = pyopt.parse(f"""func.func @f(%a: memref<?xindex>, %n: index, %m: index) {{
          scf.for %i = %n to %m step %n {{ {inner * count} }}
          return
        }}""")
        with cProfile.Profile() as profile:
            module.run("interleave-loops")
        return pstats.Stats(profile).total_calls

    calls(1)
    assert calls(400) < 2.2 * calls(200)
