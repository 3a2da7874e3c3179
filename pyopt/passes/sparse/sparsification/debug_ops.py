"""The emit strategy that shows each step of an iterator as one unregistered op, for reading."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir import Type, Value, i1, index
from pyopt.passes.sparse.sparsification.accesses import Access
from pyopt.passes.sparse.sparsification.emitter import ScfEmitter
from pyopt.passes.sparse.sparsification.operands import Operands
from pyopt.spec.builder import Builder
from pyopt.spec.op import unregistered_op
from pyopt.transforms.sparse.iterators import DenseIterator, Iterator, SparseIterator
from pyopt.transforms.sparse.level_arrays import Level, Place, Window


class _Traced:
    """Its ops have names like "trivial<compressed[0,1]>.next", for level 1 of operand 0."""

    def __init__(self, level: Level, operand: int, wrapper: str) -> None:
        format = "batch" if level.is_batch else str(level.type)
        self.name = f"{wrapper}<{format}[{operand},{level.number}]>"

    def op(self, b: Builder, step: str, operands: Sequence[Value], *types: Type) -> list[Value]:
        return b.generic(unregistered_op(f"{self.name}.{step}"), operands, types, {}).results


class _DenseSteps(DenseIterator):
    trace: _Traced

    def start(self, b: Builder, parent: Place) -> None:
        self.parent = parent
        self.first = self.trace.op(b, "begin", [], index)[0]

    def locate(self, b: Builder, coordinate: Value) -> None:
        position = self.trace.op(b, "locate", [self.first, coordinate], index)[0]
        batch = self.parent.batch
        self.place = Place((*batch, position)) if self.level.is_batch else Place(batch, position)


class _SparseSteps(SparseIterator):
    trace: _Traced

    def start(self, b: Builder, parent: Place, window: Window | None = None) -> None:
        self.parent = parent
        self.skips = True
        self.cursor = self.trace.op(b, "begin", [], *[index] * (1 + self.grouped))

    def is_live(self, b: Builder) -> Value:
        return self.trace.op(b, "not_end", self.cursor, i1)[0]

    def read(self, b: Builder) -> Value:
        self.coordinate = self.trace.op(b, "deref", self.cursor, index)[0]
        return self.coordinate

    def advance(self, b: Builder) -> None:
        self.cursor = self.trace.op(b, "next", self.cursor, *[index] * len(self.cursor))


class _TracedOperands(Operands):
    def _iterator(self, access: Access, number: int) -> Iterator:
        level = Level(self.b, access.value, number)
        iterator: _DenseSteps | _SparseSteps = _DenseSteps(level)
        if access.may_lack_entries(number):
            iterator = _SparseSteps(level, not level.type.unique)
        is_window = any(reach.base is not None for reach in access.reaches[number : number + 1])
        wrapper = "window" if is_window else "trivial" if level.type.unique else "dedup"
        iterator.trace = _Traced(level, access.number, wrapper)
        return iterator


class DebugEmitter(ScfEmitter):
    operands_class = _TracedOperands
