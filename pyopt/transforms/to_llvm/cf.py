"""Branches and assertions."""

from __future__ import annotations

from pyopt.dialects import cf, llvm
from pyopt.dialects.llvm.builders import call
from pyopt.ir import Block
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.interfaces import Branch
from pyopt.spec.op_table import OpTable
from pyopt.transforms.to_llvm.blocks import can_branch_around, split_before
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.strings import print_string

PATTERNS: OpTable[ConversionPattern] = OpTable()

_BRANCHES = {
    cf.Br.op_info: llvm.Br.op_info,
    cf.CondBr.op_info: llvm.CondBr.op_info,
    cf.Switch.op_info: llvm.Switch.op_info,
}


@PATTERNS.on(cf.Br, cf.CondBr, cf.Switch)
def lower_branch(op: Branch, rw: Lowering) -> bool:
    """The same branch in llvm, to blocks whose arguments have been converted."""
    for block in op.successors:
        if block.args and not rw.convert_block(block):
            return False
    operands = rw.converted_all(op.operands)
    dropped = op.discardable_attrs if isinstance(op, cf.Switch) else ()
    attrs = {name: attr for name, attr in op.attrs.items() if name not in dropped}
    rw.generic(_BRANCHES[op.info], operands, [], attrs, (), op.successors)
    rw.erase(op)
    return True


@PATTERNS.on(cf.Assert)
def lower_assert(op: cf.Assert, rw: Lowering) -> bool:
    """cf.assert %c, "text"   =>   llvm.cond_br %c, ^rest, ^failed
    ^failed: puts("text"); abort()
    """
    if not can_branch_around(op):
        return False
    condition = rw.converted(op.arg)
    region, start, rest = split_before(rw, op)
    failed = region.insert(Block())
    rw.at_end(failed)
    print_string(rw, op, "assert_msg", op.msg, "puts")
    call(rw, rw.function(op, "abort", []), [])
    rw.op(llvm.Unreachable)
    rw.at_end(start)
    rw.op(llvm.CondBr, condition, true_dest=rest, false_dest=failed)
    rw.erase(op)
    return True
