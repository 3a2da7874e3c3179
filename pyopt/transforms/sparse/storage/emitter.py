"""Writing index arithmetic, memory accesses and control flow, one call for each op."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, complex, memref, tensor
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.arith.builders import as_value, constant, convert
from pyopt.dialects.linalg import builders as linalg_builders
from pyopt.dialects.memref import builders as memref_builders
from pyopt.dialects.scf.builders import Yielded, build_for, build_if, build_loop_nest, build_while
from pyopt.ir import (
    DYNAMIC,
    ComplexType,
    MemRefType,
    TensorType,
    Type,
    Value,
    element_type,
    error_at,
    i1,
    index,
    types_of,
)
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed
from pyopt.transforms.sparse.scalars import load_index, zero


def array_of(element: Type) -> MemRefType:
    return MemRefType.get([DYNAMIC], element)


class Emitter:
    """`e.store(e.add(x, 1), buffer, 0)`. A Python number becomes a constant where it is used."""

    def __init__(self, b: Builder) -> None:
        self.b = b

    def constant(self, number: int, type: Type = index) -> Value:
        return constant(self.b, number, type)

    def zero(self, type: Type) -> Value:
        return zero(self.b, type)

    def _pair(self, x: Mixed, y: Mixed) -> tuple[Value, Value]:
        type = next((item.type for item in (x, y) if isinstance(item, Value)), index)
        return as_value(self.b, x, type), as_value(self.b, y, type)

    def add(self, x: Mixed, y: Mixed) -> Value:
        return self.b.value(arith.AddI, *self._pair(x, y))

    def subtract(self, x: Mixed, y: Mixed) -> Value:
        return self.b.value(arith.SubI, *self._pair(x, y))

    def multiply(self, x: Mixed, y: Mixed) -> Value:
        return self.b.value(arith.MulI, *self._pair(x, y))

    def divide(self, x: Mixed, y: Mixed) -> Value:
        return self.b.value(arith.DivUI, *self._pair(x, y))

    def remainder(self, x: Mixed, y: Mixed) -> Value:
        return self.b.value(arith.RemUI, *self._pair(x, y))

    def halve(self, x: Value) -> Value:
        return self.b.value(arith.ShRUI, *self._pair(x, 1))

    def compare(self, predicate: str, x: Mixed, y: Mixed) -> Value:
        return self.b.value(arith.CmpI, *self._pair(x, y), predicate=predicate)

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.b.value(arith.Select, condition, if_true, if_false)

    def choose(self, position: Value, options: Sequence[Value]) -> Value:
        """`options[position]`"""
        chosen = options[0]
        for number in range(1, len(options)):
            chosen = self.select(self.compare("eq", position, number), options[number], chosen)
        return chosen

    def cast(self, value: Value, type: Type, unsigned: bool = False) -> Value:
        """To a scalar type, or to a tensor of rank 0."""
        if isinstance(type, TensorType):
            element = self.cast(value, type.element, unsigned)
            return self.b.value(tensor.FromElements, [element], result=type)
        if value.type is type:
            return value
        if isinstance(type, ComplexType):
            parts = [self.cast(part, type.element, unsigned) for part in self._parts(value)]
            return self.b.value(complex.Create, *parts, complex=type)
        try:
            return convert(self.b, value, type, unsigned or value.type is i1)
        except TypeError:
            raise error_at(self.b.loc, f"cannot convert '{value.type}' to '{type}'") from None

    def _parts(self, number: Value) -> list[Value]:
        if not isinstance(number.type, ComplexType):
            return [number, self.zero(number.type)]
        element = number.type.element
        return [self.b.value(part, number, result=element) for part in (complex.Re, complex.Im)]

    def _indices(self, indices: Sequence[Mixed]) -> list[Value]:
        return [as_value(self.b, item) for item in indices]

    def load(self, buffer: Value, *indices: Mixed) -> Value:
        return self.b.value(memref.Load, buffer, self._indices(indices))

    def load_index(self, buffer: Value, *indices: Mixed) -> Value:
        return load_index(self.b, buffer, self._indices(indices))

    def store(self, value: Value, buffer: Value, *indices: Mixed) -> None:
        self.b.op(memref.Store, value, buffer, self._indices(indices))

    def allocate(self, size: Value, element: Type) -> Value:
        return self.b.value(memref.Alloc, [size], memref=array_of(element))

    def allocate_as(self, type: MemRefType, sizes: Sequence[Value]) -> Value:
        """`sizes` has the static ones too."""
        dynamic = [size for size, n in zip(sizes, type.shape, strict=True) if n == DYNAMIC]
        return self.b.value(memref.Alloc, dynamic, memref=type)

    def free(self, *buffers: Value) -> None:
        for buffer in buffers:
            self.b.op(memref.Dealloc, buffer)

    def length(self, buffer: Value) -> Value:
        return memref_builders.dim(self.b, buffer, 0)

    def sizes(self, buffer: Value) -> list[Value]:
        return [memref_builders.dim(self.b, buffer, n) for n in range(memref_type(buffer).rank)]

    def prefix(self, buffer: Value, size: Value) -> Value:
        type = array_of(element_type(buffer.type))
        return memref_builders.subview(self.b, buffer, [0], [size], [1], type)

    def part(self, buffer: Value, start: Value, size: Value, stride: Value) -> Value:
        return memref_builders.subview(self.b, buffer, [start], [size], [stride])

    def fill(self, value: Value, buffer: Value) -> None:
        linalg_builders.fill(self.b, value, buffer)

    def branch(
        self,
        condition: Value,
        then: Callable[[], Yielded],
        otherwise: Callable[[], Yielded] | None = None,
    ) -> list[Value]:
        other = None if otherwise is None else lambda b: otherwise()
        return build_if(self.b, condition, lambda b: then(), other).results

    def loop(
        self,
        start: Mixed,
        stop: Mixed,
        body: Callable[..., Yielded],
        inits: Sequence[Value] = (),
        step: Mixed = 1,
    ) -> list[Value]:
        """`body(counter, *carried)`"""
        lower, upper, stride = self._indices([start, stop, step])
        return build_for(self.b, lower, upper, stride, inits, lambda b, i, v: body(i, *v)).results

    def nest(
        self, sizes: Sequence[Value], body: Callable[..., Yielded], inits: Sequence[Value] = ()
    ) -> list[Value]:
        """`body(counters, *carried)`, with each counter going from 0 to its size."""
        lowers, steps = [[self.constant(number)] * len(sizes) for number in (0, 1)]
        return build_loop_nest(self.b, lowers, sizes, steps, inits, lambda b, i, v: body(i, *v))[1]

    def repeat(
        self, inits: Sequence[Value], condition: Callable[..., Value], step: Callable[..., Yielded]
    ) -> list[Value]:
        """while condition(*values): values = step(*values)"""
        loop = build_while(
            self.b, inits, types_of(inits), lambda b, v: (condition(*v), v), lambda b, v: step(*v)
        )
        return loop.results
