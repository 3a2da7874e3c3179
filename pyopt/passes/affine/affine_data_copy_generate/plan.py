from __future__ import annotations

from typing import cast

from pyopt.analysis.boxes import Box
from pyopt.analysis.footprints import Shape, Window
from pyopt.analysis.loop_constraints import Space
from pyopt.ir import DYNAMIC, AffineExpr, MemRefType, Operation, Value

Limits = list[tuple[list[AffineExpr], list[AffineExpr]]]
"""The lower and upper bounds of a copy loop for each axis."""


class Plan:
    """How one memref gets its fast buffer. Expressions have a dimension for each parameter."""

    def __init__(self, memref: Value, box: Box, space: Space) -> None:
        self.memref = memref
        self.type = cast(MemRefType, memref.type)
        self.box = box
        self.space = space
        self.accesses: list[Operation] = []  # those that the box is made from
        self.users: list[Operation] = []  # all that are to use the buffer
        self.first_read = -1  # positions among the ops, which order the copies
        self.first_write = -1
        self.is_feasible = True
        self.is_used = True  # as in mlir-opt, a copy is made even if no load can take it
        self.window = Window((), ())
        self.limits: Limits = []
        self.by_dma = False
        self.strides: list[tuple[int, int]] = []
        self.is_clamped = False  # the copy loops stop at the edges of the memref
        self.hoisted_around: Operation | None = None
        self.buffer: Value | None = None

    @property
    def parameters(self) -> list[Value]:
        return [self.space.values[variable.value] for variable in self.box.parameters]

    def add(self, access: Operation, position: int) -> None:
        self.accesses.append(access)
        if access.results and self.first_read < 0:
            self.first_read = position
        elif not access.results and self.first_write < 0:
            self.first_write = position


def dma_strides(block: Shape, whole: Shape) -> list[tuple[int, int]] | None:
    """For each level of gaps in a block of a memref: (elements between starts, elements in each).

    None if that depends on a dynamic size.
    """
    levels = []
    stride = dense_stride = count = 1
    for axis in range(len(block) - 1, -1, -1):
        if block[axis] > 1:
            if DYNAMIC in whole[axis + 1 :]:
                return None
            if stride != dense_stride:
                levels.append((stride, count))
            dense_stride = stride * block[axis]
        stride *= whole[axis]
        count *= block[axis]
    return levels
