"""Shuffles and reductions: each thread posts its value, all meet, each reads, and all meet again."""

from collections.abc import Callable

from pyopt.dialects import arith, gpu, scf
from pyopt.dialects.arith.builders import REDUCTION_OPS, typed_reduction_kind
from pyopt.ir import Value, clone_region
from pyopt.passes.gpu.convert_gpu_to_cpu.code import Code
from pyopt.passes.gpu.convert_gpu_to_cpu.thread import COLLECTIVES, LANES, Thread, meet


def expand_collectives(thread: Thread) -> None:
    for op in thread.function.walk_post():
        if isinstance(op, COLLECTIVES):
            c, value = Code(op), op.operands[0]
            posted = thread.array(value.type)
            c.store(value, posted, thread.number)
            within_subgroup = not isinstance(op, gpu.AllReduce)
            meet(c, within_subgroup)
            reader = _Reader(c, thread, posted)
            match op:
                case gpu.AllReduce():
                    results = [reader.all_reduce(op)]
                case gpu.SubgroupReduce():
                    results = [reader.subgroup_reduce(op)]
                case gpu.SubgroupBroadcast():
                    results = [reader.broadcast(op)]
                case gpu.Shuffle() | gpu.Rotate():
                    results = reader.shuffle(op)
            meet(c, within_subgroup)
            op.replace_uses(results)
            op.erase()


class _Reader:
    def __init__(self, c: Code, thread: Thread, posted: Value) -> None:
        self.c = c
        self.thread = thread
        self.posted = posted
        self.lane_count = c.min(LANES, c.sub(thread.count, thread.first_lane))

    def _is_active(self, lane: Value) -> Value:
        c, thread = self.c, self.thread
        exists = c.compare("ult", lane, self.lane_count)
        return c.choose(
            exists, lambda: c.load(thread.active, c.add(thread.first_lane, lane)), exists
        )

    def _of_lane(self, lane: Value) -> Value:
        return self.c.load(self.posted, self.c.add(self.thread.first_lane, lane))

    def shuffle(self, op: gpu.Shuffle | gpu.Rotate) -> list[Value]:
        """A lane that has no source keeps its own value."""
        c, lane = self.c, self.thread.lane
        if isinstance(op, gpu.Rotate):
            source = c.rem(c.add(lane, op.offset_), op.width)
            valid = c.compare("ult", lane, op.width)
        else:
            source = c.index(op.offset_)
            step = {"xor": arith.XOrI, "up": arith.SubI, "down": arith.AddI}.get(op.mode)
            source = source if step is None else c.value(step, lane, source)
            valid = c.compare("ult", source, op.width)
        is_there = c.both(valid, self._is_active(source))
        return [c.choose(is_there, lambda: self._of_lane(source), op.value), valid]

    def _first(self, is_wanted: Callable[[Value], Value]) -> Value:
        """The lowest such lane. This thread's is one."""
        c, own = self.c, self.thread.lane
        return c.fold(
            0, own, own, lambda low, lane: c.select(is_wanted(lane), c.min(low, lane), low)
        )

    def broadcast(self, op: gpu.SubgroupBroadcast) -> Value:
        c = self.c
        lane = self._first(self._is_active) if op.lane is None else c.index(op.lane)
        return c.choose(self._is_active(lane), lambda: self._of_lane(lane), op.src)

    def subgroup_reduce(self, op: gpu.SubgroupReduce) -> Value:
        c, stride = self.c, op.cluster_stride
        # The bits in which the lanes of a cluster differ.
        varying = ((op.cluster_size or LANES) - 1) * stride

        def is_member(lane: Value) -> Value:
            others = c.value(arith.XOrI, lane, self.thread.lane)
            is_near = c.compare("eq", c.value(arith.AndI, others, c.index(~varying)), 0)
            return c.both(is_near, self._is_active(lane))

        def include(total: Value, lane: Value) -> Value:
            return c.choose(
                is_member(lane), lambda: self._combine(op, total, self._of_lane(lane)), total
            )

        first = self._first(is_member)
        return c.fold(c.add(first, 1), self.lane_count, self._of_lane(first), include)

    def all_reduce(self, op: gpu.AllReduce) -> Value:
        """Thread 0 runs first, so it does the work for all."""
        c, posted = self.c, self.posted
        with c.when(c.compare("eq", self.thread.number, 0)):
            total = c.fold(
                1,
                self.thread.count,
                op.value,
                lambda total, other: self._combine(op, total, c.load(posted, other)),
            )
            c.store(total, posted, 0)
        return c.load(posted, 0)

    def _combine(self, op: gpu.AllReduce | gpu.SubgroupReduce, x: Value, y: Value) -> Value:
        c, kind = self.c, op.op
        if kind is not None:
            return c.value(REDUCTION_OPS[typed_reduction_kind(kind, x.type)], x, y)
        holder = c.op(scf.ExecuteRegion, outputs=[x.type])
        given = dict(zip(op.regions[0].args, (x, y), strict=True))
        for block in clone_region(op.regions[0], holder.regions[0], given):
            end = block.terminator
            if isinstance(end, gpu.Yield):
                Code(end).op(scf.Yield, end.operands)
                end.erase()
        return holder.results[0]
