"""Choosing, for each memref that a run of ops uses, what to copy and where."""

from __future__ import annotations

from typing import cast

from pyopt.analysis.accesses import Nest
from pyopt.analysis.boxes import Box, union
from pyopt.analysis.footprints import (
    access_box,
    accessed_memref,
    memref_shape,
    whole_box,
    window_around,
)
from pyopt.analysis.loop_constraints import Space, enclosing_counters
from pyopt.analysis.touches import Memory
from pyopt.dialects import affine
from pyopt.ir import IntegerAttr, MemRefType, Operation, Value
from pyopt.ir.reports import remark_missed
from pyopt.ir.strides import has_identity_layout
from pyopt.passes.affine.affine_data_copy_generate.legality import make_safe, placement_obstacle
from pyopt.passes.affine.affine_data_copy_generate.plan import Plan, dma_strides
from pyopt.transforms.replace_memref import has_affine_subscripts, is_dereferencing


def plan_copies(ops: list[Operation], memory: Memory, slow_space: int, by_dma: bool) -> list[Plan]:
    """One for each memref that `ops` load or store, in order of first use."""
    inner = [each for op in ops for each in op.walk()]
    plans = _gather(ops[0], inner, slow_space)
    if not plans:
        return []
    nests = {ops[0]: Nest(ops, memory)}
    for op in inner:
        for operand in op.operands:
            if operand in plans and op.info.name != "memref.dealloc":
                plans[operand].users.append(op)
    made_here = set(inner)
    for plan in plans.values():
        problem = _shape(plan, made_here, by_dma) or _place(plan, ops[0], nests)
        if problem:
            plan.is_feasible = False
            remark_missed(plan.accesses[0], f"not copied: {problem}")
    return list(plans.values())


def _gather(first: Operation, inner: list[Operation], slow_space: int) -> dict[Value, Plan]:
    space, fixed = Space(), enclosing_counters(first)
    inner_blocks = {op.block for op in inner} - {first.block}
    plans: dict[Value, Plan] = {}
    for position, op in enumerate(inner):
        if op.info.name not in ("affine.load", "affine.store"):
            continue
        memref = accessed_memref(op)
        place = cast(MemRefType, memref.type).space
        if memref.block in inner_blocks:
            continue
        if isinstance(place, IntegerAttr) and place.value != slow_space:
            continue
        box = _joined(plans.get(memref), op, space, fixed)
        if box is None:
            remark_missed(op, "nothing here is copied: this access has no box of a known size")
            return {}
        plan = plans.get(memref) or plans.setdefault(memref, Plan(memref, box, space))
        plan.box = box
        plan.add(op, position)
    return plans


def _joined(plan: Plan | None, op: Operation, space: Space, fixed: list[Value]) -> Box | None:
    shape = memref_shape(accessed_memref(op))
    box = access_box(op, space, fixed)
    if box is not None and plan is not None:
        box = union(plan.box, box)
    return box or whole_box(shape, tuple([space.variable(counter) for counter in fixed]))


def _shape(plan: Plan, made_here: set[Operation], by_dma: bool) -> str:
    """Sizes the buffer. Returns why it cannot."""
    type = plan.type
    if not (has_identity_layout(type) and type.rank):
        return "the memref has a layout" if type.rank else "the memref is a scalar"
    if plan.memref.producer in made_here:
        return "the memref is defined among the ops that use it"
    late = [value for value in plan.parameters if value.producer in made_here]
    if late:
        eliminated = [plan.space.variable(value) for value in late]
        kept = tuple([each for each in plan.box.parameters if each not in eliminated])
        system = plan.box.system.without_all(eliminated)
        plan.box = Box(system, plan.box.axes, kept)
    window = window_around(plan.box, type.shape)
    if window is None or not window.element_count:
        return "the accesses have no box of a known size" if window is None else "nothing is used"
    plan.window = window
    plan.limits = [plan.box.limits(axis) for axis in plan.box.axes]
    if not all(starts and ends for starts, ends in plan.limits) and not late:
        return "the subscripts are not bounded one by one"
    strides = dma_strides(window.shape, type.shape) if by_dma else None
    plan.by_dma = strides is not None
    plan.strides = strides or []
    return ""


def _place(plan: Plan, first: Operation, nests: dict[Operation, Nest]) -> str:
    """Hoists the copies as far as is safe, and makes them safe. Returns why it cannot."""
    takes_buffer = is_dereferencing if plan.first_write >= 0 else has_affine_subscripts
    plan.is_used = all(takes_buffer(user, plan.memref) for user in plan.users)
    if plan.first_write >= 0 and not plan.is_used:
        return "an op uses the memref as a whole"
    problem = ""
    for loop in [*_invariant_loops(plan, first), None]:
        if loop is not None and loop not in nests:
            nests[loop] = Nest([loop], nests[first].memory)
        plan.hoisted_around = loop
        nest = nests[loop or first]
        problem = placement_obstacle(plan, nest) or make_safe(plan, nest, loop or first)
        if not problem:
            break
    return problem


def _invariant_loops(plan: Plan, first: Operation) -> list[Operation]:
    """The loops around in which the box stays the same, outermost first."""
    loops: list[Operation] = []
    loop = first.parent
    while isinstance(loop, affine.For):
        if any(loop.defines(value) for value in [plan.memref, *plan.parameters]):
            break
        loops.append(loop)
        loop = loop.parent
    return loops[::-1]
