"""At which step of the loop nest each level of each operand is reached, and how.

A step is one of the kernel's loops, or a lookup. A lookup is a loop of one iteration that finds a
coordinate which is already known in a sparse level, as A[i, i] or A[i, 0] needs. With lookups, any
order of the loops can read any operand.
"""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import linalg, tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import AffineExpr, AffineMap, TensorType, Value, affine_constant, affine_dim
from pyopt.ir.affine_expr import CONSTANT, DIM, MUL
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.spec.mixed import Mixed, constant_of
from pyopt.transforms.sparse.scalars import is_zero_attr

BEFORE_LOOPS = -1

WALKED = "walked"
"""The step iterates over the level's entries."""
COUNTED = "counted"
"""The level is dense, and its subscript is the step's loop."""
LOCATED = "located"
"""The level is dense, and its subscript can be computed from the step on."""


class Reach(NamedTuple):
    """A walked level's subscript is `base + stride * loop`, and a `base` of None is zero."""

    step: int
    how: str
    base: AffineExpr | None = None
    stride: int = 1


class Access:
    """One tensor operand. A sparse tensor that is padded with zeros is read in place."""

    def __init__(self, number: int, value: Value, map: AffineMap) -> None:
        self.number = number
        self.subscripts = map.results
        pad = value.producer
        self.padding: list[tuple[Mixed, Mixed]] = [(0, 0)] * len(map.results)
        if isinstance(pad, tensor.Pad) and _pads_sparsely(pad):
            self.padding = list(zip(pad.mixed_low, pad.mixed_high, strict=True))
            value = pad.source
        self.value = value
        self.type = SparseType(value)
        self.is_stored_in_levels = self.type.is_sparse
        self.reaches: list[Reach] = []
        self.last_step = BEFORE_LOOPS
        """From it on, the element is the same."""

    def may_lack_entries(self, level: int) -> bool:
        """The padding of a dense level can be passed on only to a level with positions."""
        levels = self.type.levels
        if not levels[level].is_dense or self.padding[level] == (0, 0):
            return not levels[level].is_dense
        return not any(below.has_positions for below in levels[level + 1 : level + 2])

    def is_no_larger_than(self, other: Access) -> bool:
        """If both were dense, whatever their dynamic sizes."""
        sized = zip(self.subscripts, self.type.dim_shape, strict=True)
        own = [expr for expr, size in sized if size != 1]
        is_plain = all(expr.kind == DIM for expr in own) and len(set(own)) == len(own)
        return is_plain and set(own) <= set(other.subscripts)

    def level_at(self, step: int, how: str) -> int | None:
        found = [n for n, reach in enumerate(self.reaches) if reach[:2] == (step, how)]
        return found[0] if found else None


def _pads_sparsely(pad: tensor.Pad) -> bool:
    encoding, fill = encoding_of(pad.source), pad.constant_padding
    if encoding is None or encoding is not encoding_of(pad.result) or fill is None:
        return False
    return not encoding.slices and is_zero_attr(constant_of(fill))


def accesses_of(op: linalg.Generic) -> dict[int, Access]:
    return {
        number: Access(number, value, op.maps[number])
        for number, value in enumerate(op.operands)
        if isinstance(value.type, TensorType)
    }


def assign_steps(accesses: list[Access], loop_count: int) -> list[int | None]:
    """Fills in the reaches. Returns the loop of each step, or None for a lookup."""
    steps: list[int | None] = []
    for bound in range(loop_count + 1):
        if bound:
            steps.append(bound - 1)
        own_step = len(steps) - 1
        for access in accesses:
            if access.is_stored_in_levels:
                _reach_levels(access, bound, own_step, steps)
            elif max([e.dims.bit_length() for e in access.subscripts], default=0) == bound:
                access.last_step = own_step
    return steps


def _reach_levels(access: Access, bound: int, own_step: int, steps: list[int | None]) -> None:
    """Those that need only the first `bound` loops, the last of which is at `own_step`."""
    for expr in access.subscripts[len(access.reaches) :]:
        if expr.dims >> bound:
            return
        is_first = access.last_step < own_step
        if not access.may_lack_entries(len(access.reaches)):
            is_counted = is_first and expr is affine_dim(bound - 1)
            reach = Reach(max(own_step, access.last_step), COUNTED if is_counted else LOCATED)
        elif is_first and (walk := _walk(expr, bound - 1, own_step)):
            reach = walk
        else:
            steps.append(None)
            reach = Reach(len(steps) - 1, WALKED, expr)
        access.reaches.append(reach)
        access.last_step = reach.step


def _walk(expr: AffineExpr, loop: int, step: int) -> Reach | None:
    """None unless the subscript rises evenly with the loop."""
    counter = affine_dim(loop)
    if expr is counter:
        return Reach(step, WALKED)
    base = expr.replace({counter: affine_constant(0)})
    rise = simplify_expr(expr - base)
    if rise is counter:
        return Reach(step, WALKED, base)
    if (
        rise.kind == MUL
        and rise.lhs is counter
        and rise.rhs.kind == CONSTANT
        and rise.rhs.value > 0
    ):
        return Reach(step, WALKED, base, rise.rhs.value)
    return None
