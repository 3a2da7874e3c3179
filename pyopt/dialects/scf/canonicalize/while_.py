"""scf.while."""

from collections.abc import Sequence

from pyopt.dialects import arith
from pyopt.dialects.arith import integers
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.scf.ops import If, While
from pyopt.ir import Location, Type, i1, types_of
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


@canonicalizes(While)
def forwarded_condition_holds(op: While, rw: Rewriter) -> bool:
    """condition(c) c; do { ^(a): use(a) }  =>  do { use(true) }"""
    condition = op.condition_op
    pairs = zip(condition.args, op.after.args, strict=True)
    args = [arg for value, arg in pairs if value is condition.condition and arg.is_used]
    if args:
        true = constant(rw, 1, i1)
        for arg in args:
            rw.replace_uses(arg, true)
    return bool(args)


@canonicalizes(While)
def repeated_comparison_holds(op: While, rw: Rewriter) -> bool:
    """condition(x < n) x; do { ^(a): use(a < n) }  =>  do { use(true) }"""
    tested = op.condition_op.condition.producer
    if not isinstance(tested, arith.CmpI):
        return False
    changed = False
    for value, arg in zip(op.condition_op.args, op.after.args, strict=True):
        for side in [side for side in (0, 1) if tested.operands[side] is value]:
            for user in arg.users:
                if (
                    isinstance(user, arith.CmpI)
                    and user.operands[1 - side] is tested.operands[1 - side]
                ):
                    if user.predicate in (tested.predicate, integers.opposite(tested.predicate)):
                        rw.locate(user)
                        rw.replace(user, constant(rw, user.predicate == tested.predicate, i1))
                        changed = True
    return changed


def _with_results(
    rw: Rewriter, op: While, types: Sequence[Type], places: Sequence[Location]
) -> While:
    """A loop that takes over the first region of `op`, and has an empty block in its second."""
    new = rw.op(While, op.inits, outputs=list(types))
    rw.inline_region(op.before, new.before)
    block = rw.new_block(new.after)
    for type, place in zip(types, places, strict=True):
        block.add_arg(type, place)
    return new


@canonicalizes(While)
def forward_arguments_in_order(op: While, rw: Rewriter) -> bool:
    """while (a, b) { condition(c) b, a }  =>  while (a, b) { condition(c) a, b }"""
    args, condition = op.before.args, op.condition_op
    forwarded = condition.args
    if forwarded == args or len(forwarded) != len(args) or set(forwarded) != set(args):
        return False
    rw.update(condition, args=args)
    new = _with_results(rw, op, types_of(args), [op.loc] * len(args))
    rw.merge_blocks(op.after.entry, new.after.entry, [new.after.args[v.index] for v in forwarded])
    rw.replace(op, [new.results[value.index] for value in forwarded])
    return True


@canonicalizes(While)
def move_if_into_body(op: While, rw: Rewriter) -> bool:
    """while { if c { A }; condition(c) } do { B }  =>  while { condition(c) } do { A; B }"""
    condition = op.condition_op
    guard = condition.previous_op
    if not isinstance(guard, If) or guard.condition is not condition.condition:
        return False
    if guard.else_block is not None and guard.else_block.body_ops:
        return False
    then, end = guard.then_block, guard.then_block.terminator
    needed = [value for value in guard.then_region.captured_values() if value.block is guard.block]
    forwarded = condition.args
    new = _with_results(
        rw, op, op.result_types + types_of(needed), [v.loc for v in op.after.args + needed]
    )
    args = new.after.args
    for value, arg in zip(needed, args[len(forwarded) :], strict=True):
        rw.replace_uses(value, arg, lambda use: guard.then_region.encloses(use.op.region))
    arriving = [
        end.operands[value.index] if value.producer is guard else arg
        for value, arg in zip(forwarded, args, strict=False)
    ]
    rw.erase(end)
    rw.merge_blocks(then, new.after.entry)
    rw.merge_blocks(op.after.entry, new.after.entry, arriving)
    rw.update(condition, args=forwarded + needed)
    rw.replace(guard, guard.else_block.terminator.operands if guard.else_block else [])
    rw.replace(op, new.results[: len(forwarded)])
    return True
