"""The quick ways to read and print numbers agree with the general ones."""

import random

import pytest

from pyopt.ir import Source
from pyopt.ir.diagnostics import IRError
from pyopt.ir.floats import FORMATS, FloatFormat, _product_length
from pyopt.parser.file import parse_source
from pyopt.printer.file import print_op

WORDS = "0 7 -3 200 -129 1.5 -0.0 2. 1.e3 1.0e-2 1.0E+40 0x10 1.0e 1e3 - --1 true".split()


def outcome(row, type):
    text = f'"t.op"() {{a = dense<[{row}]> : {type}}} : () -> ()'
    try:
        return print_op(parse_source(Source("<test>", text), True))
    except IRError as error:
        return [(str(each.location), each.message) for each in error.diagnostics]


@pytest.mark.parametrize("element", ["i8", "ui8", "f32", "f16", "complex<f32>"])
def test_a_row_reads_the_same_however_it_is_spaced(element):
    rng = random.Random(0)
    for _ in range(300):
        words = rng.choices(rng.choice([WORDS, WORDS[:5], WORDS[5:11]]), k=rng.randint(1, 3))
        type = f"tensor<{rng.choice([len(words)] * 5 + [2])}x{element}>"
        assert outcome(", ".join(words), type) == outcome(",\t".join(words), type)


def test_a_row_has_its_values():
    assert "dense<[1.500000e+00, -2.000000e+03]>" in outcome("1.5, -2.e3", "tensor<2xf32>")


def test_f32_is_rounded_and_spelled_as_any_format_is():
    quick, general = FORMATS["f32"], FloatFormat("general", 8, 23, 127)
    rng = random.Random(0)
    for _ in range(5000):
        value = float(f"{rng.randint(-999999, 999999)}e{rng.randint(-52, 34)}")
        assert quick.encode(value) == general.encode(value)
        for bits in quick.encode(value), rng.getrandbits(32):
            assert quick.spell(bits) == general.spell(bits)


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_rows_of_floats_round_as_single_ones_do(element):
    rng = random.Random(0)
    for _ in range(200):
        powers = rng.choices([-400, -320, -46, -45, -39, 0, 38, 39, 308, 400], k=4)
        words = [f"{rng.uniform(-4, 4):.17f}e{power}" for power in powers]
        rows, type = "[{}, {}], [{}, {}]".format(*words), f"tensor<2x2x{element}>"
        assert outcome(rows, type) == outcome(rows.replace(", ", ",\t"), type)


def test_the_length_of_a_product_is_exact_beside_a_power_of_two():
    for fives in range(0, 1075, 7):
        edge = (1 << ((5**fives).bit_length() + 51)) // 5**fives
        for number in 1, 3, edge - 1, edge, edge + 1:
            assert _product_length(number, fives) == (number * 5**fives).bit_length()
