"""Putting a function's body in the place of a call."""

from pyopt.dialects.scf.inlining import receive_results, replace_with_block, split_off_head
from pyopt.ir import BlockArgument, Location, Operation, Region, clone_region, traits
from pyopt.ir.locations import CallSiteLoc
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.registry import op_named


def inline_call(call: Operation, body: Region, move: bool) -> list[Operation]:
    """`move` takes the body itself, and not a copy. Returns the ops that it brought in."""
    if not move:
        original, body = body, Region()
        clone_region(original, body, {})
    ops = body.walk()
    _locate_at_call(body, ops, call)
    rw = Rewriter(call)
    end = body.entry.terminator
    if len(body.blocks) == 1 and end.has(traits.RETURN_LIKE):
        replace_with_block(rw, call, body.entry, call.operands)
    else:
        _splice_blocks(rw, call, body)
    return [op for op in ops if not op.erased]


def _called_from(location: Location, site: Location, known: dict[Location, Location]) -> Location:
    """(a at b) called from c is (a at (b at c)). `known` has the answers so far for this site."""
    frames = []
    while isinstance(location, CallSiteLoc) and location not in known:
        frames.append(location)
        location = location.caller
    found = known.get(location) or CallSiteLoc.get(location, site)
    for frame in reversed(frames):
        found = known[frame] = CallSiteLoc.get(frame.callee, found)
    return found


def _locate_at_call(body: Region, ops: list[Operation], call: Operation) -> None:
    site = call.loc
    known: dict[Location, Location] = {}
    for op in ops:
        op.set_loc(_called_from(op.loc, site, known))
    regions = [body, *[region for op in ops for region in op.regions]]
    for arg in [arg for region in regions for block in region.blocks for arg in block.args]:
        assert isinstance(arg, BlockArgument)
        arg.origin = _called_from(arg.loc, site, known)


def _splice_blocks(rw: Rewriter, call: Operation, body: Region) -> None:
    """A; %r = call @f; B  =>  A; the blocks of @f, with a branch for each return; ^rest(%r): B"""
    rest = call.block
    assert rest is not None
    assert rest.region is not None
    head = split_off_head(rest, call)
    jump = op_named("llvm.br" if call.info.dialect == "llvm" else "cf.br").cls
    for block in body.blocks:
        end = block.terminator
        if end.has(traits.RETURN_LIKE):
            rw.before(end)
            rw.locate(end)
            rw.replace_with(end, jump, end.operands, dest=rest)
    rw.merge_blocks(body.entry, head, call.operands)
    rest.region.take_blocks(body, rest)
    rw.replace(call, receive_results(call, rest))
