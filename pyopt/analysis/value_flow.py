"""Where a buffer goes unchanged: through views, casts, selects, branches and region results."""

from __future__ import annotations

from typing import Final, final

from pyopt.ir import MemRefType, Operation, Use, Value
from pyopt.spec.interfaces import Branch, Cast, RegionBranch, View, forwarded_uses, is_exit

_FEW_TRANSFERS: Final = 16


@final
class _Transfers:
    """What an op passes on: each target may be its sources, or a view of them.

    If there are many, it is the summary of the ops that pass them, until one of those changes.
    """

    def __init__(self, senders: list[Operation], pairs: list[tuple[Value, Value]]) -> None:
        self.sender_count = len(senders)
        self.sources: dict[Value, list[Value]] = {}
        self.targets: dict[Value, list[Value]] = {}
        for source, target in pairs:
            self.sources.setdefault(target, []).append(source)
            self.targets.setdefault(source, []).append(target)
        if len(pairs) > _FEW_TRANSFERS:
            for op in senders:
                op.summary = self


def viewed_buffer(value: Value) -> Value | None:
    """The buffer that `value` is a view or a cast of."""
    op = value.producer
    if op is None or value.index:
        return None
    if isinstance(op, View):
        return op.view_source
    if isinstance(op, Cast) and isinstance(op.operands[0].type, MemRefType):
        return op.operands[0]
    return None


def underlying_buffer(value: Value) -> Value:
    """`value` with every view and cast peeled off."""
    source = viewed_buffer(value)
    while source is not None:
        value, source = source, viewed_buffer(source)
    return value


def flow_sources(value: Value) -> list[Value]:
    """What `value` may be, or be a view of, one step back. Nothing if it starts a buffer's flow."""
    viewed = viewed_buffer(value)
    if viewed is not None:
        return [viewed]
    owner = value.producer
    if owner is None:
        block = value.block
        if not block.is_entry:
            return _branch_sources(value)
        owner = block.parent
    if owner is None:
        return []
    if owner.info.name == "arith.select":
        return owner.operands[1:]
    if not isinstance(owner, RegionBranch):
        return []
    return _region_transfers(owner).sources.get(value, []).copy()


def flow_targets(use: Use) -> list[Value]:
    """What the operand becomes, one step on."""
    op, value = use.op, use.value
    if op.results and viewed_buffer(op.results[0]) is value:
        return op.results[:1]
    if op.info.name == "arith.select":
        return op.results[:1] if use.index else []
    if isinstance(op, Branch):
        return _branch_transfers(op).targets.get(value, []).copy()
    owner = op.parent if is_exit(op) else op
    if not isinstance(owner, RegionBranch):
        return []
    return _region_transfers(owner).targets.get(value, []).copy()


def flow_closure(value: Value) -> list[Value]:
    """`value`, then everything that it may become."""
    found = [value]
    seen = {value}
    for current in found:
        for use in current.uses:
            for target in flow_targets(use):
                if target not in seen:
                    seen.add(target)
                    found.append(target)
    return found


def _kept_transfers(senders: list[Operation]) -> _Transfers | None:
    kept = senders[0].summary
    if not isinstance(kept, _Transfers) or kept.sender_count != len(senders):
        return None
    return kept if all(op.summary is kept for op in senders) else None


def _branch_transfers(op: Branch) -> _Transfers:
    kept = _kept_transfers([op])
    if kept is not None:
        return kept
    pairs: list[tuple[Value, Value]] = []
    for position, block in enumerate(op.successors):
        pairs += zip(op.successor_operands(position), block.args, strict=False)
    return _Transfers([op], pairs)


def _branch_sources(arg: Value) -> list[Value]:
    sources = []
    for op in dict.fromkeys(arg.block.branches):
        if not isinstance(op, Branch):
            return []
        sources += _branch_transfers(op).sources.get(arg, [])
    return sources


def _region_transfers(op: RegionBranch) -> _Transfers:
    ends = [(region, block.last_op) for region in op.regions for block in region.blocks]
    exits = [(region, end) for region, end in ends if end is not None and is_exit(end)]
    senders: list[Operation] = [op, *[end for _, end in exits]]
    kept = _kept_transfers(senders)
    if kept is not None:
        return kept
    pairs: list[tuple[Value, Value]] = []
    for edge in op.edges(None):
        pairs += zip([use.value for use in op.entry_uses(edge)], edge.inputs, strict=False)
    for region, end in exits:
        uses = forwarded_uses(end)
        if uses:
            for edge in op.edges(region):
                pairs += zip([use.value for use in uses], edge.inputs, strict=False)
    return _Transfers(senders, pairs)
