import math
import random
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyopt.ir import (
    AffineMap,
    Block,
    DenseAttr,
    Dominance,
    FloatAttr,
    IntegerType,
    Region,
    Source,
    StringAttr,
    TensorType,
    affine_constant,
    affine_dim,
    affine_symbol,
)
from pyopt.ir.attribute import from_bytes
from pyopt.ir.floats import FORMATS
from pyopt.ir.symbols import replace_symbol_uses
from pyopt.ir.types import FLOAT_TYPES
from pyopt.parser.file import parse_attribute, parse_source
from pyopt.printer.file import print_op
from pyopt.spec.builder import Builder
from pyopt.spec.op import unregistered_op

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize("name", FLOAT_TYPES)
def test_floats_read_back_to_the_same_bits(name):
    type = FLOAT_TYPES[name]
    rng = random.Random(name)
    for _ in range(200):
        attr = FloatAttr.from_bits(rng.getrandbits(type.width), type)
        assert parse_attribute(str(attr)) is attr
        if type.width > 64:  # those that an f64 holds are written in decimal
            attr = FloatAttr.get(rng.random(), type)
            assert "." in str(attr)
            assert parse_attribute(str(attr)) is attr


@seeded
@given(st.floats(allow_nan=False), st.sampled_from([("f16", "e"), ("f32", "f")]))
def test_rounding_agrees_with_struct(value, formats):
    name, code = formats
    try:
        packed = struct.pack("<" + code, value)
    except OverflowError:
        packed = struct.pack("<" + code, math.copysign(math.inf, value))
    assert FORMATS[name].encode(value) == int.from_bytes(packed, "little")


@pytest.mark.parametrize(
    ("literal", "printed"),
    [
        ("0.5 : f32", "5.000000e-01 : f32"),
        ("0.7 : f32", "0.699999988 : f32"),
        ("1234567.0 : f32", "0x4996B438 : f32"),
        ("1.0e-7 : f64", "9.9999999999999995E-8 : f64"),
        ("1.0e39 : f32", "0x7F800000 : f32"),
        ("0x1 : f80", "0x1 : f80"),
        ("0.1 : f80", "0.100000000000000005551 : f80"),
    ],
)
def test_float_spelling(literal, printed):
    assert str(parse_attribute(literal)) == printed


@seeded
@given(st.binary())
def test_any_bytes_survive_as_a_string(data):
    attr = StringAttr.get(from_bytes(data))
    assert parse_attribute(str(attr)) is attr


@seeded
@given(
    st.integers(1, 130), st.lists(st.integers(), min_size=1, max_size=8), st.sampled_from([1, 120])
)
def test_dense_integers_survive_in_decimal_and_hexadecimal(width, numbers, repeats):
    values = numbers * repeats
    attr = DenseAttr.from_scalars(TensorType.get([len(values)], IntegerType.get(width)), values)
    assert parse_attribute(str(attr)) is attr
    assert [n % 2**width for n in attr.integers()] == [n % 2**width for n in values]


def random_expression(rng, depth, inputs):
    """An affine expression, with its value by Python's own arithmetic."""
    if depth == 0:
        position = rng.randrange(3)
        constant = rng.randint(-4, 4)
        leaves = [affine_dim(0), affine_dim(1), affine_symbol(0)]
        return rng.choice(
            [(leaves[position], inputs[position]), (affine_constant(constant), constant)]
        )
    (left, x), (right, y) = (random_expression(rng, depth - 1, inputs) for _ in range(2))
    by = rng.choice([1, 2, 4, 6])
    return rng.choice(
        [
            (left + right, x + y),
            (left - right, x - y),
            (left * by, x * by),
            (left // by, x // by),
            (left % by, x % by),
            (left.ceildiv(by), -(-x // by)),
            (right + left - left // by * by, y + x % by),
        ]
    )


def test_building_an_affine_expression_keeps_its_value():
    rng = random.Random(0)
    for _ in range(500):
        inputs = [rng.randint(-20, 20) for _ in range(3)]
        expr, value = random_expression(rng, 3, inputs)
        map = AffineMap.get(2, 1, [expr])
        assert map.evaluate(inputs) == [value]
        assert parse_attribute(str(map)).evaluate(inputs) == [value]


def new_op(successors=()):
    return Builder().generic(unregistered_op("demo.op"), [], [], {}, successors=successors)


def test_op_order_survives_any_insertions():
    rng = random.Random(0)
    block, ops = Block(), []
    for _ in range(2000):
        position = rng.choice([len(ops) // 2, rng.randint(0, len(ops))])
        op = new_op()
        block.insert(op, ops[position] if position < len(ops) else None)
        ops.insert(position, op)
        other = rng.randrange(len(ops))
        assert op.is_before(ops[other]) == (position < other)


def reachable(block, avoiding):
    seen, stack = set(), [block]
    while stack:
        block = stack.pop()
        if block not in seen and block is not avoiding:
            seen.add(block)
            stack += block.successors
    return seen


def test_dominance_agrees_with_its_definition():
    rng = random.Random(0)
    for _ in range(100):
        blocks = [Block() for _ in range(8)]
        Region.of(*blocks)
        for block in blocks:
            block.insert(new_op(rng.sample(blocks[1:], rng.randint(0, 3))))
        dominance = Dominance()
        for above in blocks:
            if above is blocks[4]:  # a later tree ranks the blocks in its own way
                Dominance(post=True).block_dominates(blocks[0], above)
            for below in blocks:
                expected = below not in reachable(blocks[0], avoiding=above)
                assert dominance.block_dominates(above, below) == expected


def test_symbols_are_renamed_all_at_once():
    module = parse_source(Source("", '"demo.use"() {to = [@a, @b::@c]} : () -> ()'), True)
    replace_symbol_uses(module, {"a": "b", "b": "a"})
    assert str(module.walk()[1].attrs["to"]) == "[@b, @a::@c]"


def test_weights_are_printed_in_their_own_places():
    first, second = [f'dense<"0x{digits * 3000}"> : tensor<6000xi8>' for digits in ("0102", "0304")]
    map = "affine_map<(d0) -> (d0 + 1)>"
    text = f"func.func @f(%x: i8 {{t.map = {map}, t.w = {first}}}) {{ return {{t.w = {second}}} }}"
    printed = print_op(parse_source(Source("", text)))
    assert printed.index(first) < printed.index(second)
