from __future__ import annotations

from pyopt.dialects import sparse_tensor
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


@canonicalizes(sparse_tensor.Iterate)
def drop_unused_coordinates(op: sparse_tensor.Iterate, rw: Rewriter) -> bool:
    """`iterate ... at(%i, %j)` becomes `at(_, %j)` when nothing uses %i."""
    bits = op.crd_used_lvls
    levels = [level for level in range(bits.bit_length()) if bits >> level & 1]
    named = zip(levels, op.coordinates(op.regions[0]), strict=True)
    unused = {level: arg.index for level, arg in named if not arg.is_used}
    if unused:
        op.body.erase_args(unused.values())
        rw.update(op, crd_used_lvls=bits - sum([1 << level for level in unused]))
    return bool(unused)
