"""complex to llvm, where a complex number is a struct of its two parts."""

from typing import NamedTuple

from pyopt.dialects import complex, llvm, math
from pyopt.dialects.llvm.builders import extract_value, insert_value, pack, poison
from pyopt.ir import FloatType, Operation, Value
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.complex_division import ComplexRange, Pair, divide
from pyopt.transforms.formula import Formula
from pyopt.transforms.to_llvm.elementwise import one_to_one
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.scalar_ops import DirectBuilder

PATTERNS: OpTable[ConversionPattern] = OpTable()


class ComplexOptions(NamedTuple):
    complex_range: ComplexRange = "basic"


def _split(rw: Lowering, z: Value) -> Pair:
    struct = rw.converted(z)
    return extract_value(rw, struct, 0), extract_value(rw, struct, 1)


@PATTERNS.on(complex.Constant)
def lower_constant(op: Operation, rw: Lowering) -> bool:
    return one_to_one(op, rw, llvm.Constant, op.attrs)


@PATTERNS.on(complex.Create)
def lower_create(op: complex.Create, rw: Lowering) -> bool:
    rw.replace(op, pack(rw, rw.type(op.complex.type), rw.converted_all(op.operands)))
    return True


@PATTERNS.on(complex.Re, complex.Im)
def lower_part(op: complex.RealFunction, rw: Lowering) -> bool:
    rw.replace(op, extract_value(rw, rw.converted(op.complex), int(isinstance(op, complex.Im))))
    return True


@PATTERNS.on(complex.Abs)
def lower_abs(op: complex.Abs, rw: Lowering) -> bool:
    """sqrt(x² + y²)"""
    x, y = _split(rw, op.complex)
    if not isinstance(x.type, FloatType):
        return False
    f = Formula(DirectBuilder(rw), x.type, op.fastmath)
    rw.replace(op, f.strict.apply(math.Sqrt, f.add(f.mul(x, x), f.mul(y, y))))
    return True


@PATTERNS.on(complex.Add, complex.Sub, complex.Mul, complex.Div)
def lower_arithmetic(op: complex.Binary, rw: Lowering) -> bool:
    """(a + bi) and (c + di), part by part"""
    (a, b), (c, d) = lhs, rhs = _split(rw, op.lhs), _split(rw, op.rhs)
    if not isinstance(a.type, FloatType):  # a small float, which LLVM carries as an integer
        return False
    result = poison(rw, rw.type(op.result.type))
    f = Formula(DirectBuilder(rw), a.type, op.fastmath)
    if isinstance(op, complex.Div):
        parts = divide(f, lhs, rhs, rw.options(ComplexOptions).complex_range)
    elif isinstance(op, complex.Mul):
        parts = f.sub(f.mul(c, a), f.mul(d, b)), f.add(f.mul(b, c), f.mul(a, d))
    else:
        combine = f.add if isinstance(op, complex.Add) else f.sub
        parts = combine(a, c), combine(b, d)
    for position, part in enumerate(parts):
        result = insert_value(rw, result, part, position)
    rw.replace(op, result)
    return True
