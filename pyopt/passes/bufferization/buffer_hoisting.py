from pyopt.analysis.cycles import Cycles
from pyopt.dialects import memref
from pyopt.ir import Block, Operation
from pyopt.ir.dominance import Dominance
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.bufferization._fates import Fate, Fates
from pyopt.passes.registry import define_pass
from pyopt.spec.interfaces import Loop, RegionBranch


@define_pass(on="func.func", title="BufferHoistingPass")
def buffer_hoisting(function: Operation) -> None:
    """Move each allocation up to a block that dominates every value that it flows into.

    An allocation stays inside its loop, and below its sizes. One that is freed, stored in memory
    or kept by a function stays where it is.

        %r = scf.if %c {                %a = memref.alloc()
          %a = memref.alloc()     =>    %r = scf.if %c {
          scf.yield %a                    scf.yield %a
    """
    fates, repeating = Fates(), Cycles()
    for alloc in function.find_all(memref.Alloc):
        if alloc.parent is not function or not alloc.memref.block.is_entry:
            _hoist(alloc, fates.of(alloc.memref), fates.dominance, repeating)


def _hoist(alloc: memref.Alloc, fate: Fate, dominance: Dominance, repeating: Cycles) -> None:
    home, goal = alloc.memref.block, fate.block
    if goal is None or goal is home:
        return
    block, obstacle = home, fate.obstacle_to_moving()
    while block is not goal and not obstacle:
        above = None if block in repeating else _block_above(block, dominance)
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
    """The next dominator, unless that is outside a loop op."""
    assert block.region is not None
    if not block.is_entry:
        return dominance.tree(block.region).parent(block)
    owner = block.parent
    return owner.block if isinstance(owner, RegionBranch) and not isinstance(owner, Loop) else None
