"""A short way to write index arithmetic, memory accesses and control flow."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pyopt.dialects import arith, memref
from pyopt.dialects.arith.builders import as_value, constant, convert
from pyopt.dialects.scf.builders import build_for, build_if
from pyopt.ir import Value, i1, index
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed


class Code(Builder):
    """Indices are compared and divided as unsigned numbers."""

    def index(self, item: Mixed) -> Value:
        if isinstance(item, int) or item.type is index:
            return as_value(self, item)
        return convert(self, item, index)

    def flag(self, holds: bool) -> Value:
        return constant(self, int(holds), i1)

    def add(self, x: Mixed, y: Mixed) -> Value:
        return self.value(arith.AddI, self.index(x), self.index(y))

    def sub(self, x: Mixed, y: Mixed) -> Value:
        return self.value(arith.SubI, self.index(x), self.index(y))

    def mul(self, x: Mixed, y: Mixed) -> Value:
        return self.value(arith.MulI, self.index(x), self.index(y))

    def div(self, x: Mixed, y: Mixed) -> Value:
        return self.value(arith.DivUI, self.index(x), self.index(y))

    def rem(self, x: Mixed, y: Mixed) -> Value:
        return self.value(arith.RemUI, self.index(x), self.index(y))

    def min(self, x: Mixed, y: Mixed) -> Value:
        return self.value(arith.MinUI, self.index(x), self.index(y))

    def compare(self, predicate: str, x: Mixed, y: Mixed) -> Value:
        return self.value(arith.CmpI, self.index(x), self.index(y), predicate=predicate)

    def both(self, x: Value, y: Value) -> Value:
        return self.value(arith.AndI, x, y)

    def select(self, condition: Value, x: Value, y: Value) -> Value:
        return self.value(arith.Select, condition, x, y)

    def load(self, buffer: Value, *at: Mixed) -> Value:
        return self.value(memref.Load, buffer, [self.index(item) for item in at])

    def store(self, value: Value, buffer: Value, *at: Mixed) -> None:
        self.op(memref.Store, value, buffer, [self.index(item) for item in at])

    @contextmanager
    def loop(self, start: Mixed, end: Mixed, step: int = 1) -> Iterator[Value]:
        loop = build_for(self, self.index(start), self.index(end), self.index(step))
        with self.saved():
            self.at_start(loop.body)
            yield loop.induction_var

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        branch = build_if(self, condition)
        with self.saved():
            self.at_start(branch.then_block)
            yield

    def fold(
        self, start: Mixed, end: Mixed, first: Value, step: Callable[[Value, Value], Value]
    ) -> Value:
        """x = first; for i in range(start, end): x = step(x, i)"""
        bounds = self.index(start), self.index(end), self.index(1)
        return build_for(self, *bounds, [first], lambda _, i, x: [step(x[0], i)]).results[0]

    def choose(self, condition: Value, then: Callable[[], Value], otherwise: Value) -> Value:
        """As `select`, but `then` runs only if it is chosen."""
        return build_if(self, condition, lambda _: [then()], lambda _: [otherwise]).results[0]
