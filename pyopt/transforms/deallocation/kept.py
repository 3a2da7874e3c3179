"""Buffers that are put in memory, where no i1 can follow them."""

from __future__ import annotations

from pyopt.analysis.aliasing import ALLOCATION, Aliases
from pyopt.analysis.buffer_uses import BufferUses, buffers_among, is_stored
from pyopt.ir.core import Operation, Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.traits import RETURN_LIKE


def kept_in_memory(function: Operation) -> set[Value]:
    """Where the buffers start that may be loaded from memory after their block would free them."""
    kept: set[Value] = set()
    aliases = Aliases()
    for op in function.walk():
        if len(op.operands) > 1 and any(map(_holds_buffers, op.operands)):
            tables = [value for value in op.operands if _holds_buffers(value)]
            for use in op.operand_uses:
                if isinstance(use.value.type, MemRefType) and is_stored(use):
                    for origin in aliases.origins(use.value):
                        if not all(_ends_with(table, origin.value, aliases) for table in tables):
                            kept.add(origin.value)
    return kept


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
