"""Patterns on `memref.alloca_scope`."""

from __future__ import annotations

from pyopt.dialects import memref
from pyopt.ir import Operation, Region
from pyopt.ir.traits import ALLOCATION_SCOPE
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.effects import own_effects
from pyopt.spec.interfaces import Loop

_SEQUENTIAL_SCOPES = ("memref.alloca_scope", "scf.for", "affine.for")


def _may_allocate_on_stack(region: Region) -> bool:
    """Short of the allocation scopes inside it."""
    for block in region.blocks:
        for op in block.ops:
            if isinstance(op, memref.Alloca) or own_effects(op) is None:
                return True
            if not op.has(ALLOCATION_SCOPE) and any(map(_may_allocate_on_stack, op.regions)):
                return True
    return False


def _ends_region(op: Operation) -> bool:
    """Whether only the terminator of its region comes after it."""
    block, region = op.block, op.region
    if block is None or region is None or len(region.blocks) > 1:
        return False
    return block.may_be_terminated and op.next_op is block.last_op


def _would_pile_up(op: Operation) -> bool:
    """Whether an alloca here would be in a loop, which once lowered does not give the stack back."""
    bounds = (o for o in op.ancestors() if isinstance(o, Loop) or o.has(ALLOCATION_SCOPE))
    return isinstance(next(bounds, None), Loop)


@canonicalizes(memref.AllocaScope)
def inline_scope(op: memref.AllocaScope, rw: Rewriter) -> bool:
    """A scope is needless if it allocates nothing, or if the scope around it ends when it does."""
    if _would_pile_up(op) and op.find_all(memref.Alloca):
        return False
    parent = op.parent
    ends_with_parent = parent is not None and parent.has(ALLOCATION_SCOPE) and _ends_region(op)
    if not ends_with_parent and _may_allocate_on_stack(op.body_region):
        return False
    end = op.body_region.entry.terminator
    rw.inline_block(op.body_region.entry, op)
    rw.replace(op, end.operands)
    rw.erase(end)
    return True


def _may_coexist(alloca: Operation, scope: Operation) -> bool:
    """Whether several of the buffers that it makes in one run of `scope` may be in use at once."""
    owners = alloca.ancestors()
    for owner in owners[: owners.index(scope)]:
        repeats = isinstance(owner, Loop) or any(len(r.blocks) > 1 for r in owner.regions)
        if (repeats or owner.has(ALLOCATION_SCOPE)) and owner.name not in _SEQUENTIAL_SCOPES:
            return True
    return False


@canonicalizes(memref.AllocaScope)
def hoist_allocations(op: memref.AllocaScope, rw: Rewriter) -> bool:
    """Moves allocas out to the enclosing scope, if nothing runs between the ends of the two.

    region { alloca_scope { %m = alloca; use %m } }  becomes  %m = alloca; region { ... }
    """
    outermost: Operation = op
    while _ends_region(outermost) and outermost.parent is not None:
        if outermost.parent.has(ALLOCATION_SCOPE):
            break
        outermost = outermost.parent
    else:
        return False
    if outermost is op or _would_pile_up(outermost):
        return False
    movable = [
        alloca
        for alloca in op.find_all(memref.Alloca)
        if not (any(map(outermost.defines, alloca.operands)) or _may_coexist(alloca, op))
    ]
    rw.before(outermost)
    for alloca in movable:
        rw.replace(alloca, rw.clone(alloca))
    return bool(movable)
