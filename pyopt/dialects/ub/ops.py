from pyopt.ir.traits import CONSTANT_LIKE, PURE, TERMINATOR
from pyopt.spec.fields import Prop, Result
from pyopt.spec.kinds import AttrOf
from pyopt.spec.op import Op
from pyopt.spec.parametric import DialectAttr


class PoisonAttr(DialectAttr, name="ub.poison"):
    """What an op folds to when its result is poison."""


POISON = PoisonAttr()


class Poison(Op, name="ub.poison", traits=PURE | CONSTANT_LIKE):
    """A value that may be anything, and that taints what is computed from it."""

    value = Prop(AttrOf(PoisonAttr, "PoisonAttrInterface instance"), default=POISON)
    result = Result()
    syntax = 'attr_dict ["<" value ">"] ":" type{result}'


class Unreachable(Op, name="ub.unreachable", traits=TERMINATOR):
    """Ends a block that control never reaches."""

    syntax = "attr_dict"
