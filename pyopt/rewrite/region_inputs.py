"""Patterns that drop needless values from the edges of a RegionBranch.

An input is a value that arrives along an edge: an argument of a region, or a result. These suit ops
whose forwarded operands, arguments and results are plain variadic lists.
"""

from __future__ import annotations

from typing import Final

from pyopt.ir.core import Block, Operation, Region, Use, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.interfaces import RegionBranch

Sources = dict[Value, list[Use]]


def _sources(op: RegionBranch) -> Sources:
    """For each input, the operands that may arrive in it."""
    sources: Sources = {}
    if op.results or (any(region.args for region in op.regions) and _forwards_any(op)):
        for _, uses, edge in op.transfers():
            for position, input in enumerate(edge.inputs):
                sources.setdefault(input, []).append(uses[position])
    return sources


def _forwards_any(op: Operation) -> bool:
    for region in op.regions:
        for block in region.blocks:
            if block.terminator.operands:
                return True
    return False


def _only_origin(input: Value, sources: Sources) -> Value | None:
    """The one value, itself no input, that can reach `input`."""
    origin: Value | None = None
    pending, seen = [input], {input}
    while pending:
        for use in sources[pending.pop()]:
            value = use.value
            if value not in sources:
                if origin is not None and origin is not value:
                    return None
                origin = value
            elif value not in seen:
                seen.add(value)
                pending.append(value)
    return origin


def forward_invariant_inputs(op: RegionBranch, rw: Rewriter) -> bool:
    """%r = for iter_args(%a = %x) { use(%a); yield %a }  =>  use(%x), and %x for %r"""
    sources = _sources(op)
    changed = False
    for input in sources:
        origin = _only_origin(input, sources) if input.is_used else None
        if origin is not None and origin.block.parent is not op:
            rw.replace_uses(input, origin)
            changed = True
    return changed


def merge_duplicate_inputs(op: RegionBranch, rw: Rewriter) -> bool:
    """%r:2 = if { yield %x, %x } else { yield %y, %y }  =>  %r#0 for %r#1"""
    first: dict[object, Value] = {}
    changed = False
    for input, uses in _sources(op).items():
        owner = input.producer or input.block
        twin = first.setdefault((owner, tuple([use.value for use in uses])), input)
        if twin is not input and input.is_used:
            rw.replace_uses(input, twin)
            changed = True
    return changed


def _dead_inputs(sources: Sources) -> list[Value]:
    """Inputs that share an operand stay or go together."""
    fed: dict[Use, list[Value]] = {}
    for input, uses in sources.items():
        for use in uses:
            fed.setdefault(use, []).append(input)
    pending = [input for input in sources if input.is_used]
    live = set(pending)
    while pending:
        for use in sources[pending.pop()]:
            tied = [input for input in fed[use] if input not in live]
            live.update(tied)
            pending += tied
    return [input for input in sources if input not in live]


def drop_dead_inputs(op: RegionBranch, rw: Rewriter) -> bool:
    """%r = for iter_args(%a = %x) { yield %y }  =>  for { yield }, if %r and %a are unused"""
    sources = _sources(op)
    dead = _dead_inputs(sources)
    if not dead:
        return False
    operands: dict[Operation, set[int]] = {}
    args: dict[Block, list[int]] = {}
    for input in dead:
        for use in sources[input]:
            operands.setdefault(use.op, set()).add(use.index)
        if input.producer is None:
            args.setdefault(input.block, []).append(input.index)
    for user, dropped in operands.items():
        user.set_operands([v for index, v in enumerate(user.operands) if index not in dropped])
        rw.modified(user)
    for block, indices in args.items():
        block.erase_args(indices)
        rw.modified(op)
    gone = set(dead)
    kept = [result for result in op.results if result not in gone]
    if len(kept) < len(op.results):
        _keep_results(rw, op, kept)
    return True


def _keep_results(rw: Rewriter, op: Operation, kept: list[Value]) -> None:
    regions = [Region() for _ in op.regions]
    new = rw.generic(op.info, op.operands, [value.type for value in kept], op.attrs, regions)
    for position, region in enumerate(regions):
        rw.inline_region(op.regions[position], region)
    for position, result in enumerate(kept):
        rw.replace_uses(result, new.results[position])
    rw.erase(op)


REGION_INPUT_PATTERNS: Final = (forward_invariant_inputs, merge_duplicate_inputs, drop_dead_inputs)
