"""What the folds of extract and insert share."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import vector
from pyopt.dialects.vector.shapes import POISON_INDEX
from pyopt.spec.mixed import Mixed, constant_int, split_mixed


def set_position(op: vector.AtPosition, position: Sequence[Mixed]) -> None:
    dynamic, static = split_mixed(position)
    op.update(dynamic_position=dynamic, static_position=static)


def inline_constant_indices(op: vector.AtPosition, shape: Sequence[int]) -> bool:
    """`v[%c1]` becomes `v[1]`, unless that is out of bounds. Returns whether any did."""
    if op.is_static:
        return False
    position = op.position
    for dim, index in enumerate(position):
        number = constant_int(index)
        if number is not None and POISON_INDEX <= number < shape[dim]:
            position[dim] = number
    changed = position != op.position
    if changed:
        set_position(op, position)
    return changed
