"""Buffers that may be needed after their block, where no i1 can follow them."""

from __future__ import annotations

from pyopt.analysis.aliasing import ALLOCATION, Aliases
from pyopt.analysis.asynchrony import Waits, runs_later
from pyopt.analysis.buffer_uses import BufferUses, buffers_among, is_buffer, is_stored
from pyopt.analysis.liveness import captured_by
from pyopt.ir.core import Operation, Value
from pyopt.ir.reports import place_of
from pyopt.ir.shaped import MemRefType
from pyopt.ir.traits import RETURN_LIKE


def kept_buffers(function: Operation) -> dict[Value, str]:
    """Where each starts, and why it cannot be freed."""
    kept: dict[Value, str] = {}
    aliases, waits = Aliases(), Waits()
    for op in function.walk():
        if len(op.operands) > 1 and any(map(_holds_buffers, op.operands)):
            for buffer in _stored_for_longer(op, aliases):
                kept[buffer] = "it is stored in memory that may outlive its block"
        if runs_later(op):
            for buffer in buffers_among(op.operands + captured_by(op)):
                if waits.after(op, buffer.block) is None:
                    for origin in aliases.origins(buffer):
                        kept[origin.value] = f"nothing waits for '{op.name}' at {place_of(op)}"
    return kept


def _stored_for_longer(op: Operation, aliases: Aliases) -> list[Value]:
    tables = [value for value in op.operands if _holds_buffers(value)]
    stored = [use.value for use in op.operand_uses if is_buffer(use.value) and is_stored(use)]
    starts = [origin.value for buffer in stored for origin in aliases.origins(buffer)]
    return [start for start in starts if not all(_ends_with(t, start, aliases) for t in tables)]


def _holds_buffers(value: Value) -> bool:
    type = value.type
    return isinstance(type, MemRefType) and isinstance(type.element, MemRefType)


def _ends_with(table: Value, buffer: Value, aliases: Aliases) -> bool:
    """Whether the table, and all that is loaded from it, stays inside the block of `buffer`."""
    block = buffer.block
    for origin in aliases.origins(table):
        if origin.kind != ALLOCATION or origin.value.block is not block or block.successors:
            return False
        for op in origin.value.users:
            if op.info.short_name not in ("load", "store"):
                return False
            for loaded in buffers_among(op.results):
                later = BufferUses(loaded).uses
                if any(is_stored(use) or use.op.has(RETURN_LIKE) for use in later):
                    return False
    return True
