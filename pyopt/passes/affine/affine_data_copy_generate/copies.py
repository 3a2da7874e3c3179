"""Making the buffers and the copies. Constants go at the top of the function, as in mlir-opt."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.analysis.footprints import element_bytes
from pyopt.dialects import affine, memref
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import apply, build_for, load, store
from pyopt.dialects.affine.composition import canonical, composed, fully_composed
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.memref.builders import alloc, dim
from pyopt.ir import (
    DYNAMIC,
    AffineExpr,
    AffineMap,
    Attribute,
    IntegerAttr,
    Operation,
    Value,
    affine_constant,
    affine_dim,
    affine_dims,
    i32,
    i64,
)
from pyopt.ir.affine_expr import CONSTANT
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.affine.affine_data_copy_generate.plan import Plan
from pyopt.rewrite.greedy import apply_to_ops
from pyopt.rewrite.rules import CANONICAL, load_rules
from pyopt.spec.builder import Builder
from pyopt.transforms.affine_unroll import promote_if_single_iteration
from pyopt.transforms.replace_memref import Remapping, replace_memref


class Emitter:
    def __init__(self, function: Operation, fast_space: int, tag_space: int) -> None:
        self.function = function
        self.fast_space = IntegerAttr.get(fast_space, i64)
        self.tag_space = IntegerAttr.get(tag_space, i64)
        self.copy_loops: list[Operation] = []
        self.leftovers: set[Operation] = set()  # the applies that remapping leaves before an access
        self._zero()

    def _zero(self) -> Value:
        b = Builder(self.function)
        b.at_start(self.function.regions[0].entry)
        return constant(b, 0)

    def emit(self, ops: list[Operation], plans: list[Plan]) -> int:
        """All the copies in, then all the copies out. Returns the bytes of the new buffers."""
        reads = sorted([p for p in plans if p.first_read >= 0], key=lambda p: p.first_read)
        writes = sorted([p for p in plans if p.first_write >= 0], key=lambda p: p.first_write)
        first, end = ops[0], ops[-1].next_op
        for plan, is_out in [(p, False) for p in reads] + [(p, True) for p in writes]:
            zero = self._zero()
            loop = plan.hoisted_around
            if plan.is_feasible and loop is not None:
                _Copy(self, plan, is_out, zero, loop, loop.next_op).emit()
            elif plan.is_feasible:
                end = _Copy(self, plan, is_out, zero, first, end).emit()
            while first.previous_op is not None and first.previous_op in self.leftovers:
                first = first.previous_op
        made = [plan for plan in plans if plan.buffer is not None]
        return sum([p.window.element_count * (element_bytes(p.type.element) or 0) for p in made])

    def simplify_copy_loops(self) -> None:
        """for i = 3 to 4 { copy a[i] }  =>  copy a[3]"""
        accesses = []
        for op in [op for loop in self.copy_loops for op in loop.walk_post()]:
            if isinstance(op, affine.For):
                promote_if_single_iteration(op)
            elif isinstance(op, affine.Access):
                accesses.append(op)
        if accesses:
            load_rules("affine", "canonicalize")
            apply_to_ops(accesses, CANONICAL)


class _Copy:
    """One direction of a plan, around the ops from `first` to just before `end`."""

    def __init__(
        self,
        emitter: Emitter,
        plan: Plan,
        is_out: bool,
        zero: Value,
        first: Operation,
        end: Operation | None,
    ) -> None:
        self.emitter = emitter
        self.plan = plan
        self.is_out = is_out
        self.zero = zero
        self.end = end
        self.parameters = plan.parameters
        self.top, self.before, self.after = [Builder(plan.accesses[0]) for _ in range(3)]
        self.top.at_start(emitter.function.regions[0].entry)
        self.before.before(first)
        self.after.block, self.after.anchor = first.block, end
        self.here = self.after if is_out else self.before

    def emit(self) -> Operation | None:
        """Returns the op that the next copy out goes before."""
        plan = self.plan
        starts = [self._start(offset) for offset in plan.window.offsets]
        is_new = plan.buffer is None
        if plan.buffer is None:
            space = self.emitter.fast_space
            plan.buffer = alloc(self.before, plan.window.shape, plan.type.element, space)
        count = constant(self.top, plan.window.element_count)
        if len(plan.strides) > 1:
            remark_missed(plan.accesses[0], "not copied: a DMA has one stride, and this needs more")
            return self.end
        if plan.by_dma:
            made = self._transfer(plan.buffer, starts, count)
        else:
            made = [self._copy_loops(plan.buffer)]
        if is_new:
            made.append(self.after.op(memref.Dealloc, plan.buffer))
            self._redirect(plan.buffer)
        return made[0 if self.is_out else 1]

    def _applied(self, exprs: list[AffineExpr], extra: list[Value]) -> Applied:
        operands = self.parameters + extra
        return Applied(AffineMap.get(len(operands), 0, exprs), operands)

    def _start(self, offset: AffineExpr) -> Value:
        if offset.kind != CONSTANT:
            return apply(self.here, self._applied([offset], []))
        return constant(self.top, offset.value) if offset.value else self.zero

    def _transfer(self, buffer: Value, starts: list[Value], count: Value) -> list[Operation]:
        """Returns the start of the DMA, and the dealloc of its tag."""
        strides = [constant(self.top, number) for level in self.plan.strides for number in level]
        tag = alloc(self.before, [1], i32, self.emitter.tag_space)
        identity, single = AffineMap.identity(len(starts)), AffineMap.identity(1)
        slow = self.plan.memref, fully_composed(Applied(identity, starts))
        fast = buffer, Applied(identity, [self.zero] * len(starts))
        (source, read), (target, written) = (fast, slow) if self.is_out else (slow, fast)
        operands = [source, *read.operands, target, *written.operands, tag, self.zero, count]
        tag_map: dict[str, Attribute] = {"tag_map": single}
        maps = {"src_map": read.map, "dst_map": written.map, **tag_map}
        start = self.here.generic(affine.DmaStart.op_info, operands + strides, [], maps)
        self.here.generic(affine.DmaWait.op_info, [tag, self.zero, count], [], tag_map)
        return [start, self.after.op(memref.Dealloc, tag)]

    def _copy_loops(self, buffer: Value) -> Operation:
        bounds = [self._bounds(axis) for axis in range(self.plan.type.rank)]
        with self.here.saved():
            loops = []
            for lower, upper in bounds:
                loops.append(build_for(self.here, lower, upper))
                self.here.before(loops[-1].body_block.terminator)
            counters = [loop.induction_var for loop in loops]
            shifted = self._buffer_subscripts(counters)
            if self.is_out:
                store(self.here, load(self.here, buffer, shifted), self.plan.memref, counters)
            else:
                store(self.here, load(self.here, self.plan.memref, counters), buffer, shifted)
        self.emitter.copy_loops.append(loops[0])
        return loops[0]

    def _bounds(self, axis: int) -> tuple[Applied, Applied]:
        starts, ends = self.plan.limits[axis]
        extra = []
        if self.plan.is_clamped:
            size = self.plan.type.shape[axis]
            if size == DYNAMIC:
                extra = [dim(self.here, self.plan.memref, axis)]
            starts = _with_limit(starts, 0, max)
            ends = (
                [*ends, affine_dim(len(self.parameters))] if extra else _with_limit(ends, size, min)
            )
        return _bound(self._applied(starts, [])), _bound(self._applied(ends, extra))

    def _buffer_subscripts(self, counters: list[Value]) -> Applied:
        inputs = counters + self.parameters
        parameters = affine_dims(len(self.parameters), len(counters))
        offsets = [offset.substitute(parameters, ()) for offset in self.plan.window.offsets]
        exprs = [affine_dim(axis) - offset for axis, offset in enumerate(offsets)]
        return canonical(composed(Applied(AffineMap.get(len(inputs), 0, exprs), inputs)))

    def _redirect(self, buffer: Value) -> None:
        plan = self.plan
        if not plan.is_used:
            remark_missed(plan.accesses[0], "the copy is unused: an op takes the memref as a whole")
            return
        count = len(self.parameters)
        exprs = [affine_dim(count + k) - offset for k, offset in enumerate(plan.window.offsets)]
        remapping = Remapping(AffineMap.get(count + len(exprs), 0, exprs), self.parameters)
        neighbours = [user.previous_op for user in plan.users]
        replace_memref(plan.memref, buffer, remapping, plan.users)
        for user, neighbour in zip(plan.users, neighbours, strict=True):
            op = user.previous_op
            while op is not None and op is not neighbour:
                self.emitter.leftovers.add(op)
                op = op.previous_op
        how = "by DMA" if plan.by_dma else "by loops"
        edge = " that stop at the edges of the memref" if plan.is_clamped else ""
        remark_passed(plan.accesses[0], f"copied to {buffer.type} {how}{edge}")


def _with_limit(
    bounds: list[AffineExpr], limit: int, tightest: Callable[[list[int]], int]
) -> list[AffineExpr]:
    constants = [limit, *[bound.value for bound in bounds if bound.kind == CONSTANT]]
    return [
        *[bound for bound in bounds if bound.kind != CONSTANT],
        affine_constant(tightest(constants)),
    ]


def _bound(applied: Applied) -> Applied:
    plain = canonical(applied)
    return plain.with_results(list(dict.fromkeys(plain.map.results)))
