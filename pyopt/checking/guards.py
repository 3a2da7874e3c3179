"""Adds assertions that stop a program just before it does something undefined.

A pass may do anything to such a run, so its inputs prove nothing and must be passed over.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from pyopt.dialects import arith, bufferization, cf, memref, scf, tensor, vector
from pyopt.dialects._shaped_builders import mixed_sizes
from pyopt.dialects._slices import Slice
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.expansion import expand_map
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.linalg.structured import Structured
from pyopt.ir import (
    DYNAMIC,
    AffineMap,
    IntegerType,
    MemRefType,
    Operation,
    ShapedType,
    TensorType,
    Value,
    bit_width,
    index,
)
from pyopt.ir.affine_expr import DIM
from pyopt.ir.reports import place_of
from pyopt.ir.traits import ELEMENTWISE
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed
from pyopt.spec.op import Op
from pyopt.spec.op_table import OpTable
from pyopt.transforms.affine_lowering import lower_affine_ops

MARK = "pyopt guard: "
"""Starts the line that a failed guard prints."""


class Guard(Builder):
    """Builds the assertions for one op."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self.guarded = op

    def require(self, lhs: Mixed, predicate: str, rhs: Mixed, fault: str) -> None:
        type = lhs.type if isinstance(lhs, Value) else index
        sides = [as_value(self, side, type) for side in (lhs, rhs)]
        holds = self.value(arith.CmpI, *sides, predicate=predicate)
        place = f"'{self.guarded.name}' at {place_of(self.guarded)}"
        self.op(cf.Assert, holds, msg=f"\n{MARK}{fault} in {place}")

    def below(self, position: Mixed, size: Mixed) -> None:
        self.require(position, "ult", size, "goes out of bounds")

    def same_size(self, first: Mixed, second: Mixed) -> None:
        if first is not second and not (isinstance(first, int) and first == second):
            self.require(first, "eq", second, "has sizes that do not match")

    def last(self, first: Mixed, count: Mixed, step: Mixed = 1) -> Value:
        """first + (count - 1) * step"""
        steps = self.value(arith.SubI, as_value(self, count), constant(self, 1))
        distance = self.value(arith.MulI, steps, as_value(self, step))
        return self.value(arith.AddI, as_value(self, first), distance)

    def sizes(self, value: Value) -> list[Mixed]:
        is_ranked = isinstance(value.type, ShapedType) and value.type.ranked
        return mixed_sizes(self, value) if is_ranked else []


ACCESSES: OpTable[Callable[[Any, Guard], None]] = OpTable()
"""What no program may do."""
ASSUMPTIONS: OpTable[Callable[[Any, Guard], None]] = OpTable(ACCESSES)
"""Also what a pass may assume of its input, though its output may do it harmlessly."""


def add_guards(module: Operation, guards: OpTable[Callable[[Any, Guard], None]]) -> None:
    lower_affine_ops(module)
    for op in module.walk():
        if not any(map(_has_restricted_body, op.ancestors())):
            for rule in guards.all_for(op):
                rule(op, Guard(op))


def _has_restricted_body(op: Operation) -> bool:
    """A mask holds one op, and the sparsifier takes only expressions."""
    is_sparse = any(isinstance(t, TensorType) and t.encoding for t in op.operand_types)
    return isinstance(op, vector.Mask) or (is_sparse and not isinstance(op, scf.For))


def _element(g: Guard, source: Value, indices: Sequence[Value]) -> None:
    for position, size in zip(indices, g.sizes(source), strict=True):
        g.below(position, size)


@ACCESSES.on(memref.Load, memref.Store, memref.AtomicRMW, memref.GenericAtomicRMW)
def _memref_element(op: memref.Load, g: Guard) -> None:
    _element(g, op.memref, op.indices)


@ACCESSES.on(tensor.Extract, tensor.Insert)
def _tensor_element(op: tensor.Extract | tensor.Insert, g: Guard) -> None:
    _element(g, op.tensor if isinstance(op, tensor.Extract) else op.dest, op.indices)


@ASSUMPTIONS.on(vector.Load, vector.Store)
def _vector_span(op: vector.Load | vector.Store, g: Guard) -> None:
    _element(g, op.base, op.indices)
    moved = (op.result if isinstance(op, vector.Load) else op.value_to_store).type
    assert isinstance(moved, ShapedType) and isinstance(op.base.type, ShapedType)
    if moved is not op.base.type.element:
        spans = zip(op.indices[::-1], moved.shape[::-1], g.sizes(op.base)[::-1], strict=False)
        for first, count, size in spans:
            g.below(g.last(first, count), size)


@ASSUMPTIONS.on(vector.TransferRead, vector.TransferWrite)
def _transfer(op: vector.TransferRead | vector.TransferWrite, g: Guard) -> None:
    """Only the end of a transferred dimension may stick out, and only if it is not `in_bounds`."""
    moved = (op.result if isinstance(op, vector.TransferRead) else op.value_to_store).type
    assert isinstance(moved, ShapedType)
    spans = zip(op.permutation_map.results, moved.shape, op.in_bounds, strict=False)
    transferred = {e.value: (count, inside) for e, count, inside in spans if e.kind == DIM}
    for dim, (first, size) in enumerate(zip(op.indices, g.sizes(op.base), strict=True)):
        count, inside = transferred.get(dim, (1, True))
        g.require(first, "sge", 0, "goes out of bounds")
        if inside:
            g.below(g.last(first, count), size)


@ASSUMPTIONS.on(vector.Extract, vector.Insert)
def _vector_position(op: vector.Extract | vector.Insert, g: Guard) -> None:
    whole = (op.source if isinstance(op, vector.Extract) else op.dest).type
    assert isinstance(whole, ShapedType)
    sizes = [n for n, at in zip(whole.shape, op.static_position, strict=False) if at == DYNAMIC]
    for position, size in zip(op.dynamic_position, sizes, strict=True):
        g.below(position, size)


@ASSUMPTIONS.on(memref.SubView, tensor.ExtractSlice, tensor.InsertSlice)
def _slice(op: Slice, g: Guard) -> None:
    for first, count, step, size in zip(*op.mixed_lists, g.sizes(op.sliced), strict=True):
        g.require(count, "sge", 0, "has a negative size")
        g.require(first, "ule", size, "goes out of bounds")
        is_empty = g.value(arith.CmpI, as_value(g, count), constant(g, 0), predicate="eq")
        end = g.value(arith.AddI, g.last(first, count, step), constant(g, 1))
        end = g.value(arith.Select, is_empty, constant(g, 0), end)
        g.require(end, "ule", size, "goes out of bounds")
    if isinstance(op, tensor.InsertSlice):
        dropped = op.dropped_dims
        kept = [size for dim, size in enumerate(op.mixed_sizes) if dim not in dropped]
        for size, actual in zip(kept, g.sizes(op.source), strict=True):
            g.same_size(size, actual)


@ASSUMPTIONS.on(Op)
def _same_shapes(op: Op, g: Guard) -> None:
    copies = isinstance(op, memref.Copy | bufferization.MaterializeInDestination)
    if copies or op.has(ELEMENTWISE):
        shaped = [v for v in op.operands if isinstance(v.type, TensorType | MemRefType)]
        for one, other in pairwise(shaped):
            for first, second in zip(g.sizes(one), g.sizes(other), strict=False):
                g.same_size(first, second)


@ASSUMPTIONS.on(memref.Cast, tensor.Cast)
def _cast(op: memref.Cast | tensor.Cast, g: Guard) -> None:
    assert isinstance(op.dest.type, ShapedType)
    for actual, claimed in zip(g.sizes(op.source), op.dest.type.shape, strict=False):
        if claimed != DYNAMIC:
            g.same_size(actual, claimed)


@ASSUMPTIONS.on(memref.ExpandShape, tensor.ExpandShape)
def _expansion(op: memref.ExpandShape | tensor.ExpandShape, g: Guard) -> None:
    given = iter(op.output_shape)
    parts = [next(given) if n == DYNAMIC else constant(g, n) for n in op.static_output_shape]
    for group, size in zip(op.reassociation, g.sizes(op.src), strict=True):
        product = constant(g, 1)
        for dim in group:
            product = g.value(arith.MulI, product, parts[dim])
        g.same_size(product, size)


@ASSUMPTIONS.on(memref.View)
def _view(op: memref.View, g: Guard) -> None:
    assert isinstance(op.results[0].type, ShapedType)
    type, given = op.results[0].type, iter(op.sizes)
    length = constant(g, -(-bit_width(type.element) // 8))
    for size in type.shape:
        factor = next(given) if size == DYNAMIC else constant(g, size)
        g.require(factor, "sge", 0, "has a negative size")
        length = g.value(arith.MulI, length, factor)
    g.require(op.byte_shift, "sge", 0, "goes out of bounds")
    end = g.value(arith.AddI, op.byte_shift, length)
    g.require(end, "sle", g.sizes(op.source)[0], "goes out of bounds")


@ASSUMPTIONS.on(memref.Alloc, memref.Alloca, tensor.Empty)
def _allocation(op: memref.Alloc, g: Guard) -> None:
    for size in op.dynamic_sizes:
        g.require(size, "sge", 0, "has a negative size")


@ASSUMPTIONS.on(Structured)
def _loop_ranges(op: Structured, g: Guard) -> None:
    """Operands agree on each loop's range, and cover subscripts such as `d0 + d1`."""
    ranges: dict[int, Mixed] = {}
    compound = []
    for map, operand in zip(op.maps, op.operands, strict=True):
        for subscript, size in zip(map.results, g.sizes(operand), strict=False):
            if subscript.kind == DIM:
                g.same_size(ranges.setdefault(subscript.value, size), size)
            elif not subscript.symbols:
                compound.append((subscript, size))
    for subscript, size in compound if len(ranges) == op.loop_count else ():
        lasts = [g.last(0, ranges[loop]) for loop in range(op.loop_count)]
        g.below(expand_map(g, Applied(AffineMap.get(len(lasts), 0, [subscript]), lasts))[0], size)


@ASSUMPTIONS.on(scf.For, scf.Parallel)
def _step(op: scf.For | scf.Parallel, g: Guard) -> None:
    for step in [op.step] if isinstance(op, scf.For) else op.step:
        g.require(step, "sgt", 0, "has a step that is not positive")


@ASSUMPTIONS.on(arith.ShLI, arith.ShRSI, arith.ShRUI)
def _shift(op: arith.ShLI, g: Guard) -> None:
    if isinstance(op.rhs.type, IntegerType) or op.rhs.type is index:
        g.require(op.rhs, "ult", bit_width(op.rhs.type), "shifts too far")


@ASSUMPTIONS.on(
    arith.DivSI, arith.DivUI, arith.RemSI, arith.RemUI,
    arith.CeilDivSI, arith.CeilDivUI, arith.FloorDivSI,
)  # fmt: skip
def _division(op: arith.DivSI, g: Guard) -> None:
    if not isinstance(op.rhs.type, ShapedType):
        g.require(op.rhs, "ne", 0, "divides by zero")
