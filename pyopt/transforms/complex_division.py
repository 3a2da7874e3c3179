"""(a + bi) / (c + di), for both lowerings of complex. Steps come in mlir-opt's order."""

from math import inf
from typing import Literal

from pyopt.ir import Value
from pyopt.transforms.formula import Formula

Pair = tuple[Value, Value]
ComplexRange = Literal["improved", "basic", "none"]
RANGE_HELP = "Division: `improved` avoids overflow and handles infinities; the others do not"


def divide(f: Formula, lhs: Pair, rhs: Pair, complex_range: ComplexRange) -> Pair:
    if complex_range == "improved":
        return _divide_carefully(f, lhs, rhs)
    c, d = rhs
    norm = f.add(f.mul(c, c), f.mul(d, d))
    real, imaginary = _real_numerator(f, lhs, rhs), _imaginary_numerator(f, lhs, rhs)
    return f.div(real, norm), f.div(imaginary, norm)


def _real_numerator(f: Formula, lhs: Pair, rhs: Pair) -> Value:
    """ac + bd"""
    return f.add(f.mul(lhs[0], rhs[0]), f.mul(lhs[1], rhs[1]))


def _imaginary_numerator(f: Formula, lhs: Pair, rhs: Pair) -> Value:
    """bc - ad"""
    return f.sub(f.mul(lhs[1], rhs[0]), f.mul(lhs[0], rhs[1]))


def _scaled_quotients(f: Formula, lhs: Pair, rhs: Pair) -> tuple[Pair, Pair]:
    """Smith's method: the quotient with both sides divided by d, and with both divided by c."""
    (a, b), (c, d) = lhs, rhs
    ratio = f.div(c, d)
    norm = f.add(d, f.mul(ratio, c))
    by_d = f.div(f.add(f.mul(a, ratio), b), norm), f.div(f.sub(f.mul(b, ratio), a), norm)
    ratio = f.div(d, c)
    norm = f.add(c, f.mul(ratio, d))
    by_c = f.div(f.add(a, f.mul(b, ratio)), norm), f.div(f.sub(b, f.mul(a, ratio)), norm)
    return by_d, by_c


def _direction(f: Formula, z: Pair, infinite: Pair, one: Value, zero: Value) -> Pair:
    """Each infinite part as ±1, and each finite one as ±0."""
    real = f.copysign(f.select(infinite[0], one, zero), z[0])
    return real, f.copysign(f.select(infinite[1], one, zero), z[1])


def _divide_carefully(f: Formula, lhs: Pair, rhs: Pair) -> Pair:
    """Where scaling gives NaN in both parts, recovers the infinities and zeros of C's Annex G."""
    (a, b), (c, d), strict = lhs, rhs, f.strict
    by_d, by_c = _scaled_quotients(f, lhs, rhs)

    # A number divided by zero is infinite.
    zero = f.number(0)
    c_is_zero = strict.equal(abs_c := f.abs(c), zero)
    d_is_zero = strict.equal(abs_d := f.abs(d), zero)
    is_number = f.either(strict.compare("ord", a, zero), strict.compare("ord", b, zero))
    by_zero = f.both(is_number, f.both(c_is_zero, d_is_zero))
    infinity = f.number(inf)
    pole = strict.copysign(infinity, c)
    at_pole = f.mul(pole, a), f.mul(pole, b)

    def is_finite(x: Value, y: Value) -> Value:
        return f.both(strict.compare("one", x, infinity), strict.compare("one", y, infinity))

    # An infinity divided by a finite number is infinite.
    rhs_finite = is_finite(abs_c, abs_d)
    infinite = strict.equal(abs_a := f.abs(a), infinity), strict.equal(abs_b := f.abs(b), infinity)
    overflows = f.both(f.either(*infinite), rhs_finite)
    one = f.number(1)
    unit = _direction(strict, lhs, infinite, one, zero)
    huge_real = f.mul(infinity, _real_numerator(f, unit, rhs))
    ad, bc = f.mul(unit[0], d), f.mul(unit[1], c)
    huge = huge_real, f.mul(infinity, f.sub(bc, ad))

    # A finite number divided by an infinity is zero.
    lhs_finite = is_finite(abs_a, abs_b)
    infinite = strict.equal(abs_c, infinity), strict.equal(abs_d, infinity)
    vanishes = f.both(lhs_finite, f.either(*infinite))
    unit = _direction(strict, rhs, infinite, one, zero)
    tiny = (
        f.mul(zero, _real_numerator(f, lhs, unit)),
        f.mul(zero, _imaginary_numerator(f, lhs, unit)),
    )

    recovered = quotient = f.select_pair(strict.compare("olt", abs_c, abs_d), by_d, by_c)
    for applies, special in (vanishes, tiny), (overflows, huge), (by_zero, at_pole):
        recovered = f.select_pair(applies, special, recovered)
    failed = f.both(*[strict.compare("uno", part, zero) for part in quotient])
    return f.select_pair(failed, recovered, quotient)
