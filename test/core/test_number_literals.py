"""The quick ways to read and print numbers agree with the general ones."""

import random

import pytest

from pyopt.ir import Source
from pyopt.ir.diagnostics import IRError
from pyopt.ir.floats import FORMATS, FloatFormat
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
