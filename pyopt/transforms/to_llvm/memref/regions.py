"""The ops with bodies, which become blocks."""

from __future__ import annotations

from pyopt.dialects import llvm, memref
from pyopt.dialects.llvm.builders import extract_value
from pyopt.ir import (
    Diagnostic,
    IntegerType,
    bit_width,
    emit,
    i1,
)
from pyopt.transforms.to_llvm.blocks import can_branch_around, split_before
from pyopt.transforms.to_llvm.casting import cast_to
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.memref.common import PATTERNS


@PATTERNS.on(memref.AllocaScope)
def lower_alloca_scope(op: memref.AllocaScope, rw: Lowering) -> bool:
    """stacksave; the body; stackrestore"""
    types = rw.types.convert_all(op.result_types)
    if types is None or not can_branch_around(op):
        return False
    region, start, rest = split_before(rw, op)
    after = rest
    if types:
        after = rw.new_block(region, types, rest)
        rw.op(llvm.Br, dest=rest)
    entry, end = op.body_region.entry, op.body_region.blocks[-1].terminator
    rw.inline_region(op.body_region, region, after)
    rw.at_end(start)
    stack = rw.value(llvm.StackSave, res=llvm.ptr)
    rw.op(llvm.Br, dest=entry)
    rw.before(end)
    rw.op(llvm.StackRestore, stack)
    rw.replace_with(end, llvm.Br, rw.converted_all(end.operands), dest=after)
    rw.replace(op, after.args)
    return True


@PATTERNS.on(memref.GenericAtomicRMW)
def lower_generic_atomic_rmw(op: memref.GenericAtomicRMW, rw: Lowering) -> bool:
    """old = load; do { old, done = cmpxchg(pointer, old, body(old)) } while (!done)"""
    body = op.atomic_body.entry
    yielded = body.terminator.operands[0]
    if yielded.block is not body:
        emit(Diagnostic("error", op.loc, "result not defined in region", op))
        return False
    lowered = None if rw.dialects is None else {"llvm", *rw.dialects}
    if lowered and any(inner.info.dialect not in lowered for inner in body.body_ops):
        return False
    if not can_branch_around(op):
        return False
    type = rw.type(op.result.type)
    bits = IntegerType.get(bit_width(type))  # cmpxchg takes no floats
    pointer = rw.element_pointer(op.memref, op.indices)
    first = rw.value(llvm.Load, pointer, res=type)
    region, start, rest = split_before(rw, op)
    loop = rw.new_block(region, [type], rest)
    mapping = {body.args[0]: loop.args[0]}
    for inner in body.body_ops:
        rw.clone(inner, mapping)
    outcome = rw.value(
        llvm.CmpXchg,
        pointer,
        cast_to(rw, llvm.Bitcast, loop.args[0], bits),
        cast_to(rw, llvm.Bitcast, mapping[yielded], bits),
        success_ordering="acq_rel",
        failure_ordering="monotonic",
        res=llvm.StructType((bits, i1)),
    )
    found = cast_to(rw, llvm.Bitcast, extract_value(rw, outcome, 0), type)
    rw.op(llvm.CondBr, extract_value(rw, outcome, 1), [], [found], true_dest=rest, false_dest=loop)
    rw.at_end(start)
    rw.op(llvm.Br, [first], dest=loop)
    rw.replace(op, found)
    return True
