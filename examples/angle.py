"""A dialect plugin: pyopt in.mlir --load-dialect-plugin=examples/angle.py --canonicalize

An angle is a whole number of degrees, from 0 to 359.
"""

from pyopt.ir.traits import PURE
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Folded, canonicalizes, folds
from pyopt.spec.constraints import exactly
from pyopt.spec.fields import Operand, Prop, Result
from pyopt.spec.kinds import I32_ATTR
from pyopt.spec.op import Op
from pyopt.spec.parametric import DialectType


class Degrees(DialectType, name="angle.degrees"):
    """`!angle.degrees`"""


ANGLE = exactly(Degrees(), "an angle")


class Turn(Op, name="angle.turn", traits=PURE):
    """Turns an angle by a fixed amount."""

    angle = Operand(ANGLE)
    amount = Prop(I32_ATTR)
    result = Result(ANGLE)
    syntax = 'angle "by" amount attr_dict'

    def verify_types(self) -> None:
        if not 0 <= self.amount < 360:
            raise self.error("must turn by 0 to 359 degrees")


@folds(Turn)
def turn_by_nothing(op: Turn) -> Folded:
    """turn(x, 0) = x"""
    return op.angle if op.amount == 0 else None


@canonicalizes(Turn)
def merge_turns(op: Turn, rw: Rewriter) -> bool:
    """turn(turn(x, a), b) = turn(x, (a + b) mod 360)"""
    first = op.angle.producer
    if not isinstance(first, Turn):
        return False
    rw.replace_with(op, Turn, first.angle, amount=(first.amount + op.amount) % 360)
    return True
