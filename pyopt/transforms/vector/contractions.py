"""contract as dot products, outer products or elementwise products.

A contraction that the chosen strategy does not fit loses one loop at a time, by unrolling, until it
does, or until a single dot product is left.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, Literal

from pyopt.dialects import llvm, vector
from pyopt.dialects._shaped import listable
from pyopt.dialects.arith.builders import constant, convert
from pyopt.dialects.vector.builders import (
    broadcast,
    extract,
    insert,
    shape_cast,
    transpose,
    under_mask,
)
from pyopt.dialects.vector.shapes import UNIT_DIM, Dim, dims_of, rank_of, vector_of, vector_type
from pyopt.ir import AffineMap, FloatType, Value, VectorType, bit_width, element_type
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.vector.products import add, multiply, multiply_into
from pyopt.transforms.vector.transposes import flattened
from pyopt.transforms.vector.unrolling import fill_rows

ContractLowering = Literal["dot", "llvmintr", "outerproduct", "parallelarith"]


class Indexed:
    """An operand, and the loop that each of its dimensions follows."""

    def __init__(self, value: Value, loops: list[int]) -> None:
        self.value = value
        self.loops = loops

    def ordered(self, rw: Rewriter, loops: list[int]) -> Value:
        """Transposed, so that its dimensions follow those of `loops` that it has."""
        order = [self.loops.index(loop) for loop in loops if loop in self.loops]
        return self.value if order == sorted(order) else transpose(rw, self.value, order)

    def spread(self, rw: Rewriter, loops: list[int], dims: dict[int, Dim]) -> Indexed:
        """Broadcast along those of `loops` that it lacks, which become its first dimensions."""
        wide = [loop for loop in loops if loop not in self.loops] + self.loops
        type = vector_of([dims[loop] for loop in wide], element_type(self.value.type))
        return Indexed(self.value if wide == self.loops else broadcast(rw, self.value, type), wide)

    def at(self, rw: Rewriter, loop: int, index: int) -> Value:
        """What one iteration of `loop` sees."""
        return (
            _slice(rw, self.value, self.loops.index(loop), index)
            if loop in self.loops
            else self.value
        )


def _slice(rw: Rewriter, value: Value, dim: int, index: int) -> Value:
    if not dim:
        return extract(rw, value, [index])
    dims = dims_of(value.type)
    empty = constant(rw, 0, vector_of(dims[:dim] + dims[dim + 1 :], element_type(value.type)))
    return fill_rows(rw, empty, lambda n: _slice(rw, extract(rw, value, [n]), dim - 1, index))


def _with_slice(rw: Rewriter, whole: Value, dim: int, index: int, part: Value) -> Value:
    if not dim:
        return insert(rw, part, whole, [index])
    for number in range(vector_type(whole).shape[0]):
        old, new = extract(rw, whole, [number]), extract(rw, part, [number])
        whole = insert(rw, _with_slice(rw, old, dim - 1, index, new), whole, [number])
    return whole


class Contraction:
    def __init__(self, op: vector.Contract, rw: Rewriter) -> None:
        self.op, self.rw = op, rw
        self.lhs, self.rhs, self.acc = map(Indexed, op.operands, op.loops)
        self.dims = op.loop_dims
        self.mask = None if op.outer_mask is None else Indexed(op.outer_mask, sorted(self.dims))
        self.reductions = [n for n, kind in enumerate(op.iterator_types) if kind == "reduction"]
        self.element = element_type(op.acc.type)
        self.is_plain_sum = op.kind == "add" and element_type(op.lhs.type) is self.element

    def matrix_factors(self) -> tuple[Indexed, Indexed] | None:
        """Of a product of a matrix and a matrix or vector: the one with the result's rows first."""
        kept, first, second = self.acc.loops, self.lhs, self.rhs
        if len(self.reductions) != 1 or not 1 <= len(kept) == len(self.dims) - 1 <= 2:
            return None
        if kept[0] not in first.loops:
            first, second = second, first
        for factor, own in ((first, kept[:1]), (second, kept[1:])):
            if sorted(factor.loops) != sorted(own + self.reductions):
                return None
        is_matmul = self.reductions == [2] and self.lhs.loops.count(0) == 1
        return (first, second) if len(kept) == 1 or is_matmul else None

    def by_dot_products(self) -> Value | None:
        """result[i, j] = sum(lhs[i] * rhs[j]), once the reduction is each one's last dimension"""
        rw, factors, kept = self.rw, self.matrix_factors(), self.acc.loops
        if factors is None or self.mask or not self.is_plain_sum or not self.reductions[0]:
            return None
        type = vector_type(self.acc.value)
        if type.is_scalable:  # its lanes cannot be counted out
            return self.by_outer_products()
        lhs, rhs = [factor.ordered(rw, kept + self.reductions) for factor in factors]
        result = constant(rw, 0, type)
        columns = [rhs] if type.rank == 1 else []
        row_length = listable(type.element_count) // type.shape[0]
        for row_number in range(type.shape[0]):
            row = extract(rw, lhs, [row_number])
            for number in range(row_length):
                if number == len(columns):
                    columns.append(extract(rw, rhs, [number]))
                products = multiply(rw, row, columns[number])
                total = rw.value(vector.Reduction, products, kind="add", dest=self.element)
                result = insert(rw, total, result, [row_number, number][: type.rank])
        return add(rw, result, self.acc.value)

    def by_outer_products(self) -> Value | None:
        """result = acc + outerproduct(lhs[0], rhs[0]) + ..., once the reduction is the first"""
        rw, factors, result = self.rw, self.matrix_factors(), self.acc.value
        if factors is None or self.dims[self.reductions[0]][1] or not self._can_widen():
            return None
        if [self.dims[loop][1] for loop in self.acc.loops] == [True, False]:
            return None  # no outer product has that shape
        order = self.reductions + self.acc.loops
        lhs, rhs = [factor.ordered(rw, order) for factor in factors]
        mask = self.mask.ordered(rw, order) if self.mask else None
        for number in range(listable(self.dims[order[0]][0])):
            rows = [extract(rw, factor, [number]) for factor in (lhs, rhs)]
            rows = [convert(rw, row, self.element) for row in rows]
            lanes = mask and extract(rw, mask, [number])
            step = rw.op(vector.OuterProduct, *rows, result, kind=self.op.kind, result=result.type)
            result = under_mask(rw, step, lanes).results[0]
        return result

    def _can_widen(self) -> bool:
        narrow, wide = element_type(self.lhs.value.type), self.element
        is_alike = isinstance(narrow, FloatType) == isinstance(wide, FloatType)
        return narrow is wide or (is_alike and bit_width(narrow) < bit_width(wide))

    def by_elementwise_product(self) -> Value | None:
        """result = lhs * rhs + acc, where every reduction has length 1"""
        rw, kept = self.rw, self.acc.loops
        if (
            self.mask
            or not self.is_plain_sum
            or any(self.dims[n] != UNIT_DIM for n in self.reductions)
        ):
            return None
        if sorted(kept + self.reductions) != sorted(self.dims):
            return None
        wide = [factor.spread(rw, kept, self.dims) for factor in (self.lhs, self.rhs)]
        moved = [f.ordered(rw, [n for n in f.loops if n in self.reductions] + kept) for f in wide]
        lhs, rhs = [extract(rw, value, [0] * (rank_of(value.type) - len(kept))) for value in moved]
        return multiply_into(rw, "add", lhs, rhs, self.acc.value)

    def by_matrix_intrinsic(self) -> Value | None:
        """result = acc + llvm.intr.matrix.multiply(rhs, lhs)

        LLVM holds matrices column by column, so it sees each operand transposed.
        """
        rw = self.rw
        if (
            self.matrix_factors() is None
            or len(self.dims) != 3
            or self.mask
            or not self.is_plain_sum
        ):
            return None
        if any(scalable for _, scalable in self.dims.values()):
            return None
        rows, columns, depth = [self.dims[loop][0] for loop in range(3)]
        lhs, rhs = self.lhs.ordered(rw, [0, 2]), self.rhs.ordered(rw, [2, 1])
        lhs, rhs = flattened(rw, lhs), flattened(rw, rhs)
        sizes = {"lhs_rows": columns, "lhs_columns": depth, "rhs_columns": rows}
        type = VectorType.get([rows * columns], self.element)
        flat = rw.value(llvm.MatrixMultiply, rhs, lhs, res=type, **sizes)
        product = Indexed(shape_cast(rw, flat, type.with_shape([rows, columns])), [0, 1])
        return add(rw, self.acc.value, product.ordered(rw, self.acc.loops))

    def by_unrolling(self) -> Value | None:
        """Over a batch loop if there is one, else a free loop, else the first reduction."""
        if not self.is_plain_sum:
            return None
        shared = self.op.shared_loops("reduction")
        free = [loop for loop in self.lhs.loops + self.rhs.loops if loop not in shared]
        loop = (self.op.shared_loops("parallel") + free + shared)[0]
        if len(self.dims) == 1:
            return self._dot_product()
        size, scalable = self.dims[loop]
        unshared = [n for n in self.reductions if n not in shared]  # they must go before the rest
        if scalable or not all(map(self._has_fixed_dims_before, [loop, *unshared])):
            return None
        rw, result, indices = self.rw, self.acc.value, range(listable(size))
        if loop not in self.acc.loops:
            for index in indices:
                result = self._iteration(loop, index, result)
            return result
        result = constant(rw, 0, result.type)
        for index in indices:
            part = self._iteration(loop, index, None)
            result = _with_slice(rw, result, self.acc.loops.index(loop), index, part)
        return result

    def _has_fixed_dims_before(self, loop: int) -> bool:
        operands = [o for o in (self.lhs, self.rhs, self.acc, self.mask) if o and loop in o.loops]
        return not any(self.dims[n][1] for o in operands for n in o.loops[: o.loops.index(loop)])

    def _dot_product(self) -> Value:
        rw = self.rw
        products = multiply(rw, self.lhs.value, self.rhs.value)
        total = rw.op(vector.Reduction, products, self.acc.value, kind="add", dest=self.element)
        return under_mask(rw, total, self.op.outer_mask).results[0]

    def _iteration(self, loop: int, index: int, acc: Value | None) -> Value:
        """The contraction that is left for one index of `loop`; `acc` None is its part of `acc`."""
        rw, count = self.rw, len(self.dims) - 1
        lhs, rhs = self.lhs.at(rw, loop, index), self.rhs.at(rw, loop, index)
        acc = acc or self.acc.at(rw, loop, index)
        mask = self.mask.at(rw, loop, index) if self.mask else None
        maps = [
            AffineMap.selecting(count, [n - (n > loop) for n in operand.loops if n != loop])
            for operand in (self.lhs, self.rhs, self.acc)
        ]
        kinds = [kind for n, kind in enumerate(self.op.iterator_types) if n != loop]
        smaller = rw.op(
            vector.Contract,
            lhs,
            rhs,
            acc,
            indexing_maps=maps,
            iterator_types=kinds,
            result=acc.type,
        )
        return under_mask(rw, smaller, mask).results[0]


_STRATEGIES: Final[dict[str, Callable[[Contraction], Value | None]]] = {
    "dot": Contraction.by_dot_products,
    "llvmintr": Contraction.by_matrix_intrinsic,
    "outerproduct": Contraction.by_outer_products,
    "parallelarith": Contraction.by_elementwise_product,
}


def lower_contraction(op: vector.Contract, rw: Rewriter, strategy: ContractLowering) -> bool:
    root = op.with_masking
    rw.before(root)
    contraction = Contraction(op, rw)
    result = _STRATEGIES[strategy](contraction) or contraction.by_unrolling()
    if result is not None:
        rw.replace(root, result)
    return result is not None
