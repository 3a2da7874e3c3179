from collections.abc import Sequence

from pyopt.dialects import arith, math
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.arith.evaluation import format_of, width_of
from pyopt.dialects.scf.builders import build_for
from pyopt.ir import Operation, Value, i32
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_once
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable
from pyopt.transforms.arith_expansion import bits_of, compare
from pyopt.transforms.formula import Formula

_PATTERNS: OpTable[Pattern] = OpTable()


def _power(b: Builder, multiply: type[Operation], base: Value, exponent: Value) -> Value:
    """base to the magnitude of `exponent`, squaring once for each bit, so vectors work too."""
    zero, one = constant(b, 0, exponent.type), constant(b, 1, exponent.type)

    def step(b: Builder, _: Value, carried: Sequence[Value]) -> list[Value]:
        product, square, bits = carried
        is_set = compare(b, "ne", b.value(arith.AndI, bits, one), zero)
        product = b.value(arith.Select, is_set, b.value(multiply, product, square), product)
        return [product, b.value(multiply, square, square), b.value(arith.ShRUI, bits, one)]

    negated = b.value(arith.SubI, zero, exponent)
    magnitude = b.value(arith.Select, _is_negative(b, exponent), negated, exponent)
    bounds = constant(b, 0), constant(b, width_of(exponent)), constant(b, 1)
    return build_for(b, *bounds, [constant(b, 1, base.type), base, magnitude], step).results[0]


def _is_negative(b: Builder, n: Value) -> Value:
    return compare(b, "slt", n, constant(b, 0, n.type))


@_PATTERNS.on(math.IPowI)
def _integer_power(op: math.IPowI, rw: Rewriter) -> bool:
    """A negative power rounds to 0, unless the base is 1 or -1."""
    base, power = op.lhs, _power(rw, arith.MulI, op.lhs, op.rhs)
    above, below = [compare(rw, "ne", base, constant(rw, unit, base.type)) for unit in (1, -1)]
    vanishes = rw.value(arith.AndI, _is_negative(rw, op.rhs), rw.value(arith.AndI, above, below))
    rw.replace_with(op, arith.Select, vanishes, constant(rw, 0, base.type), power)
    return True


@_PATTERNS.on(math.FPowI)
def _float_power(op: math.FPowI, rw: Rewriter) -> bool:
    """x^-n = 1 / x^n.  LLVM's intrinsic covers a scalar i32 power."""
    if op.rhs.type is i32:
        return False
    f, power = Formula(rw, op.lhs.type), _power(rw, arith.MulF, op.lhs, op.rhs)
    rw.replace(op, f.select(_is_negative(rw, op.rhs), f.div(f.number(1), power), power))
    return True


@_PATTERNS.on(math.ClampF)
def _clamp(op: math.ClampF, rw: Rewriter) -> bool:
    """maximum(minimum(x, high), low)"""
    f = Formula(rw, op.result.type, op.fastmath)
    rw.replace(op, f.apply(arith.MaximumF, f.apply(arith.MinimumF, op.value, op.max), op.min))
    return True


@_PATTERNS.on(math.Sincos)
def _sine_and_cosine(op: math.Sincos, rw: Rewriter) -> bool:
    f = Formula(rw, op.operand.type, op.fastmath)
    rw.replace(op, [f.apply(math.Sin, op.operand), f.apply(math.Cos, op.operand)])
    return True


@_PATTERNS.on(math.IsInf, math.IsNormal)
def _classify(op: math.Classification, rw: Rewriter) -> bool:
    """By where the magnitude's bits lie, which works in every format."""
    format, word = format_of(op.operand), bits_of(rw, op.operand)
    magnitude = rw.value(arith.AndI, word, constant(rw, format.magnitude_mask, word.type))

    def test(predicate: str, bits: int) -> Value:
        return compare(rw, predicate, magnitude, constant(rw, bits, word.type))

    if isinstance(op, math.IsNormal):
        least = 0 if format.is_scale else 1 << format.exponent_shift
        rw.replace_with(op, arith.AndI, test("uge", least), test("ule", format.largest()))
    elif format.is_infinite(format.infinity()):
        rw.replace(op, test("eq", format.infinity()))
    else:
        rw.replace(op, test("ult", 0))
    return True


@define_pass(separable=True)
def expand_math_for_llvm(op: Operation) -> None:
    """Write with arith and scf the math ops that neither LLVM nor the C library has.

    These are ipowi, clampf, sincos, isinf, isnormal, and fpowi unless its power is one i32.
    `lower-to-llvm` runs this pass, which mlir-opt does not have.

        %r = math.clampf %x to [%low, %high]   =>   %r = maximumf(minimumf(%x, %high), %low)
    """
    apply_once(op, _PATTERNS)
