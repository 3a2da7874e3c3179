"""Exponentials, logarithms and trigonometry of z = x + yi. Steps come in mlir-opt's order."""

from math import inf, nan

from pyopt.dialects import arith, complex, math
from pyopt.dialects.arith.builders import constant
from pyopt.ir import Value, i1
from pyopt.passes.convert.convert_complex_to_standard.algebraic import sorted_magnitudes
from pyopt.passes.convert.convert_complex_to_standard.parts import FORMULAS, join, split
from pyopt.transforms.complex_division import Pair
from pyopt.transforms.formula import Formula

_COSINE_TAIL = (
    4.7377507964246204691685e-14,
    -1.1470284843425359765671e-11,
    2.0876754287081521758361e-9,
    -2.7557319214999787979814e-7,
    2.4801587301570552304991e-5,
    -1.3888888888888872993737e-3,
    4.1666666666666666609054e-2,
)
"""The polynomial p of Cephes, highest power first: cos(y) - 1 = -y²/2 + y⁴ p(y²) near 0."""
_QUARTER_PI_SQUARED = 0.61685


@FORMULAS.on(complex.Exp)
def exponential(f: Formula, z: Value) -> Value:
    """exp(x) (cos y + i sin y). If exp(x) overflows, it is applied as two factors exp(x/2)."""
    x, y = split(f, z)
    zero, half, infinity = f.number(0), f.number(0.5), f.number(inf)
    length, root = f.apply(math.Exp, x), f.apply(math.Exp, f.mul(x, half))
    direction = f.apply(math.Cos, y), f.apply(math.Sin, y)
    overflows, is_real = f.equal(length, infinity), f.strict.equal(y, zero)
    parts = []
    for factor in direction:
        at_once = f.mul(length, factor)
        parts.append(f.select(overflows, f.mul(f.mul(root, factor), root), at_once))
    return join(f, parts[0], f.select(is_real, zero, parts[1]))


def _cosine_minus_one(f: Formula, y: Value) -> Value:
    minus_half, minus_one = f.number(-0.5), f.number(-1)
    far = f.add(f.apply(math.Cos, y), minus_one)
    square = f.mul(y, y)
    fourth = f.mul(square, square)
    tail = f.number(_COSINE_TAIL[0])
    for coefficient in _COSINE_TAIL[1:]:
        tail = f.apply(math.Fma, tail, square, f.number(coefficient))
    near = f.strict.add(f.mul(fourth, tail), f.mul(minus_half, square))
    return f.select(f.compare("oge", square, f.number(_QUARTER_PI_SQUARED)), far, near)


@FORMULAS.on(complex.Expm1)
def exponential_minus_one(f: Formula, z: Value) -> Value:
    """expm1(x) cos y + (cos y - 1) + i exp(x) sin y"""
    x, y = split(f, z)
    zero, one = f.number(0), f.number(1)
    growth = f.apply(math.ExpM1, x)
    length, sine = f.add(growth, one), f.apply(math.Sin, y)
    dip = _cosine_minus_one(f, y)
    real = f.add(f.mul(growth, f.add(dip, one)), dip)
    return join(f, real, f.select(f.equal(y, zero), zero, f.mul(length, sine)))


@FORMULAS.on(complex.Log)
def logarithm(f: Formula, z: Value) -> Value:
    """log|z| + i angle(z)"""
    real = f.apply(math.Log, f.apply(complex.Abs, z))
    x, y = split(f, z)
    return join(f, real, f.apply(math.Atan2, y, x))


@FORMULAS.on(complex.Log1p)
def logarithm_of_one_plus(f: Formula, z: Value) -> Value:
    """log|1 + z| = log1p(large - 1) + log1p((small / large)²) / 2"""
    x, y = split(f, z)
    half, one = f.number(0.5), f.number(1)
    shifted = f.add(x, one)
    abs_x, abs_y = f.abs(shifted), f.abs(y)
    large, small = sorted_magnitudes(f, abs_x, abs_y)
    excess = f.select(f.compare("ogt", shifted, abs_y), x, f.sub(large, one))
    loose = f.allowing_specials
    ratio = loose.div(small, large)
    main = f.apply(math.Log1p, excess)
    real = loose.add(loose.mul(half, loose.apply(math.Log1p, loose.mul(ratio, ratio))), main)
    return join(f, f.select(loose.is_nan(real), small, real), f.apply(math.Atan2, y, shifted))


def _trigonometric_terms(f: Formula, z: Value) -> tuple[Value, Value, Value, Value]:
    """exp(y) / 2, exp(-y) / 2, sin x and cos x"""
    x, y = split(f, z)
    half, growth = f.number(0.5), f.apply(math.Exp, y)
    return f.mul(half, growth), f.div(half, growth), f.apply(math.Sin, x), f.apply(math.Cos, x)


@FORMULAS.on(complex.Sin)
def sine(f: Formula, z: Value) -> Value:
    """cosh y sin x + i sinh y cos x"""
    rising, falling, sin, cos = _trigonometric_terms(f, z)
    return join(f, f.mul(f.add(rising, falling), sin), f.mul(f.sub(rising, falling), cos))


@FORMULAS.on(complex.Cos)
def cosine(f: Formula, z: Value) -> Value:
    """cosh y cos x - i sinh y sin x"""
    rising, falling, sin, cos = _trigonometric_terms(f, z)
    return join(f, f.mul(f.add(falling, rising), cos), f.mul(f.sub(falling, rising), sin))


def _tanh(f: Formula, x: Value, y: Value, minus_one: Value) -> Pair:
    """(2 sinh 2x + 4i cos y sin y) / (2 cosh 2x - 2 + 4 cos² y)"""
    infinity, four = f.number(inf), f.number(4)
    doubled = f.add(x, x)
    negated = f.mul(minus_one, doubled)
    rising, falling = f.apply(math.ExpM1, doubled), f.apply(math.ExpM1, negated)
    odd = f.sub(rising, falling)
    cos = f.apply(math.Cos, y)
    level = f.mul(f.mul(cos, cos), four)
    wave = f.mul(four, f.mul(cos, f.apply(math.Sin, y)))
    even = f.add(rising, falling)
    norm = f.add(even, level)
    real = f.select(f.equal(even, infinity), f.copysign(minus_one, x), f.div(odd, norm))
    imaginary = f.div(wave, norm)
    if f.assumes_finite:
        return real, imaginary
    abs_x = f.abs(x)
    zero, not_a_number = f.number(0), f.number(nan)
    x_infinite, y_zero = f.equal(abs_x, infinity), f.equal(y, zero)
    x_bounded = f.apply_logic(arith.XOrI, x_infinite, constant(f.b, 1, i1))
    y_unknown = f.is_nan(wave)
    undefined = f.both(y_unknown, x_bounded)
    is_real = f.either(y_zero, f.both(x_infinite, y_unknown))
    return f.select(undefined, not_a_number, real), f.select(is_real, zero, imaginary)


@FORMULAS.on(complex.Tanh)
def hyperbolic_tangent(f: Formula, z: Value) -> Value:
    return join(f, *_tanh(f, *split(f, z), f.number(-1)))


@FORMULAS.on(complex.Tan)
def tangent(f: Formula, z: Value) -> Value:
    """-i tanh(iz)"""
    x, y = split(f, z)
    minus_one = f.number(-1)
    real, imaginary = _tanh(f, f.mul(y, minus_one), x, minus_one)
    return join(f, imaginary, f.mul(real, minus_one))


@FORMULAS.on(complex.Atan2)
def inverse_tangent(f: Formula, z: Value, w: Value) -> Value:
    """-i log((w + iz) / sqrt(w² + z²))"""
    squares = f.apply(complex.Add, f.apply(complex.Mul, w, w), f.apply(complex.Mul, z, z))
    length = f.apply(complex.Sqrt, squares)
    zero = f.number(0)
    point = f.apply(complex.Add, w, f.apply(complex.Mul, join(f, zero, f.number(1)), z))
    turn = f.apply(complex.Log, f.apply(complex.Div, point, length))
    return f.apply(complex.Mul, join(f, zero, f.number(-1)), turn)


@FORMULAS.on(complex.Powi)
def integer_power(f: Formula, z: Value, n: Value) -> Value:
    exponent = join(f, f.b.value(arith.SIToFP, n, out=f.type), f.number(0))
    return f.apply(complex.Pow, z, exponent)


@FORMULAS.on(complex.Pow)
def power(f: Formula, z: Value, w: Value) -> Value:
    """z^(c + di) has the length |z|^c exp(-d angle(z)), and the angle c angle(z) + d log|z|."""
    (c, d), (x, y) = split(f, w), split(f, z)
    radius = f.apply(complex.Abs, z)
    scaled, minus_d = f.apply(math.PowF, radius, c), f.apply(arith.NegF, d)
    angle = f.apply(math.Atan2, y, x)
    length = f.mul(scaled, f.apply(math.Exp, f.mul(minus_d, angle)))
    log_radius = f.apply(math.Log, radius)
    turn = f.add(f.mul(c, angle), f.mul(d, log_radius))
    cos, sin = f.apply(math.Cos, turn), f.apply(math.Sin, turn)

    infinity, zero, one = f.number(inf), f.number(0), f.number(1)
    unit, origin, far = [join(f, real, zero) for real in (one, zero, infinity)]
    z_zero, w_real, c_zero, z_real = [f.equal(value, zero) for value in (radius, d, c, y)]
    c_not_negative = f.compare("ole", zero, c)
    parts = f.mul(length, cos), f.mul(length, sin)
    power_of_zero = f.select(c_zero, unit, origin)
    result = join(f, *parts)
    # The formula gives NaN for 0^c, z^0, 1^w and inf^c.
    result = f.select(f.both(f.both(z_zero, w_real), c_not_negative), power_of_zero, result)
    result = f.select(f.both(c_zero, w_real), unit, result)
    result = f.select(f.both(f.equal(x, one), z_real), unit, result)
    z_infinite = f.both(f.equal(x, infinity), z_real)
    for predicate, limit in ("ogt", far), ("olt", origin):
        applies = f.both(z_infinite, f.both(w_real, f.compare(predicate, c, zero)))
        result = f.select(applies, limit, result)
    return result
