"""Choosing the loops of a nest that become the dimensions of a vector, as mlir-opt chooses."""

from collections.abc import Sequence

from pyopt.analysis.parallelism import parallelism_obstacle
from pyopt.analysis.touches import Memory
from pyopt.dialects import affine
from pyopt.ir import FloatType, IndexType, IntegerType, MemRefType, Operation, Value
from pyopt.ir.reports import place_of, wants_remarks
from pyopt.passes.affine.affine_super_vectorize.lanes import Declined, varying_subscripts


class Candidates:
    """`along` has the memref dimension that each loop must run along, from the last; -1 is any."""

    def __init__(self, along: Sequence[int], with_reductions: bool) -> None:
        self.along = along
        self.with_reductions = with_reductions
        self.memory = Memory()
        self._inner_matches: dict[tuple[Operation, int], dict[affine.For, int]] = {}

    def _inner_match(self, loop: affine.For, depth: int) -> dict[affine.For, int]:
        if (loop, depth) not in self._inner_matches:
            try:
                self._inner_matches[loop, depth] = self.match(loop, depth)
            except Declined:
                self._inner_matches[loop, depth] = {}
        return self._inner_matches[loop, depth]

    def match(self, loop: affine.For, depth: int = 0) -> dict[affine.For, int]:
        """The vector dimension of `loop`, and of each loop inside it that gets one."""
        own = _direction(loop)
        if -1 not in (own, self.along[depth]) and own != self.along[depth]:
            raise Declined(f"it runs along dimension {own} from the last, not {self.along[depth]}")
        matched = {loop: depth}
        if depth + 1 < len(self.along):
            for inner in loop.find_all(affine.For)[:-1]:
                matched |= self._inner_match(inner, depth + 1)
            if len(matched) == 1:
                raise Declined("too few loops inside it can be vectorized")
        obstacle = parallelism_obstacle(loop, self.memory, self.with_reductions)
        if obstacle is not None:
            raise Declined(obstacle.describe() if wants_remarks() else "it is not parallel")
        return matched


def _has_scalar_elements(value: Value) -> bool:
    type = value.type.element if isinstance(value.type, MemRefType) else value.type
    return isinstance(type, IntegerType | IndexType | FloatType)


def _direction(loop: affine.For) -> int:
    """The dimension, counted from the last, along which its accesses move; -1 if none does."""
    directions = set()
    for op in loop.walk():
        if op.regions and not isinstance(op, affine.For):
            raise Declined(f"it holds the {op.name} at {place_of(op)}")
        if not all(map(_has_scalar_elements, op.operands + op.results)):
            raise Declined(f"the {op.name} at {place_of(op)} does not work on scalars")
        if isinstance(op, affine.Access):
            if op.memref_type.layout is not None:
                raise Declined(f"the memref at {place_of(op)} has a layout")
            varying = varying_subscripts(op, loop.induction_var)
            if len(varying) > 1:
                raise Declined(f"several subscripts at {place_of(op)} vary with it")
            directions |= {op.memref_type.rank - 1 - position for position in varying}
    if len(directions) > 1:
        raise Declined("its accesses move along different dimensions")
    return directions.pop() if directions else -1
