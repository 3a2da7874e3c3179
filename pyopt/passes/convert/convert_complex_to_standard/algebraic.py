"""Arithmetic, magnitudes and roots of z = x + yi. Steps come in mlir-opt's order."""

from collections.abc import Callable
from math import inf, nan

from pyopt.dialects import arith, complex, math
from pyopt.ir import Operation, Value
from pyopt.passes.convert.convert_complex_to_standard.parts import FORMULAS, join, split
from pyopt.transforms.complex_division import Pair
from pyopt.transforms.formula import Formula


def _part_by_part(cls: type[Operation]) -> Callable[[Formula, Value, Value], Value]:
    def formula(f: Formula, z: Value, w: Value) -> Value:
        parts = [f.apply(cls, f.b.value(p, z), f.b.value(p, w)) for p in (complex.Re, complex.Im)]
        return join(f, *parts)

    return formula


FORMULAS.add(_part_by_part(arith.AddF), complex.Add)
FORMULAS.add(_part_by_part(arith.SubF), complex.Sub)


@FORMULAS.on(complex.Mul)
def multiply(f: Formula, z: Value, w: Value) -> Value:
    """(a + bi)(c + di) = (ac - bd) + (bc + ad)i"""
    (a, b), (c, d) = split(f, z), split(f, w)
    return join(f, f.sub(f.mul(a, c), f.mul(b, d)), f.add(f.mul(b, c), f.mul(a, d)))


@FORMULAS.on(complex.Eq)
def equal(f: Formula, z: Value, w: Value) -> Value:
    (a, b), (c, d) = split(f, z), split(f, w)
    return f.both(f.equal(a, c), f.equal(b, d))


@FORMULAS.on(complex.Neq)
def unequal(f: Formula, z: Value, w: Value) -> Value:
    (a, b), (c, d) = split(f, z), split(f, w)
    return f.either(f.compare("une", a, c), f.compare("une", b, d))


@FORMULAS.on(complex.Neg)
def negate(f: Formula, z: Value) -> Value:
    return join(f, *[f.strict.apply(arith.NegF, part) for part in split(f, z)])


@FORMULAS.on(complex.Conj)
def conjugate(f: Formula, z: Value) -> Value:
    x, y = split(f, z)
    return join(f, x, f.strict.apply(arith.NegF, y))


@FORMULAS.on(complex.Angle)
def angle(f: Formula, z: Value) -> Value:
    x, y = split(f, z)
    return f.apply(math.Atan2, y, x)


def sorted_magnitudes(f: Formula, abs_x: Value, abs_y: Value) -> Pair:
    return f.apply(arith.MaximumF, abs_x, abs_y), f.apply(arith.MinimumF, abs_x, abs_y)


def _magnitude(f: Formula, x: Value, y: Value, power: float = 1) -> Value:
    """|z| = large * sqrt(1 + (small / large)²), which cannot overflow; or |z| to the power ±1/2.

    That is NaN when both parts are 0 or both infinite, and then `small` is the magnitude.
    """
    one = f.number(1)
    large, small = sorted_magnitudes(f, f.abs(x), f.abs(y))
    f = f.allowing_specials
    ratio = f.div(small, large)
    stretch = f.add(f.mul(ratio, ratio), one)
    if power == 1:
        result = f.mul(large, f.apply(math.Sqrt, stretch))
    elif power > 0:
        quarter = f.number(0.25)
        result = f.mul(f.apply(math.Sqrt, large), f.apply(math.PowF, stretch, quarter))
    else:
        stretch, small, large = [f.apply(math.Rsqrt, value) for value in (stretch, small, large)]
        result = f.mul(large, f.apply(math.Sqrt, stretch))
    return f.select(f.is_nan(result), small, result)


@FORMULAS.on(complex.Abs)
def absolute(f: Formula, z: Value) -> Value:
    return _magnitude(f, *split(f, z))


@FORMULAS.on(complex.Sign)
def sign(f: Formula, z: Value) -> Value:
    """z / |z|, or z if that is 0"""
    x, y = split(f, z)
    zero = f.number(0)
    is_zero = f.both(f.strict.equal(x, zero), f.strict.equal(y, zero))
    length = f.apply(complex.Abs, z)
    return f.select(is_zero, z, join(f, f.div(x, length), f.div(y, length)))


def _turned(f: Formula, x: Value, y: Value, factor: Value) -> Pair:
    """The cosine and sine of z's angle times `factor`."""
    turn = f.mul(f.apply(math.Atan2, y, x), factor)
    return f.apply(math.Cos, turn), f.apply(math.Sin, turn)


@FORMULAS.on(complex.Sqrt)
def square_root(f: Formula, z: Value) -> Value:
    """sqrt|z|, at half the angle"""
    zero, half = f.number(0), f.number(0.5)
    x, y = split(f, z)
    length = _magnitude(f, x, y, 0.5)
    cosine, sine = _turned(f, x, y, half)
    is_real = f.equal(sine, zero)
    real = f.mul(length, cosine)
    imaginary = f.select(is_real, zero, f.mul(length, sine))
    if not f.assumes_finite:
        infinity, minus_infinity, not_a_number = f.number(inf), f.number(-inf), f.number(nan)
        abs_y = f.abs(y)
        y_infinite, y_finite = f.equal(abs_y, infinity), f.compare("one", abs_y, infinity)
        far_right, far_left = f.equal(x, infinity), f.equal(x, minus_infinity)
        real = f.select(f.both(far_left, y_finite), zero, real)
        real = f.select(f.either(y_infinite, far_right), infinity, real)
        signed_infinity = f.copysign(infinity, y)
        imaginary = f.select(f.strict.is_nan(length), not_a_number, imaginary)
        imaginary = f.select(f.either(y_infinite, far_left), signed_infinity, imaginary)
    return join(f, *f.select_pair(f.equal(length, zero), (zero, zero), (real, imaginary)))


@FORMULAS.on(complex.Rsqrt)
def inverse_square_root(f: Formula, z: Value) -> Value:
    """1 / sqrt|z|, at minus half the angle"""
    zero, infinity, minus_half, not_a_number = map(f.number, (0, inf, -0.5, nan))
    x, y = split(f, z)
    length = _magnitude(f, x, y, -0.5)
    cosine, sine = _turned(f, x, y, minus_half)
    result = f.mul(length, cosine), f.mul(length, sine)
    if not f.assumes_finite:
        minus_one = f.number(-1)
        vanished = f.copysign(zero, x), f.mul(minus_one, f.copysign(zero, y))
        abs_x, abs_y = f.abs(x), f.abs(y)
        y_infinite, x_nan, x_infinite = (
            f.equal(abs_y, infinity),
            f.is_nan(x),
            f.equal(abs_x, infinity),
        )
        result = f.select_pair(f.either(f.both(y_infinite, x_nan), x_infinite), vanished, result)
    is_zero = f.both(f.equal(x, zero), f.equal(y, zero))
    return join(f, *f.select_pair(is_zero, (infinity, not_a_number), result))
