from functools import partial
from typing import Annotated

from pyopt.dialects import complex
from pyopt.dialects.arith.attributes import NO_FAST_MATH, FastMath
from pyopt.ir import ComplexType, Operation
from pyopt.passes.convert.convert_complex_to_standard import algebraic, transcendental
from pyopt.passes.convert.convert_complex_to_standard.parts import FORMULAS, join, split
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Conversion, ConversionPattern, Target, convert
from pyopt.spec.op_table import OpTable
from pyopt.transforms.complex_division import RANGE_HELP, ComplexRange, divide
from pyopt.transforms.formula import Formula

__all__ = ["algebraic", "convert_complex_to_standard", "transcendental"]


def _expand(complex_range: ComplexRange, op: Operation, rw: Conversion) -> bool:
    operands = rw.converted_all(op.operands)
    type, flags = operands[0].type, op.attrs.get("fastmath")
    assert isinstance(type, ComplexType)
    f = Formula(rw, type.element, flags if isinstance(flags, FastMath) else NO_FAST_MATH)
    formula = FORMULAS.first_for(op)
    if formula is None:
        lhs, rhs = [split(f, operand) for operand in operands]
        rw.replace(op, join(f, *divide(f, lhs, rhs, complex_range)))
    else:
        rw.replace(op, formula(f, *operands))
    return True


@define_pass(title="ConvertComplexToStandardPass", separable=True)
def convert_complex_to_standard(
    op: Operation, *, complex_range: Annotated[ComplexRange, RANGE_HELP] = "improved"
) -> None:
    """Write complex functions with arith and math on the two parts.

    Of complex, only constant, bitcast, create, re and im are left.

        %r = complex.neg %z   =>   %r = complex.create negf(complex.re %z), negf(complex.im %z)
    """
    patterns: OpTable[ConversionPattern] = OpTable()
    patterns.add(partial(_expand, complex_range), complex.Div, *FORMULAS.entries)
    target = Target(legal=["arith", "math", complex.Create, complex.Re, complex.Im])
    convert(op, target, Conversion(patterns=patterns))
