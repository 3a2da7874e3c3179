from typing import ClassVar

from pyopt.ir import i32
from pyopt.spec.fields import Prop
from pyopt.spec.kinds import IntEnum
from pyopt.spec.parametric import FlagsAttr, Stripped


class FastMath(FlagsAttr, name="arith.fastmath"):
    cases = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
    groups: ClassVar = {"none": (), "fast": cases}
    separator = ","
    enum_name = "::mlir::arith::FastMathFlags"


class Overflow(FlagsAttr, name="arith.overflow"):
    cases = ("nsw", "nuw")
    enum_name = "::mlir::arith::IntegerOverflowFlags"


FAST_MATH = Stripped(FastMath, "Floating point fast math flags")
OVERFLOW = Stripped(Overflow, "Integer overflow arith flags")
NO_FAST_MATH = FastMath("none")
NO_OVERFLOW = Overflow("none")

INTEGER_PREDICATE = IntEnum(["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"])
FLOAT_PREDICATE = IntEnum(
    [
        *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
        *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
    ]
)
ROUNDING_MODE = IntEnum(
    ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"],
    "Floating point rounding mode",
    i32,
)
REDUCTION_KIND = IntEnum(
    [
        *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu"),
        *("minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori"),
    ]
)
"""What `memref.atomic_rmw` and `affine.parallel` combine values with."""


def fast_math_prop() -> Prop[FastMath]:
    return Prop(FAST_MATH, default=NO_FAST_MATH)


def overflow_prop() -> Prop[Overflow]:
    return Prop(OVERFLOW, "overflowFlags", default=NO_OVERFLOW)
