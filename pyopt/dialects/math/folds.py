"""Folds of math: each function of constants."""

import math
from collections.abc import Callable

from pyopt.dialects.arith.builders import materialize_constant
from pyopt.dialects.arith.evaluation import Compute, evaluate_floats, evaluate_integers
from pyopt.dialects.math import ops
from pyopt.ir import Operation, float_arithmetic, to_signed
from pyopt.ir.floats import FloatFormat
from pyopt.rewrite.rules import Folded, folds, materializes

materializes("math")(materialize_constant)


def _power(width: int, a: int, b: int) -> int | None:
    base, exponent = to_signed(a, width), to_signed(b, width)
    if exponent >= 0:
        return pow(base, exponent, 1 << width)
    return None if not base else base ** (exponent & 1) if abs(base) == 1 else 0


_OF_INTEGERS: dict[type[Operation], Compute] = {
    ops.AbsI: lambda width, a: abs(to_signed(a, width)),
    ops.Ctlz: lambda width, a: width - a.bit_length(),
    ops.Cttz: lambda width, a: (a & -a).bit_length() - 1 if a else width,
    ops.CtPop: lambda width, a: a.bit_count(),
    ops.IPowI: _power,
}


@folds(*_OF_INTEGERS)
def compute_integer(op: Operation) -> Folded:
    return evaluate_integers(op, _OF_INTEGERS[type(op)])


_OF_ANY_FLOAT: dict[type[Operation], Compute] = {
    ops.AbsF: lambda format, a: float_arithmetic.with_sign(format, a, False),
    ops.CopySign: lambda format, a, b: float_arithmetic.with_sign(format, a, format.is_negative(b)),
    ops.Ceil: lambda format, a: float_arithmetic.round_to_whole(format, a, upward=True),
    ops.Floor: lambda format, a: float_arithmetic.round_to_whole(format, a, upward=False),
    ops.IsFinite: float_arithmetic.is_finite,
    ops.IsInf: FloatFormat.is_infinite,
    ops.IsNaN: FloatFormat.is_nan,
    ops.IsNormal: float_arithmetic.is_normal,
}


@folds(*_OF_ANY_FLOAT)
def compute_exactly(op: Operation) -> Folded:
    return evaluate_floats(op, _OF_ANY_FLOAT[type(op)])


Real = Callable[..., float | None]


def _whole(round: Callable[[float], int]) -> Real:
    return lambda x: math.copysign(round(x), x) if math.isfinite(x) else x


def _round_away(x: float) -> int:
    return math.floor(abs(x)) + (abs(x) % 1 >= 0.5)


def _logarithm(log: Callable[[float], float], pole: float = 0.0) -> Real:
    """Like mlir-opt, gives up on a negative argument, and on -0."""
    return lambda x: None if math.copysign(1, x - pole) < 0 else -math.inf if x == pole else log(x)


def _atanh(x: float) -> float:
    return math.copysign(math.inf, x) if abs(x) == 1 else math.atanh(x)


def _sinh(x: float) -> float:
    try:
        return math.sinh(x)
    except OverflowError:
        return math.copysign(math.inf, x)


def _pow(x: float, y: float) -> float:
    try:
        return math.inf if x == 0 and y < 0 and y % 2 != 1 else math.pow(x, y)
    except OverflowError:
        return math.copysign(math.inf, x if y % 2 == 1 else 1)
    except ValueError:
        return math.copysign(math.inf, x) if x == 0 else -math.nan


def _periodic(function: Callable[[float], float]) -> Real:
    return lambda x: -math.nan if math.isinf(x) else function(x)


_OF_C_FLOATS: dict[type[Operation], Real] = {
    ops.Acos: math.acos,
    ops.Acosh: math.acosh,
    ops.Asin: math.asin,
    ops.Asinh: math.asinh,
    ops.Atan: math.atan,
    ops.Atanh: _atanh,
    ops.Atan2: math.atan2,
    ops.Cos: _periodic(math.cos),
    ops.Cosh: math.cosh,
    ops.Erf: math.erf,
    ops.Erfc: math.erfc,
    ops.Exp: math.exp,
    ops.Exp2: math.exp2,
    ops.ExpM1: math.expm1,
    ops.Log: _logarithm(math.log),
    ops.Log10: _logarithm(math.log10),
    ops.Log1p: _logarithm(math.log1p, pole=-1.0),
    ops.Log2: _logarithm(math.log2),
    ops.PowF: _pow,
    ops.Round: _whole(_round_away),
    ops.RoundEven: _whole(round),
    ops.Sin: _periodic(math.sin),
    ops.Sinh: _sinh,
    ops.Sqrt: lambda x: None if math.copysign(1, x) < 0 else math.sqrt(x),
    ops.Tan: _periodic(math.tan),
    ops.Tanh: math.tanh,
    ops.Trunc: _whole(math.trunc),
}


@folds(*_OF_C_FLOATS)
def compute_in_double(op: Operation) -> Folded:
    """As in mlir-opt, only in f32 and f64. The result is rounded from a double."""
    function = _OF_C_FLOATS[type(op)]

    def compute(format: FloatFormat, *row: int) -> int | None:
        if format.name not in ("f32", "f64"):
            return None
        try:
            result = function(*map(format.decode, row))
        except OverflowError:
            result = math.inf
        except ValueError:
            result = math.nan
        return None if result is None else format.encode(result)

    return evaluate_floats(op, compute)
