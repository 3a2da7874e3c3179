from pyopt.analysis.buffer_uses import BufferUses, Steps
from pyopt.dialects import memref
from pyopt.ir import Block, Operation
from pyopt.ir.dominance import Dominance, post_order
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.bufferization._placement import common_block
from pyopt.passes.registry import define_pass
from pyopt.spec.interfaces import Loop, RegionBranch


@define_pass(on="func.func", title="BufferHoistingPass")
def buffer_hoisting(function: Operation) -> None:
    """Move each allocation up to a block that dominates every value that it flows into.

    An allocation stays inside its loop, and below its sizes. One that is freed, stored in memory
    or passed to a function stays where it is.

        %r = scf.if %c {                %a = memref.alloc()
          %a = memref.alloc()     =>    %r = scf.if %c {
          scf.yield %a                    scf.yield %a
    """
    dominance = Dominance()
    steps: Steps = {}
    for alloc in function.find_all(memref.Alloc):
        if alloc.parent is not function or not alloc.memref.block.is_entry:
            _hoist(alloc, BufferUses(alloc.memref, steps=steps), dominance)


def _hoist(alloc: memref.Alloc, uses: BufferUses, dominance: Dominance) -> None:
    home = alloc.memref.block
    goal = common_block(uses, dominance)
    if goal is None or goal is home:
        return
    block, obstacle = home, uses.escape_reason() or ("it is freed" if uses.frees else "")
    while block is not goal and not obstacle:
        above = _block_above(block, dominance)
        if any(size.block is block for size in alloc.operands):
            obstacle = "its size is computed in its block"
        elif above is None:
            obstacle = "its block is unreachable, in a loop, or in a region of an unknown kind"
        else:
            block = above
    if block is home:
        remark_missed(alloc, f"not hoisted: {obstacle}")
    else:
        alloc.move_before(block.ancestor_of(alloc) or block.terminator)
        remark_passed(alloc, "hoisted")


def _block_above(block: Block, dominance: Dominance) -> Block | None:
    """The next dominator, if that runs at least as often."""
    assert block.region is not None
    if not block.is_entry:
        repeats = block in post_order(list(block.successors))
        return None if repeats else dominance.tree(block.region).parent.get(block)
    owner = block.parent
    return owner.block if isinstance(owner, RegionBranch) and not isinstance(owner, Loop) else None
