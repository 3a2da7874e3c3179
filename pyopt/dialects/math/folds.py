"""Folds of math: each function of constants."""

import os
from functools import cache, partial
from operator import floordiv

from pyopt.dialects.arith.builders import materialize_constant
from pyopt.dialects.arith.evaluation import (
    Compute,
    evaluate_floats,
    evaluate_integers,
    uniform_float,
)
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


def _nearest_even(numerator: int, denominator: int) -> int:
    whole, rest = divmod(numerator, denominator)
    return whole + (2 * rest + whole % 2 > denominator)


_OF_ANY_FLOAT: dict[type[Operation], Compute] = {
    ops.AbsF: lambda format, a: float_arithmetic.with_sign(format, a, False),
    ops.CopySign: lambda format, a, b: float_arithmetic.with_sign(format, a, format.is_negative(b)),
    ops.Ceil: partial(float_arithmetic.round_to_whole, round=lambda p, q: -(-p // q)),
    ops.Floor: partial(float_arithmetic.round_to_whole, round=floordiv),
    ops.RoundEven: partial(float_arithmetic.round_to_whole, round=_nearest_even),
}
_CLASSES: dict[type[Operation], Compute] = {
    ops.IsFinite: float_arithmetic.is_finite,
    ops.IsInf: FloatFormat.is_infinite,
    ops.IsNaN: FloatFormat.is_nan,
    ops.IsNormal: float_arithmetic.is_normal,
}


@folds(*_OF_ANY_FLOAT)
def compute_exactly(op: Operation) -> Folded:
    return evaluate_floats(op, _OF_ANY_FLOAT[type(op)])


@folds(*_CLASSES)
def classify(op: Operation) -> Folded:
    """As in mlir-opt, only a scalar or a splat."""
    return evaluate_floats(op, _CLASSES[type(op)]) if uniform_float(op.operands[0]) else None


_IN_LIBM: list[type[Operation]] = [
    *(ops.Acos, ops.Acosh, ops.Asin, ops.Asinh, ops.Atan, ops.Atanh, ops.Atan2, ops.Cos, ops.Cosh),
    *(ops.Erf, ops.Erfc, ops.Exp, ops.Exp2, ops.ExpM1, ops.Log, ops.Log10, ops.Log1p, ops.Log2),
    *(ops.PowF, ops.Round, ops.Sin, ops.Sinh, ops.Sqrt, ops.Tan, ops.Tanh, ops.Trunc),
]


@cache
def _c_function(name: str, single: bool, arity: int) -> Compute:
    """A function of the C library, on bit patterns."""
    import ctypes  # slow to import, and few programs fold these

    real = ctypes.c_float if single else ctypes.c_double
    word = ctypes.c_uint32 if single else ctypes.c_uint64
    function = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)[name + "f" * single]
    function.restype, function.argtypes = real, [real] * arity

    def call(*row: int) -> int:
        result = function(*[real.from_buffer(word(bits)) for bits in row])
        return word.from_buffer(real(result)).value

    return call


def _is_below_domain(op: Operation, format: FloatFormat, a: int) -> bool:
    """mlir-opt gives up on these, and counts -0 as negative."""
    if isinstance(op, ops.Log1p):
        return format.is_negative(a) and not format.decode(a) >= -1
    return isinstance(op, ops.Log | ops.Log2 | ops.Log10 | ops.Sqrt) and format.is_negative(a)


@folds(*_IN_LIBM)
def compute_with_libm(op: Operation) -> Folded:
    """In f32 and f64, by the host's C library: the result is what the program computes there."""

    def compute(format: FloatFormat, *row: int) -> int | None:
        if format.name not in ("f32", "f64") or _is_below_domain(op, format, row[0]):
            return None
        name = "pow" if isinstance(op, ops.PowF) else op.info.short_name
        return _c_function(name, format.name == "f32", len(row))(*row)

    return evaluate_floats(op, compute)
