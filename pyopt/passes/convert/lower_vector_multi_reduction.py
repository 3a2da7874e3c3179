from functools import cache
from math import prod
from typing import Annotated, Literal

from pyopt.dialects import vector
from pyopt.dialects._shaped import listable
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.vector.attributes import can_combine
from pyopt.dialects.vector.builders import (
    broadcast,
    combine,
    extract,
    shape_cast,
    transpose,
    under_mask,
)
from pyopt.dialects.vector.shapes import UNIT_DIM, Dim, dims_of, permuted, vector_of, vector_type
from pyopt.ir import Operation, Value, element_type
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.vector.unrolling import fill_rows


def _merged(dims: list[Dim]) -> list[Dim]:
    """One dimension for all of them, or none for none."""
    return [(prod([size for size, _ in dims]), any(flag for _, flag in dims))] if dims else []


class Reduction:
    """Each step gives the result in terms of a simpler reduction, until that has two dimensions."""

    def __init__(self, op: vector.MultiDimReduction, rw: Rewriter, reduces_inner: bool) -> None:
        self.op, self.rw = op, rw
        self.mask = op.outer_mask
        self.dims = dims_of(op.source.type)
        self.reduced = [dim for dim in range(len(self.dims)) if dim in op.reduction_dims]
        self.kept = [dim for dim in range(len(self.dims)) if dim not in op.reduction_dims]
        # Rows along a scalable dimension cannot be counted out, so that one has to be innermost.
        scalable = [dim for dim, (_, is_scalable) in enumerate(self.dims) if is_scalable]
        self.reduces_inner = scalable[0] in self.reduced if len(scalable) == 1 else reduces_inner

    def lowered(self) -> Value | None:
        op = self.op
        if not can_combine(op.kind, element_type(op.dest.type)):
            return None
        order = self.kept + self.reduced if self.reduces_inner else self.reduced + self.kept
        if not self.reduced:
            return combine(self.rw, op.kind, op.source, op.acc, self.mask)
        if order != sorted(order):
            return self.with_dims_grouped(order)
        if len(self.dims) == 1:
            return self.as_one_row()
        if len(self.kept) != 1 or len(self.reduced) != 1:
            return self.with_dims_merged() if sum(vector_type(op.source).scalable) <= 1 else None
        if self.dims[0][1]:
            return None
        return self.by_reducing_rows() if self.reduces_inner else self.by_combining_rows()

    def _reduce(self, source: Value, acc: Value, dims: list[int], mask: Value | None) -> Value:
        kind = self.op.kind
        op = self.rw.op(vector.MultiDimReduction, source, acc, kind=kind, reduction_dims=dims)
        return under_mask(self.rw, op, mask).results[0]

    def _reshaped(self, value: Value, dims: list[Dim]) -> Value:
        return shape_cast(self.rw, value, vector_of(dims, element_type(value.type)))

    def with_dims_grouped(self, order: list[int]) -> Value:
        mask = self.mask and transpose(self.rw, self.mask, order)
        source = transpose(self.rw, self.op.source, order)
        return self._reduce(source, self.op.acc, [order.index(dim) for dim in self.reduced], mask)

    def with_dims_merged(self) -> Value:
        kept, reduced = [_merged(permuted(self.dims, dims)) for dims in (self.kept, self.reduced)]
        dims = kept + reduced if self.reduces_inner else reduced + kept
        mask = self.mask and self._reshaped(self.mask, dims)
        source = self._reshaped(self.op.source, dims)
        acc = self._reshaped(self.op.acc, kept) if kept else self.op.acc
        result = self._reduce(source, acc, [len(kept) if self.reduces_inner else 0], mask)
        return shape_cast(self.rw, result, self.op.dest.type) if kept else result

    def as_one_row(self) -> Value:
        rw, dims, acc = self.rw, [UNIT_DIM, *self.dims], self.op.acc
        source = self._reshaped(self.op.source, dims)
        acc = broadcast(rw, acc, vector_of([UNIT_DIM], acc.type))
        mask = self.mask and broadcast(rw, self.mask, vector_of(dims, element_type(self.mask.type)))
        return extract(rw, self._reduce(source, acc, [1], mask), [0])

    def by_combining_rows(self) -> Value:
        rw, result = self.rw, self.op.acc
        for number in range(listable(self.dims[0][0])):
            row = extract(rw, self.op.source, [number])
            lanes = self.mask and extract(rw, self.mask, [number])
            result = combine(rw, self.op.kind, row, result, lanes)
        return result

    def by_reducing_rows(self) -> Value:
        rw, op = self.rw, self.op

        def total(number: int) -> Value:
            row, acc = extract(rw, op.source, [number]), extract(rw, op.acc, [number])
            reduction = rw.op(vector.Reduction, row, acc, kind=op.kind, dest=acc.type)
            return under_mask(
                rw, reduction, self.mask and extract(rw, self.mask, [number])
            ).results[0]

        return fill_rows(rw, constant(rw, 0, op.dest.type), total)


@cache
def _patterns(reduces_inner: bool) -> OpTable[Pattern]:
    def lower(op: vector.MultiDimReduction, rw: Rewriter) -> bool:
        root = op.with_masking
        rw.before(root)
        result = Reduction(op, rw, reduces_inner).lowered()
        if result is not None:
            rw.replace(root, result)
        return result is not None

    table: OpTable[Pattern] = OpTable()
    table.add(lower, vector.MultiDimReduction)
    return table


@define_pass(on="func.func", title="LowerVectorMultiReduction")
def lower_vector_multi_reduction(
    function: Operation,
    *,
    lowering_strategy: Annotated[
        Literal["inner-parallel", "inner-reduction"],
        "Combine whole rows elementwise, or reduce each row with vector.reduction",
    ] = "inner-parallel",
) -> None:
    """Lower vector.multi_reduction to elementwise arithmetic, or to vector.reduction.

    With a scalable dimension, it takes the strategy that keeps that dimension innermost.

        vector.multi_reduction <add>, %v, %acc [0] : vector<2x4xf32> to vector<4xf32>
    =>
        arith.addf %v[1], (arith.addf %v[0], %acc)
    """
    apply_greedily(function, _patterns(lowering_strategy == "inner-reduction"))
