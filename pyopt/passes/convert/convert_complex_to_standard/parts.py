"""Taking complex numbers apart, and putting them together."""

from collections.abc import Callable

from pyopt.dialects import complex
from pyopt.ir import ComplexType, Value
from pyopt.spec.op_table import OpTable
from pyopt.transforms.complex_division import Pair
from pyopt.transforms.formula import Formula

FORMULAS: OpTable[Callable[..., Value]] = OpTable()
"""`formula(f, *operands)` gives the op's result. Complex ops that it uses are lowered in turn."""


def split(f: Formula, z: Value) -> Pair:
    return f.b.value(complex.Re, z), f.b.value(complex.Im, z)


def join(f: Formula, real: Value, imaginary: Value) -> Value:
    return f.b.value(complex.Create, real, imaginary, complex=ComplexType.get(f.type))
