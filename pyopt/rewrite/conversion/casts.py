"""Making unrealized casts, and cancelling those that undo each other."""

from __future__ import annotations

from typing import Final

from pyopt.ir.attribute import Type
from pyopt.ir.core import (
    NO_ATTRS,
    Block,
    BlockArgument,
    Operation,
    Value,
    create_op,
    erase_op,
    have_types,
    parent_op,
)
from pyopt.ir.dominance import Dominance
from pyopt.ir.op_order import is_before
from pyopt.spec.builder import Builder
from pyopt.spec.registry import op_named

CAST: Final = "builtin.unrealized_conversion_cast"


def unrealized_cast(b: Builder, value: Value, type: Type) -> Value:
    return b.generic(op_named(CAST), [value], [type], NO_ATTRS).results[0]


def insert_cast(
    inputs: list[Value], types: list[Type], block: Block, after: Operation | None, source: Value
) -> Operation:
    """A cast just behind `after`, or at the start of `block`, with the location of `source`."""
    producer = source.producer
    if producer is None:
        assert isinstance(source, BlockArgument)
        origin, offset = source.origin, source.offset
    else:
        origin, offset = producer.origin, producer.offset
    cast = create_op(op_named(CAST), inputs.copy(), types, NO_ATTRS, (), (), origin, offset)
    block.insert(cast, block.first_op if after is None else after.next_op)
    return cast


def last_defined(values: list[Value]) -> Value:
    """The one at whose definition all of them are available."""
    last = values[0]
    for position in range(1, len(values)):
        if _is_defined_later(values[position], last):
            last = values[position]
    return last


def _is_defined_later(value: Value, other: Value) -> bool:
    if value.block is other.block:
        op, rival = value.producer, other.producer
        return op is not None and (rival is None or is_before(rival, op))
    if value.block.region is other.block.region:
        return Dominance().block_dominates(other.block, value.block)
    owner = value.block.parent
    while owner is not None and owner.region is not other.block.region:
        owner = parent_op(owner)
    return owner is not None


def reconcile_casts(casts: list[Operation]) -> list[Operation]:
    """Bypass each of `casts` that returns to earlier types, and erase the unused. Returns the rest.

    %1 = cast %0 : A to B
    %2 = cast %1 : B to A     =>    use(%0)
    use(%2)
    """
    for position in range(len(casts) - 1, -1, -1):
        _bypass(casts[position])
    candidates = set(casts)
    live: set[Operation] = set()
    pending = [cast for cast in casts if _has_user_outside(cast, candidates)]
    while pending:
        cast = pending.pop()
        if cast not in live:
            live.add(cast)
            for value in cast.operands:
                if value.producer is not None and value.producer in candidates:
                    pending.append(value.producer)
    for cast in casts:
        if cast not in live:
            erase_op(cast)
    return [cast for cast in casts if cast in live]


def _bypass(cast: Operation) -> None:
    types = [result.type for result in cast.results]
    link = cast
    visited: set[Operation] | None = None  # graph regions allow a cycle of casts
    while not have_types(link.operands, types):
        earlier = link.operands[0].producer if link.operands else None
        if earlier is None or earlier.info is not cast.info or earlier.results != link.operands:
            return
        if link is not cast:
            if visited is None:
                visited = set()
            if link in visited:
                return
            visited.add(link)
        link = earlier
    for value in link.operands:
        if value.producer is cast:
            return
    for result in cast.results:
        result.replace_uses(link.operands[result.index])


def _has_user_outside(cast: Operation, candidates: set[Operation]) -> bool:
    for result in cast.results:
        use = result.first_use
        while use is not None:
            if use.op not in candidates:
                return True
            use = use.next_use
    return False
