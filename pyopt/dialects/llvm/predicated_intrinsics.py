"""LLVM's intrinsics on the lanes of a mask that are below an explicit length."""

from typing import ClassVar

from pyopt.dialects.llvm.constraints import LLVM_TYPE, LLVM_VECTOR, MASK, POINTER
from pyopt.dialects.llvm.intrinsics import RESULT, Intrinsic, declare
from pyopt.dialects.llvm.vector_intrinsics import VectorFunction
from pyopt.spec.constraints import FLOAT, I32, SIGNLESS_INTEGER
from pyopt.spec.fields import Operand, Operands, Result


class Predicated(VectorFunction):
    """Works on the lanes of `mask` that are below `evl`."""

    inputs = Operands(LLVM_VECTOR)
    mask = Operand(MASK)
    evl = Operand(I32)
    input_count: ClassVar[int] = 2

    def verify_types(self) -> None:
        if len(self.inputs) != self.input_count:
            found = len(self.operands)
            raise self.error(f"expected {self.input_count + 2} operands, but found {found}")


class PredicatedUnary(Predicated):
    input_count = 1


class PredicatedTernary(Predicated):
    input_count = 3


class PredicatedCast(PredicatedUnary):
    overloads = (RESULT, 0)


class PredicatedReduction(VectorFunction):
    start_value = Operand(SIGNLESS_INTEGER | FLOAT)
    val = Operand(LLVM_VECTOR)
    mask = Operand(MASK)
    evl = Operand(I32)
    overloads = (1,)


class PredicatedChoice(VectorFunction):
    cond = Operand(MASK)
    true_val = Operand(LLVM_VECTOR)
    false_val = Operand(LLVM_VECTOR)
    evl = Operand(I32)
    overloads = (1,)


def _predicated(base: type[Intrinsic], prefix: str, names: str) -> dict[str, type[Intrinsic]]:
    summary = "`{}` on the lanes of a mask that are below an explicit length."
    return {name: declare(base, prefix + name, summary.format(name)) for name in names.split()}


VP_REDUCTIONS = _predicated(
    PredicatedReduction, "vp.reduce.", "add mul and or xor smax smin umax umin fadd fmul fmax fmin"
)
"""`VP_REDUCTIONS["smax"]` is `llvm.intr.vp.reduce.smax`."""
_predicated(Predicated, "vp.", "add sub mul sdiv udiv srem urem ashr lshr shl or and xor")
_predicated(Predicated, "vp.", "smax smin umax umin fadd fsub fmul fdiv frem")
_predicated(PredicatedUnary, "vp.", "fneg")
_predicated(PredicatedTernary, "vp.", "fma fmuladd")
_predicated(PredicatedCast, "vp.", "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp")
_predicated(PredicatedCast, "vp.", "ptrtoint inttoptr")
_predicated(PredicatedChoice, "vp.", "select merge")


class VPLoad(Intrinsic, name="llvm.intr.vp.load"):
    """Loads the lanes of a mask that are below an explicit length."""

    ptr = Operand(POINTER)
    mask = Operand(MASK)
    evl = Operand(I32)
    res = Result(LLVM_TYPE)
    overloads = (RESULT, 0)


class VPStore(Intrinsic, name="llvm.intr.vp.store"):
    """Stores the lanes of a mask that are below an explicit length."""

    val = Operand(LLVM_VECTOR)
    ptr = Operand(POINTER)
    mask = Operand(MASK)
    evl = Operand(I32)
    overloads = (0, 1)


class VPStridedLoad(Intrinsic, name="llvm.intr.experimental.vp.strided.load"):
    """A `vp.load` whose lanes are `stride` bytes apart."""

    ptr = Operand(POINTER)
    stride = Operand(SIGNLESS_INTEGER)
    mask = Operand(MASK)
    evl = Operand(I32)
    res = Result(LLVM_TYPE)
    overloads = (RESULT, 0, 1)


class VPStridedStore(Intrinsic, name="llvm.intr.experimental.vp.strided.store"):
    """A `vp.store` whose lanes are `stride` bytes apart."""

    val = Operand(LLVM_VECTOR)
    ptr = Operand(POINTER)
    stride = Operand(SIGNLESS_INTEGER)
    mask = Operand(MASK)
    evl = Operand(I32)
    overloads = (0, 1, 2)
