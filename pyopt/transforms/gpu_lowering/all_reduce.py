"""gpu.all_reduce as shuffles within each group of 32 threads, and then between the groups."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.dialects import arith, cf, gpu, memref
from pyopt.dialects.arith.builders import REDUCTION_OPS, constant, typed_reduction_kind
from pyopt.dialects.gpu.attributions import WORKGROUP_COUNT
from pyopt.ir import Block, IntegerAttr, MemRefType, Value, i32, i64, index
from pyopt.ir.clone import clone_region
from pyopt.ir.dominance import post_order
from pyopt.rewrite.rewriter import Rewriter

_GROUP = 32
_OFFSETS = (1, 2, 4, 8, 16)

Branch = Callable[[], list[Value]]


def expand_all_reduces(function: gpu.Func, rw: Rewriter) -> bool:
    """Those that are not uniform, or are inside another op's region, stay."""
    found = [op for op in function.find_all(gpu.AllReduce) if op.uniform and op.parent is function]
    for op in found:
        rw.before(op)
        rw.locate(op)
        rw.replace(op, _Reduction(function, op, rw).expand())
    return bool(found)


class _Reduction:
    def __init__(self, function: gpu.Func, op: gpu.AllReduce, rw: Rewriter) -> None:
        self.function = function
        self.op = op
        self.rw = rw

    def expand(self) -> Value:
        """partial = reduce(value) in each group;  if lane == 0: shared[group] = partial;  barrier
        if thread < groups: shared[0] = reduce(shared[thread]);  barrier;  result = shared[0]
        """
        rw = self.rw
        assert self.op.block is not None
        repeats = self.op.block in post_order(list(self.op.block.successors))
        thread, threads = self._position()
        last_lane = self._number(_GROUP - 1)
        lane = rw.value(arith.AndI, thread, last_lane)
        is_first = rw.value(arith.CmpI, lane, self._number(0), predicate="eq")
        remaining = rw.value(arith.SubI, threads, rw.value(arith.SubI, thread, lane))
        partial = self._reduce_group(remaining, self.op.value)
        shared = self._add_buffer()

        def share() -> list[Value]:
            group = rw.value(arith.DivSI, thread, self._number(_GROUP))
            rw.op(memref.Store, partial, shared, [self._index(group)])
            return []

        self._choose(is_first, share, list)
        rw.op(gpu.Barrier)
        rounded_up = rw.value(arith.AddI, threads, last_lane)
        groups = rw.value(arith.DivSI, rounded_up, self._number(_GROUP))
        has_partial = rw.value(arith.CmpI, thread, groups, predicate="slt")
        zero = constant(rw, 0)

        def finish() -> list[Value]:
            value = rw.value(memref.Load, shared, [self._index(thread)])
            rw.op(memref.Store, self._reduce_group(groups, value), shared, [zero])
            return []

        self._choose(has_partial, finish, list)
        rw.op(gpu.Barrier)
        result = rw.value(memref.Load, shared, [zero])
        if repeats:  # or the first group could overwrite shared[0] before the others read it
            rw.op(gpu.Barrier)
        return result

    def _number(self, number: int) -> Value:
        return constant(self.rw, number, i32)

    def _index(self, number: Value) -> Value:
        return self.rw.value(arith.IndexCast, number, out=index)

    def _position(self) -> tuple[Value, Value]:
        """The thread's number in its block, and the number of threads."""
        rw = self.rw
        width, height, depth, x, y, z = [
            rw.value(arith.IndexCast, rw.value(query, dimension=axis), out=i32)
            for query in (gpu.BlockDim, gpu.ThreadId)
            for axis in gpu.AXES
        ]
        row = rw.value(arith.AddI, rw.value(arith.MulI, z, height), y)
        start, area = rw.value(arith.MulI, row, width), rw.value(arith.MulI, width, height)
        return rw.value(arith.AddI, start, x), rw.value(arith.MulI, area, depth)

    def _add_buffer(self) -> Value:
        function = self.function
        count = function.workgroup_count
        function.set_attr(WORKGROUP_COUNT, IntegerAttr.get(count + 1, i64))
        type = MemRefType.get([_GROUP], self.op.value.type, space=gpu.WORKGROUP)
        return function.body.entry.insert_arg(function.first_attribution + count, type, self.op.loc)

    def _reduce_group(self, lanes: Value, value: Value) -> Value:
        """The first lane gets the reduction of the group's first `lanes`, which may exceed 32."""
        rw = self.rw
        whole = self._number(_GROUP)

        def step(total: Value, offset: int, width: Value) -> Value:
            other, valid = rw.op(
                gpu.Shuffle, total, self._number(offset), width, mode="xor"
            ).results
            if width is whole:
                return self._combine(total, other)
            return self._choose(valid, lambda: [self._combine(total, other)], lambda: [total])[0]

        def butterfly(width: Value) -> list[Value]:
            total = value
            for offset in _OFFSETS:
                total = step(total, offset, width)
            return [total]

        is_short = rw.value(arith.CmpI, lanes, whole, predicate="slt")
        return self._choose(is_short, lambda: butterfly(lanes), lambda: butterfly(whole))[0]

    def _split(self) -> tuple[Block, Block]:
        block = self.rw.block
        assert block is not None
        return block, self.rw.split_block(block, self.rw.anchor)

    def _choose(self, condition: Value, then: Branch, otherwise: Branch) -> list[Value]:
        rw = self.rw
        block, rest = self._split()
        arms = [self.function.body.insert(Block(), rest) for _ in range(2)]
        rw.at_end(block)
        rw.op(cf.CondBr, condition, true_dest=arms[0], false_dest=arms[1])
        for arm, build in zip(arms, (then, otherwise), strict=True):
            rw.at_end(arm)
            values = build()
            rw.op(cf.Br, values, dest=rest)
        rw.at_start(rest)
        return [rest.add_arg(value.type, self.op.loc) for value in values]

    def _combine(self, left: Value, right: Value) -> Value:
        rw, kind = self.rw, self.op.op
        if kind is not None:
            return rw.value(REDUCTION_OPS[typed_reduction_kind(kind, left.type)], left, right)
        block, rest = self._split()
        arguments = dict(zip(self.op.body.args, (left, right), strict=True))
        copies = clone_region(self.op.body, self.function.body, arguments, rest)
        rw.at_end(block)
        rw.op(cf.Br, dest=copies[0])
        for copy in copies:
            if isinstance(copy.terminator, gpu.Yield):
                rw.before(copy.terminator)
                rw.replace_with(copy.terminator, cf.Br, copy.terminator.values, dest=rest)
        rw.at_start(rest)
        return rest.add_arg(left.type, self.op.loc)
