"""Lowers the ops of scf to blocks and branches."""

from collections.abc import Callable
from typing import Any

from pyopt.dialects import arith, cf, scf
from pyopt.dialects.dlti.layout import index_width
from pyopt.dialects.scf.builders import build_loop_nest
from pyopt.dialects.scf.inlining import (
    inline_before,
    inline_reductions,
    inline_yielding,
    receive_results,
)
from pyopt.dialects.scf.trip_counts import counter_may_wrap
from pyopt.ir import Attribute, Block, Operation, Value, bit_width, i32, i64, to_signed
from pyopt.rewrite.folding import fold
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_int
from pyopt.spec.op_table import OpTable
from pyopt.transforms.forall import forall_to_parallel

_LOWERINGS: OpTable[Callable[[Any, Rewriter, Block], list[Value]]] = OpTable()
"""`lower(op, rw, rest)`: `op` ends its block, where `rw` is, and `rest` has the ops that followed it.
Returns the values that replace its results."""


def lower_structured_control_flow(root: Operation) -> None:
    rw = Rewriter()
    for op in root.walk():
        if isinstance(op, scf.Forall):
            if op.results:
                illegal = (
                    "failed to legalize operation 'scf.forall' that was explicitly marked illegal"
                )
                raise op.plain_error(illegal).hint("it has shared outputs: bufferize it first")
            op = forall_to_parallel(rw, op) or op
        if isinstance(op, scf.Parallel):
            _serialize(op, rw)
    ops = [op for op in root.walk() if _LOWERINGS.first_for(op)]
    # Splitting from the last op to the first moves each op once, however long the block is.
    rests = {op: _split_after(op, rw) for op in reversed(ops)}
    for op in ops:
        lower = _LOWERINGS.first_for(op)
        assert lower is not None
        rw.after(op)
        rw.locate(op)
        rw.replace(op, lower(op, rw, rests[op]))


def _split_after(op: Operation, rw: Rewriter) -> Block:
    assert op.block is not None
    return rw.split_block(op.block, op.next_op)


def _serialize(loop: scf.Parallel, rw: Rewriter) -> None:
    """scf.parallel becomes a nest of scf.for, whose iter_args accumulate the reductions."""

    def body(b: Builder, variables: list[Value], partials: list[Value]) -> list[Value]:
        assert b.block is not None
        rw.merge_blocks(loop.body, b.block, variables)
        return inline_reductions(rw, reduce, partials)

    reduce = loop.reduce_op
    rw.before(loop)
    rw.locate(loop)
    bounds = loop.lower_bound, loop.upper_bound, loop.step
    rw.replace(loop, build_loop_nest(rw, *bounds, loop.init_vals, body)[1])


def _loop_annotations(loop: Operation) -> dict[str, Attribute]:
    """LLVM's loop metadata belongs on the back edge."""
    return {k: a for k, a in loop.attrs.items() if getattr(a, "dialect_name", "") == "llvm"}


@_LOWERINGS.on(scf.For)
def _lower_for(loop: scf.For, rw: Rewriter, rest: Block) -> list[Value]:
    """
      cf.br ^header(%lb, inits)
    ^header(%i, iter_args):
      cf.cond_br %i < %ub, ^body, ^rest
    ^body:
      ...
      cf.br ^header(%i + %step, yielded)
    """
    region = loop.regions[0]
    header = region.entry
    body = rw.split_block(header, header.first_op)
    last = region.blocks[-1].terminator
    inline_before(rw, region, rest)
    variable, start = header.args[0], loop.block
    assert start is not None
    rw.before(last)
    step = loop.step
    if counter_may_wrap(loop.upper_bound, step, loop.unsigned_cmp):  # so stop at the bound
        step = rw.value(arith.MinUI, step, rw.value(arith.SubI, loop.upper_bound, variable))
    stepped = rw.value(arith.AddI, variable, step)
    annotations = _loop_annotations(loop)
    rw.replace_with(last, cf.Br, [stepped, *last.operands], dest=header, attrs=annotations)
    rw.at_end(start)
    rw.op(cf.Br, [loop.lower_bound, *loop.init_args], dest=header)
    rw.at_end(header)
    predicate = "ult" if loop.unsigned_cmp else "slt"
    in_range = rw.value(arith.CmpI, variable, loop.upper_bound, predicate=predicate)
    rw.op(cf.CondBr, in_range, true_dest=body, false_dest=rest)
    return header.args[1:]


@_LOWERINGS.on(scf.If)
def _lower_if(op: scf.If, rw: Rewriter, rest: Block) -> list[Value]:
    """cf.cond_br %c, ^then, ^else. Both branch to ^join(results), and that to ^rest."""
    while fold(op) is not None:
        pass
    join = rest
    if op.results:
        assert rest.region is not None
        with rw.saved():
            join = rw.new_block(rest.region, op.result_types, rest)
            rw.op(cf.Br, dest=rest)
    then, otherwise = [inline_yielding(rw, r, join) if r.blocks else join for r in op.regions]
    rw.op(cf.CondBr, op.condition, true_dest=then, false_dest=otherwise)
    return join.args if op.results else []


@_LOWERINGS.on(scf.ExecuteRegion)
def _lower_execute_region(op: scf.ExecuteRegion, rw: Rewriter, rest: Block) -> list[Value]:
    """cf.br ^entry. Each scf.yield branches to ^rest(results)."""
    rw.op(cf.Br, dest=inline_yielding(rw, op.regions[0], rest))
    return receive_results(op, rest)


@_LOWERINGS.on(scf.While)
def _lower_while(loop: scf.While, rw: Rewriter, rest: Block) -> list[Value]:
    """
      cf.br ^before(inits)
    ^before(...):
      cf.cond_br %condition, ^after(forwarded), ^rest
    ^after(...):
      cf.br ^before(yielded)

    If ^after would only pass its arguments on, ^before branches straight to itself.
    """
    before, after = loop.before.entry, loop.after.entry
    condition, end = loop.before.blocks[-1].terminator, loop.after.blocks[-1].terminator
    annotations = _loop_annotations(loop)
    rw.op(cf.Br, loop.inits, dest=inline_before(rw, loop.before, rest))
    if after.first_op is end and end.operands == after.args:
        after = before
    else:
        inline_before(rw, loop.after, rest)
        rw.before(end)
        rw.locate(end)
        rw.replace_with(end, cf.Br, end.operands, dest=before, attrs=annotations)
        annotations = {}
    holds, *forwarded = condition.operands
    rw.before(condition)
    rw.locate(condition)
    rw.op(cf.CondBr, holds, forwarded, true_dest=after, false_dest=rest, attrs=annotations)
    rw.erase(condition)
    return forwarded


@_LOWERINGS.on(scf.IndexSwitch)
def _lower_index_switch(op: scf.IndexSwitch, rw: Rewriter, rest: Block) -> list[Value]:
    """cf.switch on the index, cast to an integer. Each case branches to ^rest(results)."""
    regions = [*op.case_regions, op.default_region]
    *cases, default = [cf.Target(inline_yielding(rw, r, rest, at_yields=True), []) for r in regions]
    type = i32 if _fits_32_bits(op) else i64
    flag = rw.value(arith.IndexCast, op.arg, out=type)
    rw.op(
        cf.Switch, flag, **cf.switch_fields(type, default, list(zip(op.cases, cases, strict=True)))
    )
    return receive_results(op, rest)


def _fits_32_bits(op: scf.IndexSwitch) -> bool:
    """Whether comparing only the low 32 bits is sure to choose the same case."""
    known = [*op.cases, constant_int(op.arg) or 0]
    if any(to_signed(number, 32) != number for number in known):
        return False
    source = op.arg.producer
    if isinstance(source, arith.IndexCast) and bit_width(source.operands[0].type) <= 32:
        return True
    return not op.cases or constant_int(op.arg) is not None or index_width(op) <= 32
