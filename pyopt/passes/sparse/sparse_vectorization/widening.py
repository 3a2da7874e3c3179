"""Replaces a loop by one that does several of its iterations at a time."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import affine, arith, memref, scf, vector
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.scf.builders import build_for
from pyopt.ir import (
    AffineMap,
    DenseAttr,
    IntegerType,
    Type,
    Value,
    VectorType,
    affine_dims,
    affine_symbol,
    element_type,
    i1,
    i32,
    i64,
    index,
)
from pyopt.passes.sparse.sparse_vectorization.legality import (
    REDUCTIONS,
    coordinate_load,
    is_consecutive,
)
from pyopt.rewrite.folding import create_or_fold
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_int
from pyopt.transforms.sparse.scalars import add, multiply

_END, _POSITION = affine_dims(2)
_REMAINING = AffineMap.get(2, 1, [affine_symbol(0), _END - _POSITION])


class Lanes(NamedTuple):
    length: int
    scalable: bool
    narrow_indices: bool

    def of(self, element: Type) -> VectorType:
        return VectorType.get([self.length], element, [self.scalable])


def vectorize(loop: scf.For, lanes: Lanes) -> None:
    rw = Rewriter(loop)
    step = constant(rw, lanes.length)
    if lanes.scalable:
        step = multiply(rw, rw.value(vector.VScale), step)
    combiner = loop.yielded_uses[0].value.producer if loop.results else None
    kind = REDUCTIONS[combiner.name] if combiner else ""
    inits = [_spread(rw, init, kind, lanes) for init in loop.init_args]

    def body(b: Builder, position: Value, carried: list[Value]) -> list[Value]:
        return _Body(b, loop, lanes, position, step).emit(carried)

    wide = build_for(rw, loop.lower_bound, loop.upper_bound, step, inits, body)
    wide.attrs = loop.attrs
    rw.replace(
        loop,
        [
            rw.value(vector.Reduction, part, kind=kind, dest=element_type(part.type))
            for part in wide.results
        ],
    )


def _spread(b: Builder, init: Value, kind: str, lanes: Lanes) -> Value:
    """A vector whose lanes combine to `init`."""
    type, earlier = lanes.of(init.type), init.producer
    if isinstance(earlier, vector.Reduction) and earlier.operand_types == [type]:
        if earlier.kind == kind:
            return earlier.vector
    if kind in ("and", "or"):
        return create_or_fold(b, vector.Broadcast, init, result=type)
    neutral = constant(b, 1 if kind == "mul" else 0, type)
    return create_or_fold(b, vector.Insert, init, neutral, [], static_position=[0])


class _Body:
    def __init__(
        self, b: Builder, loop: scf.For, lanes: Lanes, position: Value, step: Value
    ) -> None:
        self.b = b
        self.loop = loop
        self.lanes = lanes
        self.position = position
        self.vectors: dict[Value, Value] = {}
        low, high = constant_int(loop.lower_bound), constant_int(loop.upper_bound)
        has_whole_steps = low is not None and high is not None and (high - low) % lanes.length == 0
        self.is_full = has_whole_steps and not lanes.scalable
        if self.is_full:
            self.mask = constant(b, 1, lanes.of(i1))
        else:
            count = create_or_fold(
                b, affine.Min, [loop.upper_bound, position, step], map=_REMAINING
            )
            self.mask = b.value(vector.CreateMask, [count], result=lanes.of(i1))

    def emit(self, carried: list[Value]) -> list[Value]:
        loop = self.loop
        if not carried:
            store = loop.body.terminator.previous_op
            assert isinstance(store, memref.Store)
            self._store(store)
            return []
        self.vectors[loop.iter_args[0]] = carried[0]
        total = self._vector(loop.yielded_uses[0].value)
        return [self.b.value(arith.Select, self.mask, total, carried[0])]

    def _vector(self, scalar: Value) -> Value:
        """As in mlir-opt, each use of a load loads again."""
        is_load = isinstance(scalar.producer, memref.Load) and self.loop.defines(scalar)
        if is_load or scalar not in self.vectors:
            self.vectors[scalar] = self._widen(scalar)
        return self.vectors[scalar]

    def _widen(self, scalar: Value) -> Value:
        b, op, type = self.b, scalar.producer, self.lanes.of(scalar.type)
        if not self.loop.defines(scalar):
            return create_or_fold(b, vector.Broadcast, scalar, result=type)
        if op is None:
            first = b.value(vector.Broadcast, self.position, result=type)
            if self.lanes.scalable:
                return add(b, first, b.value(vector.Step, result=type))
            steps = DenseAttr.from_scalars(type, range(self.lanes.length))
            return add(b, first, b.value(arith.Constant, value=steps, result=type))
        if not isinstance(op, memref.Load):
            operands = [*map(self._vector, op.operands)]
            return b.generic(op.info, operands, [type], op.attrs).results[0]
        indices, scattered = self._address(op.indices)
        if scattered is None and self.is_full:
            return b.value(vector.Load, op.memref, indices, result=type)
        unread = constant(b, 0, type)
        if scattered is None:
            return b.value(vector.MaskedLoad, op.memref, indices, self.mask, unread, result=type)
        return b.value(vector.Gather, op.memref, indices, scattered, self.mask, unread, result=type)

    def _store(self, op: memref.Store) -> None:
        indices, scattered = self._address(op.indices)
        value = self._vector(op.value)
        if scattered is not None:
            self.b.op(vector.Scatter, op.memref, indices, scattered, self.mask, value)
        elif self.is_full:
            self.b.op(vector.Store, value, op.memref, indices)
        else:
            self.b.op(vector.MaskedStore, op.memref, indices, self.mask, value)

    def _address(self, indices: list[Value]) -> tuple[list[Value], Value | None]:
        """The first element, and each lane's distance from it unless they are consecutive."""
        b, counter = self.b, self.loop.induction_var
        *outer, last = indices
        if is_consecutive(self.loop, last):
            if last.producer is None:
                return [*outer, self.position], None
            base = last.producer.operands[last.producer.operands[0] is counter]
            return [*outer, add(b, base, self.position)], None
        load = coordinate_load(last)
        assert load is not None
        offsets, element = self._vector(load.result), load.result.type
        # Coordinates are unsigned, and a gather takes its offsets as signed.
        width = element.width if isinstance(element, IntegerType) else 64
        if width < (32 if self.lanes.narrow_indices else 64):
            offsets = b.value(arith.ExtUI, offsets, out=self.lanes.of(i32 if width < 32 else i64))
        return [*outer, constant(b, 0, index)], offsets
