"""Looking through `memref.cast`."""

from __future__ import annotations

from pyopt.dialects import memref
from pyopt.dialects._shaped import knows_as_much, memref_type
from pyopt.ir import Operation, Value
from pyopt.ir.strides import strided_layout


def more_static_source(value: Value) -> Value | None:
    """The source of the cast that gives `value`, if that cast only hides what is known."""
    cast = value.producer
    if not isinstance(cast, memref.Cast):
        return None
    source, result = memref_type(cast.source), memref_type(value)
    before, after = strided_layout(source), strided_layout(result)
    if before is None or after is None:
        return None
    known = (*source.shape, *before.strides, before.offset)
    shown = (*result.shape, *after.strides, after.offset)
    return cast.source if knows_as_much(known, shown) else None


def bypass_casts(op: Operation, kept: int = -1) -> bool:
    """Have `op` use the ranked sources of casts, except as its operand number `kept`."""
    changed = False
    for position, value in enumerate(op.operands):
        cast = value.producer
        if isinstance(cast, memref.Cast) and position != kept and memref_type(cast.source).ranked:
            op.set_operand(position, cast.source)
            changed = True
    return changed
