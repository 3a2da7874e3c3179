"""Building scf ops from Python callbacks.

A callback gets the builder, set inside the new block, and returns the values to yield (None for
none). The terminator is added for it. Afterwards the builder is back where it was.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects.scf.ops import Condition, For, If, While, Yield
from pyopt.dialects.scf.parallel import Forall, InParallel, Parallel, Reduce
from pyopt.ir import Attribute, Block, Region, Type, Value, index, types_of
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, split_mixed

Yielded = Sequence[Value] | None
ForBody = Callable[[Builder, Value, list[Value]], Yielded]
"""`body(b, induction variable, iter_args)`"""
NestBody = Callable[[Builder, list[Value], list[Value]], Yielded]
"""`body(b, induction variables, iter_args)`"""
Arm = Callable[[Builder], Yielded]


def build_for(
    b: Builder,
    lower: Value,
    upper: Value,
    step: Value,
    inits: Sequence[Value] = (),
    body: ForBody | None = None,
    *,
    unsigned: bool = False,
) -> For:
    """Without `body`, the block has just an scf.yield, or is left empty if there are `inits`."""
    types = types_of(inits)
    loop = b.op(For, lower, upper, step, list(inits), outputs=types, unsigned_cmp=unsigned)
    with b.saved():
        variable, *carried = _enter_body(b, loop).args
        if body is not None:
            _end_with_yield(b, loop.body, body(b, variable, carried))
        elif not inits:
            b.op(Yield)
    return loop


def _enter_body(b: Builder, loop: For) -> Block:
    block = b.new_block(loop.regions[0], [loop.step.type])
    for init in loop.init_args:
        block.add_arg(init.type, init.loc)
    return block


def _end_with_yield(b: Builder, block: Block, values: Yielded) -> None:
    b.at_end(block)
    b.op(Yield, list(values or ()))


def build_loop_nest(
    b: Builder,
    lowers: Sequence[Value],
    uppers: Sequence[Value],
    steps: Sequence[Value],
    inits: Sequence[Value] = (),
    body: NestBody | None = None,
) -> tuple[list[For], list[Value]]:
    """Returns the loops, outermost first, and the results. With no bounds, `body` runs in place."""
    loops: list[For] = []
    carried = list(inits)
    with b.saved():
        for lower, upper, step in zip(lowers, uppers, steps, strict=True):
            loop = b.op(For, lower, upper, step, carried, outputs=types_of(carried))
            carried = _enter_body(b, loop).args[1:]
            loops.append(loop)
        variables = [loop.induction_var for loop in loops]
        results = list((carried if body is None else body(b, variables, carried)) or ())
        for loop in reversed(loops):
            _end_with_yield(b, loop.body, results)
            results = list(loop.results)
    return loops, results


def build_if(
    b: Builder,
    condition: Value,
    then: Arm | None = None,
    otherwise: Arm | None = None,
    *,
    with_else: bool = False,
) -> If:
    """The result types are those that `then` yields. An arm that is not given just yields.

    There is an else block only with `otherwise` or `with_else`.
    """
    op = b.op(If, condition)
    arms = [then, otherwise] if otherwise is not None or with_else else [then]
    with b.saved():
        for region, arm in zip(op.regions, arms, strict=False):
            block = b.new_block(region)
            _end_with_yield(b, block, None if arm is None else arm(b))
    types = op.then_block.terminator.operand_types
    op.results = [Value(type, op, number) for number, type in enumerate(types)]
    return op


def build_while(
    b: Builder,
    inits: Sequence[Value],
    result_types: Sequence[Type],
    before: Callable[[Builder, list[Value]], tuple[Value, Sequence[Value]]],
    after: Callable[[Builder, list[Value]], Yielded],
) -> While:
    """`before` returns the condition, and the values that go on to `after` or become the results."""
    loop = b.op(While, list(inits), outputs=list(result_types))
    with b.saved():
        block = b.new_block(loop.before, types_of(inits))
        condition, forwarded = before(b, list(block.args))
        b.at_end(block)
        b.op(Condition, condition, list(forwarded))
        block = b.new_block(loop.after, result_types)
        _end_with_yield(b, block, after(b, list(block.args)))
    return loop


def build_parallel(
    b: Builder,
    lowers: Sequence[Value],
    uppers: Sequence[Value],
    steps: Sequence[Value],
    inits: Sequence[Value] = (),
    body: Callable[[Builder, list[Value]], object] | None = None,
) -> Parallel:
    """With `inits`, the scf.reduce is the caller's to add."""
    bounds = list(lowers), list(uppers), list(steps)
    loop = b.op(Parallel, *bounds, list(inits), outputs=types_of(inits))
    with b.saved():
        block = b.new_block(loop.regions[0], [index] * len(steps))
        if body is not None:
            body(b, list(block.args))
        if not inits:
            b.at_end(block)
            b.op(Reduce)
    return loop


def build_forall(
    b: Builder,
    lowers: Sequence[Mixed],
    uppers: Sequence[Mixed],
    steps: Sequence[Mixed],
    outputs: Sequence[Value] = (),
    mapping: Sequence[Attribute] | None = None,
) -> Forall:
    """The body has just an empty scf.forall.in_parallel."""
    fields = forall_bounds(lowers, uppers, steps)
    types = types_of(outputs)
    loop = b.op(Forall, outputs=list(outputs), final_outputs=types, mapping=mapping, **fields)
    with b.saved():
        b.new_block(loop.regions[0], [index] * len(steps) + types)
        b.op(InParallel, region_=Region.of(Block()))
    return loop


def forall_bounds(
    lowers: Sequence[Mixed], uppers: Sequence[Mixed], steps: Sequence[Mixed]
) -> dict[str, object]:
    """The fields of an scf.forall that hold these bounds."""
    fields: dict[str, object] = {}
    for name, items in ("lower_bound", lowers), ("upper_bound", uppers), ("step", steps):
        fields["dynamic_" + name], fields["static_" + name] = split_mixed(items)
    return fields


def add_iter_args(
    rw: Rewriter,
    loop: For,
    inits: Sequence[Value],
    yielded: Callable[[Builder, list[Value]], Sequence[Value]],
) -> For:
    """Replace `loop` by one that also carries `inits`.

    `yielded(b, new iter_args)`, called just before the terminator, gives their next values.
    """
    with rw.saved():
        rw.before(loop)
        rw.locate(loop)
        types = loop.result_types + types_of(inits)
        new = rw.generic(loop.info, [*loop.operands, *inits], types, loop.attrs, [Region()])
        assert isinstance(new, For)
        rw.inline_region(loop.regions[0], new.regions[0])
        args = [new.body.add_arg(init.type, rw.origin, rw.offset) for init in inits]
        terminator = new.body.terminator
        rw.before(terminator)
        rw.update(terminator, values=[*terminator.operands, *yielded(rw, args)])
    rw.replace(loop, new.results[: len(loop.results)])
    return new
