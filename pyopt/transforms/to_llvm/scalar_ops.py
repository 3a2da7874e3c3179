"""The ops of arith and math that LLVM has too, and what their attributes become."""

from functools import cache
from typing import Any

from pyopt.dialects import arith, llvm, math
from pyopt.dialects.arith.attributes import FastMath, Overflow
from pyopt.dialects.llvm import attributes as llvm_attributes
from pyopt.dialects.llvm.builders import constant
from pyopt.ir import Attribute, FloatType, Operation, Value, element_type
from pyopt.spec.builder import Builder, build_op
from pyopt.spec.declaration import declaration_of
from pyopt.spec.op import Op
from pyopt.transforms.to_llvm.lowering import Lowering

Equivalents = dict[type[Operation], type[Op]]

OF_ARITH: Equivalents = {
    arith.AddI: llvm.Add,
    arith.SubI: llvm.Sub,
    arith.MulI: llvm.Mul,
    arith.DivSI: llvm.SDiv,
    arith.DivUI: llvm.UDiv,
    arith.RemSI: llvm.SRem,
    arith.RemUI: llvm.URem,
    arith.AndI: llvm.And,
    arith.OrI: llvm.Or,
    arith.XOrI: llvm.Xor,
    arith.ShLI: llvm.Shl,
    arith.ShRSI: llvm.AShr,
    arith.ShRUI: llvm.LShr,
    arith.MaxSI: llvm.SMax,
    arith.MaxUI: llvm.UMax,
    arith.MinSI: llvm.SMin,
    arith.MinUI: llvm.UMin,
    arith.AddF: llvm.FAdd,
    arith.SubF: llvm.FSub,
    arith.MulF: llvm.FMul,
    arith.DivF: llvm.FDiv,
    arith.RemF: llvm.FRem,
    arith.NegF: llvm.FNeg,
    arith.MaximumF: llvm.Maximum,
    arith.MinimumF: llvm.Minimum,
    arith.MaxNumF: llvm.MaxNum,
    arith.MinNumF: llvm.MinNum,
    arith.ExtSI: llvm.SExt,
    arith.ExtUI: llvm.ZExt,
    arith.TruncI: llvm.Trunc,
    arith.ExtF: llvm.FPExt,
    arith.TruncF: llvm.FPTrunc,
    arith.SIToFP: llvm.SIToFP,
    arith.UIToFP: llvm.UIToFP,
    arith.FPToSI: llvm.FPToSI,
    arith.FPToUI: llvm.FPToUI,
    arith.Bitcast: llvm.Bitcast,
    arith.CmpI: llvm.ICmp,
    arith.CmpF: llvm.FCmp,
    arith.Select: llvm.Select,
}
OF_MATH: Equivalents = {
    math.AbsF: llvm.FAbs,
    math.Acos: llvm.ACos,
    math.Asin: llvm.ASin,
    math.Atan: llvm.ATan,
    math.Atan2: llvm.ATan2,
    math.Ceil: llvm.Ceil,
    math.CopySign: llvm.CopySign,
    math.Cos: llvm.Cos,
    math.Cosh: llvm.Cosh,
    math.CtPop: llvm.CtPop,
    math.Exp: llvm.Exp,
    math.Exp2: llvm.Exp2,
    math.Floor: llvm.Floor,
    math.Fma: llvm.FMA,
    math.Log: llvm.Log,
    math.Log10: llvm.Log10,
    math.Log2: llvm.Log2,
    math.PowF: llvm.Pow,
    math.Round: llvm.Round,
    math.RoundEven: llvm.RoundEven,
    math.Sin: llvm.Sin,
    math.Sinh: llvm.Sinh,
    math.Sqrt: llvm.Sqrt,
    math.Tan: llvm.Tan,
    math.Tanh: llvm.Tanh,
    math.Trunc: llvm.FTrunc,
}


@cache
def _translated_flags(flags: FastMath | Overflow) -> tuple[str, Attribute]:
    if isinstance(flags, FastMath):
        return "fastmathFlags", llvm_attributes.FastMath.of(flags.flags)
    return "overflowFlags", llvm_attributes.OVERFLOW_FLAGS.wrap(flags.value)


def llvm_attrs(op: Operation, cls: type[Op]) -> dict[str, Attribute]:
    """The attributes of `op`, with its flags as `cls` spells them if `cls` has such flags."""
    attrs = op.attrs.copy()
    for key in "fastmath", "overflowFlags":
        flags = attrs.get(key)
        if isinstance(flags, FastMath | Overflow):
            name, translated = _translated_flags(flags)
            if name in declaration_of(cls.op_info).inherent:
                del attrs[key]
                attrs[name] = translated
    return attrs


def has_llvm_floats(op: Operation, rw: Lowering) -> bool:
    """The floats that LLVM lacks are carried as integers, on which float ops cannot run."""
    for value in op.operands[0], op.results[0]:
        element = element_type(value.type)
        if isinstance(element, FloatType) and rw.types.convert(element) is not element:
            return False
    return True


class DirectBuilder(Builder):
    """Asked for an op of arith or math on LLVM's types, it has `rw` make the llvm op.

    So a formula is written once, and a pass that lowers another dialect leaves no arith behind.
    """

    def __init__(self, rw: Lowering) -> None:
        super().__init__()
        self.rw = rw

    def value(self, cls: type[Operation], /, *operands: Any, **fields: Any) -> Value:
        if cls is arith.Constant:
            return constant(self.rw, fields["value"], fields["result"])
        assert issubclass(cls, Op)
        model = build_op(cls.op_info, operands, fields, self.origin, self.offset)
        model.erase()
        target = OF_ARITH.get(cls) or OF_MATH[cls]
        attrs = llvm_attrs(model, target)
        return self.rw.generic(target.op_info, operands, model.result_types, attrs).results[0]
