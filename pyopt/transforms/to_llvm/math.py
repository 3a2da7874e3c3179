"""math to llvm's intrinsics. What LLVM has none for is left for the C library."""

from typing import NamedTuple

from pyopt.dialects import llvm, math
from pyopt.dialects.llvm.builders import constant
from pyopt.ir import FALSE, Attribute, IntegerAttr, IntegerType, Operation, Type, Value, i32
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op import Op
from pyopt.spec.op_table import OpTable
from pyopt.transforms.to_llvm.elementwise import by_rows, elementwise, one_to_one
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.scalar_ops import OF_MATH, has_llvm_floats, llvm_attrs

PATTERNS: OpTable[ConversionPattern] = OpTable()


class MathOptions(NamedTuple):
    approximate_log1p: bool = True


_NAN_CLASSES, _FINITE_CLASSES = 0b11, 0b111111000
_WITH_IMMEDIATES: dict[type[Operation], tuple[type[Op], dict[str, Attribute]]] = {
    math.AbsI: (llvm.Abs, {"is_int_min_poison": FALSE}),
    math.Ctlz: (llvm.Ctlz, {"is_zero_poison": FALSE}),
    math.Cttz: (llvm.Cttz, {"is_zero_poison": FALSE}),
    math.IsNaN: (llvm.IsFPClass, {"bit": IntegerAttr.get(_NAN_CLASSES, i32)}),
    math.IsFinite: (llvm.IsFPClass, {"bit": IntegerAttr.get(_FINITE_CLASSES, i32)}),
}


@PATTERNS.on(*OF_MATH)
def lower_directly(op: Operation, rw: Lowering) -> bool:
    """math.sqrt %x  =>  llvm.intr.sqrt(%x)"""
    cls = OF_MATH[type(op)]
    return has_llvm_floats(op, rw) and elementwise(op, rw, cls, llvm_attrs(op, cls))


@PATTERNS.on(*_WITH_IMMEDIATES)
def lower_with_immediate(op: Operation, rw: Lowering) -> bool:
    return has_llvm_floats(op, rw) and elementwise(op, rw, *_WITH_IMMEDIATES[type(op)])


@PATTERNS.on(math.FPowI)
def lower_integer_power(op: math.FPowI, rw: Lowering) -> bool:
    """The intrinsic takes only a scalar power."""
    if not (has_llvm_floats(op, rw) and isinstance(rw.type(op.rhs.type), IntegerType)):
        return False
    return one_to_one(op, rw, llvm.PowI, llvm_attrs(op, llvm.PowI))


@PATTERNS.on(math.Sincos)
def lower_sincos(op: math.Sincos, rw: Lowering) -> bool:
    if not has_llvm_floats(op, rw) or isinstance(rw.type(op.operand.type), llvm.ArrayType):
        return False
    return one_to_one(op, rw, llvm.Sincos, llvm_attrs(op, llvm.Sincos))


@PATTERNS.on(math.ExpM1, math.Log1p, math.Rsqrt)
def lower_by_definition(op: Operation, rw: Lowering) -> bool:
    """exp(x) - 1,  log(1 + x)  and  1 / sqrt(x)"""
    if not has_llvm_floats(op, rw):
        return False
    if isinstance(op, math.Log1p) and not rw.options(MathOptions).approximate_log1p:
        return False

    def apply(cls: type[Op], *operands: Value) -> Value:
        return rw.generic(cls.op_info, operands, [operands[0].type], llvm_attrs(op, cls)).results[0]

    def build(type: Type, operands: list[Value]) -> Value:
        one, x = constant(rw, 1, type), operands[0]
        if isinstance(op, math.ExpM1):
            return apply(llvm.FSub, apply(llvm.Exp, x), one)
        if isinstance(op, math.Log1p):
            return apply(llvm.Log, apply(llvm.FAdd, one, x))
        return apply(llvm.FDiv, one, apply(llvm.Sqrt, x))

    source = rw.converted(op.operands[0])
    rw.replace(op, by_rows(rw, source.type, [source], build))
    return True
