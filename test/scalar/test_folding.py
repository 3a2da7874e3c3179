"""Folding large constants."""

import struct

from pyopt.dialects import arith
from pyopt.dialects.arith.evaluation import evaluate
from pyopt.ir import DenseAttr, TensorType, i32
from pyopt.spec.builder import Builder

COUNT = 2500
TYPE = TensorType.get([COUNT], i32)


def constant(numbers):
    data = struct.pack(f"<{len(numbers)}i", *numbers)
    return Builder().value(arith.Constant, value=DenseAttr.from_bytes(TYPE, data))


def test_a_splat_meets_every_element():
    folded = evaluate([constant(range(COUNT)), constant([-5])], TYPE, lambda a, b: a + b)
    assert folded.integers() == list(range(-5, COUNT - 5))


def test_splats_are_computed_once():
    seen = []
    folded = evaluate([constant([7])], TYPE, lambda a: seen.append(a) or a + 1)
    assert (seen, folded.scalars()) == ([7], [8])


def test_one_undefined_element_stops_the_fold():
    assert evaluate([constant(range(COUNT))], TYPE, lambda a: None if a == 2000 else a) is None
