"""Reading and writing a kernel's output: in a buffer, in a register, or by insertion."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, bufferization, memref, sparse_tensor, tensor
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.linalg import builders as linalg_builders
from pyopt.dialects.scf.builders import build_if
from pyopt.ir import DYNAMIC, MemRefType, Value, i1, index
from pyopt.passes.sparse.sparsification.operands import Operands
from pyopt.transforms.sparse.scalars import compare, is_nonzero, successor, zero

_SLOTS = ("reduction", "is_valid", "count", "tensor")


class Output:
    """`slots` are the values that loops and branches carry. Each is there only while it is in use.

    reduction  the element being reduced, while the loops that remain all come back to it
    is_valid   whether that element, of a sparse output, has an entry
    count      how many entries the expanded row has
    tensor     the sparse output so far
    """

    def __init__(self, operands: Operands) -> None:
        self.operands = operands
        self.b = b = operands.b
        self.kernel = kernel = operands.kernel
        self.access = kernel.output
        self.type = self.access.type
        self.buffer = operands.buffers[self.access.number]
        self.slots: dict[str, Value] = {"tensor": self.access.value} if kernel.inserts else {}
        self.row: sparse_tensor.Expand | None = None
        if kernel.clears_output and kernel.payload.encoded:
            linalg_builders.fill(b, zero(b, self.type.element), self.buffer)

    @property
    def carried(self) -> list[Value]:
        return [self.slots[name] for name in _SLOTS if name in self.slots]

    @carried.setter
    def carried(self, values: Sequence[Value]) -> None:
        self.slots = dict(zip([name for name in _SLOTS if name in self.slots], values, strict=True))

    def finish(self) -> Value:
        if not self.type.is_sparse:
            return self.b.value(bufferization.ToTensor, self.buffer, result=self.type.type)
        result = self.slots.get("tensor", self.access.value)
        return self.b.value(sparse_tensor.Load, result, has_inserts=self.kernel.inserts)

    def load(self, identity: Value | None = None) -> Value:
        """`identity` is what a missing entry counts as, in place of zero."""
        b = self.b
        if "reduction" in self.slots:
            return self.slots["reduction"]
        if not self.kernel.inserts:
            return self.operands.load(self.access)
        if self.row is None:
            return identity or zero(b, self.type.element)
        column = self.operands.indices(self.access)[-1:]
        if identity is None:
            return b.value(memref.Load, self.row.values, column)
        is_filled = b.value(memref.Load, self.row.filled, column)
        value = b.value(memref.Load, self.row.values, column)
        return b.value(arith.Select, is_filled, value, identity)

    def store(self, value: Value) -> None:
        b = self.b
        if "reduction" in self.slots:
            self.slots["reduction"] = value
            if self.kernel.has_windows:
                self.mark_valid()
        elif not self.kernel.inserts:
            b.op(memref.Store, value, self.buffer, self.operands.indices(self.access))
        elif self.row is not None:
            self._scatter(self.row, value)
        elif len(self.kernel.payload.encoded) == 1 and not self.kernel.reduction_loops:
            self.when(is_nonzero(b, value), lambda: self._insert(value))  # every input is dense
        else:
            self._insert(value)

    def when(self, condition: Value, action: Callable[[], None]) -> None:
        before = self.carried

        def taken(b: object) -> list[Value]:
            action()
            return self.carried

        self.carried = build_if(self.b, condition, taken, lambda b: before).results

    def _insert(self, value: Value) -> None:
        indices = self.operands.indices(self.access)
        self.slots["tensor"] = self.b.value(tensor.Insert, value, self.slots["tensor"], indices)

    def mark_valid(self) -> None:
        if "is_valid" in self.slots:
            self.slots["is_valid"] = constant(self.b, 1, i1)

    def start_reduction(self, first: Value) -> None:
        self.slots["reduction"] = first
        if self.kernel.inserts:
            self.slots["is_valid"] = constant(self.b, 0, i1)

    def end_reduction(self) -> None:
        """An expanded row takes even an empty sum, unless a semiring op or a window left it empty."""
        value, is_valid = self.slots.pop("reduction"), self.slots.pop("is_valid", None)
        is_exact = self.row is None or self.kernel.has_windows or self.kernel.formulas
        if is_valid is None or not is_exact:
            self.store(value)
        else:
            self.when(is_valid, lambda: self.store(value))

    def expand_row(self) -> None:
        values, filled, added = (
            MemRefType.get([DYNAMIC], t) for t in (self.type.element, i1, index)
        )
        self.row = self.b.op(
            sparse_tensor.Expand, self.access.value, values=values, filled=filled, added=added
        )
        self.slots["count"] = self.row.count

    def _scatter(self, row: sparse_tensor.Expand, value: Value) -> None:
        """if (!filled[j]) { filled[j] = true; added[count++] = j }  values[j] = value"""
        b, count = self.b, self.slots["count"]
        column = self.operands.indices(self.access)[-1]
        false, true = constant(b, 0, i1), constant(b, 1, i1)

        def add_column(_: object) -> list[Value]:
            b.op(memref.Store, true, row.filled, [column])
            b.op(memref.Store, column, row.added, [count])
            return [successor(b, count)]

        is_new = compare(b, "eq", b.value(memref.Load, row.filled, [column]), false)
        self.slots["count"] = build_if(b, is_new, add_column, lambda b: [count]).results[0]
        b.op(memref.Store, value, row.values, [column])

    def compress_row(self) -> None:
        row, self.row = self.row, None
        assert row is not None
        scratch = row.values, row.filled, row.added, self.slots.pop("count")
        self.slots["tensor"] = self.b.value(
            sparse_tensor.Compress, *scratch, self.slots["tensor"], list(self.operands.loops)
        )
