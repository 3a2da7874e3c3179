"""Putting the body of a structured op in the op's place."""

from collections.abc import Sequence

from pyopt.dialects import cf
from pyopt.dialects.scf.ops import Yield
from pyopt.ir import Block, Operation, Region, Value
from pyopt.rewrite.rewriter import Rewriter


def replace_with_block(
    rw: Rewriter, op: Operation, block: Block, args: Sequence[Value] = ()
) -> None:
    """The operands of the block's terminator become the results."""
    terminator = block.terminator
    rw.inline_block(block, op, args)
    rw.replace(op, list(terminator.operands))
    rw.erase(terminator)


def inline_before(rw: Rewriter, region: Region, rest: Block) -> Block:
    """Move the blocks of `region` before `rest`. Returns the first."""
    entry = region.entry
    assert rest.region is not None
    rw.inline_region(region, rest.region, rest)
    return entry


def inline_yielding(rw: Rewriter, region: Region, rest: Block, at_yields: bool = False) -> Block:
    """As `inline_before`, and each scf.yield becomes a branch to `rest`.

    The branches are at the location of `rw`, or with `at_yields` at that of their yields.
    """
    with rw.saved():
        for block in region.blocks:
            last = block.terminator
            if isinstance(last, Yield):
                rw.before(last)
                if at_yields:
                    rw.locate(last)
                rw.replace_with(last, cf.Br, last.operands, dest=rest)
    return inline_before(rw, region, rest)


def receive_results(op: Operation, block: Block) -> list[Value]:
    """Give `block` an argument for each result of `op`."""
    return [block.add_arg(type, op.origin, op.offset) for type in op.result_types]


def inline_reductions(rw: Rewriter, reduce: Operation, partials: Sequence[Value]) -> list[Value]:
    """Replace an scf.reduce by code that combines `partials` with its operands. Returns the totals."""
    totals = []
    for region, partial, value in zip(reduce.regions, partials, reduce.operands, strict=True):
        end = region.entry.terminator
        rw.inline_block(region.entry, reduce, [partial, value])
        totals.append(end.operands[0])
        rw.erase(end)
    rw.erase(reduce)
    return totals


def split_off_head(block: Block, op: Operation) -> Block:
    """Give a new block the arguments, the incoming edges and the ops before `op`.

    Where ops are inlined first to last, moving the ops after each would take quadratic time.
    """
    assert block.region is not None
    head = block.region.insert(Block(), block)
    head.set_args(block.args)
    block.set_args([])
    for branch in dict.fromkeys(block.branches):
        branch.set_successors([head if target is block else target for target in branch.successors])
    while block.first_op is not None and block.first_op is not op:
        head.insert(block.first_op)
    return head
