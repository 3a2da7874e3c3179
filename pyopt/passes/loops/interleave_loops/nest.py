"""Whether the iterations of a loop can run side by side."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import Final

from pyopt.analysis.aliasing import Aliases
from pyopt.dialects import arith, memref, scf
from pyopt.dialects._shaped import memref_type
from pyopt.ir import FloatType, IndexType, IntegerType, MemRefType, Operation, Type, Value, index
from pyopt.ir.strides import has_identity_layout, strided_layout
from pyopt.spec.effects import is_effect_free
from pyopt.spec.mixed import constant_int

Access = memref.Load | memref.Store
_SCALARS: Final = (FloatType, IndexType, IntegerType)
_MOST_OPS: Final = 200
"""In a nest that is to be copied. It also bounds the time that examining one takes."""


class Nest:
    """A loop and the ops in it. The methods need it plain: a few loops, accesses and arithmetic."""

    def __init__(self, loop: scf.For) -> None:
        self.loop = loop
        self.ops: list[Operation] = []
        self.runs: dict[Access, Operation] = {}
        """The first op of the stretch without loops that each access is in."""
        self.is_plain = self._scan(loop)

    def _scan(self, loop: scf.For) -> bool:
        if any("loop_annotation" in name for name in loop.attrs):
            return False  # its author has said how to compile it
        first, op = None, loop.body.first_op
        while op is not None and len(self.ops) < _MOST_OPS:
            self.ops.append(op)
            first = first or op
            if isinstance(op, scf.For):
                first = None
                if not self._scan(op):
                    return False
            elif isinstance(op, Access) and not self.loop.defines(op.memref):
                self.runs[op] = first
            elif not is_effect_free(op):
                return False
            op = op.next_op
        return op is None

    def work(self, loop: scf.For | None = None) -> float:
        """How many innermost iterations one iteration has."""
        inner = [op for op in (loop or self.loop).body.ops if isinstance(op, scf.For)]
        return sum([(op.trip_count or inf) * self.work(op) for op in inner]) or 1

    def is_serial(self) -> bool:
        """Whether each iteration may need the one before it.

        A load of one fixed element makes no such chain, unless the store is fixed too.
        """
        counter, varying = self.loop.induction_var, self.varying()
        for meeting in self._meetings():
            store, other = meeting.accesses
            is_chain = other is store or not varying.isdisjoint(other.indices)
            if is_chain and not meeting.shares(counter):
                return True
        return bool(self.loop.results)

    def varying(self) -> set[Value]:
        """The values that may differ between two iterations, at one point of the inner loops."""
        found = {self.loop.induction_var}
        for op in self.ops:
            if isinstance(op, scf.For):
                found.update(op.body.args[1:])
            if op.regions or isinstance(op, Access) or not found.isdisjoint(op.operands):
                found.update(op.results)
        return found

    def obstacle(self) -> str:
        loop, varying = self.loop, self.varying()
        if loop.results:
            return "the loop around it carries a value"
        if constant_int(loop.step) != 1 or loop.step.type is not index or loop.unsigned_cmp:
            return "the loop around it does not count an index up by one"
        if any(isinstance(op, scf.For) and varying & {*op.operands[:3]} for op in self.ops):
            return "its bounds vary"
        if not all(_can_pass(value.type) for value in loop.regions[0].captured_values()):
            return "it uses a value that is not a scalar or a strided buffer of scalars"
        if not all(has_identity_layout(memref_type(buffer)) for buffer in self._written()):
            return "it writes a buffer whose elements may overlap"
        if not all(map(self._keeps_order, self._meetings())):
            return "the iterations around it may depend on each other"
        return ""

    def may_overlap(self, aliases: Aliases) -> list[tuple[Value, Value]]:
        """The pairs of buffers that `obstacle` takes to be apart, but that may not be."""
        others = dict.fromkeys([access.memref for access in self.runs])
        pairs = []
        for written in self._written():
            del others[written]
            pairs += [(written, other) for other in others if aliases.may_alias(written, other)]
        return pairs

    def _written(self) -> list[Value]:
        return list(dict.fromkeys([op.memref for op in self.runs if isinstance(op, memref.Store)]))

    def _meetings(self) -> Iterator[_Meeting]:
        for store in self.runs:
            for other in self.runs if isinstance(store, memref.Store) else ():
                if other.memref is store.memref:
                    yield _Meeting(self.loop, store, other)

    def _keeps_order(self, meeting: _Meeting) -> bool:
        """Either one iteration makes both accesses, or two make them at one point of the inner loops.

        There the copies of a stretch follow each other in the order of their iterations.
        """
        if meeting.shares(self.loop.induction_var):
            return True
        first, second = meeting.accesses
        inner = [op for op in self.ops if isinstance(op, scf.For) and op.contains(first)]
        return self.runs[first] is self.runs[second] and all(
            meeting.shares(loop.induction_var) for loop in inner
        )


def _can_pass(type: Type) -> bool:
    if isinstance(type, MemRefType):
        return strided_layout(type) is not None and isinstance(type.element, _SCALARS)
    return isinstance(type, _SCALARS)


class _Meeting:
    """What follows if two accesses, each in any iteration, reach the same element.

    C[i, j] and C[j', i], with i from outside the loop:  i = j' and j = i, so j = j'
    """

    def __init__(self, loop: scf.For, first: Access, second: Access) -> None:
        self.loop = loop
        self.accesses = first, second
        self._equal: dict[tuple[Value, int], tuple[Value, int]] = {}
        for one, other in zip(first.indices, second.indices, strict=True):
            (one, shift), (other, other_shift) = _without_shift(one), _without_shift(other)
            roots = self._root(one, 1), self._root(other, 2)
            if shift == other_shift and roots[0] != roots[1]:
                self._equal[roots[0]] = roots[1]

    def shares(self, value: Value) -> bool:
        """Whether it must be the same for both."""
        return self._root(value, 1) == self._root(value, 2)

    def _root(self, value: Value, side: int) -> tuple[Value, int]:
        term = value, side if self.loop.defines(value) else 0
        while term in self._equal:
            term = self._equal[term]
        return term


def _without_shift(subscript: Value) -> tuple[Value, int]:
    """i + 1  =>  (i, 1)"""
    op = subscript.producer
    if isinstance(op, arith.AddI) and (shift := constant_int(op.operands[1])) is not None:
        return op.operands[0], shift
    return subscript, 0
