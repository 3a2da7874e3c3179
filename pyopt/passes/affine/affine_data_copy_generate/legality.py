"""Proving that a planned copy changes nothing, and mending it where it would."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.accesses import Access, Nest
from pyopt.analysis.buffer_contents import is_undefined_before
from pyopt.analysis.conditions import Condition, all_of, any_of, at_least, in_range, less
from pyopt.analysis.dependences import dependence, describe_access, runs_before
from pyopt.analysis.solver import Image, is_covered
from pyopt.analysis.touches import BUFFER, Touch
from pyopt.dialects.affine.validity import is_top_level
from pyopt.ir import DYNAMIC, AffineExpr, Operation, affine_constant, affine_dims
from pyopt.ir.affine_expr import CONSTANT
from pyopt.passes.affine.affine_data_copy_generate.plan import Limits, Plan


def _moved(plan: Plan, nest: Nest) -> list[Access]:
    """The accesses that are to use the buffer."""
    users = set(plan.users)
    return [
        a
        for a in nest.accesses_near(plan.memref)
        if a.touch.memref is plan.memref and a.op in users
    ]


def placement_obstacle(plan: Plan, nest: Nest) -> str:
    """While the buffer stands in for the memref, neither may miss a write to the other."""
    if not plan.is_used:
        return ""
    moved = _moved(plan, nest)
    if plan.first_write < 0 and any(access.is_write for access in moved):
        plan.first_write = plan.first_read  # by an op that is not an affine.store
    is_written = plan.first_write >= 0
    whole, inside = Touch(BUFFER, plan.memref, is_written), set(moved)
    for other in nest.accesses_near(plan.memref):
        if (
            other not in inside
            and (is_written or other.is_write)
            and nest.may_overlap(other.touch, whole)
        ):
            if (is_written and other.is_write) or _passes_values(nest, other, moved):
                return f"{describe_access(other)} may touch the memref meanwhile"
    return ""


def _passes_values(nest: Nest, other: Access, moved: list[Access]) -> bool:
    if other.op.info.name == "memref.dealloc":
        return False
    for access in moved:
        write, read = (other, access) if other.is_write else (access, other)
        if write.is_write and dependence(nest, write, read, runs_before(write, read)):
            return True
    return False


def make_safe(plan: Plan, nest: Nest, first: Operation) -> str:
    """Keeps the copies inside the memref, and stale elements out of it. Returns why it cannot."""
    found = [nest.variables.expr_of(value) for value in plan.parameters]
    parameters = [expr for expr in found if expr is not None]
    sizes = [
        nest.variables.symbol_for((plan.memref, axis)) if size == DYNAMIC else affine_constant(size)
        for axis, size in enumerate(plan.type.shape)
    ]
    facts = all_of(nest.variables.facts + [at_least(size, 0) for size in sizes])
    moved = _moved(plan, nest)
    exact = [access for access in moved if access.is_exact]
    copied = _block(_window_limits(plan) if plan.by_dma else plan.limits, parameters, facts)
    if plan.is_used and len(plan.users) > len(plan.accesses):
        for access in moved:
            if access.op not in plan.accesses:
                domain, elements = nest.own_image(access)
                touched = all_of([domain, facts, _outside(elements, sizes).negated()]), elements
                if access.buffer is None or not is_covered(touched, (copied,)):
                    return f"{describe_access(access)} may reach outside the copied box"
    is_bounded = all(starts and ends for starts, ends in plan.limits)
    plan.is_clamped = not (
        is_bounded and (_fits_plainly(plan) or _stays_inside(copied, sizes, nest, exact))
    )
    if plan.is_clamped:
        if not (plan.type.is_static or is_top_level(plan.memref)):
            return "the copy may pass the edge of the memref, whose size is not a symbol"
        plan.by_dma = False
        copied = _block(plan.limits, parameters, facts)
    if plan.first_read < 0 <= plan.first_write:
        written = tuple([nest.own_image(access) for access in exact if access.is_write])
        is_read = any(not access.is_write for access in moved)
        if is_read or not is_covered(copied, written):
            if not is_undefined_before(plan.memref, first):
                plan.first_read = plan.first_write
    return ""


def _window_limits(plan: Plan) -> Limits:
    pairs = zip(plan.window.offsets, plan.window.shape, strict=True)
    return [([start], [start + size]) for start, size in pairs]


def _block(limits: Limits, parameters: list[AffineExpr], facts: Condition) -> Image:
    axes = affine_dims(len(limits))
    parts = [facts]
    for axis, (starts, ends) in zip(axes, limits, strict=True):
        lower = [bound.substitute(parameters, ()) for bound in starts]
        parts.append(in_range(axis, lower, [bound.substitute(parameters, ()) for bound in ends], 1))
    return all_of(parts), tuple(axes)


def _outside(element: Sequence[AffineExpr], sizes: Sequence[AffineExpr]) -> Condition:
    below = [less(subscript, 0) for subscript in element]
    return any_of(below + [at_least(subscript, sizes[k]) for k, subscript in enumerate(element)])


def _fits_plainly(plan: Plan) -> bool:
    """Whether the copy has constant bounds within a static shape, which needs no solver."""
    limits = _window_limits(plan) if plan.by_dma else plan.limits
    for (starts, ends), size in zip(limits, plan.type.shape, strict=True):
        has_start = any(start.kind == CONSTANT and start.value >= 0 for start in starts)
        if not (has_start and any(end.kind == CONSTANT and end.value <= size for end in ends)):
            return False
    return True


def _stays_inside(copied: Image, sizes: list[AffineExpr], nest: Nest, exact: list[Access]) -> bool:
    """Whether the copy passes an edge only where the program itself does."""

    def overrun(image: Image) -> Image:
        return all_of([image[0], _outside(image[1], sizes)]), ()

    if is_covered(overrun(copied), ()):
        return True
    invalid = dict.fromkeys([overrun(nest.own_image(access)) for access in exact])
    return is_covered(overrun(copied), tuple(invalid))
