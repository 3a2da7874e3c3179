"""index to llvm."""

from pyopt.dialects import index, llvm
from pyopt.dialects.llvm.builders import constant
from pyopt.ir import Operation
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.arith_expansion import divide_down_signed, divide_up_signed
from pyopt.transforms.to_llvm.casting import resize_integer
from pyopt.transforms.to_llvm.elementwise import one_to_one
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.scalar_ops import DirectBuilder, Equivalents

PATTERNS: OpTable[ConversionPattern] = OpTable()

_EQUIVALENTS: Equivalents = {
    index.Add: llvm.Add,
    index.Sub: llvm.Sub,
    index.Mul: llvm.Mul,
    index.DivS: llvm.SDiv,
    index.DivU: llvm.UDiv,
    index.RemS: llvm.SRem,
    index.RemU: llvm.URem,
    index.MaxS: llvm.SMax,
    index.MaxU: llvm.UMax,
    index.MinS: llvm.SMin,
    index.MinU: llvm.UMin,
    index.Shl: llvm.Shl,
    index.ShrS: llvm.AShr,
    index.ShrU: llvm.LShr,
    index.And: llvm.And,
    index.Or: llvm.Or,
    index.XOr: llvm.Xor,
    index.BoolConstant: llvm.Constant,
}


@PATTERNS.on(*_EQUIVALENTS)
def lower_directly(op: Operation, rw: Lowering) -> bool:
    return one_to_one(op, rw, _EQUIVALENTS[type(op)], op.attrs)


@PATTERNS.on(index.Constant, index.SizeOf)
def lower_constant(op: Operation, rw: Lowering) -> bool:
    number = op.value if isinstance(op, index.Constant) else rw.index.width
    rw.replace(op, constant(rw, number, rw.index))
    return True


@PATTERNS.on(index.Cmp)
def lower_comparison(op: index.Cmp, rw: Lowering) -> bool:
    rw.replace_with(op, llvm.ICmp, *rw.converted_all(op.operands), predicate=op.pred)
    return True


@PATTERNS.on(index.Conversion)
def lower_cast(op: index.Conversion, rw: Lowering) -> bool:
    source, signed = rw.converted(op.input), isinstance(op, index.CastS)
    rw.replace(op, resize_integer(rw, source, rw.type(op.output.type), signed))
    return True


@PATTERNS.on(index.CeilDivS, index.FloorDivS)
def lower_signed_division(op: Operation, rw: Lowering) -> bool:
    """As arith's, which negates nothing and so holds at the ends of the range."""
    divide = divide_up_signed if isinstance(op, index.CeilDivS) else divide_down_signed
    rw.replace(op, divide(DirectBuilder(rw), *rw.converted_all(op.operands)))
    return True


@PATTERNS.on(index.CeilDivU)
def lower_unsigned_division(op: Operation, rw: Lowering) -> bool:
    """n == 0 ? 0 : (n - 1) / d + 1"""
    n, d = rw.converted_all(op.operands)
    zero, one = constant(rw, 0, n.type), constant(rw, 1, n.type)
    quotient = rw.value(llvm.Add, rw.value(llvm.UDiv, rw.value(llvm.Sub, n, one), d), one)
    rw.replace_with(op, llvm.Select, rw.value(llvm.ICmp, n, zero, predicate="eq"), zero, quotient)
    return True
