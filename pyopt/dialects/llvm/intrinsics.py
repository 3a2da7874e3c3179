"""LLVM's intrinsics on numbers and memory. `llvm.intr.sqrt` is the function `llvm.sqrt`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from pyopt.dialects.llvm.attributes import EXCEPTION_BEHAVIOR, ROUNDING_MODE, fast_math_prop
from pyopt.dialects.llvm.constraints import (
    FLOATS,
    INTEGERS,
    LLVM_TYPE,
    POINTER,
    POINTERS,
)
from pyopt.dialects.llvm.memory import AliasInfo
from pyopt.dialects.llvm.metadata import AliasScope
from pyopt.dialects.llvm.types import StructType, ptr
from pyopt.ir import Attribute, FloatAttr, Formatter, f64, i1, i8
from pyopt.ir.traits import PURE, SAME_OPERAND_TYPE, SAME_TYPE
from pyopt.spec.constraints import I1, I8, SIGNLESS_INTEGER, exactly, same_type
from pyopt.spec.effects import READ, WRITE
from pyopt.spec.fields import Operand, OptionalProp, Prop, Result
from pyopt.spec.kinds import (
    DICT_LIST,
    I32_ATTR,
    I64_ATTR,
    INTEGER_ATTR,
    AttrOf,
    IntKind,
    Kind,
)
from pyopt.spec.op import Op, OpT, declare_op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

I1_ATTR = IntKind(i1, "1-bit signless integer attribute")
CALL_SYNTAX = '"(" operands ")" attr_dict ":" function_type{operands, results}'
RESULT = -1
"""In `Intrinsic.overloads`, the result."""


class _Probability(Kind[FloatAttr]):
    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, FloatAttr) and attr.type is f64

    def parse(self, p: Parser) -> Attribute:
        return p.attribute_of_type(f64)

    def format(self, f: Formatter, attr: Attribute) -> str:
        return self.unwrap(attr).literal(f)


class Intrinsic(Op):
    overloads: ClassVar[Sequence[int]] = (0,)
    """The arguments whose types are part of the function's name."""
    immediates: ClassVar[Sequence[str]] = ()
    """The attributes that follow the operands as arguments."""


def declare(base: type[OpT], name: str, summary: str) -> type[OpT]:
    return declare_op(base, "llvm.intr." + name, summary)


class Function(Intrinsic, traits=PURE):
    res = Result(LLVM_TYPE)
    syntax: ClassVar[str | None] = CALL_SYNTAX


class FloatFunction(Function):
    a = Operand(FLOATS)
    fastmath_flags = fast_math_prop()


class UnaryFloat(FloatFunction, traits=SAME_TYPE):
    pass


class BinaryFloat(UnaryFloat):
    b = Operand(FLOATS)


class TernaryFloat(BinaryFloat):
    c = Operand(FLOATS)


class UnaryInt(Function, traits=SAME_TYPE):
    a = Operand(INTEGERS)


class BinaryInt(UnaryInt):
    b = Operand(INTEGERS)


class TernaryInt(BinaryInt):
    c = Operand(INTEGERS)


class FloatAndPower(FloatFunction):
    power = Operand(SIGNLESS_INTEGER)
    overloads = (0, 1)


class FloatToInt(Function):
    a = Operand(FLOATS)
    overloads = (RESULT, 0)


class ThreeWay(Function, traits=SAME_OPERAND_TYPE):
    a = Operand(INTEGERS)
    b = Operand(INTEGERS)
    overloads = (RESULT, 0)


class WithOverflow(Function, traits=SAME_OPERAND_TYPE):
    a = Operand(INTEGERS)
    b = Operand(INTEGERS)
    syntax = None


class CountZeros(UnaryInt):
    is_zero_poison = Prop(I1_ATTR)
    immediates = ("is_zero_poison",)
    syntax = None


ACos = declare(UnaryFloat, "acos", "The inverse cosine.")
ASin = declare(UnaryFloat, "asin", "The inverse sine.")
ATan = declare(UnaryFloat, "atan", "The inverse tangent.")
Cos = declare(UnaryFloat, "cos", "The cosine.")
Cosh = declare(UnaryFloat, "cosh", "The hyperbolic cosine.")
Sin = declare(UnaryFloat, "sin", "The sine.")
Sinh = declare(UnaryFloat, "sinh", "The hyperbolic sine.")
Tan = declare(UnaryFloat, "tan", "The tangent.")
Tanh = declare(UnaryFloat, "tanh", "The hyperbolic tangent.")
Exp = declare(UnaryFloat, "exp", "e to a power.")
Exp2 = declare(UnaryFloat, "exp2", "2 to a power.")
Exp10 = declare(UnaryFloat, "exp10", "10 to a power.")
Log = declare(UnaryFloat, "log", "The natural logarithm.")
Log2 = declare(UnaryFloat, "log2", "The logarithm to base 2.")
Log10 = declare(UnaryFloat, "log10", "The logarithm to base 10.")
Sqrt = declare(UnaryFloat, "sqrt", "The square root.")
FAbs = declare(UnaryFloat, "fabs", "The magnitude of a float.")
Ceil = declare(UnaryFloat, "ceil", "Rounds up.")
Floor = declare(UnaryFloat, "floor", "Rounds down.")
FTrunc = declare(UnaryFloat, "trunc", "Rounds towards zero.")
Round = declare(UnaryFloat, "round", "Rounds to nearest, with ties away from zero.")
RoundEven = declare(UnaryFloat, "roundeven", "Rounds to nearest, with ties to even.")
Rint = declare(UnaryFloat, "rint", "Rounds in the current mode.")
NearbyInt = declare(UnaryFloat, "nearbyint", "Rounds in the current mode, raising no exception.")
ATan2 = declare(BinaryFloat, "atan2", "The angle of the point (b, a).")
CopySign = declare(BinaryFloat, "copysign", "The magnitude of a with the sign of b.")
Pow = declare(BinaryFloat, "pow", "a to the power b.")
MaxNum = declare(BinaryFloat, "maxnum", "The greater float, ignoring a NaN.")
MinNum = declare(BinaryFloat, "minnum", "The lesser float, ignoring a NaN.")
Maximum = declare(BinaryFloat, "maximum", "The greater float, or NaN if either is.")
Minimum = declare(BinaryFloat, "minimum", "The lesser float, or NaN if either is.")
FMA = declare(TernaryFloat, "fma", "a * b + c, rounded once.")
FMulAdd = declare(TernaryFloat, "fmuladd", "a * b + c, rounded once or twice.")
PowI = declare(FloatAndPower, "powi", "A float to an integer power.")
LdExp = declare(FloatAndPower, "ldexp", "A float times a power of 2.")
FrExp = declare(FloatFunction, "frexp", "The fraction and the exponent, in a struct.")
LRound = declare(FloatToInt, "lround", "The nearest long, with ties away from zero.")
LLRound = declare(FloatToInt, "llround", "The nearest long long, with ties away from zero.")
LRint = declare(FloatToInt, "lrint", "A long, rounded in the current mode.")
LLRint = declare(FloatToInt, "llrint", "A long long, rounded in the current mode.")
BitReverse = declare(UnaryInt, "bitreverse", "The bits in reverse order.")
BSwap = declare(UnaryInt, "bswap", "The bytes in reverse order.")
CtPop = declare(UnaryInt, "ctpop", "How many bits are set.")
Ctlz = declare(CountZeros, "ctlz", "How many leading bits are zero.")
Cttz = declare(CountZeros, "cttz", "How many trailing bits are zero.")
SMax = declare(BinaryInt, "smax", "The greater signed integer.")
SMin = declare(BinaryInt, "smin", "The lesser signed integer.")
UMax = declare(BinaryInt, "umax", "The greater unsigned integer.")
UMin = declare(BinaryInt, "umin", "The lesser unsigned integer.")
SAddSat = declare(BinaryInt, "sadd.sat", "Signed addition that saturates.")
UAddSat = declare(BinaryInt, "uadd.sat", "Unsigned addition that saturates.")
SSubSat = declare(BinaryInt, "ssub.sat", "Signed subtraction that saturates.")
USubSat = declare(BinaryInt, "usub.sat", "Unsigned subtraction that saturates.")
SShlSat = declare(BinaryInt, "sshl.sat", "A signed left shift that saturates.")
UShlSat = declare(BinaryInt, "ushl.sat", "An unsigned left shift that saturates.")
FShl = declare(TernaryInt, "fshl", "The high half of a and b side by side, shifted left.")
FShr = declare(TernaryInt, "fshr", "The low half of a and b side by side, shifted right.")
SCmp = declare(ThreeWay, "scmp", "-1, 0 or 1, comparing as signed.")
UCmp = declare(ThreeWay, "ucmp", "-1, 0 or 1, comparing as unsigned.")
SAddWithOverflow = declare(WithOverflow, "sadd.with.overflow", "A signed sum, and if it wrapped.")
UAddWithOverflow = declare(WithOverflow, "uadd.with.overflow", "An unsigned sum, and its carry.")
SSubWithOverflow = declare(WithOverflow, "ssub.with.overflow", "A difference, and if it wrapped.")
USubWithOverflow = declare(WithOverflow, "usub.with.overflow", "A difference, and its borrow.")
SMulWithOverflow = declare(WithOverflow, "smul.with.overflow", "A product, and if it wrapped.")
UMulWithOverflow = declare(WithOverflow, "umul.with.overflow", "Likewise, unsigned.")


class Sincos(FloatFunction, name="llvm.intr.sincos"):
    """The sine and the cosine, in a struct."""

    def verify_types(self) -> None:
        pair = self.res.type
        if not isinstance(pair, StructType) or pair.fields != (self.a.type,) * 2:
            wanted = "an homogeneous struct with two elements matching the operand type"
            raise self.error(f"expected result type to be {wanted}, but got '{pair}'")


class Abs(Function, name="llvm.intr.abs"):
    """The magnitude of an integer."""

    a = Operand(INTEGERS)
    is_int_min_poison = Prop(I1_ATTR)
    immediates = ("is_int_min_poison",)
    syntax = None


class IsFPClass(Function, name="llvm.intr.is.fpclass"):
    """Whether a float is in one of the classes whose bits are set."""

    a = Operand(FLOATS)
    bit = Prop(I32_ATTR)
    immediates = ("bit",)
    syntax = None


class IsConstant(Function, name="llvm.intr.is.constant"):
    """Whether the optimiser knows the value."""

    val = Operand(LLVM_TYPE)
    res = Result(I1)
    syntax = None


class Expect(Function, name="llvm.intr.expect", traits=SAME_TYPE):
    """`val`, which is probably `expected`."""

    val = Operand(SIGNLESS_INTEGER)
    expected = Operand(SIGNLESS_INTEGER)
    syntax = 'val "," expected attr_dict ":" type{val}'


class ExpectWithProbability(Function, name="llvm.intr.expect.with.probability", traits=SAME_TYPE):
    """`val`, which is `expected` with the probability `prob`."""

    val = Operand(SIGNLESS_INTEGER)
    expected = Operand(SIGNLESS_INTEGER)
    prob = Prop(_Probability("64-bit float attribute"))
    immediates = ("prob",)
    syntax = 'val "," expected "," prob attr_dict ":" type{val}'


class SsaCopy(Function, name="llvm.intr.ssa.copy", traits=SAME_TYPE):
    """The same value under another name."""

    operand = Operand()
    syntax = 'operand attr_dict ":" type{operand}'


class PtrMask(Function, name="llvm.intr.ptrmask"):
    """A pointer with some bits cleared."""

    ptr = Operand(POINTERS)
    mask = Operand(INTEGERS)
    overloads = (0, 1)
    type_rules = (same_type("ptr", "res"),)
    syntax = 'ptr "," mask attr_dict ":" function_type{operands, results}'


class ThreadLocalAddress(Function, name="llvm.intr.threadlocal.address"):
    """This thread's instance of a thread-local global."""

    global_ = Operand(POINTER)
    syntax = None


class Constrained(Function):
    arg = Operand(LLVM_TYPE)
    fp_exception_behavior = Prop(EXCEPTION_BEHAVIOR, "fpExceptionBehavior")
    overloads = (RESULT, 0)
    syntax = 'arg fp_exception_behavior attr_dict ":" type{arg} "to" type{res}'


class Rounded(Constrained):
    roundingmode = Prop(ROUNDING_MODE)
    syntax = 'arg roundingmode fp_exception_behavior attr_dict ":" type{arg} "to" type{res}'


_STRICT = "experimental.constrained."
ConstrainedFPExt = declare(Constrained, _STRICT + "fpext", "fpext that may raise exceptions.")
ConstrainedFPTrunc = declare(Rounded, _STRICT + "fptrunc", "fptrunc in a rounding mode.")
ConstrainedSIToFP = declare(Rounded, _STRICT + "sitofp", "sitofp in a rounding mode.")
ConstrainedUIToFP = declare(Rounded, _STRICT + "uitofp", "uitofp in a rounding mode.")


class WithParameterAttrs(Intrinsic):
    arg_attrs = OptionalProp(DICT_LIST)
    res_attrs = OptionalProp(DICT_LIST)


class BlockWrite(WithParameterAttrs, AliasInfo):
    dst = Operand(POINTER, effects=WRITE)
    is_volatile = Prop(I1_ATTR, "isVolatile")
    immediates: ClassVar[Sequence[str]] = ("isVolatile",)


class Copy(BlockWrite):
    src = Operand(POINTER, effects=READ)
    len = Operand(SIGNLESS_INTEGER)
    overloads = (0, 1, 2)


Memcpy = declare(Copy, "memcpy", "Copies bytes between blocks that do not overlap.")
Memmove = declare(Copy, "memmove", "Copies bytes between blocks that may overlap.")


class MemcpyInline(BlockWrite, name="llvm.intr.memcpy.inline"):
    """memcpy of a constant length, without a call."""

    src = Operand(POINTER, effects=READ)
    len = Prop(INTEGER_ATTR)
    overloads = (0, 1, 2)
    immediates = ("len", "isVolatile")


class Memset(BlockWrite, name="llvm.intr.memset"):
    """Fills memory with a byte."""

    val = Operand(I8)
    len = Operand(SIGNLESS_INTEGER)
    overloads = (0, 2)


class MemsetInline(BlockWrite, name="llvm.intr.memset.inline"):
    """memset of a constant length, without a call."""

    val = Operand(I8)
    len = Prop(INTEGER_ATTR)
    overloads = (0, 2)
    immediates = ("len", "isVolatile")


class Prefetch(Intrinsic, name="llvm.intr.prefetch"):
    """Asks for memory to be brought into a cache."""

    addr = Operand(POINTER)
    rw = Prop(I32_ATTR)
    hint = Prop(I32_ATTR)
    cache = Prop(I32_ATTR)
    immediates = ("rw", "hint", "cache")


class OnPointer(Intrinsic):
    ptr = Operand(POINTER)
    syntax = 'ptr attr_dict ":" type{ptr}'


class PointerToPointer(OnPointer, traits=SAME_TYPE):
    res = Result(POINTER)


StackRestore = declare(OnPointer, "stackrestore", "Frees what was allocated since a stacksave.")
LifetimeStart = declare(OnPointer, "lifetime.start", "A stack slot comes into use.")
LifetimeEnd = declare(OnPointer, "lifetime.end", "A stack slot goes out of use.")
VaStart = declare(OnPointer, "vastart", "Starts reading variadic arguments.")
VaEnd = declare(OnPointer, "vaend", "Stops reading variadic arguments.")
LaunderInvariantGroup = declare(
    PointerToPointer, "launder.invariant.group", "The pointer, in a new invariant group."
)
StripInvariantGroup = declare(
    PointerToPointer, "strip.invariant.group", "The pointer, in no invariant group."
)


class StackSave(Intrinsic, name="llvm.intr.stacksave"):
    """The state of the stack, for a stackrestore."""

    res = Result(LLVM_TYPE)
    overloads = (RESULT,)
    syntax = 'attr_dict ":" type{res}'


class VaCopy(Intrinsic, name="llvm.intr.vacopy"):
    """Copies a position among variadic arguments."""

    dest_list = Operand(POINTER)
    src_list = Operand(POINTER)
    syntax = 'src_list "to" dest_list attr_dict ":" type{operands}'


_DEFAULT_POINTER = exactly(ptr, "LLVM pointer in address space 0")


class InvariantStart(Intrinsic, name="llvm.intr.invariant.start"):
    """Some memory does not change from here on."""

    size = Prop(I64_ATTR)
    ptr = Operand(POINTER)
    res = Result(_DEFAULT_POINTER)
    syntax = 'size "," ptr attr_dict ":" type{ptr}'


class InvariantEnd(Intrinsic, name="llvm.intr.invariant.end"):
    """Memory may change again."""

    start = Operand(_DEFAULT_POINTER)
    size = Prop(I64_ATTR)
    ptr = Operand(POINTER)
    syntax = 'start "," size "," ptr attr_dict ":" type{ptr}'


class NoAliasScopeDecl(Op, name="llvm.intr.experimental.noalias.scope.decl"):
    """Where an alias scope begins."""

    scope = Prop(AttrOf(AliasScope, "LLVM dialect alias scope"))
    syntax = "scope attr_dict"


class EhTypeIdFor(Intrinsic, name="llvm.intr.eh.typeid.for"):
    """The number by which a landing pad knows a type."""

    type_info = Operand(POINTER)
    res = Result(LLVM_TYPE)
    syntax = 'type_info attr_dict ":" function_type{operands, results}'


class Stop(Intrinsic):
    overloads = ()
    syntax = "attr_dict"


Trap = declare(Stop, "trap", "Stops the program.")
DebugTrap = declare(Stop, "debugtrap", "Stops in a debugger.")


class UBSanTrap(Stop, name="llvm.intr.ubsantrap"):
    """Stops the program, with a number for the check that failed."""

    failure_kind = Prop(IntKind(i8, "8-bit signless integer attribute"), "failureKind")
    immediates = ("failureKind",)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        p.expect("<")
        state.add_attrs(p.attr_dict())
        p.expect(">")
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        p.write(
            f" <{{failureKind = {self.failure_kind} : i8}}>{p.attr_dict(self.discardable_attrs)}"
        )
