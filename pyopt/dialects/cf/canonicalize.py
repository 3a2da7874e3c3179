from collections.abc import Sequence

from pyopt.dialects import arith, ub
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.cf.ops import Assert, Br, CondBr, Switch, Target, switch_fields
from pyopt.ir import Block, IntegerAttr, Operation, i1
from pyopt.rewrite.regions import uses_in
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import constant_int, constant_of


def _jump(rw: Rewriter, op: Operation, target: Target) -> bool:
    rw.replace_with(op, Br, target.operands, dest=target.block)
    return True


def _arms(op: CondBr) -> tuple[Target, Target]:
    return Target(op.true_dest, op.true_dest_operands), Target(
        op.false_dest, op.false_dest_operands
    )


def _only_branch_into(block: Block | None) -> Operation | None:
    return block.branches[0] if block is not None and len(block.branches) == 1 else None


def _is_trampoline(block: Block) -> bool:
    return block.first_op is block.last_op and isinstance(block.first_op, Br)


def _skip_trampolines(start: Target) -> Target:
    """Where blocks that hold only a cf.br lead, unless they go round in a circle."""
    block = start.block
    seen: set[Block] = set()
    while _is_trampoline(block):
        if block in seen:
            return start
        seen.add(block)
        block = block.successors[0]
    target = start
    while target.block in seen:
        args, jump = target.block.args, target.block.terminator
        if any(user is not jump for arg in args for user in arg.users):
            break
        passed = dict(zip(args, target.operands, strict=True))
        target = Target(jump.successors[0], [passed.get(value, value) for value in jump.operands])
    return target


@canonicalizes(Assert)
def drop_true_assertion(op: Assert, rw: Rewriter) -> bool:
    if not constant_int(op.arg):
        return False
    rw.erase(op)
    return True


@canonicalizes(Br)
def absorb_only_successor(op: Br, rw: Rewriter) -> bool:
    """A; br ^b(x); ^b(a): B(a)  =>  A; B(x), if nothing else leads to ^b"""
    block, dest, passed = op.block, op.dest, op.operands
    if block is None or dest is block or len(dest.branches) != 1:
        return False
    if any(value in dest.args for value in passed):
        return False
    rw.erase(op)
    rw.merge_blocks(dest, block, passed)
    return True


@canonicalizes(Br)
def br_past_trampoline(op: Br, rw: Rewriter) -> bool:
    """br ^a; ^a: br ^b  =>  br ^b"""
    target = Target(op.dest, op.operands)
    skipped = _skip_trampolines(target)
    return op.dest is not op.block and skipped is not target and _jump(rw, op, skipped)


@canonicalizes(CondBr)
def take_constant_branch(op: CondBr, rw: Rewriter) -> bool:
    """cond_br true, ^a, ^b  =>  br ^a"""
    holds = constant_int(op.condition)
    return holds is not None and _jump(rw, op, _arms(op)[0 if holds else 1])


@canonicalizes(CondBr)
def cond_br_past_trampolines(op: CondBr, rw: Rewriter) -> bool:
    """cond_br c, ^a, ^b; ^a: br ^x  =>  cond_br c, ^x, ^b"""
    arms = _arms(op)
    true, false = map(_skip_trampolines, arms)
    if true is arms[0] and false is arms[1]:
        return False
    rw.replace_with(
        op,
        CondBr,
        op.condition,
        true.operands,
        false.operands,
        true_dest=true.block,
        false_dest=false.block,
        branch_weights=op.branch_weights,
    )
    return True


@canonicalizes(CondBr)
def merge_identical_successors(op: CondBr, rw: Rewriter) -> bool:
    """cond_br c, ^a(x), ^a(y)  =>  br ^a(select(c, x, y))"""
    true, false = _arms(op)
    if true.block is not false.block or (true != false and len(true.block.branches) != 2):
        return False
    chosen = [
        x if x is y else rw.value(arith.Select, op.condition, x, y)
        for x, y in zip(true.operands, false.operands, strict=True)
    ]
    return _jump(rw, op, Target(true.block, chosen))


@canonicalizes(CondBr)
def repeat_known_branch(op: CondBr, rw: Rewriter) -> bool:
    """cond_br c, ^a, ...; ^a: cond_br c, ^b, ^d  =>  ...; ^a: br ^b"""
    earlier = _only_branch_into(op.block)
    if not isinstance(earlier, CondBr) or earlier.condition is not op.condition:
        return False
    return _jump(rw, op, _arms(op)[0 if earlier.true_dest is op.block else 1])


@canonicalizes(CondBr)
def propagate_branch_condition(op: CondBr, rw: Rewriter) -> bool:
    """cond_br c, ^a, ...; ^a: use(c)  =>  ...; ^a: use(true)"""
    changed = False
    for truth, block in (1, op.true_dest), (0, op.false_dest):
        inside = uses_in(op.condition, [block]) if len(block.branches) == 1 else []
        uses = [use for use in inside if use.op.block is block]
        if uses:
            known = constant(rw, truth, i1)
            for use in uses:
                rw.set_use(use, known)
            changed = True
    return changed


@canonicalizes(CondBr)
def avoid_unreachable(op: CondBr, rw: Rewriter) -> bool:
    """cond_br c, ^a, ^b; ^a: ub.unreachable  =>  br ^b"""
    true, false = _arms(op)
    for dead, live in (true, false), (false, true):
        if isinstance(dead.block.first_op, ub.Unreachable):
            return _jump(rw, op, live)
    return False


def _reswitch(
    rw: Rewriter, op: Switch, default: Target, cases: Sequence[tuple[int, Target]]
) -> bool:
    """Replace `op` by a switch with these targets, unless they are its own."""
    if default == op.targets[0] and cases == op.cases:
        return False
    rw.replace_with(op, Switch, op.flag, **switch_fields(op.flag.type, default, cases))
    return True


@canonicalizes(Switch)
def switch_without_cases(op: Switch, rw: Rewriter) -> bool:
    """switch x [default: ^a]  =>  br ^a"""
    return not op.case_destinations and _jump(rw, op, op.targets[0])


@canonicalizes(Switch)
def drop_cases_like_default(op: Switch, rw: Rewriter) -> bool:
    """switch x [default: ^a, 1: ^a, 2: ^b]  =>  switch x [default: ^a, 2: ^b]"""
    default = op.targets[0]
    return _reswitch(rw, op, default, [case for case in op.cases if case[1] != default])


@canonicalizes(Switch)
def take_constant_case(op: Switch, rw: Rewriter) -> bool:
    """switch 1 [default: ^a, 1: ^b]  =>  br ^b"""
    flag = constant_of(op.flag)
    return isinstance(flag, IntegerAttr) and _jump(rw, op, op.target_for(flag.value))


@canonicalizes(Switch)
def switch_past_trampolines(op: Switch, rw: Rewriter) -> bool:
    """switch x [1: ^a]; ^a: br ^b  =>  switch x [1: ^b]"""
    cases = [(value, _skip_trampolines(target)) for value, target in op.cases]
    return _reswitch(rw, op, _skip_trampolines(op.targets[0]), cases)


@canonicalizes(Switch)
def repeat_known_case(op: Switch, rw: Rewriter) -> bool:
    """Reached by case 1 of a switch on x, `switch x [1: ^b]` is `br ^b`.

    Reached by its default, it cannot take any case that that switch has.
    """
    earlier = _only_branch_into(op.block)
    if not isinstance(earlier, Switch) or earlier.flag is not op.flag:
        return False
    for value, target in earlier.cases:
        if target.block is op.block:
            return _jump(rw, op, op.target_for(value))
    excluded = {value for value, _ in earlier.cases}
    return _reswitch(rw, op, op.targets[0], [case for case in op.cases if case[0] not in excluded])
