"""Where each operand of a kernel is, while its loops are emitted."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.dialects import memref
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.linalg.builders import loop_ranges
from pyopt.ir import Value, affine_dim
from pyopt.passes.sparse.sparsification.accesses import COUNTED, LOCATED, WALKED, Access
from pyopt.passes.sparse.sparsification.expressions import Expr
from pyopt.passes.sparse.sparsification.kernel import Kernel
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed
from pyopt.transforms.sparse.iterators import DenseIterator, Iterator, SparseIterator
from pyopt.transforms.sparse.level_arrays import Level, Place, Window
from pyopt.transforms.sparse.scalars import scalar_constant, subscript, subtract
from pyopt.transforms.sparse.tensors import values_buffer


class Operands:
    """`loops` holds the coordinates of the loops that are open, and `iterators` one for each level."""

    def __init__(self, b: Builder, kernel: Kernel) -> None:
        self.b = b
        self.kernel = kernel
        self.accesses = kernel.accesses
        self.loops: list[Value] = []
        self.ranges = loop_ranges(b, kernel.op)
        self.buffers = {number: values_buffer(b, a.value) for number, a in self.accesses.items()}
        self.iterators: dict[int, list[Iterator]] = {}

    def open_levels(self) -> None:
        self.ranges = [as_value(self.b, size) for size in self.ranges]
        for number, access in self.accesses.items():
            levels = range(access.type.lvl_rank)
            self.iterators[number] = [self._iterator(access, level) for level in levels]

    def _iterator(self, access: Access, number: int) -> Iterator:
        level = Level(self.b, access.value, number)
        if access.may_lack_entries(number):
            return SparseIterator(level, not level.type.unique)
        if access.padding[number] == (0, 0):
            return DenseIterator(level)
        low, high = access.padding[number]
        return DenseIterator(level, (as_value(self.b, low), as_value(self.b, high)))

    def _in_play(self, expr: Expr) -> list[Access]:
        return [self.accesses[n] for n in sorted(expr.operands | {self.kernel.output.number})]

    def _parent(self, access: Access, level: int) -> Place:
        return self.iterators[access.number][level - 1].place if level else Place()

    def dense(self, access: Access, level: int) -> DenseIterator:
        iterator = self.iterators[access.number][level]
        assert isinstance(iterator, DenseIterator)
        return iterator

    def walkers(self, step: int, numbers: Iterable[int]) -> list[SparseIterator]:
        found = []
        for number in sorted(numbers):
            level = self.accesses[number].level_at(step, WALKED)
            iterator = self.iterators[number][level or 0]
            assert isinstance(iterator, SparseIterator)
            found.append(iterator)
        return found

    def start(self, step: int, expr: Expr) -> None:
        """Before the loops of a step."""
        for access in self._in_play(expr):
            if (level := access.level_at(step, COUNTED)) is not None:
                self.dense(access, level).start(self.b, self._parent(access, level))
            elif (level := access.level_at(step, WALKED)) is not None:
                iterator = self.walkers(step, [access.number])[0]
                iterator.start(self.b, self._parent(access, level), self._window(access, level))

    def _window(self, access: Access, level: int) -> Window | None:
        b, reach, low = self.b, access.reaches[level], access.padding[level][0]
        offset: Mixed
        if reach.base is None:
            offset = -low if isinstance(low, int) else subtract(b, constant(b, 0), low)
            return Window(offset) if offset != 0 else None
        offset = subtract(b, subscript(b, reach.base, self.loops), as_value(b, low))
        return Window(offset, reach.stride, self.range(reach.step))

    def range(self, step: int) -> Mixed:
        loop = self.kernel.steps[step]
        return 1 if loop is None else self.ranges[loop]

    def locate(self, step: int, expr: Expr) -> None:
        """Inside a loop of the step, once its coordinate is known."""
        for how in COUNTED, LOCATED:
            for access in self._in_play(expr):
                for level, reach in enumerate(access.reaches):
                    if reach[:2] == (step, how):
                        iterator = self.dense(access, level)
                        if how == LOCATED:
                            iterator.start(self.b, self._parent(access, level))
                        iterator.locate(
                            self.b, subscript(self.b, access.subscripts[level], self.loops)
                        )

    def bound(self, step: int, expr: Expr) -> Value:
        """Of a loop over every coordinate: the size of a dense level that it indexes, if any."""
        loop = self.kernel.steps[step]
        for access in [self.accesses[number] for number in sorted(expr.operands)]:
            if loop is not None and affine_dim(loop) in access.subscripts:
                iterator = self.iterators[access.number][access.subscripts.index(affine_dim(loop))]
                if isinstance(iterator, DenseIterator):
                    return iterator.size(self.b)
        return as_value(self.b, self.range(step))

    def indices(self, access: Access) -> list[Value]:
        """Of the current element, in its buffer."""
        if access.is_stored_in_levels:
            return self.iterators[access.number][-1].place.indices
        return [subscript(self.b, expr, self.loops) for expr in access.subscripts]

    def load(self, access: Access) -> Value:
        explicit = access.type.encoding.explicit_value
        if explicit is not None:
            return scalar_constant(self.b, explicit, access.type.element)
        return self._load_stored(access)

    def _load_stored(self, access: Access) -> Value:
        return self.b.value(memref.Load, self.buffers[access.number], self.indices(access))
