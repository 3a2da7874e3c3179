from pyopt.dialects.arith.attributes import (
    FLOAT_PREDICATE,
    INTEGER_PREDICATE,
    fast_math_prop,
    overflow_prop,
)
from pyopt.dialects.arith.constant import infer_constant_type, name_constant
from pyopt.ir import ElementsAttr, FloatAttr, IntegerAttr, IntegerType, VectorType, element_type
from pyopt.ir.elements import DenseAttr
from pyopt.ir.traits import (
    COMMUTATIVE,
    CONSTANT_LIKE,
    ELEMENTWISE,
    IDEMPOTENT,
    PURE,
    SAME_OPERAND_TYPE,
    SAME_TYPE,
)
from pyopt.spec.constraints import BOOL_LIKE, FLOAT_LIKE, INTEGER_LIKE, bool_like, derived_type
from pyopt.spec.fields import Operand, Prop, Result
from pyopt.spec.kinds import TYPED_ATTR
from pyopt.spec.op import Op


class Constant(Op, name="arith.constant", traits=PURE | CONSTANT_LIKE):
    """An integer, a float, or the elements of a vector or tensor."""

    value = Prop(TYPED_ATTR)
    result = Result()
    syntax = "attr_dict value"
    infer_types = staticmethod(infer_constant_type)
    result_names = name_constant

    def verify_types(self) -> None:
        value, type = self.value, self.result.type
        if value.type is not type:
            raise self.error("failed to verify that all of {value, result} have same type")
        element = element_type(type)
        if (
            isinstance(type, IntegerType)
            and isinstance(element, IntegerType)
            and not element.is_signless
        ):
            raise self.error("integer return type must be signless")
        if not isinstance(value, IntegerAttr | FloatAttr | ElementsAttr):
            raise self.error("value must be an integer, float, or elements attribute")
        is_splat = isinstance(value, DenseAttr) and value.is_splat
        if isinstance(type, VectorType) and type.is_scalable and not is_splat:
            unsupported = "is not supported unless it's a vector splat"
            raise self.error(f"initializing scalable vectors with elements attribute {unsupported}")


class IntBinary(Op, traits=ELEMENTWISE | SAME_TYPE):
    lhs = Operand(INTEGER_LIKE)
    rhs = Operand(INTEGER_LIKE)
    result = Result(INTEGER_LIKE)
    syntax = 'lhs "," rhs attr_dict ":" type{result}'


class WrappingBinary(IntBinary, traits=PURE):
    overflow = overflow_prop()
    syntax = 'lhs "," rhs ["overflow" nospace overflow] attr_dict ":" type{result}'


class AddI(WrappingBinary, name="arith.addi", traits=COMMUTATIVE):
    """Integer addition, wrapping at the type's width."""


class SubI(WrappingBinary, name="arith.subi"):
    """Integer subtraction."""


class MulI(WrappingBinary, name="arith.muli", traits=COMMUTATIVE):
    """Integer multiplication."""


class AndI(IntBinary, name="arith.andi", traits=PURE | COMMUTATIVE | IDEMPOTENT):
    """Bitwise and."""


class FloatBinary(Op, traits=PURE | ELEMENTWISE | SAME_TYPE):
    lhs = Operand(FLOAT_LIKE)
    rhs = Operand(FLOAT_LIKE)
    result = Result(FLOAT_LIKE)
    fastmath = fast_math_prop()
    syntax = 'lhs "," rhs ["fastmath" nospace fastmath] attr_dict ":" type{result}'


class AddF(FloatBinary, name="arith.addf", traits=COMMUTATIVE):
    """Floating-point addition."""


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
