from typing import Final

from pyopt.dialects import arith, vector
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.vector.canonicalize.masks import empty_mask_to_select
from pyopt.dialects.vector.facts import uniform_mask
from pyopt.ir import Operation, Value
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable

_PATTERNS: Final[OpTable[Pattern]] = OpTable()
_PATTERNS.add(empty_mask_to_select, vector.Mask)


def _both(rw: Rewriter, mask: Value, own: Value | None) -> Value:
    return mask if own is None or uniform_mask(own) else rw.value(arith.AndI, mask, own)


@_PATTERNS.on(vector.Mask)
def mask_transfer(op: vector.Mask, rw: Rewriter) -> bool:
    transfer = op.masked_op
    if not isinstance(transfer, vector.Transfer) or op.passthru is not None:
        return False
    mask = _both(rw, op.mask, transfer.mask)
    unmasked = rw.clone(transfer)
    unmasked.update(mask=mask)
    rw.replace(op, unmasked)
    return True


@_PATTERNS.on(vector.Mask)
def mask_gather(op: vector.Mask, rw: Rewriter) -> bool:
    gather = op.masked_op
    if not isinstance(gather, vector.Gather):
        return False
    mask, others = _both(rw, op.mask, gather.mask), gather.pass_thru
    if mask is op.mask:
        others = op.passthru or constant(rw, 0, others.type)
    elif op.passthru is not None:
        others = rw.value(arith.Select, op.mask, others, op.passthru)
    unmasked = rw.clone(gather)
    unmasked.update(mask=mask, pass_thru=others)
    rw.replace(op, unmasked)
    return True


@define_pass(on="func.func", title="LowerVectorMaskPass")
def lower_vector_mask(function: Operation) -> None:
    """Move the mask of a vector.mask into the transfer or gather inside it.

    vector.mask %m { vector.transfer_read %t[%i], %pad }  =>  vector.transfer_read %t[%i], %pad, %m
    """
    apply_greedily(function, _PATTERNS)
