"""The exact arithmetic on bit patterns agrees with the processor's."""

import math
import random

import numpy as np
import pytest

from pyopt.ir import float_arithmetic
from pyopt.ir.floats import FORMATS

TYPES = {
    "f16": (np.float16, np.uint16),
    "f32": (np.float32, np.uint32),
    "f64": (np.float64, np.uint64),
}
OPERATIONS = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "remainder": np.fmod,
}


def samples(format):
    chance = random.Random(format.width)
    edges = [0, 1, format.largest(), format.infinity(), format.nan(), format.encode(1.0)]
    ordinary = [format.encode(chance.uniform(0, 8)) for _ in range(8)]
    magnitudes = edges + ordinary + [chance.getrandbits(format.width - 1) for _ in range(8)]
    return magnitudes + [bits | format.sign_bit for bits in magnitudes]


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("name", TYPES)
def test_matches_numpy(name, operation):
    format, (real, word) = FORMATS[name], TYPES[name]
    patterns = samples(format)
    values = np.array(patterns, word).view(real)
    with np.errstate(all="ignore"):
        table = OPERATIONS[operation].outer(values, values).view(word).tolist()
    for a, row in zip(patterns, table, strict=True):
        for b, expected in zip(patterns, row, strict=True):
            got = getattr(float_arithmetic, operation)(format, a, b)
            assert format.is_nan(got) if format.is_nan(expected) else got == expected, (a, b)


@pytest.mark.parametrize("name", [name for name, format in FORMATS.items() if format.width <= 8])
def test_small_formats_widen_exactly_and_never_raise(name):
    format, wide = FORMATS[name], FORMATS["f64"]
    for a in range(1 << format.width):
        if not format.is_nan(a):
            widened = float_arithmetic.convert_exactly(format, wide, a)
            assert float_arithmetic.convert_exactly(wide, format, widened) == a
        for operation in OPERATIONS:
            for b in 0, 1, format.largest(), format.sign_bit:
                result = getattr(float_arithmetic, operation)(format, a, b)
                assert result is None or 0 <= result < 1 << format.width


def test_an_inexact_conversion_is_refused():
    single, half = FORMATS["f32"], FORMATS["f16"]
    assert float_arithmetic.convert_exactly(single, half, single.encode(0.1)) is None
    assert float_arithmetic.convert_exactly(single, half, single.encode(1e6)) is None
    assert float_arithmetic.convert_exactly(single, half, single.nan() | 1) is None


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
def test_encoding_rounds_as_exact_arithmetic_does(format):
    chance = random.Random(format.width)
    halves = 2 << min(format.fraction_bits, 50)  # so that half of the values are ties
    reach = min(format.bias, 1000) + 2
    for _ in range(300):
        fraction = chance.choice([0, halves - 1, chance.randrange(halves)]) / halves
        middle = math.ldexp(1 + fraction, chance.randint(-reach, reach))
        for value in math.nextafter(middle, 0), middle, math.nextafter(middle, math.inf):
            assert format.encode(value) == format.round(False, *value.as_integer_ratio())
            assert format.encode(-value) == format.round(True, *value.as_integer_ratio())
