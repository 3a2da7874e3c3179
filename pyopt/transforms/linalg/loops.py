"""Lowers a structured op on buffers to loops around loads, its payload, and stores.

linalg.add ins(%a, %b) outs(%c)  =>  scf.for %i = %c0 to %n step %c1 {
                                       %x = memref.load %a[%i]
                                       %y = memref.load %b[%i]
                                       %z = arith.addf %x, %y
                                       memref.store %z, %c[%i]
                                     }
"""

from collections.abc import Sequence
from itertools import groupby

from pyopt.dialects import affine, linalg, memref, tensor
from pyopt.dialects.affine import builders as affine_builders
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.composition import canonical
from pyopt.dialects.affine.validity import is_valid_dim
from pyopt.dialects.arith.builders import as_value
from pyopt.dialects.linalg.attributes import PARALLEL
from pyopt.dialects.linalg.builders import loop_ranges
from pyopt.dialects.scf import builders as scf_builders
from pyopt.dialects.tensor.canonicalize.elements import (
    size_of_cast,
    size_of_destination,
    size_of_reshape,
)
from pyopt.ir import AffineMap, Operation, Value
from pyopt.ir.affine_expr import DIM
from pyopt.ir.reports import remark_missed
from pyopt.rewrite.greedy import apply_greedily, try_canonical_patterns
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable

Bounds = Sequence[Sequence[Value]]
"""The lower bound, upper bound and step of each loop."""


class ScfLoops:
    """Lowers to scf.for. Subclasses choose other loops and accesses."""

    def enter_loops(self, b: Builder, bounds: Bounds, iterators: Sequence[str]) -> list[Value]:
        """Build the loops and move `b` into the innermost. Returns the induction variables."""
        variables = []
        for lower, upper, step in bounds:
            block = scf_builders.build_for(b, lower, upper, step).regions[0].entry
            b.at_start(block)
            variables.append(block.args[0])
        return variables

    def load(self, b: Builder, buffer: Value, indices: list[Value]) -> Value:
        return b.value(memref.Load, buffer, indices)

    def store(self, b: Builder, value: Value, buffer: Value, indices: list[Value]) -> None:
        b.op(memref.Store, value, buffer, indices)

    def lower(self, op: linalg.Structured, rw: Rewriter) -> bool:
        if not op.is_on_buffers:
            return False
        bounds = [[as_value(rw, n) for n in (0, size, 1)] for size in loop_ranges(rw, op)]
        self.emit(rw, op, bounds)
        rw.erase(op)
        return True

    def emit(self, b: Builder, op: linalg.Structured, bounds: Bounds) -> None:
        point = self.enter_loops(b, bounds, op.iterators)
        maps = op.maps
        mapping = {}
        for value, map, arg in zip(op.operands, maps, op.payload.args, strict=True):
            is_buffer = value.type is not arg.type
            mapping[arg] = self.load(b, value, _indices(b, map, point)) if is_buffer else value
        written = [_indices(b, map, point) for map in maps[len(op.ins) :]]
        for scalar in op.payload.body_ops:
            if isinstance(scalar, linalg.Index):
                mapping[scalar.result] = point[scalar.dim]
            else:
                b.clone(scalar, mapping)
        for value, buffer, indices in zip(op.yielded, op.outs, written, strict=True):
            self.store(b, mapping.get(value, value), buffer, indices)


class ParallelLoops(ScfLoops):
    """Each run of parallel loops becomes one scf.parallel."""

    def enter_loops(self, b: Builder, bounds: Bounds, iterators: Sequence[str]) -> list[Value]:
        variables: list[Value] = []
        for kind, run in groupby(iterators):
            own = bounds[len(variables) : len(variables) + len(list(run))]
            if kind == PARALLEL:
                lowers, uppers, steps = zip(*own, strict=True)
                block = scf_builders.build_parallel(b, lowers, uppers, steps).regions[0].entry
                b.at_start(block)
                variables += block.args
            else:
                variables += super().enter_loops(b, own, ())
        return variables


class AffineLoops(ScfLoops):
    def emit(self, b: Builder, op: linalg.Structured, bounds: Bounds) -> None:
        if all(is_valid_dim(upper) for _, upper, _ in bounds):
            super().emit(b, op, bounds)
        else:
            remark_missed(op, "lowered to scf.for: a size is not a valid affine bound here")
            ScfLoops().emit(b, op, bounds)

    def enter_loops(self, b: Builder, bounds: Bounds, iterators: Sequence[str]) -> list[Value]:
        lowers, uppers = [loop[0] for loop in bounds], [loop[1] for loop in bounds]
        loops = affine_builders.build_loop_nest(b, lowers, uppers, [1] * len(bounds))
        if loops:
            b.at_start(loops[-1].body_block)
        return [loop.induction_var for loop in loops]

    def load(self, b: Builder, buffer: Value, indices: list[Value]) -> Value:
        return affine_builders.load(b, buffer, indices)

    def store(self, b: Builder, value: Value, buffer: Value, indices: list[Value]) -> None:
        affine_builders.store(b, value, buffer, indices)


def _indices(b: Builder, map: AffineMap, point: list[Value]) -> list[Value]:
    return [
        point[result.value]
        if result.kind == DIM
        else affine_builders.apply(b, canonical(Applied(map.with_results([result]), point)))
        for result in map.results
    ]


def lower_to_loops(root: Operation, style: ScfLoops) -> None:
    patterns: OpTable[Pattern] = OpTable()
    patterns.add(style.lower, linalg.Structured)
    patterns.add(try_canonical_patterns, memref.Dim, affine.Apply)
    for pattern in size_of_cast, size_of_destination, size_of_reshape:
        patterns.add(pattern, tensor.Dim)
    apply_greedily(root, patterns)
    for op in root.find_all(linalg.Structured):
        remark_missed(op, "not lowered: it works on tensors; bufferize it first")
