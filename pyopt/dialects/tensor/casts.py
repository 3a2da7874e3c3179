"""Looking through `tensor.cast`."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects._shaped import knows_as_much
from pyopt.ir import Operation, TensorType, Type, Value


def is_as_static(type: Type, other: Type) -> bool:
    """Whether two ranked tensor types differ at most in sizes that only the first one knows."""
    if not (isinstance(type, TensorType) and isinstance(other, TensorType)):
        return False
    is_alike = type.element is other.element and type.encoding is other.encoding
    return is_alike and type.ranked and other.ranked and knows_as_much(type.shape, other.shape)


def more_static_source(value: Value) -> Value | None:
    """The source of the cast that gives `value`, if that cast only hides what is known."""
    cast = value.producer
    is_hiding = isinstance(cast, tensor.Cast) and is_as_static(cast.source.type, value.type)
    return cast.operands[0] if cast is not None and is_hiding else None


def bypass_casts(op: Operation) -> bool:
    """Have `op` use the `more_static_source` of each operand that has one."""
    changed = False
    for position, value in enumerate(op.operands):
        source = more_static_source(value)
        if source is not None:
            op.set_operand(position, source)
            changed = True
    return changed
