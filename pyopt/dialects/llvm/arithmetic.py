"""Arithmetic, comparisons and casts."""

from pyopt.dialects.llvm.attributes import (
    FLOAT_PREDICATE,
    INTEGER_PREDICATE,
    fast_math_prop,
    overflow_prop,
)
from pyopt.dialects.llvm.constraints import (
    BOOLS,
    FLOATS,
    INTEGERS,
    LLVM_TYPE,
    NON_AGGREGATE,
    POINTERS,
)
from pyopt.dialects.llvm.metadata import DEREFERENCEABLE
from pyopt.dialects.llvm.types import PointerType
from pyopt.ir import IntegerAttr, VectorType, bit_width, element_type
from pyopt.ir.traits import COMMUTATIVE, NO_EFFECTS, PURE, SAME_OPERAND_TYPE, SAME_TYPE
from pyopt.spec.constraints import bool_like, derived_type, same_type
from pyopt.spec.fields import Flag, Operand, OptionalProp, Prop, Result
from pyopt.spec.interfaces import View
from pyopt.spec.mixed import constant_of, scalar_or_splat
from pyopt.spec.op import Op


class IntBinary(Op, traits=SAME_TYPE | NO_EFFECTS):
    lhs = Operand(INTEGERS)
    rhs = Operand(INTEGERS)
    res = Result(INTEGERS)
    syntax = 'lhs "," rhs attr_dict ":" type{res}'


class WrappingBinary(IntBinary, traits=PURE):
    overflow_flags = overflow_prop()
    syntax = 'lhs "," rhs ["overflow" nospace overflow_flags] attr_dict ":" type{res}'


class ExactBinary(IntBinary):
    is_exact = Flag("isExact")
    syntax = '["exact" is_exact] lhs "," rhs attr_dict ":" type{res}'


class Division(IntBinary):
    def is_speculatable(self) -> bool:
        """Dividing by zero is undefined, and so is the least integer by -1."""
        divisor = scalar_or_splat(constant_of(self.rhs))
        if not isinstance(divisor, IntegerAttr):
            return False
        value = IntegerAttr.get(divisor.value, element_type(self.res.type)).signed
        return value != 0 and (value != -1 or isinstance(self, (UDiv, URem)))


class Add(WrappingBinary, name="llvm.add", traits=COMMUTATIVE):
    """Integer addition."""


class Sub(WrappingBinary, name="llvm.sub"):
    """Integer subtraction."""


class Mul(WrappingBinary, name="llvm.mul", traits=COMMUTATIVE):
    """Integer multiplication."""


class Shl(WrappingBinary, name="llvm.shl"):
    """Shifts left."""


class UDiv(Division, ExactBinary, name="llvm.udiv"):
    """Unsigned division."""


class SDiv(Division, ExactBinary, name="llvm.sdiv"):
    """Signed division, rounding towards zero."""


class URem(Division, name="llvm.urem"):
    """The remainder of an unsigned division."""


class SRem(Division, name="llvm.srem"):
    """The remainder of a signed division."""


class LShr(ExactBinary, name="llvm.lshr", traits=PURE):
    """Shifts right, filling with zeros."""


class AShr(ExactBinary, name="llvm.ashr", traits=PURE):
    """Shifts right, filling with the sign."""


class And(IntBinary, name="llvm.and", traits=PURE):
    """Bitwise and."""


class Or(IntBinary, name="llvm.or", traits=PURE):
    """Bitwise or."""

    is_disjoint = Flag("isDisjoint")
    syntax = '["disjoint" is_disjoint] lhs "," rhs attr_dict ":" type{res}'


class Xor(IntBinary, name="llvm.xor", traits=PURE):
    """Bitwise exclusive or."""


class FloatBinary(Op, traits=PURE | SAME_TYPE):
    lhs = Operand(FLOATS)
    rhs = Operand(FLOATS)
    res = Result(FLOATS)
    fastmath_flags = fast_math_prop()
    syntax = 'lhs "," rhs attr_dict ":" type{res}'


class FAdd(FloatBinary, name="llvm.fadd"):
    """Floating-point addition."""


class FSub(FloatBinary, name="llvm.fsub"):
    """Floating-point subtraction."""


class FMul(FloatBinary, name="llvm.fmul"):
    """Floating-point multiplication."""


class FDiv(FloatBinary, name="llvm.fdiv"):
    """Floating-point division."""


class FRem(FloatBinary, name="llvm.frem"):
    """The remainder of a floating-point division."""


class FNeg(Op, name="llvm.fneg", traits=PURE | SAME_TYPE):
    """Flips the sign."""

    operand = Operand(FLOATS)
    res = Result(FLOATS)
    fastmath_flags = fast_math_prop()
    syntax = 'operand attr_dict ":" type{res}'


class Compare(Op, traits=PURE | SAME_OPERAND_TYPE):
    res = Result(BOOLS)
    type_rules = (
        derived_type(
            "res", "lhs", bool_like, "result type has i1 element type and same shape as operands"
        ),
    )
    syntax = 'predicate lhs "," rhs attr_dict ":" type{lhs}'


class ICmp(Compare, name="llvm.icmp"):
    """Compares integers or pointers."""

    predicate = Prop(INTEGER_PREDICATE)
    lhs = Operand(INTEGERS | POINTERS)
    rhs = Operand(INTEGERS | POINTERS)


class FCmp(Compare, name="llvm.fcmp"):
    """Compares floats."""

    predicate = Prop(FLOAT_PREDICATE)
    lhs = Operand(FLOATS)
    rhs = Operand(FLOATS)
    fastmath_flags = fast_math_prop()


class Select(Op, name="llvm.select", traits=PURE):
    """One of two values."""

    condition = Operand(BOOLS)
    true_value = Operand(LLVM_TYPE)
    false_value = Operand(LLVM_TYPE)
    res = Result(LLVM_TYPE)
    fastmath_flags = fast_math_prop()
    type_rules = (
        same_type(
            "true_value",
            "false_value",
            "res",
            description="all of {trueValue, falseValue, res} have same type",
        ),
    )
    syntax = 'condition "," true_value "," false_value attr_dict ":" type{condition} "," type{res}'


class Freeze(Op, name="llvm.freeze", traits=PURE | SAME_TYPE):
    """Fixes an undefined or poison value at some ordinary one."""

    val = Operand(LLVM_TYPE)
    res = Result(LLVM_TYPE)
    syntax = 'val attr_dict ":" type{val}'


class CastOp(Op, traits=PURE):
    arg = Operand(INTEGERS)
    res = Result(INTEGERS)
    syntax = 'arg attr_dict ":" type{arg} "to" type{res}'


class NonNegativeCast(CastOp):
    non_neg = Flag("nonNeg")
    syntax = '["nneg" non_neg] arg attr_dict ":" type{arg} "to" type{res}'


class Extension(CastOp):
    def verify_types(self) -> None:
        source, target = self.arg.type, self.res.type
        if isinstance(source, VectorType):
            if not isinstance(target, VectorType):
                raise self.plain_error("input type is a vector but output type is an integer")
            if (source.shape, source.scalable) != (target.shape, target.scalable):
                raise self.plain_error("input and output vectors are of incompatible shape")
        elif isinstance(target, VectorType):
            raise self.plain_error("input type is an integer but output type is a vector")
        if bit_width(element_type(target)) <= bit_width(element_type(source)):
            narrow = "is smaller or equal to the integer width of the input type"
            raise self.plain_error(f"integer width of the output type {narrow}")


class SExt(Extension, name="llvm.sext"):
    """Widens an integer with its sign."""


class ZExt(Extension, NonNegativeCast, name="llvm.zext"):
    """Widens an integer with zeros."""


class Trunc(CastOp, name="llvm.trunc"):
    """Keeps an integer's low bits."""

    overflow_flags = overflow_prop()
    syntax = 'arg ["overflow" nospace overflow_flags] attr_dict ":" type{arg} "to" type{res}'


class SIToFP(CastOp, name="llvm.sitofp"):
    """A signed integer as a float."""

    res = Result(FLOATS)


class UIToFP(NonNegativeCast, name="llvm.uitofp"):
    """An unsigned integer as a float."""

    res = Result(FLOATS)


class FPToSI(CastOp, name="llvm.fptosi"):
    """A float as a signed integer, rounding towards zero."""

    arg = Operand(FLOATS)


class FPToUI(CastOp, name="llvm.fptoui"):
    """A float as an unsigned integer, rounding towards zero."""

    arg = Operand(FLOATS)


class FloatCast(CastOp):
    arg = Operand(FLOATS)
    res = Result(FLOATS)


class FPExt(FloatCast, name="llvm.fpext"):
    """Widens a float."""


class FPTrunc(FloatCast, name="llvm.fptrunc"):
    """Rounds a float to a narrower type."""


class PtrToInt(CastOp, name="llvm.ptrtoint"):
    """A pointer's address."""

    arg = Operand(POINTERS)


class IntToPtr(CastOp, name="llvm.inttoptr"):
    """The pointer with an address."""

    res = Result(POINTERS)
    dereferenceable = OptionalProp(DEREFERENCEABLE)
    syntax = (
        'arg ["dereferenceable" nospace dereferenceable] attr_dict ":" type{arg} "to" type{res}'
    )


class AddrSpaceCast(CastOp, View, name="llvm.addrspacecast"):
    """The same memory through another address space."""

    arg = Operand(POINTERS)
    res = Result(POINTERS)


class Bitcast(CastOp, name="llvm.bitcast"):
    """The same bits as another type."""

    arg = Operand(NON_AGGREGATE)
    res = Result(NON_AGGREGATE)

    def verify_types(self) -> None:
        source, target = element_type(self.arg.type), element_type(self.res.type)
        if isinstance(source, PointerType) != isinstance(target, PointerType):
            raise self.error("can only cast pointers from and to pointers")
        if not isinstance(source, PointerType):
            return
        if source is self.arg.type and target is not self.res.type:
            raise self.error("cannot cast pointer to vector of pointers")
        if source is not self.arg.type and target is self.res.type:
            raise self.error("cannot cast vector of pointers to pointer")
        if source is not target:
            instead = "use 'llvm.addrspacecast' instead"
            raise self.error(f"cannot cast pointers of different address spaces, {instead}")
