"""scf.if, scf.index_switch and scf.execute_region."""

from pyopt.dialects import arith, cf
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.scf.inlining import (
    inline_yielding,
    receive_results,
    replace_with_block,
    split_off_head,
)
from pyopt.dialects.scf.ops import ExecuteRegion, If, IndexSwitch, Yield
from pyopt.ir import Block, Operation, Region, Use, Value, i1, types_of
from pyopt.rewrite.regions import uses_in
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.functions import FunctionLike
from pyopt.spec.mixed import constant_int, constant_of

_LONG_RUN = 200


def _yielded(region: Region) -> list[Value]:
    return list(region.entry.terminator.operands) if region.blocks else []


def _only_yields(region: Region) -> bool:
    return not region.blocks or region.entry.first_op is region.entry.last_op


def _yield_instead(rw: Rewriter, block: Block, values: list[Value]) -> None:
    rw.at_end(block)
    rw.locate(block.terminator)
    rw.replace_with(block.terminator, Yield, values)


def _is_inside(use: Use, region: Region) -> bool:
    return region.encloses(use.op.region)


def _is_negation(value: Value, of: Value) -> bool:
    xor = value.producer
    return isinstance(xor, arith.XOrI) and xor.lhs is of and bool(constant_int(xor.rhs))


@canonicalizes(If)
def combine_adjacent_ifs(second: If, rw: Rewriter) -> bool:
    """if c { A } else { B }; if c { C } else { D }  =>  if c { A; C } else { B; D }"""
    first = second.previous_op
    if not isinstance(first, If):
        return False
    if first.condition is second.condition:
        arms = second.regions
    elif _is_negation(first.condition, second.condition) or _is_negation(
        second.condition, first.condition
    ):
        arms = second.regions[::-1]
    else:
        return False
    for result in first.results:
        for use in result.uses:
            for earlier, later in zip(first.regions, arms, strict=True):
                if _is_inside(use, later):
                    rw.set_use(use, earlier.entry.terminator.operands[result.index])
    both = rw.op(If, first.condition, outputs=first.result_types + second.result_types)
    for merged, earlier, later in zip(both.regions, first.regions, arms, strict=True):
        rw.inline_region(earlier, merged)
        if not merged.blocks:
            rw.inline_region(later, merged)
        elif later.blocks:
            ends = merged.entry.terminator, later.entry.terminator
            rw.merge_blocks(later.entry, merged.entry)
            rw.at_end(merged.entry)
            rw.locate(ends[1])
            rw.op(Yield, ends[0].operands + ends[1].operands)
            for end in ends:
                rw.erase(end)
    rw.replace(first, both.results[: len(first.results)])
    rw.replace(second, both.results[len(first.results) :])
    return True


@canonicalizes(If)
def combine_nested_ifs(op: If, rw: Rewriter) -> bool:
    """if a { if b { A } }  =>  if a & b { A }"""
    inner = op.then_block.first_op
    if not isinstance(inner, If) or inner.next_op is not op.then_block.last_op:
        return False
    if not (_only_yields(op.else_region) and _only_yields(inner.else_region)):
        return False
    then, otherwise = map(_yielded, op.regions)
    selected = []
    for position, value in enumerate(then):
        if value.producer is not inner:
            selected.append(position)
        elif _yielded(inner.else_region)[value.index] is otherwise[position]:
            then[position] = _yielded(inner.then_region)[value.index]
        else:
            return False
    both = rw.op(If, rw.value(arith.AndI, op.condition, inner.condition), outputs=op.result_types)
    block = rw.new_block(both.then_region)
    results = list(both.results)
    rw.before(both)
    for position in selected:
        results[position] = rw.value(
            arith.Select, op.condition, then[position], otherwise[position]
        )
    rw.merge_blocks(inner.then_block, block)
    _yield_instead(rw, block, then)
    if otherwise:
        rw.locate(op)
        rw.new_block(both.else_region)
        rw.op(Yield, otherwise)
    rw.replace(op, results)
    return True


def _is_long_and_growing(op: If, arms: list[Block]) -> bool:
    """Searching it again for each `if` that it absorbs would take quadratic time."""
    following = op.next_op
    if not isinstance(following, If) or following.condition is not op.condition:
        return False
    for arm in arms:
        inner, count = arm.first_op, 0
        while inner is not None and count < _LONG_RUN:
            inner, count = inner.next_op, count + 1
        if inner is not None:
            return True
    return False


@canonicalizes(If)
def propagate_condition(op: If, rw: Rewriter) -> bool:
    """if c { use(c) } else { use(c) }  =>  if c { use(true) } else { use(false) }"""
    arms = op.then_region.blocks + op.else_region.blocks
    if constant_of(op.condition) is not None or _is_long_and_growing(op, arms):
        return False
    known: dict[bool, Value] = {}
    for use in uses_in(op.condition, arms):
        truth = _is_inside(use, op.then_region)
        if truth not in known:
            known[truth] = constant(rw, truth, i1)
        rw.set_use(use, known[truth])
    return bool(known)


@canonicalizes(If)
def select_outer_values(op: If, rw: Rewriter) -> bool:
    """if c { yield x } else { yield y }  =>  select(c, x, y), for x and y from outside"""
    pairs = list(zip(*map(_yielded, op.regions), strict=True))
    inner = [x.block.parent is op or y.block.parent is op for x, y in pairs]
    if all(inner):
        return False
    kept = [pair for pair, stays in zip(pairs, inner, strict=True) if stays]
    new = rw.op(If, op.condition, outputs=types_of([x for x, _ in kept]))
    rw.before(new)
    remaining = iter(new.results)
    results = [
        next(remaining) if stays else x if x is y else rw.value(arith.Select, op.condition, x, y)
        for (x, y), stays in zip(pairs, inner, strict=True)
    ]
    for position, region in enumerate(op.regions):
        rw.inline_region(region, new.regions[position])
    for position, region in enumerate(new.regions):
        _yield_instead(rw, region.entry, [pair[position] for pair in kept])
    rw.replace(op, results)
    return True


@canonicalizes(If)
def drop_empty_else(op: If, rw: Rewriter) -> bool:
    """if c { A } else { }  =>  if c { A }"""
    if op.results or op.else_block is None or not _only_yields(op.else_region):
        return False
    new = rw.op(If, op.condition, attrs=op.attrs)
    rw.inline_region(op.then_region, new.then_region)
    rw.erase(op)
    return True


@canonicalizes(If)
def take_constant_arm(op: If, rw: Rewriter) -> bool:
    """if true { A } else { B }  =>  A"""
    holds = constant_int(op.condition)
    if holds is None:
        return False
    block = op.then_block if holds else op.else_block
    if block is None:
        rw.erase(op)
    else:
        replace_with_block(rw, op, block)
    return True


@canonicalizes(IndexSwitch)
def take_constant_region(op: IndexSwitch, rw: Rewriter) -> bool:
    """index_switch 1 case 1 { A } default { B }  =>  A"""
    case = constant_int(op.arg)
    if case is not None:
        replace_with_block(rw, op, op.region_for(case).entry)
    return case is not None


def _is_far_from_end(op: Operation) -> bool:
    """Whether hundreds of ops follow it in its block, and fewer precede it."""
    earlier: Operation | None = op
    later: Operation | None = op
    count = 0
    while later is not None and (earlier is not None or count < _LONG_RUN):
        earlier, later, count = earlier and earlier.previous_op, later.next_op, count + 1
    return later is not None


@canonicalizes(ExecuteRegion)
def inline_executed_region(op: ExecuteRegion, rw: Rewriter) -> bool:
    """execute_region { A }  =>  A. Several blocks need a parent that may hold them."""
    region = op.regions[0]
    if op.no_inline:
        return False
    if len(region.blocks) == 1 and isinstance(region.entry.terminator, Yield):
        replace_with_block(rw, op, region.entry)
        return True
    if op.block is None or not isinstance(op.parent, (FunctionLike, ExecuteRegion)):
        return False
    if _is_far_from_end(op):
        rest = op.block
        block = split_off_head(rest, op)
    else:
        block = op.block
        rest = rw.split_block(block, op)
    rw.at_end(block)
    rw.op(cf.Br, dest=region.entry)
    inline_yielding(rw, region, rest, at_yields=True)
    rw.replace(op, receive_results(op, rest))
    return True
