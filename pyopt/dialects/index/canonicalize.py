"""The canonical patterns of index."""

from pyopt.dialects.arith.evaluation import made_by
from pyopt.dialects.index import ops
from pyopt.rewrite.folding import create_or_fold
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import constant_int, constant_of


@canonicalizes(ops.Add, ops.Mul, ops.MaxS, ops.MaxU, ops.MinS, ops.MinU, ops.And, ops.Or, ops.XOr)
def merge_constants(op: ops.Binary, rw: Rewriter) -> bool:
    """(x + 1) + 2 = x + 3"""
    cls = type(op)
    inner = made_by(op.lhs, cls)
    if not inner or constant_of(op.rhs) is None or constant_of(inner[1]) is None:
        return False
    merged = create_or_fold(rw, cls, op.rhs, inner[1])
    if isinstance(merged.producer, cls):  # the result depends on the target's width
        rw.erase(merged.producer)
        return False
    rw.replace_with(op, cls, inner[0], merged)
    return True


@canonicalizes(ops.Cmp)
def compare_difference(op: ops.Cmp, rw: Rewriter) -> bool:
    """x - y == 0  becomes  x == y.  Order does not carry over, as the difference may wrap."""
    if op.pred not in ("eq", "ne"):
        return False
    for order in (1, -1):
        difference, zero = op.operands[::order]
        pair = made_by(difference, ops.Sub)
        if pair and constant_int(zero) == 0:
            rw.replace_with(op, ops.Cmp, *pair[::order], pred=op.pred)
            return True
    return False
