from pyopt.dialects.arith.attributes import INTEGER_PREDICATE
from pyopt.ir import Type, index
from pyopt.ir.traits import COMMUTATIVE, CONSTANT_LIKE, NO_EFFECTS, PURE
from pyopt.spec import interfaces
from pyopt.spec.constraints import I1, INDEX, INTEGER
from pyopt.spec.fields import Operand, Prop, Result
from pyopt.spec.kinds import BOOL_ATTR, INDEX_ATTR
from pyopt.spec.op import Op
from pyopt.spec.parametric import EnumAttr, EnumKind


class Predicate(EnumAttr, name="index.cmp_predicate"):
    cases = tuple(INTEGER_PREDICATE.attrs)
    angled = False
    enum_name = "::mlir::index::IndexCmpPredicate"


class Binary(Op, traits=NO_EFFECTS):
    lhs = Operand(INDEX)
    rhs = Operand(INDEX)
    result = Result(INDEX)
    syntax = 'lhs "," rhs attr_dict'


class Add(Binary, name="index.add", traits=PURE | COMMUTATIVE):
    """Addition."""


class Sub(Binary, name="index.sub", traits=PURE):
    """Subtraction."""


class Mul(Binary, name="index.mul", traits=PURE | COMMUTATIVE):
    """Multiplication."""


class DivS(Binary, name="index.divs"):
    """Signed division, rounding towards zero."""


class DivU(Binary, name="index.divu"):
    """Unsigned division, rounding down."""


class CeilDivS(Binary, name="index.ceildivs"):
    """Signed division, rounding up."""


class CeilDivU(Binary, name="index.ceildivu"):
    """Unsigned division, rounding up."""


class FloorDivS(Binary, name="index.floordivs"):
    """Signed division, rounding down."""


class RemS(Binary, name="index.rems"):
    """The remainder of signed division."""


class RemU(Binary, name="index.remu"):
    """The remainder of unsigned division."""


class MaxS(Binary, name="index.maxs", traits=PURE | COMMUTATIVE):
    """The greater, as signed numbers."""


class MaxU(Binary, name="index.maxu", traits=PURE | COMMUTATIVE):
    """The greater, as unsigned numbers."""


class MinS(Binary, name="index.mins", traits=PURE | COMMUTATIVE):
    """The lesser, as signed numbers."""


class MinU(Binary, name="index.minu", traits=PURE | COMMUTATIVE):
    """The lesser, as unsigned numbers."""


class Shl(Binary, name="index.shl", traits=PURE):
    """Shifts left."""


class ShrS(Binary, name="index.shrs", traits=PURE):
    """Shifts right, copying the sign bit."""


class ShrU(Binary, name="index.shru", traits=PURE):
    """Shifts right, bringing in zeros."""


class And(Binary, name="index.and", traits=PURE | COMMUTATIVE):
    """Bitwise and."""


class Or(Binary, name="index.or", traits=PURE | COMMUTATIVE):
    """Bitwise or."""


class XOr(Binary, name="index.xor", traits=PURE | COMMUTATIVE):
    """Bitwise exclusive or."""


class Conversion(interfaces.Cast, traits=PURE):
    input = Operand(INTEGER | INDEX)
    output = Result(INTEGER | INDEX)
    syntax = 'input attr_dict ":" type{input} "to" type{output}'

    @staticmethod
    def can_cast(source: Type, target: Type) -> bool:
        return (source is index) != (target is index)


class CastS(Conversion, name="index.casts"):
    """Converts between index and an integer, extending the sign."""


class CastU(Conversion, name="index.castu"):
    """Converts between index and an integer, extending with zeros."""


class Cmp(Op, name="index.cmp", traits=PURE):
    """Comparison."""

    pred = Prop(EnumKind(Predicate, "index comparison predicate kind", bare=True))
    lhs = Operand(INDEX)
    rhs = Operand(INDEX)
    result = Result(I1)
    syntax = 'pred "(" lhs "," rhs ")" attr_dict'


class SizeOf(Op, name="index.sizeof", traits=PURE):
    """The number of bits in an index."""

    result = Result(INDEX)
    syntax = "attr_dict"


class Constant(Op, name="index.constant", traits=PURE | CONSTANT_LIKE):
    """An index constant."""

    value = Prop(INDEX_ATTR)
    result = Result(INDEX)
    syntax = "attr_dict value"

    def result_names(self) -> list[str]:
        return [f"idx{self.value}"]


class BoolConstant(Op, name="index.bool.constant", traits=PURE | CONSTANT_LIKE):
    """True or false."""

    value = Prop(BOOL_ATTR)
    result = Result(I1)
    syntax = "attr_dict value"

    def result_names(self) -> list[str]:
        return ["true" if self.value else "false"]
