"""The canonical patterns of complex."""

from pyopt.dialects import arith
from pyopt.dialects.arith.evaluation import made_by
from pyopt.dialects.complex import ops
from pyopt.ir import ComplexType, Operation
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


@canonicalizes(ops.Re, ops.Im)
def part_of_negation(op: ops.RealFunction, rw: Rewriter) -> bool:
    """re(-create(x, y)) = -x"""
    negated = made_by(op.complex, ops.Neg)
    parts = made_by(negated[0], ops.Create) if negated else []
    if parts:
        rw.replace_with(op, arith.NegF, parts[isinstance(op, ops.Im)])
    return bool(parts)


@canonicalizes(ops.Bitcast, arith.Bitcast)
def merge_bitcasts(op: Operation, rw: Rewriter) -> bool:
    """bitcast(bitcast(x)) = bitcast(x), across the two dialects"""
    inner = op.operands[0].producer
    if not isinstance(inner, ops.Bitcast | arith.Bitcast):
        return False
    if isinstance(op, arith.Bitcast) and isinstance(inner, arith.Bitcast):
        return False
    source, target = inner.operands[0], op.results[0].type
    complex_ends = isinstance(source.type, ComplexType) + isinstance(target, ComplexType)
    if complex_ends == 0:
        rw.replace_with(op, arith.Bitcast, source, out=target)
    elif complex_ends == 1 or source.type is target:
        rw.replace_with(op, ops.Bitcast, source, result=target)
    else:
        return False
    return True
