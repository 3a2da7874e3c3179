"""The sorting algorithms. Each is a function of a range of records, `low` up to `high`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from pyopt.dialects import arith, memref, sparse_tensor
from pyopt.dialects._shaped import listable
from pyopt.dialects.memref import builders as memref_builders
from pyopt.dialects.scf.builders import Yielded
from pyopt.ir import Type, Value, element_type, i1, i64, index
from pyopt.passes.sparse.sparse_buffer_rewrite.records import Records
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.sparse.storage.emitter import Emitter, array_of
from pyopt.transforms.sparse.storage.functions import Functions

_SHORT_RANGE: Final = 30
"""Up to this length, the hybrid sort inserts."""
_LONG_RANGE: Final = 1000
"""From this length, a pivot is the median of five records, and not of three."""


def lower_sort(functions: Functions, op: sparse_tensor.Sort, rw: Rewriter) -> bool:
    """sort %n, %xy  =>  call @_sparse_qsort_...(0, %n, %xy)"""
    e = Emitter(rw)
    low = e.constant(0)
    buffers = []
    for buffer in op.operands[1:]:
        type = array_of(element_type(buffer.type))
        if not memref.Cast.can_cast(buffer.type, type):
            raise op.error(f"cannot sort '{buffer.type}', which is not a plain array")
        buffers.append(memref_builders.cast_if_needed(rw, buffer, type))
    keys = [expr.value for expr in op.perm_map.results]
    sorter = Sorter(functions, Records(e, keys, listable(len(keys) + (op.ny or 0)), buffers))
    if op.algorithm == "hybrid_quick_sort":
        from pyopt.dialects import math  # which few kernels need

        zeros = rw.value(math.Ctlz, e.cast(op.n, i64))
        sorter.call(Sorter.hybrid_qsort, low, op.n, e.subtract(64, zeros))
    else:
        sorter.call(_ALGORITHMS[op.algorithm], low, op.n)
    rw.erase(op)
    return True


class Sorter:
    """The methods that `call` takes emit the bodies of functions, which are named after them."""

    def __init__(self, functions: Functions, records: Records) -> None:
        self.functions = functions
        self.records = records
        self.e = records.e

    def call(
        self, method: Callable[..., Yielded], *numbers: Value, results: Sequence[Type] = ()
    ) -> list[Value]:
        """The buffers are passed after the first two numbers."""
        records = self.records
        first, *others = [element_type(buffer.type) for buffer in records.buffers]
        extra = records.width - len(records.keys)
        parts = [method.__name__, *records.keys, first, "coo", extra, *others]
        end = 2 + len(records.buffers)

        def body(*parameters: Value) -> Yielded:
            inner = Sorter(self.functions, records._replace(buffers=parameters[2:end]))
            return method(inner, *parameters[:2], *parameters[end:])

        name = "_sparse_" + "_".join(map(str, parts))
        arguments = [*numbers[:2], *records.buffers, *numbers[2:]]
        return self.functions.call_helper(self.e.b, name, arguments, results, body)

    # Insertion

    def binary_search(self, low: Value, high: Value) -> Yielded:
        """Where the record at `high` belongs among the sorted ones before it: after its equals."""
        e = self.e

        def narrow(start: Value, stop: Value) -> list[Value]:
            one = e.constant(1)
            middle = e.b.value(arith.ShRUI, e.add(start, stop), one)
            after = e.add(middle, one)
            is_before = self.records.is_less(high, middle)
            return [e.select(is_before, start, after), e.select(is_before, middle, stop)]

        return e.repeat([low, high], lambda start, stop: e.compare("ult", start, stop), narrow)[:1]

    def sort_stable(self, low: Value, high: Value) -> None:
        e, records = self.e, self.records
        one = e.constant(1)

        def insert(i: Value) -> None:
            place = self.call(Sorter.binary_search, low, i, results=[index])[0]
            held = [e.load(buffer, at) for buffer, at, _ in records.fields(i, i)]

            def shift(step: Value) -> None:
                target = e.subtract(i, step)
                records.copy(e.subtract(target, one), target)

            moved = e.subtract(i, place)
            e.loop(0, moved, shift, step=one)
            for value, (buffer, at, _) in zip(held, records.fields(place, place), strict=True):
                e.store(value, buffer, at)

        e.loop(e.add(low, one), high, insert, step=one)

    # Heaps

    def shift_down(self, first: Value, root: Value, size: Value) -> None:
        """Sinks `root` in the heap of `size` records that starts at `first`."""
        e, records = self.e, self.records
        two = e.constant(2)

        def larger_child(node: Value) -> list[Value]:
            """Its place in the heap, and in the buffers."""
            one = e.constant(1)
            left = e.add(e.b.value(arith.ShLI, node, one), one)
            on_left = [left, e.add(left, first)]
            right = e.add(left, one)

            def larger() -> list[Value]:
                on_right = [right, e.add(right, first)]
                is_right = records.is_less(on_left[1], on_right[1])
                return e.branch(is_right, lambda: on_right, lambda: on_left)

            return e.branch(e.compare("ult", right, size), larger, lambda: on_left)

        def sink() -> None:
            node = e.subtract(root, first)
            last_parent = e.halve(e.subtract(size, two))

            def descend(parent: Value, child: Value, at: Value) -> list[Value]:
                records.swap(parent, at)
                has_child = e.compare("uge", last_parent, child)
                return [at, *e.branch(has_child, lambda: larger_child(child), lambda: [child, at])]

            def sink_from_parent() -> None:
                start = [root, *larger_child(node)]
                e.repeat(start, lambda parent, _, at: records.is_less(parent, at), descend)

            e.branch(e.compare("uge", last_parent, node), sink_from_parent)

        e.branch(e.compare("uge", size, two), sink)

    def heap_sort(self, low: Value, high: Value) -> None:
        e = self.e
        size = e.subtract(high, low)
        zero, one, two = map(e.constant, range(3))
        last_parent = e.b.value(arith.ShRUI, e.subtract(size, two), one)

        def heapify(step: Value) -> None:
            self.call(Sorter.shift_down, low, e.add(low, e.subtract(last_parent, step)), size)

        def take_largest(step: Value) -> None:
            left = e.subtract(size, step)
            self.records.swap(low, e.subtract(e.add(low, left), one))
            self.call(Sorter.shift_down, low, low, e.subtract(left, one))

        e.loop(zero, e.add(last_parent, one), heapify, step=one)
        e.loop(zero, e.subtract(size, one), take_largest, step=one)

    # Partitioning

    def _sort_few(self, places: list[Value]) -> None:
        for count in range(2, len(places) + 1):
            self._sink_last(places[:count])

    def _sink_last(self, places: list[Value]) -> None:
        def exchange() -> None:
            self.records.swap(places[-1], places[-2])
            self._sink_last(places[:-1])

        if len(places) > 1:
            self.e.branch(self.records.is_less(places[-1], places[-2]), exchange)

    def _place_pivot(self, low: Value, middle: Value, high: Value, last: Value) -> None:
        e = self.e
        last_of_few = e.compare("ult", e.subtract(high, low), _LONG_RANGE)

        def of_five() -> None:
            second = e.halve(e.add(low, high))
            self._sort_few([low, second, middle, e.halve(e.add(middle, high)), last])

        e.branch(last_of_few, lambda: self._sort_few([low, middle, last]), of_five)

    def _scan(self, start: Value, pivot: Value, step: int) -> tuple[Value, Value]:
        """The first record that is not on its side of the pivot, and whether it equals the pivot."""
        e, records = self.e, self.records
        stop = e.repeat(
            [start],
            lambda at: records.is_less(*(at, pivot)[::step]),
            lambda at: [e.add(at, step)],
        )[0]
        return stop, records.is_equal(stop, pivot)

    def partition(self, low: Value, high: Value) -> Yielded:
        """Returns a place such that no record before it is greater than one from it on."""
        e = self.e
        one = e.constant(1)
        middle = e.b.value(arith.ShRUI, e.add(low, high), one)
        last = e.subtract(high, one)
        self._place_pivot(low, middle, high, last)

        def advance(i: Value, j: Value, pivot: Value, _: Value) -> list[Value]:
            (i, i_ties), (j, j_ties) = self._scan(i, pivot, 1), self._scan(j, pivot, -1)

            def exchange() -> list[Value]:
                self.records.swap(i, j)
                moved = e.branch(
                    e.compare("eq", i, pivot),
                    lambda: [j],
                    lambda: e.branch(e.compare("eq", j, pivot), lambda: [i], lambda: [pivot]),
                )
                both_tie = e.b.value(arith.AndI, i_ties, j_ties)
                ends = e.branch(
                    both_tie, lambda: [e.add(i, one), e.subtract(j, one)], lambda: [i, j]
                )
                return [*ends, *moved, e.constant(1, i1)]

            return e.branch(
                e.compare("ult", i, j), exchange, lambda: [i, j, e.add(j, 1), e.constant(0, i1)]
            )

        return e.repeat([low, last, middle, e.constant(1, i1)], lambda *v: v[-1], advance)[2:3]

    def _divide(
        self, method: Callable[..., None], low: Value, high: Value, *rest: Value
    ) -> Yielded:
        """Partitions, and sorts the shorter part by recursion. Returns the range that is left."""
        e = self.e
        split = self.call(Sorter.partition, low, high, results=[index])[0]
        below, above = e.subtract(split, low), e.subtract(high, split)
        is_unsorted = e.compare("ugt", e.subtract(high, low), 2)

        def recurse(length: Value, part: list[Value], other: list[Value]) -> list[Value]:
            e.branch(e.compare("ne", length, 0), lambda: self.call(method, *part, *rest))
            return other

        def sort_shorter() -> list[Value]:
            return e.branch(
                e.compare("ule", below, above),
                lambda: recurse(below, [low, split], [split, high]),
                lambda: recurse(above, [split, high], [low, split]),
            )

        return e.branch(is_unsorted, sort_shorter, lambda: [low, low])

    def _until_sorted(self, low: Value, high: Value, step: Callable[..., Yielded]) -> None:
        e = self.e
        e.repeat([low, high], lambda start, stop: e.compare("ult", e.add(start, 1), stop), step)

    def qsort(self, low: Value, high: Value) -> None:
        self._until_sorted(low, high, lambda start, stop: self._divide(Sorter.qsort, start, stop))

    def hybrid_qsort(self, low: Value, high: Value, depth: Value) -> None:
        """Quicksort that inserts in short ranges, and turns to a heap after `depth` recursions."""
        e = self.e

        def step(start: Value, stop: Value) -> list[Value]:
            def finish(method: Callable[..., None]) -> list[Value]:
                self.call(method, start, stop)
                return [start, start]

            def sort_long() -> list[Value]:
                left = e.subtract(depth, 1)
                return e.branch(
                    e.compare("ule", left, 0),
                    lambda: finish(Sorter.heap_sort),
                    lambda: self._divide(Sorter.hybrid_qsort, start, stop, left),
                )

            is_short = e.compare("ule", e.subtract(stop, start), _SHORT_RANGE)
            return e.branch(is_short, lambda: finish(Sorter.sort_stable), sort_long)

        self._until_sorted(low, high, step)


_ALGORITHMS: Final = {
    "insertion_sort_stable": Sorter.sort_stable,
    "quick_sort": Sorter.qsort,
    "heap_sort": Sorter.heap_sort,
}
