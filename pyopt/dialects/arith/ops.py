"""Constants, arithmetic, comparisons and selection."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects.arith.attributes import (
    FLOAT_PREDICATE,
    INTEGER_PREDICATE,
    fast_math_prop,
    overflow_prop,
)
from pyopt.dialects.arith.constant import (
    infer_constant_type,
    name_constant,
    name_product,
    verify_constant,
)
from pyopt.ir import (
    IntegerAttr,
    ShapedType,
    TensorType,
    VectorType,
    i1,
)
from pyopt.ir.traits import (
    COMMUTATIVE,
    CONSTANT_LIKE,
    ELEMENTWISE,
    IDEMPOTENT,
    INVOLUTION,
    NO_EFFECTS,
    PURE,
    SAME_OPERAND_TYPE,
    SAME_TYPE,
)
from pyopt.spec.constraints import (
    BOOL_LIKE,
    FLOAT_LIKE,
    INTEGER_LIKE,
    TypeCondition,
    bool_like,
    derived_type,
    same_type,
)
from pyopt.spec.fields import Flag, Operand, Prop, Result
from pyopt.spec.kinds import TYPED_ATTR
from pyopt.spec.mixed import constant_of, scalar_or_splat
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.ir import Type
    from pyopt.parser.parser import Parser
    from pyopt.printer.printer import Printer


class Constant(Op, name="arith.constant", traits=PURE | CONSTANT_LIKE):
    """An integer, a float, or the elements of a vector or tensor."""

    value = Prop(TYPED_ATTR)
    result = Result()
    syntax = "attr_dict value"
    infer_types = staticmethod(infer_constant_type)
    result_names = name_constant
    verify_types = verify_constant


class IntBinary(Op, traits=NO_EFFECTS | ELEMENTWISE | SAME_TYPE):
    lhs = Operand(INTEGER_LIKE)
    rhs = Operand(INTEGER_LIKE)
    result = Result(INTEGER_LIKE)
    syntax = 'lhs "," rhs attr_dict ":" type{result}'


class WrappingBinary(IntBinary, traits=PURE):
    overflow = overflow_prop()
    syntax = 'lhs "," rhs ["overflow" nospace overflow] attr_dict ":" type{result}'


class ExactBinary(IntBinary):
    is_exact = Flag("isExact")
    syntax = 'lhs "," rhs ["exact" is_exact] attr_dict ":" type{result}'


class Division(IntBinary):
    """Undefined for a divisor of 0, and for -1 when the signed quotient overflows."""

    unsafe_divisors: tuple[int, ...] = (0,)

    def is_speculatable(self) -> bool:
        divisor = scalar_or_splat(constant_of(self.rhs))
        return isinstance(divisor, IntegerAttr) and divisor.signed not in self.unsafe_divisors


class SignedDivision(Division):
    unsafe_divisors = (0, -1)


class AddI(WrappingBinary, name="arith.addi", traits=COMMUTATIVE):
    """Integer addition, wrapping at the type's width."""


class SubI(WrappingBinary, name="arith.subi"):
    """Integer subtraction."""


class MulI(WrappingBinary, name="arith.muli", traits=COMMUTATIVE):
    """Integer multiplication."""

    result_names = name_product


class DivUI(ExactBinary, Division, name="arith.divui"):
    """Unsigned division, rounding down."""


class DivSI(ExactBinary, SignedDivision, name="arith.divsi"):
    """Signed division, rounding towards zero."""


class CeilDivUI(Division, name="arith.ceildivui"):
    """Unsigned division, rounding up."""


class CeilDivSI(SignedDivision, name="arith.ceildivsi"):
    """Signed division, rounding up."""


class FloorDivSI(SignedDivision, name="arith.floordivsi"):
    """Signed division, rounding down."""


class RemUI(Division, name="arith.remui"):
    """The remainder of unsigned division."""


class RemSI(SignedDivision, name="arith.remsi"):
    """The remainder of signed division, with the sign of the dividend."""


class AndI(IntBinary, name="arith.andi", traits=PURE | COMMUTATIVE | IDEMPOTENT):
    """Bitwise and."""


class OrI(IntBinary, name="arith.ori", traits=PURE | COMMUTATIVE | IDEMPOTENT):
    """Bitwise or."""


class XOrI(IntBinary, name="arith.xori", traits=PURE | COMMUTATIVE):
    """Bitwise exclusive or."""


class ShLI(WrappingBinary, name="arith.shli"):
    """Shifts left. A shift by the width or more gives poison."""


class ShRUI(ExactBinary, name="arith.shrui", traits=PURE):
    """Shifts right, bringing in zeros."""


class ShRSI(ExactBinary, name="arith.shrsi", traits=PURE):
    """Shifts right, copying the sign bit."""


class MaxSI(IntBinary, name="arith.maxsi", traits=PURE | COMMUTATIVE):
    """The greater of two signed integers."""


class MaxUI(IntBinary, name="arith.maxui", traits=PURE | COMMUTATIVE):
    """The greater of two unsigned integers."""


class MinSI(IntBinary, name="arith.minsi", traits=PURE | COMMUTATIVE):
    """The lesser of two signed integers."""


class MinUI(IntBinary, name="arith.minui", traits=PURE | COMMUTATIVE):
    """The lesser of two unsigned integers."""


class Extended(Op, traits=PURE | ELEMENTWISE | COMMUTATIVE):
    lhs = Operand(INTEGER_LIKE)
    rhs = Operand(INTEGER_LIKE)


class AddUIExtended(Extended, name="arith.addui_extended"):
    """Unsigned addition that also gives the carry."""

    sum = Result(INTEGER_LIKE)
    overflow = Result(BOOL_LIKE)
    type_rules = (same_type("lhs", "rhs", "sum"),)
    syntax = 'lhs "," rhs attr_dict ":" type{sum} "," type{overflow}'

    def result_names(self) -> list[str]:
        return ["sum", "overflow"]


class ExtendedProduct(Extended):
    low = Result(INTEGER_LIKE)
    high = Result(INTEGER_LIKE)
    type_rules = (same_type("lhs", "rhs", "low", "high"),)
    syntax = 'lhs "," rhs attr_dict ":" type{lhs}'

    def result_names(self) -> list[str]:
        return ["low", "high"]


class MulSIExtended(ExtendedProduct, name="arith.mulsi_extended"):
    """Both halves of a signed product."""


class MulUIExtended(ExtendedProduct, name="arith.mului_extended"):
    """Both halves of an unsigned product."""


class FloatUnary(Op, traits=PURE | ELEMENTWISE | SAME_TYPE):
    operand = Operand(FLOAT_LIKE)
    result = Result(FLOAT_LIKE)
    fastmath = fast_math_prop()
    syntax = 'operand ["fastmath" nospace fastmath] attr_dict ":" type{result}'


class FloatBinary(Op, traits=PURE | ELEMENTWISE | SAME_TYPE):
    lhs = Operand(FLOAT_LIKE)
    rhs = Operand(FLOAT_LIKE)
    result = Result(FLOAT_LIKE)
    fastmath = fast_math_prop()
    syntax = 'lhs "," rhs ["fastmath" nospace fastmath] attr_dict ":" type{result}'


class NegF(FloatUnary, name="arith.negf", traits=INVOLUTION):
    """Flips the sign of a float."""


class AddF(FloatBinary, name="arith.addf", traits=COMMUTATIVE):
    """Floating-point addition."""


class SubF(FloatBinary, name="arith.subf"):
    """Floating-point subtraction."""


class MulF(FloatBinary, name="arith.mulf", traits=COMMUTATIVE):
    """Floating-point multiplication."""


class DivF(FloatBinary, name="arith.divf"):
    """Floating-point division."""


class RemF(FloatBinary, name="arith.remf"):
    """The remainder of floating-point division, with the sign of the dividend."""


class MaximumF(FloatBinary, name="arith.maximumf", traits=COMMUTATIVE):
    """The greater of two floats, or NaN if either is."""


class MinimumF(FloatBinary, name="arith.minimumf", traits=COMMUTATIVE):
    """The lesser of two floats, or NaN if either is."""


class MaxNumF(FloatBinary, name="arith.maxnumf", traits=COMMUTATIVE):
    """The greater of two floats, ignoring a NaN."""


class MinNumF(FloatBinary, name="arith.minnumf", traits=COMMUTATIVE):
    """The lesser of two floats, ignoring a NaN."""


class Compare(Op, traits=PURE | ELEMENTWISE | SAME_OPERAND_TYPE):
    result = Result(BOOL_LIKE)
    type_rules = (
        derived_type(
            "result", "lhs", bool_like, "result type has i1 element type and same shape as operands"
        ),
    )


class CmpI(Compare, name="arith.cmpi"):
    """Integer comparison."""

    predicate = Prop(INTEGER_PREDICATE)
    lhs = Operand(INTEGER_LIKE)
    rhs = Operand(INTEGER_LIKE)
    syntax = 'predicate "," lhs "," rhs attr_dict ":" type{lhs}'


class CmpF(Compare, name="arith.cmpf"):
    """Floating-point comparison."""

    predicate = Prop(FLOAT_PREDICATE)
    lhs = Operand(FLOAT_LIKE)
    rhs = Operand(FLOAT_LIKE)
    fastmath = fast_math_prop()
    syntax = 'predicate "," lhs "," rhs ["fastmath" nospace fastmath] attr_dict ":" type{lhs}'


def _can_choose(condition: Type, result: Type) -> bool:
    if not isinstance(condition, ShapedType):
        return True
    return isinstance(result, ShapedType) and condition.shape == result.shape


def _parse_select_types(p: Parser) -> tuple[Type, Type]:
    first = p.type()
    return (first, p.type()) if p.accept(",") else (i1, first)


def _print_select_types(p: Printer, op: Op, condition: Type, result: Type) -> None:
    p.write(p.texts([condition, result] if isinstance(condition, ShapedType) else [result]))


class Select(Op, name="arith.select", traits=PURE | ELEMENTWISE):
    """One of two values, chosen whole by an i1 or element by element by a mask."""

    condition = Operand(BOOL_LIKE)
    true_value = Operand()
    false_value = Operand()
    result = Result()
    type_rules = (
        same_type("true_value", "false_value", "result"),
        TypeCondition(
            ("condition", "result"), _can_choose, "condition is signless i1 or has matching shape"
        ),
    )
    shown_types = Directive(_parse_select_types, _print_select_types)
    syntax = """condition "," true_value "," false_value attr_dict ":"
        shown_types{type{condition}, type{result}}"""

    def verify_types(self) -> None:
        condition, result = self.condition.type, self.result.type
        if condition is i1:
            return
        if not isinstance(result, TensorType | VectorType):
            raise self.error(f"expected condition to be a signless i1, but got '{condition}'")
        if condition is not bool_like(result):
            types = f"expected '{bool_like(result)}', but got '{condition}'"
            raise self.error(
                f"expected condition type to have the same shape as the result type, {types}"
            )
