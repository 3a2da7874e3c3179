"""The enumerations and flags of the dialect."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pyopt.ir import Attribute, Formatter, IntegerAttr, format_symbol, i32, keyword_or_string
from pyopt.spec.fields import Prop
from pyopt.spec.kinds import IntEnum, Kind
from pyopt.spec.parametric import DialectAttr, EnumAttr, EnumKind, FlagsAttr, Stripped

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


class FastMath(FlagsAttr, name="llvm.fastmath"):
    cases = ("nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc")
    groups: ClassVar = {"none": (), "fast": cases}
    enum_name = "::mlir::LLVM::FastmathFlags"


class Overflow(FlagsAttr, name="llvm.overflow"):
    """As the generic form of older MLIR spells the flags."""

    cases = ("nsw", "nuw")
    enum_name = "::mlir::LLVM::IntegerOverflowFlags"


class _ListedEnum(EnumAttr):
    """Its errors list the cases, and then name the attribute's parameter."""

    parameter: ClassVar[str]

    @classmethod
    def parse_case(cls, p: Parser) -> str:
        start = p.position
        case = p.string() if p.peek('"') else p.optional_keyword()
        if case not in cls.cases:
            listed = f"expected one of [{', '.join(cls.cases)}] for {cls.enum_name}, got: {case}"
            raise p.op_error(listed, start).then(p.op_error(f"failed to parse {cls.parameter}"))
        return case

    def format_body(self, f: Formatter) -> str:
        return f"<{keyword_or_string(self.value)}>"


class Linkage(_ListedEnum, name="llvm.linkage"):
    cases = (
        "external available_externally linkonce linkonce_odr weak weak_odr appending internal"
        " private extern_weak common"
    ).split()
    enum_name = "LLVM linkage types"
    parameter = "LinkageAttr parameter 'linkage' which is to be a `linkage::Linkage`"


class CConv(_ListedEnum, name="llvm.cconv"):
    cases = (
        "ccc fastcc coldcc cc_10 cc_11 anyregcc preserve_mostcc preserve_allcc swiftcc"
        " cxx_fast_tlscc tailcc cfguard_checkcc swifttailcc x86_stdcallcc x86_fastcallcc"
        " arm_apcscc arm_aapcscc arm_aapcs_vfpcc msp430_intrcc x86_thiscallcc ptx_kernelcc"
        " ptx_devicecc spir_funccc spir_kernelcc intel_ocl_bicc x86_64_sysvcc win64cc"
        " x86_vectorcallcc hhvmcc hhvm_ccc x86_intrcc avr_intrcc avr_builtincc amdgpu_vscc"
        " amdgpu_gscc amdgpu_cscc amdgpu_kernelcc x86_regcallcc amdgpu_hscc msp430_builtincc"
        " amdgpu_lscc amdgpu_escc aarch64_vectorcallcc aarch64_sve_vectorcallcc"
        " wasm_emscripten_invokecc amdgpu_gfxcc m68k_intrcc"
    ).split()
    enum_name = "Calling Conventions"
    parameter = "CConvAttr parameter 'CallingConv' which is to be a `CConv`"


class TailCallKind(_ListedEnum, name="llvm.tailcallkind"):
    cases = ("none", "notail", "musttail", "tail")
    enum_name = "Tail Call Kind"
    parameter = "TailCallKindAttr parameter 'tailCallKind' which is to be a `TailCallKind`"


class FramePointerKind(_ListedEnum, name="llvm.framePointerKind"):
    cases = ("none", "non-leaf", "all", "reserved", "non-leaf-no-reserve")
    enum_name = "LLVM FramePointerKind"
    parameter = "FramePointerKindAttr parameter 'framePointerKind'"


class UnwindTableKind(_ListedEnum, name="llvm.uwtableKind"):
    cases = ("none", "sync", "async")
    enum_name = "LLVM Unwind Behavior"
    parameter = "UWTableKindAttr parameter 'uwtableKind'"


class AddressSpace(DialectAttr, name="llvm.address_space"):
    """A memory space by LLVM's number for it."""

    number: int

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start, number = p.position, p.integer()
        if not 0 <= number < 1 << 32:
            raise p.error("integer value too large", start)
        p.expect(">")
        return cls(number)

    def format_body(self, f: Formatter) -> str:
        return f"<{self.number}>"


class UndefAttr(DialectAttr, name="llvm.undef"):
    """An unspecified constant."""


class PoisonAttr(DialectAttr, name="llvm.poison"):
    """A poison constant."""


class ZeroAttr(DialectAttr, name="llvm.zero"):
    """A constant whose bits are all zero."""


class DsoLocalAttr(DialectAttr, name="llvm.dso_local_equivalent"):
    """The constant that an `llvm.dso_local_equivalent` gives."""

    function: str

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls(p.symbol_name())

    def format_body(self, f: Formatter) -> str:
        return " " + format_symbol(self.function)


class BitFlags(Kind[str]):
    """Keywords that are stored as the bits of an i32. The Python value is their text."""

    def __init__(self, bits: Mapping[str, int], separator: str, brackets: Sequence[str]) -> None:
        super().__init__("32-bit signless integer attribute")
        self.bits = bits  # a name for several bits comes before theirs
        self.separator = separator
        self.brackets = brackets
        self.wrapped: dict[str, Attribute] = {}

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, IntegerAttr) and attr.type is i32

    def converted(self, attr: Attribute) -> Attribute:
        if isinstance(attr, Overflow) and self is OVERFLOW_FLAGS:
            return self.wrap(attr.value)
        return attr

    def unwrap(self, attr: Attribute) -> str:
        assert isinstance(attr, IntegerAttr)
        left, names = attr.value, []
        for name, mask in self.bits.items():
            if left & mask == mask:
                names.append(name)
                left &= ~mask
        return self.separator.join(names) or "none"

    def wrap(self, value: Any) -> Attribute:
        if value not in self.wrapped:
            number = 0
            for name in value.split(self.separator):
                number |= 0 if name == "none" else self.bits[name]
            self.wrapped[value] = IntegerAttr.get(number, i32)
        return self.wrapped[value]

    def starts(self, p: Parser) -> bool:
        if self.brackets:
            return p.peek(self.brackets[0])
        return p.peek_keyword() in self.bits or p.peek("none")

    def parse(self, p: Parser) -> Attribute:
        if self.brackets:
            p.expect(self.brackets[0])
        names: list[str] = []
        while not names or p.accept(self.separator.strip()):
            if p.peek_keyword() not in (*self.bits, "none"):
                raise p.op_error(f"expected one of [none, {', '.join(self.bits)}]")
            names.append(p.keyword())
        if self.brackets:
            p.expect(self.brackets[1])
        return self.wrap(self.separator.join(names))

    def format(self, f: Formatter, attr: Attribute) -> str:
        return self.unwrap(attr).join(self.brackets) if self.brackets else self.unwrap(attr)


class QuotedEnum(IntEnum):
    """A comparison's predicate, which is written as a string."""

    def parse(self, p: Parser) -> Attribute:
        start = p.position
        case = p.string()
        if case not in self.attrs:
            raise p.op_error(f"'{case}' is an incorrect value of the 'predicate' attribute", start)
        return self.attrs[case]

    def format(self, f: Formatter, attr: Attribute) -> str:
        return f'"{self.cases[attr]}"'


OVERFLOW_FLAGS = BitFlags({"nsw": 1, "nuw": 2}, ", ", "<>")
GEP_FLAGS = BitFlags({"inbounds": 3, "inbounds_flag": 1, "nusw": 2, "nuw": 4}, "|", "")
FAST_MATH = Stripped(FastMath, "LLVM fastmath flags")
NO_FAST_MATH = FastMath("none")
LINKAGE = EnumKind(Linkage, "LLVM Linkage specification", bare=True)
CALLING_CONVENTION = EnumKind(CConv, "LLVM Calling Convention specification", bare=True)
TAIL_CALL_KIND = EnumKind(TailCallKind, "LLVM Calling Convention specification")
VISIBILITY = IntEnum(["", "hidden", "protected"], "LLVM GlobalValue Visibility")
UNNAMED_ADDR = IntEnum(["", "local_unnamed_addr", "unnamed_addr"], "LLVM GlobalValue UnnamedAddr")
COMDAT_KIND = IntEnum(
    ["any", "exactmatch", "largest", "nodeduplicate", "samesize"], "LLVM Comdat Types"
)
INTEGER_PREDICATE = QuotedEnum(
    "eq ne slt sle sgt sge ult ule ugt uge".split(), "llvm.icmp comparison predicate"
)
FLOAT_PREDICATE = QuotedEnum(
    "_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true".split(),
    "llvm.fcmp comparison predicate",
)
ATOMIC_ORDERING = IntEnum(
    {"not_atomic": 0, "unordered": 1, "monotonic": 2}
    | {"acquire": 4, "release": 5, "acq_rel": 6, "seq_cst": 7},
    "Atomic ordering for LLVM's memory model",
)
ATOMIC_OPERATION = IntEnum(
    "xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap"
    " usub_cond usub_sat fmaximum fminimum".split(),
    "llvm.atomicrmw binary operations",
)
ROUNDING_MODE = IntEnum(
    {"towardzero": 0, "tonearest": 1, "upward": 2, "downward": 3, "tonearestaway": 4, "dynamic": 7},
    "LLVM Rounding Mode",
)
EXCEPTION_BEHAVIOR = IntEnum(["ignore", "maytrap", "strict"], "LLVM Exception Behavior")


def fast_math_prop() -> Prop[FastMath]:
    return Prop(FAST_MATH, "fastmathFlags", default=NO_FAST_MATH)


def overflow_prop() -> Prop[str]:
    return Prop(OVERFLOW_FLAGS, "overflowFlags", default="none")
