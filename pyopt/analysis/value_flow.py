"""Where a buffer goes unchanged: through views, casts, selects, branches and region results."""

from __future__ import annotations

from pyopt.ir import MemRefType, Operation, Use, Value
from pyopt.spec.interfaces import Branch, Cast, RegionBranch, View, forwarded_uses

Transfer = tuple[Value, Value]
"""(source, target): the target may be the source, or a view of it."""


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
    return [source for source, target in _region_transfers(owner) if target is value]


def flow_targets(use: Use) -> list[Value]:
    """What the operand becomes, one step on."""
    op, value = use.op, use.value
    if op.results and viewed_buffer(op.results[0]) is value:
        return op.results[:1]
    if op.info.name == "arith.select":
        return op.results[:1] if use.index else []
    if isinstance(op, Branch):
        transfers = _branch_transfers(op)
    else:
        parent = op.parent
        is_exit = op.next_op is None and parent is not None and forwarded_uses(op) is not None
        transfers = _region_transfers(parent if is_exit and parent is not None else op)
    return [target for source, target in transfers if source is value]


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


def _branch_transfers(op: Branch) -> list[Transfer]:
    transfers: list[Transfer] = []
    for position, block in enumerate(op.successors):
        transfers += zip(op.successor_operands(position), block.args, strict=False)
    return transfers


def _branch_sources(arg: Value) -> list[Value]:
    sources = []
    for op in arg.block.branches:
        if not isinstance(op, Branch):
            return []
        sources += [source for source, target in _branch_transfers(op) if target is arg]
    return sources


def _region_transfers(op: Operation) -> list[Transfer]:
    if not isinstance(op, RegionBranch):
        return []
    transfers: list[Transfer] = []
    for edge in op.edges(None):
        transfers += zip([use.value for use in op.entry_uses(edge)], edge.inputs, strict=False)
    for region in op.regions:
        for block in region.blocks:
            uses = None if block.last_op is None else forwarded_uses(block.last_op)
            if uses:
                for edge in op.edges(region):
                    transfers += zip([use.value for use in uses], edge.inputs, strict=False)
    return transfers
