"""Arithmetic that has instructions of its own, and comparing values across a warp."""

from pyopt.dialects import llvm
from pyopt.dialects._devices import Argument, CastTo, FixedRegister, IntrinsicCall
from pyopt.dialects.nvvm.attributes import Instruction, enum_kind
from pyopt.dialects.nvvm.registers import declare_register
from pyopt.ir import VectorType, i1, i8, i16, i32
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import F32, I32, I64, exactly, instance_of
from pyopt.spec.fields import Operand, OptionalOperand, Prop, Result
from pyopt.spec.kinds import BOOL_ATTR

for _number in range(32):
    declare_register(FixedRegister, f"envreg{_number}", "A value that the driver sets")


class Reciprocal(Instruction, name="nvvm.rcp.approx.ftz.f", traits=PURE):
    """About 1 / x, with denormal values as zero."""

    arg = Operand(F32)
    res = Result(F32)
    intrinsic = "llvm.nvvm.rcp.approx.ftz.f"
    syntax = 'arg attr_dict ":" type{res}'


class Permute(Instruction, name="nvvm.prmt", traits=PURE):
    """Picks four bytes from one or two words."""

    low = Operand(I32)
    high = OptionalOperand(I32)
    selector = Operand(I32)
    mode = Prop(enum_kind("permute_mode", "default f4e b4e rc8 ecl ecr rc16", "NVVM permute mode"))
    res = Result(I32)
    syntax = 'mode selector "," low ["," high] attr_dict ":" type{res}'

    def verify_types(self) -> None:
        takes_two = self.mode in ("default", "f4e", "b4e")
        if takes_two != (self.high is not None):
            rule = "requires" if takes_two else "does not accept"
            raise self.plain_error(f"mode '{self.mode}' {rule} 'hi' operand.")

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call("prmt", self.mode.removeprefix("default"))


_SIGN = enum_kind("dot_accumulate_type", "signed unsigned", "NVVM DotAccumulateType")
_BYTES = exactly(VectorType.get([4], i8), "vector of 8-bit signless integer values of length 4")
_SHORTS = exactly(VectorType.get([2], i16), "vector of 16-bit signless integer values of length 2")


class DotProduct(Instruction):
    a = Operand(_BYTES)
    a_type = Prop(_SIGN)
    b = Operand(_BYTES)
    b_type = Prop(_SIGN)
    c = Operand(I32)
    res = Result(I32)
    syntax = 'a a_type "," b b_type "," c attr_dict ":" type{a} "," type{b}'

    def intrinsic_call(self) -> IntrinsicCall:
        half = [self.attrs["b_hi"]] if isinstance(self, DotProductOfTwo) else []
        arguments: list[Argument] = [CastTo(self.a, i32), CastTo(self.b, i32), *half, self.c]
        stem = "idp2a" if half else "idp4a"
        return self.call(stem, self.a_type[0], self.b_type[0], arguments=arguments)


class DotProductOfFour(DotProduct, name="nvvm.dot.accumulate.4way"):
    """c, plus the products of four pairs of bytes."""


class DotProductOfTwo(DotProduct, name="nvvm.dot.accumulate.2way"):
    """c, plus the products of two 16-bit integers with the low or high two bytes of b."""

    a = Operand(_SHORTS)
    b_hi = Prop(BOOL_ATTR)


_ROUNDING = enum_kind("fp_rnd_mode", "none rn rm rp rz rna rs", "NVVM FPRoundingMode kind")
_SATURATION = enum_kind("sat_mode", "none satfinite", "NVVM SaturationMode kind")


class ToTF32(Instruction, name="nvvm.convert.float.to.tf32"):
    """Rounds an f32 to the 19 bits that tensor cores multiply."""

    src = Operand(F32)
    rnd = Prop(_ROUNDING, default="none")
    sat = Prop(_SATURATION, default="none")
    relu = Prop(BOOL_ATTR, default=False)
    res = Result(I32)
    syntax = "src attr_dict"

    def verify_types(self) -> None:
        if self.rnd not in ("rn", "rz", "rna"):
            modes = "Only {rn,rz,rna} rounding modes supported"
            raise self.plain_error(f"{modes} for ConvertFloatToTF32Op.")
        if self.rnd == "rna" and self.relu:
            raise self.plain_error("Relu not supported with rna rounding mode.")

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call("f2tf32", self.rnd, "relu" * self.relu, self.sat.removeprefix("none"))


class Match(Instruction, name="nvvm.match.sync"):
    """A mask of the lanes that have the same value, or of all lanes if they all have."""

    thread_mask = Operand(I32)
    val = Operand(I32 | I64)
    kind = Prop(enum_kind("match_sync_kind", "any all", "NVVM match sync kind", False))
    res = Result(I32 | instance_of(llvm.StructType, "LLVM struct type"))
    syntax = 'kind thread_mask "," val attr_dict ":" type{val} "->" type{res}'

    def verify_types(self) -> None:
        if self.kind == "any" and self.res.type is not i32:
            raise self.error("match.sync 'any' returns an i32")
        if self.kind == "all" and self.res.type is not llvm.StructType((i32, i1)):
            pair = "a two element struct with first element as i32 and second element as i1"
            raise self.error(f"match.sync 'all' returns {pair}")

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call("match", self.kind, "sync", f"{self.val.type}{'p' * (self.kind == 'all')}")
