from pyopt.dialects import arith
from pyopt.dialects.scf.ops import If
from pyopt.ir import Region
from pyopt.rewrite.rules import IN_PLACE, Folded, folds
from pyopt.spec.mixed import constant_int


@folds(If)
def swap_negated_arms(op: If) -> Folded:
    """if !c { A } else { B }  =>  if c { B } else { A }"""
    negation = op.condition.producer
    if not (
        op.else_region.blocks and isinstance(negation, arith.XOrI) and constant_int(negation.rhs)
    ):
        return None
    op.set_operand(0, negation.lhs)
    then = Region()
    then.take_blocks(op.then_region)
    op.then_region.take_blocks(op.else_region)
    op.else_region.take_blocks(then)
    return IN_PLACE
